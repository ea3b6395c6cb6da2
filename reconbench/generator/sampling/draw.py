"""Random draws from numpy's raw PCG64 stream, the only part that numpy keeps stable."""

import hashlib
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, count
from operator import sub
from typing import Generic, TypeVar

from numpy.random import PCG64

T = TypeVar("T")

# Difficulty is a whole number from 0 to HARDEST, so that no draw depends on float rounding.
HARDEST = 1000


class _ThreadBits(threading.local):
    def __init__(self) -> None:
        self.bits = PCG64(0)
        self.state = self.bits.state


# Setting a generator's state is far cheaper than making a new one.
_THREAD = _ThreadBits()


def _blocks(key: str, size: int) -> Iterator[Iterable[int]]:
    """Yield a stream's words, `size` at a time. Each block is seeded by a hash of its own."""
    for number in count():
        digest = hashlib.sha256(f"{key}|{number}".encode()).digest()
        bits, state = _THREAD.bits, _THREAD.state
        seed = state["state"]
        seed["state"], seed["inc"] = int.from_bytes(digest[:16]), int.from_bytes(digest[16:]) | 1
        bits.state = state
        # A memoryview makes Python integers only of the words that are used.
        yield bits.random_raw(size).data


class Draw:
    """A random stream, which its key alone decides.

    `word()` returns the next 64-bit number. Code that runs for every entry may reduce it itself,
    as the methods do; the bias of a remainder is negligible. Words are made `block` at a time, so
    `block` should be about as many as will be used. Changing it changes the words.
    """

    __slots__ = ("word",)

    def __init__(self, key: str, block: int = 160) -> None:
        self.word: Callable[[], int] = chain.from_iterable(_blocks(key, block)).__next__

    def below(self, limit: int) -> int:
        return self.word() % limit

    def between(self, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included."""
        return low + self.word() % (high - low + 1)

    def percent(self, chance: int) -> bool:
        """Return true `chance` times in a hundred."""
        return self.word() % 100 < chance

    def perhaps(self, chance: int, difficulty: int = HARDEST) -> bool:
        """Return true `chance` times in a hundred at the hardest, and never at difficulty 0."""
        return self.word() % (100 * HARDEST) < chance * difficulty

    def log_uniform(self, low: int, high: int) -> int:
        """Return a number that falls about as often in each doubling, and evenly within one."""
        if high < 2 * low:
            return self.between(low, high)
        while True:
            top = 1 << self.between(low.bit_length(), high.bit_length())
            if low <= (number := self.between(top // 2, top - 1)) <= high:
                return number

    def sign(self) -> int:
        return 1 if self.word() & 1 else -1

    def pick(self, options: Sequence[T]) -> T:
        return options[self.word() % len(options)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        word = self.word
        return sorted(items, key=lambda _: word())


class Weighted(Generic[T]):
    """Options with whole-number weights."""

    __slots__ = ("_bounds", "options", "total")

    def __init__(self, weights: Iterable[tuple[T, int]]) -> None:
        possible = [(option, weight) for option, weight in weights if weight]
        self.options = [option for option, _ in possible]
        self._bounds = list(accumulate(weight for _, weight in possible))
        self.total = self._bounds[-1]

    def items(self) -> Iterable[tuple[T, int]]:
        return zip(self.options, map(sub, self._bounds, [0, *self._bounds]), strict=True)

    def at(self, point: int) -> T:
        """Return the option at this point, where each takes its weight of the range to `total`."""
        return self.options[bisect_right(self._bounds, point)]

    def pick(self, draw: Draw) -> T:
        return self.options[bisect_right(self._bounds, draw.word() % self.total)]
