"""Put a settled period into words and terminal lines, with what needs attention first."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeVar

from reconbench.task import FLAGS, PeriodPolicy
from reconbench.verifier.periods.results import (
    EXPECTED,
    ExplainedGroup,
    ExplainedItem,
    LeftOut,
    OpenMoney,
    Reconciliation,
)
from reconbench.verifier.wording import some

_REASONS_BY_URGENCY = ("UNIDENTIFIED", "MISSING_MESSAGE", "AMBIGUOUS", *EXPECTED)
_ALLOWANCES = {
    "fee": "less a fee",
    "discount": "less the discount",
    "amount_tolerance": "within the tolerance",
    "fx_tolerance": "within the tolerance for rates",
    "several": "less several allowances",
}
_MOST_ITEMS = 12

Entry = TypeVar("Entry")


class ShownItem(NamedTuple):
    """A row or a line as a reader sees it. `amount` is as written, in `currency` if that is set."""

    id: str
    side: str
    value_date: str
    amount: str
    currency: str
    party: str
    text: str


def _urgency(item: ExplainedItem) -> tuple[int, int | Decimal]:
    """Sort by reason and then by size, but keep the items of a tie together."""
    place = item["tie"] or -abs(Decimal(item["amount"] or 0))
    return _REASONS_BY_URGENCY.index(item["reason"]), place


class Sections:
    """A report's groups and open items, sorted for reading, with the rows and lines by id."""

    def __init__(self, report: Reconciliation) -> None:
        self._currency = report["currency"]
        self._rows = {row["id"]: row for row in report["rows"]}
        self._lines = {line["id"]: line for line in report["lines"]}
        self.plain = [group for group in report["groups"] if not group["flags"]]
        self.flagged = sorted(
            (group for group in report["groups"] if group["flags"]),
            key=lambda group: (FLAGS.index(group["flags"][0]), -abs(Decimal(group["difference"]))),
        )
        by_urgency = sorted(report["open"], key=_urgency)
        self.unexpected = [item for item in by_urgency if item["reason"] not in EXPECTED]
        self.expected = [item for item in by_urgency if item["reason"] in EXPECTED]

    def item(self, name: str) -> ShownItem:
        if row := self._rows.get(name):
            foreign = row["currency"] if row["currency"] != self._currency else None
            texts = [
                row["reference"],
                row["batch"] and f"batch {row['batch']}",
                row["discount"] and f"discount {row['discount']}",
                foreign and row["fx_rate"] and f"at {row['fx_rate']}",
            ]
            party = row["party"] or row["party_account"] or ""
            text = ", ".join(filter(None, texts))
            return ShownItem(
                name, "ledger", row["value_date"], row["amount"], foreign or "", party, text
            )
        line = self._lines[name]
        narrative = line["narrative"] or ""
        texts = [
            line["type"] if line["type"] != "payment" else None,
            line["charges"] and f"with charges of {line['charges']}",
            *(reference for reference in line["references"][:20] if reference not in narrative),
            narrative,
        ]
        party = line["party"] or line["party_account"] or ""
        text = ", ".join(filter(None, texts))
        return ShownItem(name, "bank", line["value_date"], line["amount"], "", party, text)

    @staticmethod
    def entry(entry: LeftOut) -> ShownItem:
        day, party, text = entry["value_date"], entry["party"], entry["narrative"]
        return ShownItem(
            entry["id"], "bank", day or "", entry["amount"], "", party or "", text or ""
        )

    def items(self, group: ExplainedGroup) -> list[ShownItem]:
        return [self.item(name) for name in (*group["ledger"], *group["bank"])]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clipped(text: str, most: int) -> str:
    """Collapse white space, and cut the text off at `most` characters."""
    text = " ".join(text[: 4 * most].split())
    return text if len(text) <= most else text[: most - 3] + "..."


def headline(report: Reconciliation) -> str:
    summary = report["summary"]
    count = summary["attention"]
    verdict = f"{counted(count, 'case')} need{'s' * (count == 1)}" if count else "Nothing needs"
    return (
        f"{verdict} attention among {counted(summary['rows'], 'row')} and "
        f"{counted(summary['lines'], 'line')}, in {report['currency']} to {report['closing_date']}."
    )


def grounds(group: ExplainedGroup) -> str:
    """Say in a few words what makes a group."""
    cited = [
        each["text"] if each["kind"] == "reference" else f"{each['kind']} {each['text']}"
        for each in group["citations"]
    ]
    words = [f"cites {some([clipped(text, 40) for text in dict.fromkeys(cited)])}"] if cited else []
    if group["by"] == "amount":
        words.append("the amount and date alone")
    elif group["by"] != "reference":
        is_sum = len(group["ledger"]) + len(group["bank"]) > 2 and not group["interchangeable"]
        words.append(f"the party and {'sum' if is_sum else 'amount'}")
    if group["allowance"]:
        words.append(f"{_ALLOWANCES[group['allowance']]} ({group['difference']})")
    if group["interchangeable"]:
        words.append("interchangeable")
    if group["ruled_out"]:
        words.append("by elimination")
    if lacking := [field for field in group["not_compared"] if field != "reference"]:
        words.append(f"no {' or '.join(lacking)} to compare")
    return "; ".join(words)


def proof_terms(report: Reconciliation) -> list[tuple[str, str]]:
    """Return each line of the proof as a caption and an amount."""
    proof = report["proof"]
    return [
        ("Bank lines, as booked", proof["bank"]),
        ("less ledger rows", proof["ledger"]),
        ("equals differences in groups", proof["differences"]),
        ("less declared charges", proof["charges"]),
        ("plus open lines", proof["open_bank"]),
        ("less open rows", proof["open_ledger"]),
        (
            "The proof holds, leaving" if proof["holds"] else "THE PROOF FAILS, leaving",
            proof["residual"],
        ),
    ]


