"""Reads what `reconcile --settled` is given: earlier reports, or lists of groups by their ids."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple
from unicodedata import normalize

from reconbench.arguments import as_path, is_path
from reconbench.errors import InputError, errors_in
from reconbench.readers.dates import weekday
from reconbench.readers.file_options import FileOptions
from reconbench.readers.input_files import InputFile, InputFiles
from reconbench.readers.money import EXACT, NO_CURRENCY, plain, total
from reconbench.readers.records import quoted
from reconbench.readers.tables.amounts import (
    DECIMAL_MARKS,
    marks_in_use,
    named_currency,
    number_value,
    spelled_number,
)
from reconbench.readers.tables.column_names import TableKind, names
from reconbench.readers.tables.dates import iso_dates
from reconbench.readers.tables.header import best_header
from reconbench.readers.tables.rows import Cells, cell_text, refuse_rounded
from reconbench.storage.jsonl import StrPath
from reconbench.task import FLAGS, Record

Settled = StrPath | Mapping[str, Any] | Iterable[StrPath | Mapping[str, Any]]

LEDGER, BANK, DELETED = "ledger", "bank", "deleted"
# A report's CSV ends with these, so that it holds all that matching reads. A line has its
# references under `reference`, and its narrative under `description`.
ITEM_COLUMNS = (
    *("reference", "description", "party_account", "batch", "order"),
    *("discount", "fx_rate", "charges", "type"),
)
# `control_total` adds up the unsigned amounts, so that a row that was lost or retyped shows.
PERIOD_COLUMNS = ("account", "period_start", "period_end", "bank_balance", "control_total")
BETWEEN_REFERENCES = " | "

_COLUMNS = (
    *("group", "id", "flags", "reason", "by", "confirmed"),
    *("side", "value_date", "amount", "currency", "party", *ITEM_COLUMNS, *PERIOD_COLUMNS),
)
_TABLE = TableKind(names(**{column: column for column in _COLUMNS}), _COLUMNS, (), _COLUMNS)
_OF_A_REPORT = ("flags", "side", "value_date", "amount", "party", "reference", "description")
_DAYS = ("value_date", "period_start", "period_end")
_NUMBERS = ("amount", "discount", "charges", "bank_balance", "control_total", "fx_rate")
_NOT_COUNTED = ("pending", "resent", "foreign", "later")
_TYPES = ("payment", "fee", "interest", "return")
_CONFIRMED = dict.fromkeys(("yes", "y", "x", "ok", "true", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "0"), False
)


@dataclass(slots=True, eq=False)
class KnownItem:
    """A row or a line as one file has it. Without a `record`, the file gives only its id."""

    id: str
    side: str = ""
    record: Record | None = None
    line: int | None = None


class KnownGroup(NamedTuple):
    name: str
    items: list[KnownItem]
    flags: list[str]
    # Whether it has one item alone, or one that the report had left open.
    is_by_hand: bool


@dataclass(eq=False)
class SettledFile:
    """One file. Its `groups` are those that stand, and all of its other `items` are still open."""

    name: str
    items: list[KnownItem] = field(default_factory=list)
    groups: list[KnownGroup] = field(default_factory=list)
    unconfirmed: list[KnownGroup] = field(default_factory=list)
    # The id and date of each item, of this report or an earlier one, that the books no longer have.
    deleted: set[tuple[str, str]] = field(default_factory=set)
    # The cells under PERIOD_COLUMNS.
    period: Cells = field(default_factory=dict)
    total: Decimal = Decimal(0)

    @property
    def period_end(self) -> str:
        return self.period.get("period_end", "")


def read_settled(settled: Settled | None, options: FileOptions) -> list[SettledFile]:
    """Return the files, the oldest period first. Those of ids alone have none, and come last."""
    if settled is None:
        return []
    is_one = is_path(settled) or isinstance(settled, Mapping | bytes)
    given: list[Any] = list(settled) if isinstance(settled, Iterable) and not is_one else [settled]
    paths = [one for one in given if not isinstance(one, Mapping)]
    for path in paths:
        if os.path.isdir(as_path("settled", path)):
            raise InputError("this is a folder; give each report with its own --settled", path)
    files = [_read_file(source, options) for source in InputFiles().under(paths)]
    objects = [one for one in given if isinstance(one, Mapping)]
    if groups := [one for one in objects if "groups" not in one]:
        objects = [*(one for one in objects if "groups" in one), {"groups": groups}]
    files += [_from_json("settled", one, options) for one in objects]
    return sorted(files, key=lambda file: file.period_end or "~")


def _read_file(source: InputFile, options: FileOptions) -> SettledFile:
    with source.errors():
        if source.data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            try:
                content = json.loads(source.data)
            except (ValueError, RecursionError) as error:
                raise InputError(f"this is not valid JSON: {error}") from None
            return _from_json(source.name, content, options)
        # The ledger's encoding is not that of a report, unless a spreadsheet saved both.
        is_ours = source.data.rstrip().rpartition(b",")[2].startswith(b'"reconbench ')
        text = source.content(FileOptions(encoding=None if is_ours else options.encoding))
        return _from_table(source.name, text if isinstance(text, str) else "", options)


def item_cells(item: Mapping[str, Any]) -> Cells:
    """Return the cells under ITEM_COLUMNS of a row or a line."""
    cells = {column: item.get(column) or "" for column in ITEM_COLUMNS}
    if "references" in item:
        cells["reference"] = BETWEEN_REFERENCES.join(item["references"])
        cells["description"] = item["narrative"] or ""
    return cells


def period_cells(report: Mapping[str, Any]) -> Cells:
    """Return a report's cells under PERIOD_COLUMNS."""
    deleted = (entry for entry in report["left_out"] if entry["why"] == DELETED)
    items = (*report["rows"], *report["lines"], *deleted)
    return {
        "account": report["account"] or "",
        "period_start": report["opening_date"] or "",
        "period_end": report["closing_date"],
        "bank_balance": report["statement"]["bank"]["balance"] or "",
        "control_total": plain(total(item["amount"].lstrip("-") for item in items)),
    }


