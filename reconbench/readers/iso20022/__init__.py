"""Reads the ISO 20022 messages in an XML file, whatever envelope holds them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from reconbench.readers.iso20022 import xml
from reconbench.readers.iso20022.camt import read_camt
from reconbench.readers.iso20022.parsing import Tree
from reconbench.readers.iso20022.payments import read_pacs, read_pain
from reconbench.readers.iso20022.xml import LOCAL, Element, message_id
from reconbench.readers.records import FileContents, WarningKind


class _Format(NamedTuple):
    name: str
    # The element under `Document`, in each version that calls it something else.
    bodies: tuple[str, ...]
    # Takes the message's id, its body, the tree that holds it, and where to put what it reads.
    read: Callable[[str, Element, Tree, FileContents], None]


# A new format is a function that reads it, and one line here.
_FORMATS = (
    _Format("camt.052", ("BkToCstmrAcctRpt",), read_camt),
    _Format("camt.053", ("BkToCstmrStmt",), read_camt),
    _Format("camt.054", ("BkToCstmrDbtCdtNtfctn",), read_camt),
    _Format("pacs.008", ("FIToFICstmrCdtTrf", "pacs.008.001.01"), read_pacs),
    _Format("pacs.009", ("FICdtTrf", "FinInstnCdtTrf", "pacs.009.001.01"), read_pacs),
    _Format("pain.001", ("CstmrCdtTrfInitn", "pain.001.001.02"), read_pain),
)
_BY_BODY = {body + end: each for each in _FORMATS for body in each.bodies for end in ("", "V01")}


def read_file(content: str | bytes, contents: FileContents) -> None:
    read_tree(Tree.of_file(content), contents)


def read_tree(tree: Tree, contents: FileContents) -> None:
    """Read a tree that validation has parsed, or one that grows as it is read."""
    for body in _bodies(tree, tree.root):
        kind, known = message_id(body), _BY_BODY.get(LOCAL[body.tag])
        if known is None:
            text = f"a {kind} is left out: that type is not read"
            contents.warn(WarningKind.SKIPPED_MESSAGE, xml.line_of(body), text)
        else:
            kind = kind if kind and kind.startswith(known.name) else known.name
            known.read(kind, body, tree, contents)


def _bodies(tree: Tree, element: Element, in_document: bool = False) -> Iterator[Element]:
    name = LOCAL[element.tag]
    if name == "AppHdr":
        return
    if name in _BY_BODY or (in_document and message_id(element)):
        yield element
    else:
        for child in tree.children(element):
            yield from _bodies(tree, child, name == "Document")
