"""A payer's free text, as a bank passes it on."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import SHORTEST_CUT, to_ascii

# What an MT103, a SEPA transfer and one `Ustrd` hold.
_WIDTH = 140
# What every format passes unchanged. The first is the commonest case, and far quicker.
_is_words = re.compile(r"[A-Za-z0-9]++(?: [A-Za-z0-9]++)*+").fullmatch
_is_plain = re.compile(
    r"(?![A-Z]{3,4}/)[A-Za-z0-9]++(?:(?:[.,]?[ -]|\.|/(?=[0-9]))[A-Za-z0-9]++)*+\.?"
).fullmatch
# Outside the X set; or read as a German subfield's mark, a slash code or a SEPA code like EREF+.
_NOT_IN_FIELD_86 = re.compile(
    r"[^A-Za-z0-9/:().,'+ -]|/(?=[A-Z]{2,9}(?:/|$))|(?:(?<=[A-Z]{4})|(?<=BIC))\+"
)
# The text follows /REMI/, whose slash would make a code of its first word.
_LEADING_CODE = re.compile(r"^([A-Z]{4}|BIC|ROC|RFB)/")
# No line may start with one of these, so a long run of them could not be wrapped.
_RUN = re.compile(r"(?<=[ :-]{3})[ :-]+")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class Spelling:
    """How one system writes every name."""

    upper: bool
    accents: bool
    expands_umlauts: bool
    ampersand: bool
    punctuation: bool
    width: int
    closing_plus: bool
    # It writes "S.A." as "S A".
    spaces_stops: bool = False

    def whole(self, name: str) -> str:
        if not self.accents and not name.isascii():
            name = to_ascii(name, expand=self.expands_umlauts)
        if not self.ampersand:
            name = name.replace("&", "and")
        if self.spaces_stops:
            name = name.replace(". ", " ").replace(".", " ").replace("/", " ").rstrip()
        if not self.punctuation:
            name = name.replace("-", " ").replace(".", "").replace(",", "").replace("/", "")
        return name.upper() if self.upper else name

    def fitted(self, name: str) -> str:
        name = self.whole(name)
        if len(name) <= self.width:
            return name
        if self.closing_plus:
            return name[: self.width - 1].rstrip() + "+"
        kept = name[: self.width].rstrip()
        # A cut that ends in a space would fall short, and turn the name partial.
        return kept if len(kept) >= SHORTEST_CUT else name[: self.width + 1]


class NameField(NamedTuple):
    """What a format's field for a name can hold. `widths` are those at which systems cut it."""

    widths: tuple[int, ...]
    accents: bool = False
    ampersand: bool = False
    punctuation: bool = True


def draw_spelling(
    draw: Draw, field: NameField, plain: bool, upper: bool, expands_umlauts: bool
) -> Spelling:
    """`plain` is for names of letters, spaces and full stops, which keep their stops."""
    word = draw.word
    width = field.widths[word() % len(field.widths)]
    return Spelling(
        upper,
        field.accents and word() % 100 < 70,
        expands_umlauts,
        field.ampersand and word() % 100 < 80,
        plain or (field.punctuation and word() % 100 < 70),
        width,
        width == 35 and word() % 100 < 50,
    )


def spelled(text: str, spelling: Spelling, *, fin: bool) -> str:
    """Punctuation stays where the format has it, since references are made of it."""
    if spelling.upper:
        text = text.upper()
    if len(text) <= _WIDTH and (_is_words(text) or _is_plain(text)):
        return text
    if fin or not spelling.accents:
        text = to_ascii(text, expand=spelling.expands_umlauts)
        text = text.upper() if spelling.upper else text
    if fin:
        text = _NOT_IN_FIELD_86.sub(" ", text.replace("&", "+"))
        text = _RUN.sub("", " ".join(text.split())).lstrip(" :-/")
        text = _LEADING_CODE.sub(r"\1 ", text)
    return " ".join(_NOT_IN_XML.sub(" ", text).split())[:_WIDTH].rstrip()
