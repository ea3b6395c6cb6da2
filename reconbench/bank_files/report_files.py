"""The files that `check` and `reconcile` write: CSV, JSON and a page, each a piece at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from importlib.resources import files
from itertools import chain

from reconbench.bank_files.printing import entry_places, evidence_text, related_texts
from reconbench.bank_files.settled_files import (
    BANK,
    ITEM_COLUMNS,
    LEDGER,
    PERIOD_COLUMNS,
    item_cells,
    period_cells,
)
from reconbench.readers.money import is_decimal
from reconbench.storage.reports import ReportFile
from reconbench.terminal import as_cell, csv_pieces, printable
from reconbench.verifier.periods import rendering
from reconbench.verifier.periods.results import Reconciliation
from reconbench.verifier.periods.statement import statement_parts
from reconbench.verifier.results import DOUBTS, CheckReport, Outcome

_CHECK_COLUMNS = (
    *("reference", "label", "amount", "currency", "value_date", "fired", "evidence"),
    *("compared", "not_compared", "entries"),
)
_RECONCILE_COLUMNS = (
    *("group", "id", "side", "flags", "reason", "by", "difference"),
    *("value_date", "amount", "currency", "party", "text", "evidence", "age"),
    *("confirmed", *ITEM_COLUMNS, *PERIOD_COLUMNS),
)

CHECK_CSV = ReportFile("a check report", "csv")
RECONCILE_CSV = ReportFile("a reconciliation report", "csv")
RECONCILE_JSON = ReportFile("a reconciliation report", "json")
RECONCILE_PAGE = ReportFile("a reconciliation page", "html")

# Each flag, each reason, and why an entry is not counted, as the page words them.
_PLAIN_WORDS = {
    "RETURNED": "Returned or reversed",
    "DUPLICATE": "Paid or booked twice",
    "FX_CONVERSION_ERROR": "The conversion differs",
    "AMOUNT_MISMATCH": "The amounts differ",
    "EXCESSIVE_CHARGES": "The charges are out of proportion",
    "BENEFICIARY_MISMATCH": "Paid to another payee or account",
    "PARTY_MISMATCH": "The bank names another party",
    "REFERENCE_MISMATCH": "The bank quotes another number",
    "VALUE_DATE_MISMATCH": "Paid too early or too late",
    "AMBIGUOUS": "More than one match is possible",
    "OUTSTANDING": "Not at the bank yet",
    "MISSING_MESSAGE": "In the books, and overdue at the bank",
    "BANK_ONLY": "Not in the books yet",
    "UNIDENTIFIED": "At the bank, and not in the books",
    "pending": "Not yet booked by the bank",
    "resent": "Sent again by the bank",
    "foreign": "In another currency than the account",
    "later": "Booked after the period's end",
    "deleted": "In an earlier report, and gone from the files",
}
# An amount with its decimals, and no part of a reference or a date.
_AMOUNT_IN_TEXT = re.compile(r"(?<![\w./'-])-?[0-9]{4,}\.[0-9]+(?![\w/-]|\.[0-9])")
_ITEMS_AT_ONCE = 500


def check_csv(report: CheckReport) -> Iterator[str]:
    """Yield a CSV with one row for each ledger record, and then one for each doubt."""
    place = entry_places(report)
    rows = (
        [
            as_cell(result["reference"]),
            result["label"],
            result["amount"],
            as_cell(result["currency"]),
            as_cell(result["value_date"]),
            " ".join(result["fired"]),
            as_cell(evidence_text(result)),
            " ".join(result["compared"]),
            " ".join(result["not_compared"]),
            as_cell(", ".join(related_texts(result["entries"], place))),
        ]
        for result in report["results"]
    )
    return csv_pieces(_CHECK_COLUMNS, chain(rows, _doubt_rows(report, _CHECK_COLUMNS, "label")))


def reconcile_csv(report: Reconciliation) -> Iterator[str]:
    """Yield a CSV with one row for each doubt, ledger row, bank line and entry not counted."""
    doubts = _doubt_rows(report, _RECONCILE_COLUMNS, "flags")
    return csv_pieces(_RECONCILE_COLUMNS, chain(doubts, _reconcile_rows(report)))


def _doubt_rows(report: Outcome, columns: Sequence[str], verdict: str) -> Iterator[list[str]]:
    """Yield a row for each doubt, marked in the column by which a reader filters for trouble."""
    for doubt in report["doubts"]:
        cells = {verdict: "DOUBT", "evidence": as_cell(doubt)}
        yield [cells.get(column, "") for column in columns]


def _reconcile_rows(report: Reconciliation) -> Iterator[list[str]]:
    sections = rendering.Sections(report)
    counted = {item["id"]: item for item in (*report["rows"], *report["lines"])}
    # On every row, so that they outlast any sorting and deleting.
    period = list(period_cells(report).values())
    period[0] = as_cell(period[0])

    def row(
        group: str,
        item: rendering.ShownItem,
        verdict: list[str],
        evidence: str,
        age: str = "",
        confirmed: str = "",
    ) -> list[str]:
        texts = (item.currency or report["currency"], item.party, item.text, evidence)
        head = [group, as_cell(item.id), item.side, *verdict, as_cell(item.value_date), item.amount]
        own = item_cells(counted[item.id] if item.side in (LEDGER, BANK) else {}).values()
        return [*head, *map(as_cell, texts), age, confirmed, *map(as_cell, own), *period]

    for number, group in enumerate(report["groups"], 1):
        # The group's own figures stand on its first row alone, so that a column can be summed.
        difference, evidence = group["difference"], f"{rendering.grounds(group)}."
        habits = (f"{habit}." for habit in group["habits"])
        evidence = " ".join([evidence[0].upper() + evidence[1:], *group["notes"], *habits])
        for item in sections.items(group):
            verdict = [" ".join(group["flags"]), "", group["by"], difference]
            yield row(
                str(number), item, verdict, evidence, confirmed="" if group["confirmed"] else "no"
            )
            difference = evidence = ""
    for each in report["open"]:
        verdict = ["", each["reason"], "", ""]
        yield row("", sections.item(each["id"]), verdict, " ".join(each["notes"]), str(each["age"]))
    for entry in report["left_out"]:
        item = sections.entry(entry)._replace(side=entry["why"])
        yield row("", item, [""] * 4, f"Not counted. {_PLAIN_WORDS[entry['why']]}.")


def reconcile_json(report: Reconciliation) -> Iterator[str]:
    """Yield JSON with one line for each group, row and so on, which is quick and easy to search."""
    encode = json.JSONEncoder(check_circular=False).encode
    for number, (key, value) in enumerate(report.items()):
        yield f"{',' if number else '{'}\n {encode(key)}: "
        if not (isinstance(value, list) and value):
            yield encode(value)
            continue
        for start in range(0, len(value), _ITEMS_AT_ONCE):
            items = ",\n  ".join(map(encode, value[start : start + _ITEMS_AT_ONCE]))
            yield f"{',' if start else '['}\n  {items}"
        yield "\n ]"
    yield "\n}\n"


def reconcile_page(report: Reconciliation) -> Iterator[str]:
    """Yield one HTML page with the statement, and every group and open item."""
    from jinja2 import Environment, StrictUndefined
    from markupsafe import Markup

    def visible(value: object) -> object:
        return value if isinstance(value, Markup) else printable(str(value))

    environment = Environment(
        autoescape=True,
        finalize=visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"grouped": _grouped, "prose": _with_grouped_amounts}
    doubts = set(report["doubts"])
    source = files(__package__).joinpath("reconcile_page.html").read_text(encoding="utf-8")
    return environment.from_string(source).generate(
        report=report,
        rendering=rendering,
        sections=rendering.Sections(report),
        statement=statement_parts(report),
        doubts_title=DOUBTS,
        notices=[each for each in report["warnings"] if each not in doubts],
        words=_PLAIN_WORDS,
    )


def _grouped(amount: str) -> str:
    """Put thousands separators into an amount. Any other text stays as it is."""
    return f"{Decimal(amount):,f}" if is_decimal(amount) else amount


def _with_grouped_amounts(text: str) -> str:
    return _AMOUNT_IN_TEXT.sub(lambda found: _grouped(found[0]), text)
