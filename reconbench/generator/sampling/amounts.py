"""Amounts as businesses pay them: spread over five decades, by Benford's law, often round."""

from typing import Literal, NamedTuple

from reconbench.generator.sampling.currencies import POWERS_OF_TEN, Currency
from reconbench.generator.sampling.draw import Draw, Weighted

Roundness = Literal["exact", "whole", "round"]


class Size(NamedTuple):
    """A kind of amount. `digits` counts those of the same worth in US cents."""

    roundness: Roundness
    digits: int


_BENFORD = {digits: 100_000 // digits for digits in range(10, 100)}


class AmountMix:
    """How often each size and each pair of first digits occurs."""

    __slots__ = ("_first_digits", "_weights", "sizes", "smallest")

    def __init__(
        self, roundness: dict[Roundness, int], decades: dict[int, int], ends: tuple[int, int] | None
    ) -> None:
        self._weights = {
            Size(r, d): i * j for r, i in roundness.items() for d, j in decades.items()
        }
        smallest, largest = ends or (10 ** (min(decades) - 1), 10 ** max(decades))
        self.smallest: int = smallest
        self._first_digits: dict[int, Weighted[int]] = {}
        for digits in decades:
            scale = 10 ** (digits - 2)
            if within := range(max(10, -(-self.smallest // scale)), min(100, largest // scale)):
                self._first_digits[digits] = Weighted((first, _BENFORD[first]) for first in within)
        self.sizes = Weighted(
            (size, weight * (self._first_digits[size.digits].total if ends else 1))
            for size, weight in self._weights.items()
            if size.digits in self._first_digits
        )

    def between(self, smallest: int, largest: int) -> "AmountMix":
        """Return a mix that is as round, and even on a log scale between these US cents."""
        roundness = {
            size.roundness: self._weights[size._replace(digits=7)] for size in self._weights
        }
        decades = range(len(str(smallest)), len(str(largest)) + 1)
        return AmountMix(roundness, dict.fromkeys(decades, 1), (smallest, largest))

    def weight(self, size: Size, like: int) -> int:
        """Return how likely an amount of this size is that starts with the digits of `like`."""
        first = self._first_digits.get(size.digits)
        return self._weights[size] if first and int(str(like)[:2]) in first.options else 0

    def draw_amount(self, draw: Draw, size: Size, currency: Currency) -> int:
        roundness, digits = size
        scale = POWERS_OF_TEN[digits + currency.extra_digits - 2]
        rest = draw.word() % scale
        if roundness == "whole":
            rest -= rest % 100
        elif roundness == "round":
            rest = scale // 2 if rest % 4 == 0 else 0
        return self._first_digits[digits].pick(draw) * scale + rest


COMMERCIAL = AmountMix(
    {"exact": 62, "whole": 22, "round": 16}, {5: 10, 6: 30, 7: 33, 8: 20, 9: 7}, None
)
TREASURY = AmountMix({"exact": 45, "whole": 15, "round": 40}, {7: 8, 8: 32, 9: 43, 10: 17}, None)


def draw_charge(draw: Draw, currency: Currency) -> int:
    """Draw a bank's fee, of about 2.50 to 35 US dollars."""
    scale: int = 10**currency.extra_digits
    return 50 * draw.between(5, 70) * scale


def swap_digits(draw: Draw, amount: int, size: Size) -> int:
    """Transpose two neighbours, sparing the digits that Benford's law or roundness decide."""
    digits = str(amount)
    last = len(digits) - {"exact": 2, "whole": 4, "round": len(digits)}[size.roundness]
    if last < 2:
        return amount
    at = draw.between(2, last)
    return int(digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :])