def _from_json(name: str, content: Any, options: FileOptions) -> SettledFile:
    """Read a report, or an answer's groups, as the table that it would be written as."""
    try:
        report = content if isinstance(content, Mapping) else {"groups": content}
        rows = list(_json_rows(report))
        if not all(isinstance(cell, str) for row in rows for cell in row.values()):
            raise TypeError
    except (LookupError, TypeError, AttributeError, ArithmeticError):
        cause = "this is neither a report of reconcile nor a list of groups with ledger and bank"
        raise InputError(cause, name) from None
    with errors_in(name):
        return _file(
            name, [(None, row) for row in rows], "rows" in report, FileOptions(decimal="point")
        )


def _json_rows(report: Mapping[str, Any]) -> Iterator[Cells]:
    described: dict[str, Cells] = {}
    if "rows" in report:
        period = period_cells(report)
        for side, key in ((LEDGER, "rows"), (BANK, "lines")):
            for item in report[key]:
                own = {column: item[column] or "" for column in ("value_date", "amount", "party")}
                own |= {"side": side, "currency": item.get("currency") or report["currency"]}
                described[item["id"]] = own | item_cells(item) | period
        gone = (entry for entry in report["left_out"] if entry["why"] == DELETED)
        yield from (
            {key: entry[key] for key in ("id", "amount", "value_date")} | {"side": DELETED}
            for entry in gone
        )
    grouped = set()
    for number, group in enumerate(report["groups"], 1):
        verdict = {"group": str(number), "flags": " ".join(group.get("flags") or ())}
        verdict |= {key: str(group[key]) for key in ("by", "confirmed") if key in group}
        for id in group["ledger"] + group["bank"]:
            grouped.add(id)
            yield described.get(id, {}) | verdict | {"id": id}
    yield from (cells | {"id": id} for id, cells in described.items() if id not in grouped)


def _from_table(name: str, text: str, options: FileOptions) -> SettledFile:
    header = best_header(text, _TABLE, FileOptions())
    places = {column: found[0] for column, found in header.positions.items()}
    if not places.keys() >= {"group", "id"}:
        raise InputError(
            "this is no report of `reconcile --csv` or `--out`, and no table with the columns "
            "group and id"
        )
    # A report of an earlier release has no such column, and then only its ids count.
    describes = "period_end" in places
    if describes and (lacking := [column for column in _OF_A_REPORT if column not in places]):
        raise InputError(f"this report has lost its column {lacking[0]}", line=header.line)
    rows: list[tuple[int | None, Cells]] = []
    for line, row in header.rows(text):
        if line <= header.line or row == header.cells:
            continue
        if "".join(row[len(header.cells) :]).strip():
            cause = f"{len(row)} cells under {len(header.cells)} columns"
            raise InputError(f"{cause}; put several flags in one cell, with spaces", line=line)
        cells = {
            name: cell_text(row[at], name).strip() for name, at in places.items() if at < len(row)
        }
        refuse_rounded(cells, ("id", "group", "reference", "party_account", "batch", "order"), line)
        if not describes and cells.get("side", "").lower() in (LEDGER, BANK):
            cells["side"] = ""
        rows.append((line, cells))
    return _file(name, rows, "side" in places, options)


