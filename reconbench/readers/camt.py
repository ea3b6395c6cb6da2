"""camt.052, camt.053 and camt.054, in any version."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from reconbench.errors import InputError
from reconbench.readers import xml
from reconbench.readers.camt_entries import (
    BatchIds,
    batch_ids,
    day_of,
    read_batch,
    read_booking,
    read_entry,
    signed_money,
)
from reconbench.readers.dialects.camt import CamtDialect
from reconbench.readers.money import currency_code
from reconbench.readers.packed import PackedRecords
from reconbench.readers.records import FileContents, Message
from reconbench.readers.xml import LOCAL, Element
from reconbench.readers.xml_stream import GrowingTree, Tree
from reconbench.task import Record

_WHOLE = Tree()
_CHUNKS_OF_A_LONG_ENTRY = 4
_REPORTS = ("Stmt", "Rpt", "Ntfctn")

# An amount and its day.
_Balance = tuple[str, str | None]


def read_camt(kind: str, body: Element, contents: FileContents, tree: Tree = _WHOLE) -> None:
    page = None
    for child in tree.children(body):
        name = LOCAL[child.tag]
        if name in _REPORTS:
            message = _report(kind, child, contents, tree)
            message.page = message.page or page
            contents.messages.append(message)
            continue
        _finish(tree, child, contents)
        if name == "GrpHdr" and contents.detailed:
            page = _count(xml.descend(child, "MsgPgntn", "PgNb"))


def _finish(tree: Tree, element: Element, contents: FileContents, is_entry: bool = False) -> None:
    """A growing tree is gone by its end, so misplaced entries are looked for on the way."""
    if tree is not _WHOLE:
        tree.finish(element)
        for entry in element.iter(*xml.ENTRY_TAGS) if contents.detailed else ():
            if not (is_entry and entry is element):
                raise xml.misplaced(entry)


def _count(element: Element | None) -> int | None:
    digits = xml.text_at(element) or ""
    return int(digits) if digits.isdecimal() and len(digits) <= 18 else None


def _report(kind: str, report: Element, contents: FileContents, tree: Tree) -> Message:
    message = Message(kind, xml.line_of(report), True, contents.new_records())
    interim: list[_Balance] = []
    dialect = CamtDialect(contents.dialects, message) if contents.dialects else None
    for child in tree.children(report):
        name = LOCAL[child.tag]
        listed = None
        if name == "Ntry" and not tree.finish(child, _CHUNKS_OF_A_LONG_ENTRY):
            assert isinstance(tree, GrowingTree)
            listed = _long_batch(child, message.currency, contents, tree, dialect)
        _finish(tree, child, contents, is_entry=name == "Ntry")
        if name == "Ntry":
            entry, transactions = read_entry(child, message.currency, contents.detailed, dialect)
            if contents.detailed:
                entry["transactions"] = listed or transactions
                message.records.append(entry)
            else:
                message.records.extend(listed or transactions or [entry])
        elif name == "Acct":
            message.currency = currency_code(xml.text_at(child, "Ccy"))
            if contents.detailed:
                message.account = xml.account_number(child)
                message.owner = xml.text_at(child, "Ownr", "Nm")
        elif contents.detailed and name == "Bal":
            _read_balance(message, child, contents, interim)
        elif contents.detailed and name == "Id":
            # Past line 65,535 lxml takes an element's line from its first text, now parsed.
            message.reference, message.line = xml.text_at(child), xml.line_of(report)
        elif name == "ElctrncSeqNb" or (name == "LglSeqNb" and message.number is None):
            message.number = _count(child)
        elif name.endswith("Pgntn"):
            message.page = _count(xml.descend(child, "PgNb"))
    # A page, or a report within the day, starts or ends with an interim balance.
    if interim and message.closing_balance is None:
        message.closing_balance, message.closing_date = interim.pop()
        message.is_intraday = kind.startswith("camt.052")
    if interim and message.opening_balance is None:
        message.opening_balance, message.opening_date = interim[0]
    return message


def _read_balance(
    message: Message, balance: Element, contents: FileContents, interim: list[_Balance]
) -> None:
    code = xml.text_at(balance, "Tp", "CdOrPrtry", "Cd") or xml.text_at(balance, "Tp", "Cd")
    if code not in ("OPBD", "PRCD", "CLBD", "ITBD"):
        return
    try:
        amount, currency = signed_money(balance, xml.children(balance), message.currency)
    except InputError as error:
        contents.warn(error.line, f"a balance can't be read: {error.cause}")
        return
    message.currency = message.currency or currency
    day = day_of(xml.descend(balance, "Dt"))
    if code == "ITBD":
        interim[1:] = [(amount, day)]
    elif code == "CLBD":
        message.closing_balance, message.closing_date = amount, day
    elif code == "OPBD" or message.opening_balance is None:
        message.opening_balance, message.opening_date = amount, day


def _long_batch(
    node: Element,
    currency: str | None,
    contents: FileContents,
    tree: GrowingTree,
    dialect: CamtDialect | None,
) -> Sequence[Record] | None:
    """Read a long entry's transactions as they are parsed, and take them out of the tree."""
    assert contents.store is not None
    listed = _arriving(node, tree)
    first = list(islice(listed, 2))
    if len(first) < 2:
        return None

    def dropped_once_read() -> Iterator[tuple[Element, BatchIds]]:
        read = None
        for detail, ids in chain(first, listed):
            _finish(tree, detail, contents)
            yield detail, ids
            if read is not None:
                _drop(read)
            read = detail
        if read is not None:
            _drop(read)

    parts = xml.children(node)
    entry = read_booking(node, parts, currency, contents.detailed)
    if dialect:
        dialect.booking(entry, parts)
    kept = partial(PackedRecords, contents.store.inner)
    return read_batch(entry, dropped_once_read(), kept, dialect)


def _arriving(parent: Element, tree: GrowingTree) -> Iterator[tuple[Element, BatchIds]]:
    ids: BatchIds = ()
    child = tree.following(parent, None)
    while child is not None:
        name = LOCAL[child.tag]
        if name == "NtryDtls":
            yield from _arriving(child, tree)
        following = tree.following(parent, child)
        if name == "TxDtls":
            yield child, ids
        elif name == "Btch":
            ids = batch_ids(child)
        child = following


def _drop(element: Element) -> None:
    element.clear()
    next(element.iterancestors()).remove(element)
