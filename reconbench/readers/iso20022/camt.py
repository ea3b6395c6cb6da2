"""Reads camt.052, camt.053 and camt.054, in any version: their accounts, balances and entries."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from reconbench.errors import InputError
from reconbench.readers.iso20022 import xml
from reconbench.readers.iso20022.camt_dialect import CamtDialect
from reconbench.readers.iso20022.camt_entries import (
    BatchIds,
    batch_ids,
    day_of,
    read_batch,
    read_booking,
    read_entry,
    signed_money,
)
from reconbench.readers.iso20022.parsing import Tree
from reconbench.readers.iso20022.xml import LOCAL, Element
from reconbench.readers.money import currency_code
from reconbench.readers.packed import PackedRecords
from reconbench.readers.records import FileContents, Message, WarningKind
from reconbench.task import Record

_CHUNKS_OF_A_LONG_ENTRY = 4
_REPORTS = ("Stmt", "Rpt", "Ntfctn")


def read_camt(kind: str, body: Element, tree: Tree, contents: FileContents) -> None:
    """Add one message for each statement, report or notification."""
    page = None
    for child in tree.children(body):
        name = LOCAL[child.tag]
        if name in _REPORTS:
            message = _ReportReader(kind, child, tree, contents).read()
            message.page = message.page or page
            contents.messages.append(message)
        elif contents.detailed:
            tree.finish(child)
            _refuse_entries_in(child)
            if name == "GrpHdr":
                page = _count(xml.descend(child, "MsgPgntn", "PgNb"))


class _ReportReader:
    """Reads one statement in a single pass, since the tree may drop each child once it is read."""

    def __init__(self, kind: str, report: Element, tree: Tree, contents: FileContents) -> None:
        self.report, self.tree, self.contents = report, tree, contents
        self.message = Message(kind, xml.line_of(report), True, contents.new_records())
        self.dialect = CamtDialect(contents.dialects, self.message) if contents.dialects else None
        # The amounts and days of the first interim balance and the latest.
        self.interim: list[tuple[str, str | None]] = []

    def read(self) -> Message:
        message, tree, detailed = self.message, self.tree, self.contents.detailed
        for child in tree.children(self.report):
            name = LOCAL[child.tag]
            if name == "Ntry":
                self._read_entry(child)
                continue
            tree.finish(child)
            if name == "Acct":
                message.currency = currency_code(xml.text_at(child, "Ccy"))
            if detailed:
                _refuse_entries_in(child)
                self._read_detail(name, child)
        # A page, or a report within the day, starts or ends with an interim balance.
        if self.interim and message.closing_balance is None:
            message.closing_balance, message.closing_date = self.interim.pop()
            message.is_intraday = message.format == "camt.052"
        if self.interim and message.opening_balance is None:
            message.opening_balance, message.opening_date = self.interim[0]
        return message

    def _read_detail(self, name: str, element: Element) -> None:
        message = self.message
        if name == "Acct":
            message.account = xml.account_number(element)
            message.owner = xml.text_at(element, "Ownr", "Nm")
        elif name == "Bal":
            self._read_balance(element)
        elif name == "Id":
            # Past line 65,535 lxml takes an element's line from its first text, now parsed.
            message.reference, message.line = xml.text_at(element), xml.line_of(self.report)
        elif name == "ElctrncSeqNb" or (name == "LglSeqNb" and message.number is None):
            message.number = _count(element)
        elif name.endswith("Pgntn"):
            message.page = _count(xml.descend(element, "PgNb"))

    def _read_balance(self, balance: Element) -> None:
        message, parts = self.message, xml.children(balance)
        kind = parts.get("Tp")
        code = xml.text_at(kind, "CdOrPrtry", "Cd") or xml.text_at(kind, "Cd")
        if code not in ("OPBD", "PRCD", "CLBD", "ITBD"):
            return
        try:
            amount, currency = signed_money(balance, parts, message.currency)
        except InputError as error:
            text = f"a balance can't be read: {error.cause}"
            self.contents.warn(WarningKind.BALANCE, error.line, text)
            return
        message.currency = message.currency or currency
        day = day_of(parts.get("Dt"))
        if code == "ITBD":
            self.interim[1:] = [(amount, day)]
        elif code == "CLBD":
            message.closing_balance, message.closing_date = amount, day
        elif code == "OPBD" or message.opening_balance is None:
            message.opening_balance, message.opening_date = amount, day

    def _read_entry(self, node: Element) -> None:
        message, detailed = self.message, self.contents.detailed
        long_batch = None
        if not self.tree.finish(node, _CHUNKS_OF_A_LONG_ENTRY):
            long_batch = self._read_long_batch(node)
            self.tree.finish(node)
        entry, transactions = read_entry(node, message.currency, detailed, self.dialect)
        if detailed:
            for inner in node.iterdescendants(*xml.ENTRY_TAGS):
                raise xml.misplaced(inner)
            entry["transactions"] = long_batch or transactions
            message.records.append(entry)
        else:
            message.records.extend(long_batch or transactions or (entry,))

    def _read_long_batch(self, node: Element) -> Sequence[Record] | None:
        """Read an entry's transactions as they are parsed, and take them out of the tree."""
        arriving = _arriving_transactions(node, self.tree)
        first = list(islice(arriving, 2))
        if len(first) < 2:
            return None
        contents = self.contents

        def dropped_once_read() -> Iterator[tuple[Element, BatchIds]]:
            read = None
            for detail, ids in chain(first, arriving):
                if contents.detailed:
                    _refuse_entries_in(detail)
                yield detail, ids
                if read is not None:
                    _drop(read)
                read = detail
            if read is not None:
                _drop(read)

        parts = xml.children(node)
        entry = read_booking(node, parts, self.message.currency, contents.detailed)
        if self.dialect:
            self.dialect.booking(entry, parts)
        store = contents.store
        keep = list if store is None else partial(PackedRecords, store.inner)
        return read_batch(entry, dropped_once_read(), keep, self.dialect)


def _arriving_transactions(parent: Element, tree: Tree) -> Iterator[tuple[Element, BatchIds]]:
    """Yield each `TxDtls` once it has been parsed to its end."""
    ids: BatchIds = ()
    child = tree.following(parent, None)
    while child is not None:
        name = LOCAL[child.tag]
        if name == "NtryDtls":
            yield from _arriving_transactions(child, tree)
        following = tree.following(parent, child)
        if name == "TxDtls":
            yield child, ids
        elif name == "Btch":
            ids = batch_ids(child)
        child = following


def _drop(element: Element) -> None:
    element.clear()
    next(element.iterancestors()).remove(element)


def _refuse_entries_in(element: Element) -> None:
    for entry in element.iter(*xml.ENTRY_TAGS):
        raise xml.misplaced(entry)


def _count(element: Element | None) -> int | None:
    digits = xml.text_at(element) or ""
    return int(digits) if digits.isdecimal() and len(digits) <= 18 else None
