"""Put a settled period into words and terminal lines, with the verdict and statement first."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeVar

from reconbench.readers.money import NO_CURRENCY
from reconbench.task import FLAGS, PeriodPolicy
from reconbench.verifier.periods.results import (
    EXPECTED,
    ExplainedGroup,
    ExplainedItem,
    LeftOut,
    OpenMoney,
    PartyHabit,
    Reconciliation,
)
from reconbench.verifier.periods.statement import statement_parts, term_of
from reconbench.verifier.results import DOUBTS
from reconbench.verifier.wording import some

_REASONS_BY_URGENCY = ("UNIDENTIFIED", "MISSING_MESSAGE", "AMBIGUOUS", *EXPECTED)
_ALLOWANCES = {
    "fee": "less a fee",
    "discount": "less the discount",
    "terms": "on the party's terms",
    "amount_tolerance": "within the tolerance",
    "fx_tolerance": "within the tolerance for rates",
    "several": "less several allowances",
}
_MOST_ITEMS = 12
# The list in which each term's open items stand, if they need no attention.
_LISTS = {
    "deposits_in_transit": "Deposits in transit",
    "outstanding_payments": "Outstanding payments",
    "bank_credits": "Fees and interest to book",
    "bank_debits": "Fees and interest to book",
    None: "Rows dated after the period's end",
}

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
        # Each open item that needs attention is a case, except that a tie is one together.
        cases: dict[object, list[ExplainedItem]] = {}
        expected: dict[str, list[ExplainedItem]] = {title: [] for title in _LISTS.values()}
        for item in by_urgency:
            if item["reason"] in EXPECTED and item["amount"] is not None:
                expected[_LISTS[term_of(item)]].append(item)
            else:
                cases.setdefault(item["tie"] or item["id"], []).append(item)
        self.cases = list(cases.values())
        self.unexpected = [item for case in self.cases for item in case]
        self.expected = {
            title: sorted(items, key=lambda item: -item["age"]) for title, items in expected.items()
        }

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


def heading(report: Reconciliation) -> str:
    """Name the account, its currency and the period."""
    account = f"Account {clipped(report['account'], 60)}" if report["account"] else "An account"
    start = f"from {report['opening_date']} " if report["opening_date"] else ""
    currency = "" if report["currency"] == NO_CURRENCY else f" in {report['currency']}"
    return f"{account}{currency}, {start}to {report['closing_date']}"


def headline(report: Reconciliation) -> str:
    """Give the verdict in a sentence. The items of a tie are one case."""
    summary = report["summary"]
    tied = [item["tie"] for item in report["open"] if item["tie"]]
    cases = summary["attention"] - len(tied) + len(set(tied))
    counts = {"case": cases, "doubt": len(report["doubts"])}
    subject = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    return (
        f"{subject or 'Nothing'} need{'s' * (sum(counts.values()) <= 1)} attention among "
        f"{counted(summary['rows'], 'row')} and {counted(summary['lines'], 'line')}."
    )


def age_text(item: ExplainedItem) -> str:
    return counted(item["age"], "day") if item["age"] >= 0 else "later"


def grounds(group: ExplainedGroup) -> str:
    """Say in a few words what makes a group."""
    cited = [
        each["text"] if each["kind"] == "reference" else f"{each['kind']} {each['text']}"
        for each in group["citations"]
    ]
    words = [f"cites {some([clipped(text, 40) for text in dict.fromkeys(cited)])}"] if cited else []
    if group["by"] == "amount":
        words.append("the amount and date alone")
    elif group["by"] == "reversal":
        words.append("a row and its reversal")
    elif group["by"] == "booking":
        words.append("a row for what an earlier report left to book")
    elif group["by"] == "schedule":
        words.append("the party's schedule")
    elif group["by"] != "reference":
        is_sum = len(group["ledger"]) + len(group["bank"]) > 2 and not group["interchangeable"]
        words.append(f"the party and {'sum' if is_sum else 'amount'}")
    if group["allowance"]:
        words.append(f"{_ALLOWANCES[group['allowance']]} ({group['difference']})")
    elif group["expected"] not in (None, group["bank_total"]):
        words.append(f"off the party's terms, which expect {group['expected']}")
    if group["interchangeable"]:
        words.append("interchangeable")
    if group["ruled_out"]:
        words.append("by elimination")
    if lacking := [field for field in group["not_compared"] if field != "reference"]:
        words.append(f"no {' or '.join(lacking)} to compare")
    return "; ".join(words)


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
    if summary["settled"]:
        sentences.append(f"Settled before: {counted(summary['settled'], 'group')}.")
    if cases := summary["flags"] | summary["reasons"]:
        sentences.append(f"Found: {', '.join(f'{n:,} {name}' for name, n in cases.items())}.")
    if summary["partly_compared"]:
        sentences.append(not_compared_sentence(report))
    if lacking := report["proof"]["without_rate"]:
        sentences.append(f"Left out of these sums, for want of an fx_rate: {some(lacking)}.")
    return sentences


def not_compared_sentence(report: Reconciliation) -> str:
    groups = counted(report["summary"]["partly_compared"], "group")
    return (
        f"Not compared: a name or account of the ledger's in {groups}, "
        "since the statement gives none."
    )


def policy_sentence(policy: PeriodPolicy) -> str:
    return (
        f"Policy: amount_tolerance {policy['amount_tolerance']}, "
        f"fx_tolerance {policy['fx_tolerance']}, "
        f"window {policy['window'][0]} to {policy['window'][1]} days, "
        f"fees {some(policy['fees']) or 'none'}, max_parts {policy['max_parts']}, "
        f"rules {policy.get('rules', 1)}."
    )


class _Terminal:
    def __init__(self, report: Reconciliation, most: int | None) -> None:
        self._report = report
        self._most = most
        self._sections = Sections(report)
        self._last_of_tie = {item["tie"]: item for item in report["open"]}
        items = [*report["rows"], *report["lines"], *report["left_out"]]
        self._id_width = min(24, max((len(item["id"]) for item in items), default=0))
        self._age_width = max((len(age_text(item)) for item in report["open"]), default=0)
        self._amount_width = max((len(item["amount"]) for item in items), default=0)

    def _item(self, shown: ShownItem, age: str = "") -> str:
        words = [shown.currency, clipped(shown.party, 35), clipped(shown.text, 60)]
        return (
            f"{clipped(shown.id, 200):{self._id_width}}  {shown.value_date:10}  {age}"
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
        yield from (f"    {clipped(text, 400)}." for text in group["habits"])

    @staticmethod
    def _habit(habit: PartyHabit) -> Iterator[str]:
        yield f"  {clipped(habit['party'], 60)}: {clipped(habit['text'], 400)}"

    def _open(self, item: ExplainedItem) -> Iterator[str]:
        age = f"{age_text(item):>{self._age_width}}  "
        yield f"  {item['reason']:15}  {self._item(self._sections.item(item['id']), age)}"
        notes = item["notes"]
        if item["reason"] == "OUTSTANDING" and item["amount"] is not None:
            notes = notes[:-1]  # Until when it may be paid, which follows from its date.
        elif item["tie"] and self._last_of_tie[item["tie"]] is not item:
            notes = []
        yield from (f"    {clipped(note, 400)}" for note in notes)

    def _left_out(self, entry: LeftOut) -> Iterator[str]:
        yield f"  {entry['why']:15}  {self._item(self._sections.entry(entry))}"

    def _plain(self, group: ExplainedGroup) -> Iterator[str]:
        sides = filter(None, (group["ledger"], group["bank"]))
        if self._most is None:
            ids = " = ".join(" + ".join(clipped(each, 200) for each in side) for side in sides)
        else:
            ids = clipped(" = ".join(some(side, " + ") for side in sides), 400)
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

    def _statement(self) -> Iterator[str]:
        parts = statement_parts(self._report)
        lines = [line for part in parts for line in part]
        left = max(len(line.caption) for line in lines) + 2
        right = max(len(line.amount) for line in lines)
        for part in parts:
            yield ""
            for caption, amount, is_term in part:
                yield f"{'  ' * is_term + caption:{left}}  {amount:>{right}}".rstrip()
        if notes := self._report["statement"]["notes"]:
            yield from ("", *notes)

    def lines(self) -> Iterator[str]:
        report, sections = self._report, self._sections
        yield from (heading(report), headline(report))
        yield from self._statement()
        yield from self._section(DOUBTS, report["doubts"], lambda doubt: iter([f"  {doubt}"]))
        yield from self._section("Flagged groups", sections.flagged, self._flagged)
        yield from self._section("Open items to look into", sections.unexpected, self._open)
        for title, items in sections.expected.items():
            yield from self._section(title, items, self._open)
        yield from self._section("Entries that are not counted", report["left_out"], self._left_out)
        yield from self._section("Groups with no flag", sections.plain, self._plain)
        yield from self._section("Habits that the history shows", report["habits"], self._habit)
        yield from ("", *summary_sentences(report), policy_sentence(report["policy"]))


def report_lines(report: Reconciliation, most: int | None = None) -> list[str]:
    """Return the report, with at most `most` entries a section.

    The caller must escape control characters before it prints the lines.
    """
    return list(_Terminal(report, most).lines())
