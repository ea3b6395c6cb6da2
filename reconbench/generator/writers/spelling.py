"""How a bank or a ledger spells names and remittance texts, and where it cuts them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import SHORTEST_CUT, to_ascii

# What an MT103, a SEPA transfer and one `Ustrd` hold.
_REMITTANCE_WIDTH = 140
# Most texts are words with single marks between them, which need no cleaning.
_is_plain = re.compile(
    r"(?![A-Z]{3,4}/)[A-Za-z0-9]++(?:(?:[ -]|[.,][ -]|\.|/(?=[0-9]))[A-Za-z0-9]++)*+\.?"
).fullmatch
# Signs that Swift's X set lacks, and the question mark, which starts a German subfield.
_SIGNS = str.maketrans(
    {"&": "+", "#": "No.", "№": "No.", "%": " pct", "@": "(at)", "§": "par.", "°": "o", "º": "o"}
    | {"ª": "a", "€": " EUR ", "£": " GBP ", "$": " dollar ", "…": "...", "\u00d7": "x", ";": ","}
    | dict.fromkeys("!?*^·•¡¿", ".")
    | dict.fromkeys('"`\u00b4“”„«»', "'")
    | dict.fromkeys("_=~|\\", "-")
    | dict.fromkeys("[{<", "(")
    | dict.fromkeys("]}>", ")")
)
_OUTSIDE_X_SET = r"[^A-Za-z0-9/:().,'+ -]"
# Outside the X set; or read as a German subfield's mark, a slash code or a SEPA code like EREF+.
_NOT_IN_FIELD_86 = re.compile(
    _OUTSIDE_X_SET + r"|/(?=[A-Z]{2,9}(?:/|$))|(?:(?<=[A-Z]{4})|(?<=BIC))\+"
)
# The text follows /REMI/, whose slash would make a code of its first word.
_LEADING_CODE = re.compile(r"^([A-Z]{4}|BIC|ROC|RFB)/")
# No line may start with one of these, so a long run of them could not be wrapped.
_UNWRAPPABLE = re.compile(r"(?<=[ :-]{3})[ :-]+")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class NameField(NamedTuple):
    """What a format's field for a name can hold. `widths` are those at which systems cut it."""

    widths: tuple[int, ...]
    accents: bool = False
    ampersand: bool = False
    punctuation: bool = True


@dataclass(slots=True)
class Spelling:
    """The habits of one system, which hold for every name and text that it writes."""

    upper: bool
    accents: bool
    # Without accents, it writes "Ü" as "Ue", and not as "U".
    expands_umlauts: bool
    ampersand: bool
    punctuation: bool
    width: int
    # It ends a name that it has cut with "+".
    closing_plus: bool
    # It writes "S.A." as "S A".
    spaces_stops: bool = False

    def uncut(self, name: str) -> str:
        """Return a name, a street or a town in this spelling."""
        if not self.accents and not name.isascii():
            name = to_ascii(name, expand=self.expands_umlauts)
        if not self.ampersand:
            name = name.replace("&", "and")
        if self.spaces_stops:
            name = name.replace(". ", " ").replace(".", " ").replace("/", " ").rstrip()
        if not self.punctuation:
            name = name.replace("-", " ").replace(".", "").replace(",", "").replace("/", "")
        return name.upper() if self.upper else name

    def name(self, name: str) -> str:
        """Return a name in this spelling, cut to the width of its field."""
        name = self.uncut(name)
        if len(name) <= self.width:
            return name
        if self.closing_plus:
            return name[: self.width - 1].rstrip() + "+"
        kept = name[: self.width].rstrip()
        # A cut that ends in a space would fall short, and turn the name partial.
        return kept if len(kept) >= SHORTEST_CUT else name[: self.width + 1]

    def fin_text(self, text: str) -> str:
        """Return a payer's text for an MT message. References need its punctuation, so it stays."""
        if self.upper:
            text = text.upper()
        if not _is_plain(text):
            text = _NOT_IN_FIELD_86.sub(" ", self._without_accents(text.translate(_SIGNS)))
            text = _UNWRAPPABLE.sub("", " ".join(text.split())).lstrip(" :-/")
            text = " ".join(_LEADING_CODE.sub(r"\1 ", text).split())
        return text[:_REMITTANCE_WIDTH].rstrip()

    def xml_text(self, text: str) -> str:
        """Return a payer's text for an ISO 20022 message, not yet escaped."""
        if self.upper:
            text = text.upper()
        if not (self.accents or text.isascii()):
            text = self._without_accents(text)
        if not text.isprintable():
            text = _NOT_IN_XML.sub(" ", text)
        return " ".join(text.split())[:_REMITTANCE_WIDTH].rstrip()

    def _without_accents(self, text: str) -> str:
        text = to_ascii(text, expand=self.expands_umlauts)
        return text.upper() if self.upper else text


def unwritable_in_mt(text: str) -> str:
    """Return the first character of a payer's text that an MT message can't spell, if any."""
    found = re.search(_OUTSIDE_X_SET, to_ascii(text.translate(_SIGNS)))
    return found[0] if found else ""


def draw_spelling(
    draw: Draw, field: NameField, plain: bool, upper: bool, expands_umlauts: bool
) -> Spelling:
    """Draw a system's habits. With `plain`, its names keep their full stops in any format."""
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
