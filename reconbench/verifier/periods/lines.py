"""The lines of one account's statements."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Literal

from reconbench.errors import InputError
from reconbench.readers.dates import weekday
from reconbench.readers.money import EXACT, iso_code, plain, total
from reconbench.readers.records import BOOKED, Message, other_party, quoted
from reconbench.task import BankLine, Record
from reconbench.verifier.periods.results import LeftOut

_MOST_WARNINGS = 20
_HINTS = frozenset({"stated_charges", "ultimate_party", "names_own_account"})


class StatementLines:
    """`lines` have ids that are distinct, and none of those `taken` by the ledger."""

    def __init__(
        self,
        statements: Sequence[tuple[str, Message]],
        currency: str,
        taken: Collection[str] = (),
        *,
        is_users: bool = False,
    ) -> None:
        self._is_users = is_users
        self.lines: list[BankLine] = []
        self.left_out: list[LeftOut] = []
        self.warnings: list[str] = []
        # By a line's `id()`, what its entry says that only the ledger can confirm.
        self.hints: dict[int, Record] = {}
        self._currency = currency
        self._unsaid = 0
        self._places: list[tuple[str, int]] = []
        self._first: dict[str, tuple[BankLine, Message]] = {}
        self._seen: set[str] = set()
        # The day of the last entry that no closing balance follows, as in a bank's CSV.
        self.undated_until = ""
        for file, statement in statements:
            for entry in statement.records:
                self._add(file, statement, entry)
        self._name(taken)
        if self._unsaid:
            self.warnings.append(f"and {self._unsaid:,} more warnings about entries")
        dates = [each.closing_date for _, each in statements if weekday(each.closing_date or "")]
        self.closing_date = max(filter(None, dates), default=None)

    def _warn(self, file: str, entry: Record, text: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(f"{file}, line {entry['line']}: {text}")
        else:
            self._unsaid += 1

    def _add(self, file: str, statement: Message, entry: Record) -> None:
        if entry["status"] != BOOKED:
            self._leave_out("pending", file, statement, entry)
            return
        currency = entry["currency"] or self._currency
        if currency != self._currency and iso_code(currency) != iso_code(self._currency):
            cause = f"the entry is in {quoted(currency)}, but the account in {self._currency}"
            if not self._is_users:
                raise InputError(cause, file, entry["line"])
            self._warn(file, entry, f"{cause}, so its {entry['amount']} is not counted")
            self._leave_out("foreign", file, statement, entry)
            return
        for part in self._parts(file, entry) if entry.get("transactions") else (entry,):
            line = self._line(file, statement, part)
            if line["id"] and self._is_resent(line, statement):
                self._leave_out("resent", file, statement, part)
                if self._first[line["id"]][1] is statement and statement.adds_up:
                    self._warn(
                        file,
                        part,
                        f"the entry {quoted(line['id'])} of {line['amount']} stands twice and "
                        "counts once, but the balances count both: it may have been booked twice",
                    )
            else:
                self.lines.append(line)
                if not _HINTS.isdisjoint(part):
                    self.hints[id(line)] = part
                self._places.append((file, part["line"]))

    def _is_resent(self, line: BankLine, statement: Message) -> bool:
        """Whether it repeats an earlier line whole, under the same reference of the bank's."""
        first, _ = self._first.setdefault(line["id"], (line, statement))
        if first is line:
            return False
        if first == line or (whole := repr(line)) in self._seen:
            return True
        self._seen.add(whole)
        return False

    def _parts(self, file: str, entry: Record) -> Iterator[Record]:
        """A batch's transactions, if it lists them with amounts, or else the batch as one."""
        listed = entry["transactions"]
        if len(listed) < 2 or not all(
            each["amount"] and each["currency"] in (None, self._currency) for each in listed
        ):
            references = [r for each in listed for r in each["references"]]
            texts = [entry["purpose"], *(each["purpose"] for each in listed)]
            yield {
                **entry,
                "references": list(dict.fromkeys([*entry["references"], *references])),
                "purpose": " ".join(dict.fromkeys(filter(None, texts))) or None,
            }
            return
        yield from listed
        amounts = total(each["amount"] for each in listed)
        if rest := EXACT.subtract(Decimal(entry["amount"]), amounts):
            amount = plain(rest, self._currency)
            self._warn(
                file,
                entry,
                f"the entry of {entry['amount']} lists transactions of "
                f"{plain(amounts, self._currency)}; the other {amount} is a line of its own",
            )
            reference = entry["servicer_reference"]
            yield {
                **entry,
                "servicer_reference": reference and f"{reference}/rest",
                "amount": amount,
                "references": [],
                "purpose": None,
                "charges": None,
                "fee": entry["fee"] or rest == -Decimal(entry["charges"] or 0),
            }

    def _day(self, file: str, statement: Message, entry: Record) -> str:
        day: str | None = entry["value_date"]
        if not (day and weekday(day)):
            written = day
            others = (entry["booking_date"], statement.closing_date)
            day = next((other for other in others if other and weekday(other)), None)
            fault = f"the value date {quoted(written)} is no date" if written else "no value date"
            if day is None:
                raise InputError(f"{fault}, and the entry has no other date", file, entry["line"])
            if written or day != entry["booking_date"]:
                self._warn(file, entry, f"{fault}, so the entry is dated {day}")
        if not weekday(statement.closing_date or ""):
            booked = entry["booking_date"] or ""
            self.undated_until = max(self.undated_until, booked if weekday(booked) else day)
        return day

    def _line(self, file: str, statement: Message, entry: Record) -> BankLine:
        party, account = other_party(entry, statement)
        references = entry["references"]
        if entry["batch_references"]:
            references = list(dict.fromkeys([*references, *entry["batch_references"]]))
        return {
            "id": entry["servicer_reference"] or "",
            "amount": entry["amount"],
            "charges": entry["charges"],
            "value_date": self._day(file, statement, entry),
            "party": party,
            "party_account": account,
            "references": references,
            "narrative": entry["purpose"],
            "type": _type(entry),
        }

    def _leave_out(
        self,
        why: Literal["pending", "resent", "foreign"],
        file: str,
        statement: Message,
        entry: Record,
    ) -> None:
        self.left_out.append(
            {
                "id": entry["servicer_reference"] or f"{file}:{entry['line']}",
                "why": why,
                "amount": entry["amount"],
                "value_date": entry["value_date"],
                "party": other_party(entry, statement)[0],
                "narrative": entry["purpose"] or " ".join(entry["references"]) or None,
            }
        )

    def _name(self, taken: Collection[str]) -> None:
        """An id that is missing or repeated is made from the file and line."""
        uses = Counter([*(line["id"] for line in self.lines), *taken])
        made: Counter[str] = Counter()
        for line, (file, number) in zip(self.lines, self._places, strict=True):
            if line["id"] and uses[line["id"]] == 1:
                continue
            place = name = f"{file}:{number}"
            made[place] += 1
            # XML may be written on one line.
            while made[place] > 1 or name in uses:
                name = f"{place}#{made[place]}"
                if name not in uses:
                    break
                made[place] += 1
            line["id"] = name


def _type(entry: Record) -> Literal["payment", "fee", "interest", "return"]:
    if entry["fee"]:
        return "fee"
    if entry["interest"]:
        return "interest"
    return "return" if entry["reversal"] else "payment"
