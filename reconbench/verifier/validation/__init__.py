"""Checks that a message is valid as written. The readers forgive much that is refused here."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from reconbench.arguments import as_path, as_text
from reconbench.errors import InputError
from reconbench.readers import read_messages, syntax_of
from reconbench.readers.dialects import DialectSource, read_dialect
from reconbench.readers.internal import COLUMNS, INTERNAL, csv_rows
from reconbench.readers.iso20022 import read_tree
from reconbench.readers.iso20022.parsing import Tree, parse_document
from reconbench.readers.iso20022.xml import Element
from reconbench.readers.records import FileContents, Message
from reconbench.verifier.balances import imbalance
from reconbench.verifier.pairs.case import impossible_values
from reconbench.verifier.validation.mt import mt_problems, with_swift_separator
from reconbench.verifier.validation.xml import message_problems

_NEXT_PAGE = re.compile(r"(?<=[\n}])(?=\{1:)|(?:(?<=\n-\n)|(?<=\n-\r\n))(?=:20:)")


def validate_message(
    text: str, *, xsd_dir: Path | None = None, second_opinion: bool = False
) -> list[str]:
    """Return the problems of one MT message, XML document or INTERNAL ledger, if it has any.

    XML is held to the bundled profiles, or to the schemas in `xsd_dir`. `second_opinion` also asks
    xmlschema. Only a schema that is missing from `xsd_dir`, or won't load, raises InputError.
    """
    text, xsd_dir = as_text("text", text), as_path("xsd_dir", xsd_dir) if xsd_dir else None
    try:
        contents, document = _read_strictly(text)
    except InputError as error:
        if error.path is not None:  # A schema's fault, and not the message's.
            raise
        return [str(error)]
    return _problems(text, contents, document, xsd_dir, second_opinion)


def examine_message(
    text: str,
    *,
    xsd_dir: Path | None = None,
    second_opinion: bool = False,
    dialect: DialectSource | None = None,
) -> tuple[FileContents, str, list[str]]:
    """Return a detailed reading, the format's name and the problems, from one parse.

    Text that can't be read raises InputError. A `dialect` allows its separator, and no more.
    """
    try:
        contents, document = _read_strictly(text)
    except InputError as error:
        contents, problems = read_messages(text, detailed=True), [str(error)]
    else:
        if dialect is not None:
            text = with_swift_separator(text, read_dialect(dialect).separators[:1])
        problems = _problems(text, contents, document, xsd_dir, second_opinion)
    return contents, contents.messages[0].format, problems


def _read_strictly(text: str) -> tuple[FileContents, Element | None]:
    """Read in detail. XML must be exactly one document, which is returned too."""
    if syntax_of(text) != "xml":
        return read_messages(text, detailed=True), None
    document, contents = parse_document(text), FileContents(detailed=True)
    read_tree(Tree(document), contents)
    contents.refuse_if_empty()
    return contents, document


def _problems(
    text: str,
    contents: FileContents,
    document: Element | None,
    xsd_dir: Path | None,
    second_opinion: bool,
) -> list[str]:
    first = contents.messages[0]
    if document is not None:
        problems = message_problems(document, xsd_dir, second_opinion)
        problems += map(str, contents.warnings)
    elif first.type == INTERNAL:
        problems = list(_internal_problems(text, first))
    else:
        problems = _paged_problems(text, contents.messages)
    problems += filter(None, map(imbalance, contents.messages))
    return problems


def _paged_problems(text: str, pages: list[Message]) -> list[str]:
    """Validate one MT message, or the pages of one statement, each of which is a message."""
    kind = pages[0].type.removeprefix("MT")
    is_paged = len(pages) > 1 and all(page.precedes_a_page for page in pages[:-1])
    if not is_paged or len(texts := _NEXT_PAGE.split(text)) != len(pages):
        return mt_problems(text, kind)
    problems = [
        f"page {number}: {problem}"
        for number, page in enumerate(texts, 1)
        for problem in mt_problems(page, kind)
    ]
    for number, (before, page) in enumerate(pairwise(pages), 2):
        if not page.follows_a_page or page.opening_balance != before.closing_balance:
            problems.append(f"page {number}: field 60M does not repeat the 62M of the page before")
        expected = (before.account, before.number, (before.page or 0) + 1)
        if (page.account, page.number, page.page) != expected:
            problems.append(f"page {number}: fields 25 and 28C do not go on from the page before")
    return problems


def _internal_problems(text: str, ledger: Message) -> Iterator[str]:
    (_, header), *rows = csv_rows(text)
    if not set(header) <= set(COLUMNS) or len(set(header)) != len(header):
        yield f"the header has an unknown or repeated column: {', '.join(header)}"
    if not rows:
        yield "there is no row under the header"
    for (line, row), record in zip(rows, ledger.records, strict=True):
        if len(row) != len(header):
            yield f"line {line}: {len(row)} cells under {len(header)} columns"
        for field in ("references", "currency", "value_date"):
            if not record[field]:
                yield f"line {line}: the row has no {field.removesuffix('s')}"
        for field, wrong in impossible_values(record).items():
            if not field.startswith("original"):
                yield f"line {line}: the {field} {record[field]} {wrong}"
