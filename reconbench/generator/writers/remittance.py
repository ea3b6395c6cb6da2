"""A payer's free text, as a bank passes it on."""

import re

from reconbench.generator.drawing.names import Spelling, to_ascii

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
