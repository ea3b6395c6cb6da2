"""What the lines of a group cite, and how they write it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reconbench.task import BankLine
from reconbench.verifier.periods.citations import SHORTEST_WITHOUT_LETTER, Citation
from reconbench.verifier.periods.groups import Match
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import agree
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.rationale.phrases import agreement, ids
from reconbench.verifier.wording import listed

_MOST_CITED = 6


def is_short(key: str) -> bool:
    return key.isdecimal() and len(key) < SHORTEST_WITHOUT_LETTER


def cited_rows(citation: Citation) -> list[PeriodItem]:
    return citation.rows[citation.start : citation.end]


def citing(match: Match, passes: Passes) -> Iterator[str]:
    """One clause for the lines that cite the same in the same way."""
    lines: dict[str, list[PeriodItem]] = defaultdict(list)
    for line in match.lines:
        its = [*dict.fromkeys(_cited(c, line, passes.period) for c in passes.cited.get(line, ()))]
        if len(its) > _MOST_CITED:
            its[_MOST_CITED - 1 :] = [f"{len(its) - _MOST_CITED + 1} more"]
        if its:
            lines[listed(its)].append(line)
    for what, them in [*lines.items()][:_MOST_CITED]:
        yield f"{ids(them)} {'cite' if them[1:] else 'cites'} {what}"
    if rest := [line for them in [*lines.values()][_MOST_CITED:] for line in them]:
        yield f"citations also join {ids(rest)}"


def _cited(citation: Citation, line: PeriodItem, period: Period) -> str:
    rows, key = cited_rows(citation), citation.key
    row = period.row_fields(rows[0])
    if citation.kind == "number":
        agreed = agreement(rows[0], line, period)
        return f"{row['reference']} ({ids(rows)}) by its number {key}, agreeing in {agreed}"
    own = (row["batch"] if citation.kind == "batch" else row["reference"]) or key
    said = f"{'batch ' * (citation.kind == 'batch')}{own} ({ids(rows)})"
    if written := _written(key, own, period.line_fields(line)):
        said += f' as "{written}"'
    if is_short(key):
        why = "the party agrees" if agree(rows[0].party, line.party) else "the amounts are equal"
        said += f", a short number that counts because {why}"
    return said


def _written(key: str, own: str, line: BankLine) -> str | None:
    """The line's spelling, unless it has the ledger's."""
    letter, digit = r"[^\W\d_]", r"\d"
    first, last = (digit if each.isdecimal() else letter for each in (key[0], key[-1]))
    body = r"[\W_]*".join(map(re.escape, key))
    pattern = re.compile(f"(?<!{first}){body}(?!{last})", re.IGNORECASE)
    texts = (*line["references"], line["narrative"] or "")
    found: list[str] = [each for text in texts for each in pattern.findall(text)]
    return " ".join(found[0].split()) if found and own not in found else None