def summary_sentences(report: Reconciliation) -> list[str]:
    def money(items: OpenMoney, noun: str) -> str:
        if not items["count"]:
            return "none"
        amounts = f"{items['money_in']} in and {items['money_out']} out"
        return f"{report['currency']} {amounts}, on {counted(items['count'], noun)}"

    summary = report["summary"]
    by = ", ".join(f"{count:,} by {name}" for name, count in summary["by"].items())
    sentences = [
        f"Groups: {by or 'none'}.",
        f"Unclaimed at the bank: {money(summary['unclaimed'], 'line')}.",
        f"Unmatched in the ledger: {money(summary['unmatched'], 'row')}.",
    ]
    if cases := summary["flags"] | summary["reasons"]:
        sentences.append(f"Found: {', '.join(f'{n:,} {name}' for name, n in cases.items())}.")
    if count := summary["partly_compared"]:
        sentences.append(
            f"Not compared: a name or account of the ledger's in {counted(count, 'group')}, "
            "since the statement gives none."
        )
    if lacking := report["proof"]["without_rate"]:
        sentences.append(f"Left out of these sums, for want of an fx_rate: {some(lacking)}.")
    return sentences


def policy_sentence(policy: PeriodPolicy) -> str:
    return (
        f"Policy: amount_tolerance {policy['amount_tolerance']}, "
        f"fx_tolerance {policy['fx_tolerance']}, "
        f"window {policy['window'][0]} to {policy['window'][1]} days, "
        f"fees {some(policy['fees']) or 'none'}, max_parts {policy['max_parts']}."
    )


class _Terminal:
    def __init__(self, report: Reconciliation, most: int | None) -> None:
        self._report = report
        self._most = most
        self._sections = Sections(report)
        self._last_of_tie = {item["tie"]: item for item in report["open"]}
        items = [*report["rows"], *report["lines"], *report["left_out"]]
        self._id_width = min(24, max((len(item["id"]) for item in items), default=0))
        self._amount_width = max((len(item["amount"]) for item in items), default=0)

    def _item(self, shown: ShownItem) -> str:
        words = [shown.currency, clipped(shown.party, 35), clipped(shown.text, 60)]
        return (
            f"{clipped(shown.id, 200):{self._id_width}}  {shown.value_date:10}  "
            f"{shown.amount:>{self._amount_width}}  {'  '.join(filter(None, words))}"
        ).rstrip()

    def _flagged(self, group: ExplainedGroup) -> Iterator[str]:
        yield f"  {', '.join(group['flags'])}: {grounds(group)}"
        for ids in (group["ledger"], group["bank"]):
            shown = ids if self._most is None else ids[:_MOST_ITEMS]
            for item in map(self._sections.item, shown):
                yield f"    {item.side:6}  {self._item(item)}"
            if len(ids) > len(shown):
                yield f"    and {len(ids) - len(shown):,} more"
        yield from (f"    {clipped(note, 400)}" for note in group["notes"])

    def _open(self, item: ExplainedItem) -> Iterator[str]:
        yield f"  {item['reason']:15}  {self._item(self._sections.item(item['id']))}"
        notes = item["notes"]
        if item["reason"] == "OUTSTANDING":
            notes = notes[:-1]  # Until when it may be paid, which follows from its date.
        elif item["tie"] and self._last_of_tie[item["tie"]] is not item:
            notes = []
        yield from (f"    {clipped(note, 400)}" for note in notes)

    def _left_out(self, entry: LeftOut) -> Iterator[str]:
        yield f"  {entry['why']:15}  {self._item(self._sections.entry(entry))}"

    def _plain(self, group: ExplainedGroup) -> Iterator[str]:
        ids = clipped(f"{some(group['ledger'], ' + ')} = {some(group['bank'], ' + ')}", 400)
        width = 2 * self._id_width + 3
        yield f"  {group['bank_total']:>{self._amount_width + 1}}  {ids:{width}}  {grounds(group)}"

    def _section(
        self, title: str, entries: Sequence[Entry], lines_of: Callable[[Entry], Iterator[str]]
    ) -> Iterator[str]:
        if entries:
            yield from ("", f"{title} ({len(entries):,})")
            shown = entries[: self._most]
            for entry in shown:
                yield from lines_of(entry)
            if len(shown) < len(entries):
                yield f"  and {len(entries) - len(shown):,} more, which --all shows"

    def lines(self) -> Iterator[str]:
        report, sections = self._report, self._sections
        yield headline(report)
        yield from self._section("Flagged groups", sections.flagged, self._flagged)
        yield from self._section("Open items to look into", sections.unexpected, self._open)
        terms = proof_terms(report)
        width = max(len(amount) for _, amount in terms)
        yield from ("", "Proof", *(f"  {name:28}  {amount:>{width}}" for name, amount in terms))
        yield from self._section("Open as expected", sections.expected, self._open)
        yield from self._section("Entries that are not counted", report["left_out"], self._left_out)
        yield from self._section("Groups with no flag", sections.plain, self._plain)
        yield from ("", *summary_sentences(report), policy_sentence(report["policy"]))


def report_lines(report: Reconciliation, most: int | None = None) -> list[str]:
    """Return the report, with at most `most` entries a section.

    The caller must escape control characters before it prints the lines.
    """
    return list(_Terminal(report, most).lines())
