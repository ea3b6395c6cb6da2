"""The JSON, the CSV and the HTML page that `reconcile` writes."""

import csv
import io
import json
from collections.abc import Iterator
from importlib.resources import files

from reconbench.cli.cells import as_cell
from reconbench.terminal import printable
from reconbench.verifier.periods import rendering
from reconbench.verifier.periods.results import Reconciliation

CSV_COLUMNS = (
    *("group", "id", "side", "flags", "reason", "by", "difference"),
    *("value_date", "amount", "currency", "party", "text", "evidence"),
)

_MEANINGS = {
    "AMBIGUOUS": "more than one match is possible",
    "OUTSTANDING": "not at the bank yet, and not overdue",
    "MISSING_MESSAGE": "in the ledger, and overdue at the bank",
    "BANK_ONLY": "a fee or interest that the ledger has yet to book",
    "UNIDENTIFIED": "at the bank, and not in the ledger",
}


def json_pieces(report: Reconciliation) -> Iterator[str]:
    """One line for each group, row and so on, which is quicker and easier to search."""
    encode = json.JSONEncoder(check_circular=False).encode
    for number, (key, value) in enumerate(report.items()):
        yield f"{',' if number else '{'}\n {encode(key)}: "
        if not (isinstance(value, list) and value):
            yield encode(value)
            continue
        for start in range(0, len(value), 500):
            entries = ",\n  ".join(map(encode, value[start : start + 500]))
            yield f"{',' if start else '['}\n  {entries}"
        yield "\n ]"
    yield "\n}\n"


def csv_pieces(report: Reconciliation) -> Iterator[str]:
    """One record for each row and line, and for each entry that is not counted."""
    out = io.StringIO()
    # Quoted throughout, so that a spreadsheet that splits at semicolons finds no cell of its own.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(CSV_COLUMNS)
    for record in _records(report):
        writer.writerow(record)
        if out.tell() > 1 << 16:
            yield out.getvalue()
            out.seek(0)
            out.truncate()
    yield out.getvalue()


def _records(report: Reconciliation) -> Iterator[list[str]]:
    sections = rendering.Sections(report)

    def record(
        group: str, item: rendering.ShownItem, verdict: list[str], evidence: str
    ) -> list[str]:
        currency = item.currency or report["currency"]
        texts = (currency, item.party, item.text, evidence)
        head = [group, as_cell(item.id), item.side, *verdict]
        return [*head, as_cell(item.value_date), item.amount, *map(as_cell, texts)]

    for number, group in enumerate(report["groups"], 1):
        # The group's own figures stand on its first record alone, so that a column can be summed.
        difference, evidence = group["difference"], f"{rendering.grounds(group)}."
        evidence = " ".join([evidence[0].upper() + evidence[1:], *group["notes"]])
        for item in sections.items(group):
            verdict = [" ".join(group["flags"]), "", group["by"], difference]
            yield record(str(number), item, verdict, evidence)
            difference = evidence = ""
    for each in report["open"]:
        verdict = ["", each["reason"], "", ""]
        yield record("", sections.item(each["id"]), verdict, " ".join(each["notes"]))
    for entry in report["left_out"]:
        item = sections.entry(entry)._replace(side=entry["why"])
        yield record("", item, [""] * 4, f"Not counted, as it is {entry['why']}.")


def page_pieces(report: Reconciliation) -> Iterator[str]:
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
    source = files(__package__).joinpath("reconcile_page.html").read_text(encoding="utf-8")
    return environment.from_string(source).generate(
        report=report,
        sections=rendering.Sections(report),
        headline=rendering.headline(report),
        summary=rendering.summary_sentences(report),
        proof=rendering.proof_terms(report),
        policy=rendering.policy_sentence(report["policy"]),
        grounds=rendering.grounds,
        meanings=_MEANINGS,
    )
