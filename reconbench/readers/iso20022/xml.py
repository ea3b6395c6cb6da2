"""Reads ISO 20022's small building blocks: amounts, parties, accounts, banks and remittance.

Elements are told apart by local name, so any prefix and any version of a message is read.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import TypeAlias

from lxml import etree

from reconbench.errors import InputError
from reconbench.readers.money import CURRENCIES, currency_code, decimal_text
from reconbench.readers.records import FLAGS_BY_CODE, quoted

Element: TypeAlias = etree._Element
# An unsigned amount and its currency.
Money = tuple[str, str | None]

# lxml makes a list of an element's children faster than it starts an iterator over them.
child_list: Callable[[Element], list[Element]] = itemgetter(slice(None))

ENTRY_TAGS = ("{*}Ntry", "{*}CdtTrfTxInf")

_NUMBER = re.compile(r"\s*\+?(?=[.,]?[0-9])([0-9]{0,30})(?:[.,]([0-9]{0,30}))?\s*").fullmatch
_MESSAGE_ID = re.compile(r"[a-z]{4}\.[0-9]{3}\.[0-9]{3}\.[0-9]{2}")


class _LocalNames(dict[object, str]):
    def __missing__(self, tag: object) -> str:
        name = tag.rpartition("}")[2] if isinstance(tag, str) else ""
        if len(self) < 20_000:  # A file of invented tags must not fill the memory for good.
            self[tag] = name
        return name


# The local name of each tag, as in `LOCAL[element.tag]`.
LOCAL = _LocalNames()


def message_id(element: Element) -> str | None:
    """Return the id in the element's namespace, such as `camt.053.001.08`."""
    found = _MESSAGE_ID.search(element.tag)
    return found[0] if found else None


def line_of(element: Element) -> int:
    return element.sourceline or 1  # type: ignore[return-value]


def misplaced(entry: Element) -> InputError:
    """Return the error for an entry that stands where no version has one, and so is not read."""
    cause = f"this {LOCAL[entry.tag]} is not where the format has it"
    return InputError(cause, line=line_of(entry))


def children(element: Element) -> dict[str, Element]:
    """Return the children by local name. Of repeated ones, the last counts."""
    return {LOCAL[child.tag]: child for child in child_list(element)}


def descend(element: Element | None, *path: str) -> Element | None:
    """Follow a path of local names, each time to the first child of that name."""
    if element is None:
        return None
    for name in path:
        for child in child_list(element):
            if LOCAL[child.tag] == name:
                element = child
                break
        else:
            return None
    return element


def text_at(element: Element | None, *path: str) -> str | None:
    """Return the trimmed text at the end of a path, or None if there is none."""
    if path:
        element = descend(element, *path)
    if element is None:
        return None
    return (element.text or "").strip() or None


def chosen_text(choice: Element | None) -> str | None:
    """Return a text that later versions put one level down, such as a `Dt` or a `Cd`."""
    if choice is None:
        return None
    return ((choice[0] if len(choice) else choice).text or "").strip() or None


def is_true(indicator: Element | None) -> bool:
    return (text_at(indicator) or "").lower() in ("true", "1")


@lru_cache(maxsize=1024)
def flag_of(code: str) -> str | None:
    """Return the flag that a transaction code sets. A bank's own may be like `NCHG+808+9999`."""
    return FLAGS_BY_CODE.get(code.partition("+")[0].strip())


def money(element: Element, default_currency: str | None = None) -> Money:
    currency = element.get("Ccy")
    if currency not in CURRENCIES:
        currency = currency_code(currency) or default_currency
    if (found := _NUMBER(element.text or "")) is None:
        raise _no_number(element)
    whole, fraction = found.groups("")
    return decimal_text(whole, fraction, currency), currency


def rate(element: Element) -> str:
    if (found := _NUMBER(element.text or "")) is None:
        raise _no_number(element)
    return decimal_text(found[1], (found[2] or "").rstrip("0"))


def _no_number(element: Element) -> InputError:
    cause = f"{LOCAL[element.tag]} holds {quoted(element.text or '')}, not an unsigned number"
    return InputError(cause, line=line_of(element))


def party_name(party: Element | None) -> str | None:
    """Return a party's name as written. Later versions put it under `Pty`."""
    if party is None:
        return None
    for child in child_list(party):
        name = LOCAL[child.tag]
        if name == "Nm":
            return child.text
        if name == "Pty":
            return party_name(child)
    return None


def account_number(account: Element | None) -> str | None:
    """Return an account's IBAN or other number."""
    identifier = descend(account, "Id")
    if identifier is None or not len(identifier):
        return None
    kind = identifier[0]
    return text_at(kind, "Id") if len(kind) else text_at(kind)


def bank_bic(owner: Element | None, *path: str) -> str | None:
    """Return the BIC of the agent at the end of a path."""
    institution = descend(owner, *path, "FinInstnId")
    if institution is None:
        return None
    for child in child_list(institution):
        if LOCAL[child.tag] in ("BICFI", "BIC"):
            return (child.text or "").strip() or None
    return None


def remittance(information: Element) -> tuple[list[str], list[str]]:
    """Return the references and the lines of free text under `RmtInf`."""
    references, text = [], []
    for child in child_list(information):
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
    """Join free text. A line that fills its 140 characters runs on without a space."""
    if len(lines) == 1:
        return lines[0].strip() or None
    return "".join(line if len(line) == 140 else line + " " for line in lines).strip() or None
