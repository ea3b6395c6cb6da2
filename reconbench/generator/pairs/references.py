"""Payment references, numbered as one back office would number them."""

from dataclasses import dataclass
from datetime import date
from functools import cache

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import TWO_DIGITS
from reconbench.generator.writers.ledger import LedgerFormat

_END_TO_END_PREFIXES = ("E2E", "PO-", "ORD", "REQ-", "ERP", "")
_TAILS = ("-1", "-2", "1", "2", "7")
# Of a system that counts in base 62. Swapping the case of each gives another.
_CASED_TAILS = ("kQ", "Kq", "aB", "Ab", "xR", "Xr", "mT", "Mt")
_COUNTERS = 1000
_THREE_DIGITS = [f"{counter:03}" for counter in range(_COUNTERS)]


@dataclass(slots=True)
class Serial:
    counter: int
    tail: str


@cache
def _stamps(day: date) -> tuple[str, ...]:
    return f"{day:%y%m%d}", f"{day:%y%m}", f"{day:%y}-", "0"


class References:
    """One account's numbering. No counter is given out twice."""

    __slots__ = ("_cased", "_end_to_end", "_has_tails", "_prefix", "_taken")

    def __init__(
        self,
        draw: Draw,
        ledger_format: LedgerFormat,
        day: date,
        invoices: str,
        tails: int,
        cased: int | None,
        separator: str,
    ) -> None:
        """`invoices` starts the owner's invoice numbers, where those are what the ledger holds.

        `tails` and `cased` are the chances of each kind of ending. `cased` is None where a
        reference may lose its case on the way. None holds the `separator` of the bank's subfields.
        """
        prefix = invoices or draw.pick(ledger_format.prefixes) + draw.pick(_stamps(day))
        self._prefix = prefix.replace(separator, "") + TWO_DIGITS[draw.below(100)]
        self._has_tails = draw.percent(tails)
        self._cased = cased is not None and draw.perhaps(cased)
        self._end_to_end = ""
        if ledger_format.has_end_to_end and draw.percent(85):
            prefix = draw.pick(_END_TO_END_PREFIXES).replace(separator, "")
            self._end_to_end = f"{prefix}{draw.between(10**6, 10**7 - 1)}"
        self._taken: set[int] = set()

    def instruction(self, serial: Serial) -> str:
        return f"{self._prefix}{_THREE_DIGITS[serial.counter]}{serial.tail}"

    def end_to_end(self, serial: Serial) -> str:
        """Return the end-to-end id, which is empty where the ledger gives none."""
        return (
            self._end_to_end and f"{self._end_to_end}{_THREE_DIGITS[serial.counter]}{serial.tail}"
        )

    def fresh(self, draw: Draw) -> Serial:
        while (counter := draw.word() % _COUNTERS) in self._taken:
            pass
        self._taken.add(counter)
        if self._cased:
            return Serial(counter, draw.pick(_CASED_TAILS))
        return Serial(counter, draw.pick(_TAILS) if self._has_tails and draw.percent(50) else "")

    def near(self, draw: Draw, serial: Serial) -> Serial:
        """Draw a serial that is easily taken for this one, and just as likely in this numbering."""
        if self._cased:
            if draw.percent(80):
                return Serial(serial.counter, serial.tail.swapcase())
        elif self._has_tails and draw.percent(70):
            return Serial(serial.counter, "" if serial.tail else draw.pick(_TAILS))
        hundreds, tens, units = (
            serial.counter // 100,
            serial.counter // 10 % 10,
            serial.counter % 10,
        )
        counter = 100 * hundreds + 10 * units + tens if draw.percent(40) else serial.counter
        while counter in self._taken:
            place = draw.pick((1, 1, 10, 100))
            counter = serial.counter + place * (draw.below(10) - serial.counter // place % 10)
        self._taken.add(counter)
        return Serial(counter, serial.tail)


def draw_uetr(draw: Draw) -> str:
    high, low = draw.word(), draw.word()
    text, variant = (high << 64 | low).to_bytes(16).hex(), "89ab"[low >> 60 & 3]
    return f"{text[:8]}-{text[8:12]}-4{text[13:16]}-{variant}{text[17:20]}-{text[20:]}"