def _file(
    name: str, rows: list[tuple[int | None, Cells]], is_report: bool, options: FileOptions
) -> SettledFile:
    file = SettledFile(name)
    rows = [
        (line, {column: cell for column, cell in cells.items() if cell}) for line, cells in rows
    ]
    _respell([(line or 0, cells) for line, cells in rows], options)
    seen: dict[str, KnownItem] = {}
    void: set[str] = set()
    members: dict[str, list[tuple[KnownItem, Cells]]] = {}
    for line, cells in rows:
        id, side, group = cells.get("id"), cells.get("side", "").lower(), cells.get("group")
        if group and (not id or side in _NOT_COUNTED):
            what = f"{quoted(id)}, which was not counted" if id else "a row with no id"
            raise InputError(f"the group {quoted(group)} has {what}", line=line)
        if not id or side in _NOT_COUNTED:
            continue  # A doubt, or an entry that the next statements will have if it counts.
        group = normalize("NFKC", group or "").casefold().strip(".")
        if side:
            file.total = EXACT.add(file.total, Decimal(cells.get("amount", 0)).copy_abs())
        if side == DELETED:
            file.deleted.add((id, cells.get("value_date", "")))
            void.add(group)
            continue
        if id in seen:
            where = f"; it is also on line {seen[id].line}" if line else ""
            raise InputError(f"the id {quoted(id)} is used twice{where}", line=line)
        item = seen[id] = KnownItem(id, side, _record(side, cells, line) if side else None, line)
        if group:
            members.setdefault(group, []).append((item, cells))
        file.period = {key: cells[key] for key in PERIOD_COLUMNS if key in cells} | file.period
    file.items = list(seen.values())
    for each in (each for group, each in members.items() if group not in void):
        is_alone = len(each) == 1 and each[0][1].get("by") != "booking"
        is_by_hand = is_alone or any("reason" in cells for _, cells in each)
        known = KnownGroup(
            each[0][1]["group"], [item for item, _ in each], _flags(each), is_by_hand
        )
        said = {_is_confirmed(cells, item.line) for item, cells in each}
        stands = True in said or not (False in said or (is_report and known.flags))
        (file.groups if stands else file.unconfirmed).append(known)
    return file


def _respell(rows: Sequence[tuple[int, Cells]], options: FileOptions) -> None:
    """Undo what a spreadsheet may have made of the numbers and the dates."""
    rows = [
        (line, cells)
        for line, cells in rows
        if cells.get("side", "").lower() in (LEDGER, BANK, DELETED)
    ]
    numbers = [
        (cells, column, spelled_number(cells[column], column, line))
        for line, cells in rows
        for column in _NUMBERS
        if column in cells
    ]
    days = {cells[c]: line for line, cells in rows for c in _DAYS if c in cells}
    marks = marks_in_use(number for _, _, number in numbers)
    if not marks and options.decimal:
        marks = {DECIMAL_MARKS[options.decimal]}
    if not marks and not any("," in number.written for _, _, number in numbers):
        marks = {"."}
    mark = marks.pop() if len(marks) == 1 else None
    for cells, column, number in numbers:
        cells[column] = number_value(number, column, mark, FileOptions())
    is_respelled = not all(map(weekday, days))
    dates = iso_dates(days, options.date_order if is_respelled else None, [], "--date-order")
    for _, cells in rows:
        cells |= {c: dates[cells[c]] for c in _DAYS if c in cells}


def _record(side: str, cells: Cells, line: int | None) -> Record:
    get, kind = cells.get, cells.get("type", "payment").lower()
    for column, fits in (
        ("side", side in (LEDGER, BANK)),
        ("value_date", weekday(get("value_date", ""))),
        ("amount", get("amount")),
        ("type", kind in _TYPES),
    ):
        if not fits:
            cause = f"{quoted(cells['id'])} has the {column} {quoted(get(column, ''))}"
            raise InputError(f"{cause}, which no report would give it", line=line)
    currency = named_currency(get("currency", NO_CURRENCY))

    def money(column: str) -> str | None:
        return plain(Decimal(cells[column]), currency) if column in cells else None

    record = {
        "id": cells["id"],
        "amount": money("amount"),
        "currency": None if currency == NO_CURRENCY else currency,
        "value_date": cells["value_date"],
        # A report shows the account where there is no name.
        "party": get("party") if get("party") != get("party_account") else None,
        "party_account": get("party_account"),
    }
    if side == BANK:
        references = list(filter(None, get("reference", "").split(BETWEEN_REFERENCES)))
        own = {"references": references, "narrative": get("description"), "type": kind}
        return record | own | {"charges": money("charges")}
    record |= {column: get(column) for column in ("reference", "batch", "fx_rate")}
    optional = {column: cells[column] for column in ("description", "order") if column in cells}
    return record | {"discount": money("discount")} | optional


def _flags(members: Sequence[tuple[KnownItem, Cells]]) -> list[str]:
    found: set[str] = set()
    for item, cells in members:
        text = re.sub(r"[\W_]+", "_", cells.get("flags", "").upper())
        found.update(flag for flag in FLAGS if flag in text)
        if re.sub("|".join((*FLAGS, "_")), "", text):
            cause = f"{quoted(cells['flags'])} is none of the flags {', '.join(FLAGS)}"
            raise InputError(cause, line=item.line)
    return [flag for flag in FLAGS if flag in found]


def _is_confirmed(cells: Cells, line: int | None) -> bool | None:
    word = cells.get("confirmed", "").casefold()
    if word and word not in _CONFIRMED:
        raise InputError(
            f"confirmed must be yes or no, not {quoted(cells['confirmed'])}", line=line
        )
    return _CONFIRMED.get(word)
