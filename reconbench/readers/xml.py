"""Parses XML without DTDs, entities or network, and reads ISO 20022's small building blocks.

Elements are told apart by local name, so any prefix and any version of a message is read.
"""

import re
import threading
from collections.abc import Callable
from operator import itemgetter
from typing import Any, TypeAlias

from lxml import etree

from reconbench.errors import InputError
from reconbench.readers.money import currency_code, decimal_text
from reconbench.readers.records import quoted

Element: TypeAlias = etree._Element
Money = tuple[str, str | None]

# lxml makes a list of an element's children faster than it starts an iterator over them.
inside: Callable[[Element], list[Element]] = itemgetter(slice(None))

_NOT_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL
)
_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff]")
_POSITION = re.compile(r",? line \d+, column \d+$")
_NUMBER = re.compile(r"\s*\+?(?=[.,]?[0-9])([0-9]{0,30})(?:[.,]([0-9]{0,30}))?\s*")
WRAPPER = "end-of-file"
ENTRY_TAGS = ("{*}Ntry", "{*}CdtTrfTxInf")
PARSER_OPTIONS: dict[str, Any] = {
    "encoding": "utf-8",
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
    "collect_ids": False,
}


class _LocalNames(dict[object, str]):
    def __missing__(self, tag: object) -> str:
        name = tag.rpartition("}")[2] if isinstance(tag, str) else ""
        if len(self) < 20_000:  # A file of invented tags must not fill the memory for good.
            self[tag] = name
        return name


LOCAL = _LocalNames()


class _Parser(threading.local):
    """An lxml parser is costly to make and can't serve two threads at once."""

    def __init__(self) -> None:
        self.parser = etree.XMLParser(**PARSER_OPTIONS)


_THREAD = _Parser()


def _without(pattern: re.Pattern[str], text: str) -> str:
    """Line numbers stay as they were."""
    return pattern.sub(lambda found: "\n" * found[0].count("\n"), text)


def refuse_dtd(text: str) -> None:
    if "<!DOCTYPE" in text:
        before, found, _ = _without(_NOT_MARKUP, text).partition("<!DOCTYPE")
        if found:
            cause = "the XML has a DTD (<!DOCTYPE), which no bank message needs and is refused"
            raise InputError(cause, line=before.count("\n") + 1)


def unreadable(message: str | None, line: int | None) -> InputError:
    cause = _POSITION.sub("", message or "")
    if "Excessive depth" in cause:
        cause = "it is nested more than 256 deep"
    elif WRAPPER in cause:
        cause = "it ends with an element left open, or closes one that was never opened"
    return InputError(f"the XML can't be read: {cause}", line=line)


def without_declarations(text: str) -> str:
    """And without stray control bytes, so that the text can stand inside an element."""
    return _without(_DECLARATION, _CONTROLS.sub("", text))


def parse_document(text: str) -> Element:
    """Parse exactly one well-formed document."""
    refuse_dtd(text)
    try:
        return etree.fromstring(text.encode("utf-8", "replace"), _THREAD.parser)
    except etree.XMLSyntaxError as error:
        raise unreadable(error.msg, error.lineno) from None


def parse_documents(text: str) -> Element:
    """Also take documents one after another, text around them and stray control bytes."""
    try:
        return parse_document(text)
    except InputError:
        return parse_document(f"<{WRAPPER}>{without_declarations(text)}</{WRAPPER}>")


def misplaced(entry: Element) -> InputError:
    """An entry where no version puts one would otherwise be passed over in silence."""
    cause = f"this {LOCAL[entry.tag]} is not where the format has it"
    return InputError(cause, line=line_of(entry))


def line_of(element: Element) -> int:
    return element.sourceline or 1  # type: ignore[return-value]


def children(element: Element) -> dict[str, Element]:
    """By local name; of repeated ones, the last."""
    return {LOCAL[child.tag]: child for child in inside(element)}


def descend(element: Element | None, *path: str) -> Element | None:
    for name in path:
        if element is None:
            break
        for child in inside(element):
            if LOCAL[child.tag] == name:
                element = child
                break
        else:
            return None
    return element


def text_at(element: Element | None, *path: str) -> str | None:
    if path:
        element = descend(element, *path)
    if element is None:
        return None
    return (element.text or "").strip() or None


def number(element: Element) -> tuple[str, str]:
    """The digits before and after the decimal point."""
    found = _NUMBER.fullmatch(element.text or "")
    if not found:
        cause = f"{LOCAL[element.tag]} holds {quoted(element.text or '')}, not an unsigned number"
        raise InputError(cause, line=line_of(element))
    return found[1], found[2] or ""


def money(element: Element, default_currency: str | None = None) -> Money:
    currency = currency_code(element.get("Ccy")) or default_currency
    whole, fraction = number(element)
    return decimal_text(whole, fraction, currency), currency


def rate(element: Element) -> str:
    whole, fraction = number(element)
    return decimal_text(whole, fraction.rstrip("0"))


def party_name(party: Element | None) -> str | None:
    """Later versions put the party under `Pty`."""
    for child in () if party is None else inside(party):
        name = LOCAL[child.tag]
        if name == "Nm":
            return child.text
        if name == "Pty":
            return party_name(child)
    return None


def account_number(account: Element | None) -> str | None:
    identifier = descend(account, "Id")
    for kind in () if identifier is None else inside(identifier):
        return text_at(kind, "Id") if len(kind) else text_at(kind)
    return None


def bank_bic(agent: Element | None) -> str | None:
    institution = descend(agent, "FinInstnId")
    for child in () if institution is None else inside(institution):
        if LOCAL[child.tag] in ("BICFI", "BIC"):
            return text_at(child)
    return None


def remittance(information: Element) -> tuple[list[str], list[str]]:
    """The references and the free text under `RmtInf`."""
    references, text = [], []
    for child in inside(information):
        if not len(child):
            text.append(child.text or "")
            continue
        for leaf in child.iter():
            name = LOCAL[leaf.tag]
            if name in ("Ref", "CdtrRef", "Nb"):
                references.append(leaf.text or "")
            elif name == "AddtlRmtInf":
                text.append(leaf.text or "")
    return references, text


def joined_lines(lines: list[str]) -> str | None:
    """A line that fills its 140 characters was wrapped, and runs on without a space."""
    if len(lines) == 1:
        return lines[0].strip() or None
    return "".join(line if len(line) == 140 else line + " " for line in lines).strip() or None
