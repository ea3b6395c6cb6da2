"""An excerpt is a piece of text that remembers where each character stands in the original."""

import re
from dataclasses import dataclass

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    # One for each character. A line break has none, and an XML entity a longer one.
    places: tuple[Span | None, ...]

    @staticmethod
    def of(original: str, start: int, end: int) -> "Excerpt":
        return Excerpt(original[start:end], tuple((at, at + 1) for at in range(start, end)))

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.places[part])

    def __add__(self, other: "Excerpt") -> "Excerpt":
        return Excerpt(self.text + other.text, self.places + other.places)

    def group(self, found: re.Match[str], first: int, last: int | None = None) -> "Excerpt":
        """Return what a group, or a run of groups, matched in this text."""
        end = max(found.end(number) for number in range(first, (last or first) + 1))
        return self[found.start(first) : end]

    def find(self, value: str, start: int = 0) -> "Excerpt":
        at = self.text.find(value, start)
        return NOTHING if at < 0 else self[at : at + len(value)]

    def stripped(self) -> "Excerpt":
        return self.find(self.text.strip())

    def without(self, pattern: str) -> "Excerpt":
        dropped = {at for found in re.finditer(pattern, self.text) for at in range(*found.span())}
        kept = [at for at in range(len(self.text)) if at not in dropped]
        return Excerpt("".join(self.text[at] for at in kept), tuple(self.places[at] for at in kept))

    def spans(self) -> list[Span]:
        return merged([place for place in self.places if place])

    def extent(self) -> "Excerpt":
        """Return one span from the first character to the last, with the line breaks between."""
        places = [place for place in self.places if place]
        return stretch(places[0][0], places[-1][1]) if places else NOTHING


NOTHING = Excerpt("", ())

# By the key of a record, or `record`, `direction`: each value of it that the text holds.
Excerpts = dict[str, list[Excerpt]]


def stretch(start: int, end: int) -> Excerpt:
    """Return an excerpt that has a place, and whose text does not matter."""
    return Excerpt(" ", ((start, end),))


def merged(spans: list[Span]) -> list[Span]:
    """Sort the spans, and join those that touch or overlap."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
