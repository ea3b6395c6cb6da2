"""Prints the results of `parse` and `check`, without holding all of a large file's rows at once."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from reconbench.task import Record
from reconbench.taxonomy import MATCH
from reconbench.terminal import printable, say, say_table
from reconbench.verifier.results import DOUBTS, CheckReport, ParsedFiles, RecordResult, RelatedEntry

_ENTRY_HEADER = ("line", "value date", "amount", "currency", "references", "party", "notes")
_RESULT_HEADER = ("reference", "amount", "currency", "label", "entry line", "evidence")
_ROWS_AT_ONCE = 5000
_MOST_ENTRIES_NAMED = 5


def say_parsed(parsed: ParsedFiles, *, names_files: bool) -> None:
    entries = iter(parsed["entries"])
    for message in parsed["messages"]:
        facts = {
            "reference": message["reference"],
            "account": message["account"],
            "opening balance": message["opening_balance"],
            "closing balance": message["closing_balance"],
        }
        known = [f"{name} {_clipped(value, 40)}" for name, value in facts.items() if value]
        place = f"{message['file']}: " if names_files else ""
        say(printable(place + ", ".join([message["type"], *known])))
        if message["entry_lines"]:
            _say_long_table(_ENTRY_HEADER, _entry_rows(message["entry_lines"], entries))
        say()
    say(f"Entries: {len(parsed['entries']):,}")


def _entry_rows(lines: list[int], entries: Iterator[Record]) -> Iterator[list[object]]:
    """Yield the rows of the next entries, one for each line and one for each transaction."""
    for line in lines:
        entry = next(entries)
        yield _entry_row(line, entry)
        yield from (_entry_row("  +", each) for each in entry["transactions"])


def _entry_row(line: object, entry: Record) -> list[object]:
    notes = [flag for flag in ("reversal", "fee") if entry[flag]]
    if entry["status"] not in (None, "BOOK"):
        notes.append(_clipped(entry["status"], 10))
    is_credit = not (entry["amount"] or "").startswith("-")
    party = entry["payer"] if is_credit and entry["status"] else entry["beneficiary"]
    return [
        line,
        _clipped(entry["value_date"], 20),
        entry["amount"] or "",
        _clipped(entry["currency"], 10),
        _clipped(", ".join(entry["references"][:40]), 40),
        _clipped(party or (entry["payer"] if is_credit else None), 35),
        _clipped(", ".join(filter(None, [*notes, entry["narrative"]])).replace("\n", " "), 50),
    ]


def say_check_report(report: CheckReport) -> None:
    place = entry_places(report)
    _say_long_table(_RESULT_HEADER, (_result_row(result, place) for result in report["results"]))
    say(f"\nEntries that no record claims: {len(report['unclaimed']):,}")
    if report["unclaimed"]:
        rows = (_entry_row(place(entry["entry"]), entry) for entry in report["unclaimed"])
        _say_long_table(_ENTRY_HEADER, rows)
    say()
    say_table(("label", "records"), list(report["totals"].items()))
    say()
    if gaps := [f"{field} in {count:,}" for field, count in report["not_compared"].items()]:
        say(f"Not compared: {', '.join(gaps)} of the records that have a posting")
    say_unclaimed_money(report)
    at_risk = [f"{code} {amount}".lstrip() for code, amount in report["amount_at_risk"].items()]
    otherwise = "only the unclaimed money" if _unclaimed_sums(report) else "none"
    say("Amount at risk: " + printable(", ".join(at_risk) or otherwise))
    if report["doubts"]:
        say(f"\n{DOUBTS} ({len(report['doubts']):,})")
        say("\n".join(f"  {printable(doubt)}" for doubt in report["doubts"]))


def say_unclaimed_money(report: CheckReport, *, err: bool = False) -> None:
    say(printable("Unclaimed money: " + (", ".join(_unclaimed_sums(report)) or "none")), err=err)


def _unclaimed_sums(report: CheckReport) -> list[str]:
    return [
        f"{currency} {amount} {word}".lstrip()
        for currency, money in report["unclaimed_money"].items()
        for amount, word in ((money["debits"], "debited"), (money["credits"], "credited"))
        if amount.strip("0.")
    ]


def _result_row(result: RecordResult, place: Callable[[int], str]) -> list[str]:
    postings = [each["entry"] for each in result["entries"] if each["role"] == "posting"]
    others = [each for each in result["entries"] if each["role"] != "posting"]
    sentences = [] if result["label"] == MATCH else [_clipped(evidence_text(result), 300)]
    if postings:
        sentences.append(f"Compared: {', '.join(result['compared'])}.")
    if postings and result["not_compared"]:
        sentences.append(f"Not compared: {', '.join(result['not_compared'])}.")
    if others:
        sentences.append(f"With its reference: {_some(related_texts(others, place))}.")
    return [
        _clipped(result["reference"], 40),
        result["amount"],
        _clipped(result["currency"], 10),
        result["label"],
        _some(list(map(place, postings or [each["entry"] for each in others]))),
        " ".join(sentences),
    ]


def evidence_text(result: RecordResult) -> str:
    """Return the sentences of the label's rule, and then those of each other rule that fires."""
    sentences, rule = [], result["label"]
    for evidence in result["evidence"]:
        if evidence["rule"] != rule:
            rule = evidence["rule"]
            sentences.append(f"Also {rule}:")
        sentences.append(evidence["detail"])
    return " ".join(sentences)


def entry_places(report: CheckReport) -> Callable[[int], str]:
    """Return a function that gives an entry's line, and its file if there are several."""
    files, lines = report["files"], report["entry_lines"]
    paths = {each["file"] for each in files}
    if len(paths) == 1:
        return lambda entry: str(lines[entry])
    are_distinct = len(set(map(os.path.basename, paths))) == len(paths)
    names = [os.path.basename(each["file"]) if are_distinct else each["file"] for each in files]
    starts = [each["first_entry"] for each in files]
    return lambda entry: f"{names[bisect_right(starts, entry) - 1]}:{lines[entry]}"


def related_texts(related: list[RelatedEntry], place: Callable[[int], str]) -> list[str]:
    """Return each entry's role, amount and place, as in "fee -5.00 at 12"."""
    return [
        " ".join(filter(None, [each["role"], each["amount"], f"at {place(each['entry'])}"]))
        for each in related
    ]


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_ENTRIES_NAMED
    return ", ".join(names[:_MOST_ENTRIES_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _clipped(text: str | None, width: int) -> str:
    text = text or ""
    return text if len(text) <= width else text[: width - 3] + "..."


def _say_long_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a few thousand rows at a time. The columns widen as the rows come."""
    cells = ([printable(str(cell)) for cell in row] for row in chain([header], rows))
    widths = [0] * len(header)
    while some := list(islice(cells, _ROWS_AT_ONCE)):
        columns = zip(widths, zip(*some, strict=True), strict=True)
        widths = [max(width, *map(len, column)) for width, column in columns]
        say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in some))
