"""Validates ISO 20022 XML against schemas, and checks the values that schemas can't."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from reconbench.errors import InputError
from reconbench.readers.dialects import Dialects
from reconbench.readers.identifiers import has_wrong_check_digits
from reconbench.readers.iso20022 import read_tree, xml
from reconbench.readers.iso20022.parsing import Tree, parse_whole_file
from reconbench.readers.iso20022.xml import Element, message_id
from reconbench.readers.money import CURRENCIES, fits_currency
from reconbench.readers.records import FileContents, WarningKind
from reconbench.resources import SCHEMAS

# libxml2 runs this four times as quickly as `//*[@Ccy]`.
_WITH_CURRENCY = etree.XPath("descendant::*/@Ccy/..")
_BANK = ("FinInstnId", "BICFI")


def message_problems(root: Element, xsd_dir: Path | None, second_opinion: bool) -> list[str]:
    """Validate a `Document`, or an envelope with an `AppHdr` and a `Document`."""
    parts = [root]
    if [xml.LOCAL[child.tag] for child in xml.child_list(root)] == ["AppHdr", "Document"]:
        parts = list(xml.child_list(root))
    problems = [each for part in parts for each in _schema_problems(part, xsd_dir, second_opinion)]
    if len(parts) == 2:
        problems += _header_problems(*parts)
    return [*problems, *_value_problems(root)]


def read_and_validate(
    content: str | bytes, dialects: Dialects, xsd_dir: Path
) -> tuple[FileContents, list[str]]:
    """Read a user's XML file, and validate each `Document` and each `AppHdr` that has a schema.

    A schema needs the whole tree, so the file is parsed once and is not read in flat memory.
    """
    root, contents = parse_whole_file(content), FileContents(True, dialects=dialects)
    read_tree(Tree(root), contents)
    contents.refuse_if_empty()
    parts = list(root.iter("{*}Document", "{*}AppHdr"))
    # An envelope may be a Document too, in a namespace of its own.
    documents = [part for part in parts if message_id(part)]
    problems = []
    for document in documents:
        kind = message_id(document) or ""
        if kind.startswith("head") and _schema_file(kind, xsd_dir) is None:
            contents.warn(
                WarningKind.UNUSED,
                xml.line_of(document),
                f"no schema {kind}.xsd: AppHdr is not validated",
            )
        else:
            problems += _schema_problems(document, xsd_dir, second_opinion=False)
    if not any(xml.LOCAL[document.tag] == "Document" for document in documents):
        problems.append("there is no Document in an ISO 20022 namespace to validate")
    return contents, problems


def _header_problems(header: Element, document: Element) -> Iterator[str]:
    def first(name: str, *path: str) -> str | None:
        return xml.text_at(next(document.iter("{*}" + name), None), *path)

    for path, what, expected in (
        (("BizMsgIdr",), "MsgId", first("GrpHdr", "MsgId")),
        (("MsgDefIdr",), "type", message_id(document)),
        (("Fr", "FIId", *_BANK), "InstgAgt", first("InstgAgt", *_BANK)),
        (("To", "FIId", *_BANK), "InstdAgt", first("InstdAgt", *_BANK)),
    ):
        stated = xml.text_at(header, *path)
        if stated and expected and stated.removesuffix("XXX") != expected.removesuffix("XXX"):
            where = f"line {xml.line_of(header)}: the AppHdr's {path[0]} is {stated}"
            yield f"{where}, but the document's {what} is {expected}"


def _schema_problems(document: Element, xsd_dir: Path | None, second_opinion: bool) -> list[str]:
    kind = message_id(document)
    if kind is None:
        return [f"line {xml.line_of(document)}: the document has no ISO 20022 namespace"]
    path, modified = _located(kind, xsd_dir) if xsd_dir else _bundled(kind)
    if path is None:
        if xsd_dir:
            raise InputError(f"no schema {kind}.xsd in this folder", xsd_dir)
        return [f"there is no bundled profile of {kind}; give a folder of official schemas"]
    schema = _lxml_schema(path, modified)
    problems = []
    if not schema.validate(document):
        namespace = document.tag.rpartition("}")[0] + "}"
        for error in schema.error_log:  # type: ignore[attr-defined]
            problems.append(f"line {error.line}: {error.message.replace(namespace, '')}")
    if second_opinion:
        for error in _second_schema(path, modified).iter_errors(document):
            problems.append(f"xmlschema: {error.path}: {error.reason}")
    return problems


def _value_problems(document: Element) -> Iterator[str]:
    amounts: list[Element] = _WITH_CURRENCY(document)  # type: ignore[assignment]
    for element in amounts:
        amount, currency = (element.text or "").strip(), element.get("Ccy")
        if currency not in CURRENCIES:
            yield f"line {xml.line_of(element)}: {currency} is not an ISO 4217 currency"
        elif not fits_currency(amount, currency):
            yield f"line {xml.line_of(element)}: {amount} has digits past {currency}'s minor unit"
    for element in document.iter("{*}IBAN"):
        if has_wrong_check_digits(element.text or ""):
            yield f"line {xml.line_of(element)}: {element.text} has wrong IBAN check digits"


def _schema_file(kind: str, folder: Path) -> Path | None:
    """Find `<message id>.xsd`, or else a schema with the id in its name, in any subfolder."""
    exact = folder / f"{kind}.xsd"
    if exact.is_file():
        return exact
    if not folder.is_dir():
        raise InputError("no such folder of schemas", folder)
    return min(folder.rglob(f"*{kind}*.xsd"), default=None)


def _located(kind: str, folder: Path) -> tuple[Path | None, int]:
    path = _schema_file(kind, folder)
    return path, path.stat().st_mtime_ns if path else 0


@lru_cache(maxsize=64)
def _bundled(kind: str) -> tuple[Path | None, int]:
    return _located(kind, SCHEMAS)


@lru_cache(maxsize=64)
def _lxml_schema(path: Path, _modified: int) -> etree.XMLSchema:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        return etree.XMLSchema(etree.fromstring(path.read_bytes(), parser, base_url=str(path)))
    except (etree.XMLSyntaxError, etree.XMLSchemaParseError) as error:
        raise InputError(f"the schema can't be loaded: {error}", path) from None


@lru_cache(maxsize=64)
def _second_schema(path: Path, _modified: int) -> Any:
    import xmlschema  # Slow to import, and only a second opinion.

    try:
        # Checking a schema takes longer than using it, and ours are known to be sound.
        checking = "skip" if path.parent == SCHEMAS else "strict"
        return xmlschema.XMLSchema(str(path), validation=checking, allow="local", defuse="always")
    except xmlschema.XMLSchemaException as error:
        raise InputError(f"xmlschema can't load the schema: {error}", path) from None
