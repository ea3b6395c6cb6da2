"""A pair task's payment, values and forms."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from reconbench.contamination.parsed import Form, HeldOut, ParsedTask
from reconbench.contamination.shared_values import (
    AMOUNTS,
    Values,
    amounts,
    names,
    one_spelling_each,
    words,
)
from reconbench.contamination.spelling import plain_number, squashed
from reconbench.errors import InputError
from reconbench.kinds.pair.contamination.mentions import needles
from reconbench.kinds.pair.contamination.shingles import Shingles, key_values, payment_shingles
from reconbench.kinds.pair.contamination.surface_forms import FORMS, parties, surface_forms
from reconbench.kinds.pair.prompts.render import messages
from reconbench.task import Record, Task
from reconbench.taxonomy import LABELS
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.fields import signature
from reconbench.verifier.pairs.postings import postings

_NO_POLICY = dict.fromkeys(("amount_tolerance", "fx_tolerance", "weekend", "closed_days"))
# Amounts this close may differ by a charge or a slip.
_CLOSE = Decimal("0.05")
_BALANCE = re.compile(r":60[FM]:[CD]\d{6}[A-Z]{3}([\d,]+)|<Bal>.{0,200}?<Amt[^>]*>([\d.]+)", re.S)


@dataclass(frozen=True)
class HeldOutPair(HeldOut):
    ledger: Record
    shingles: Shingles
    needles: set[bytes]


class ParsedPair(ParsedTask):
    kind = "pair"
    bank_column = "statement"
    columns = frozenset(Task.__annotations__)
    form_names = FORMS
    class_order = LABELS

    def read(self, ledger: str, bank_side: object) -> None:
        if not isinstance(bank_side, str | None):
            raise InputError("`statement` must be text or null")
        self.ledger_text, self._statement_text = ledger, bank_side
        self.fields = read_fields(ledger, bank_side)
        self.ledger = self.fields["ledger"]
        self.postings = [self.fields["entries"][index] for index in postings(self.fields)]

    def signature(self) -> str:
        return signature(self.fields)

    def shingles(self) -> Shingles:
        return payment_shingles(self.ledger, self.postings)

    def values(self) -> Values:
        records = [self.ledger, *self.fields["entries"]]
        return {
            AMOUNTS: amounts(self._amounts()),
            "names": names([record["beneficiary"] for record in records]),
            "accounts": words([record["beneficiary_account"] for record in records]),
            "banks": words([record["counterparty"] for record in records], 8),
            "references": words([one for record in records for one in record["references"][:1]]),
            **ledger_values([self.ledger], are_alone=len(records) == 1),
        }

    def forms(self) -> set[Form]:
        return surface_forms(self.ledger, self.postings, self.ledger_text, self._statement_text)

    def forms_on_show(self) -> set[Form]:
        return self.forms() | parties(self.fields["entries"])

    def surface_class(self, row: Mapping[str, Any]) -> str:
        return str(row.get("label") or "UNLABELLED")

    def held_out(self, row: Mapping[str, Any]) -> HeldOutPair:
        wire, fields = [self.ledger_text, self._statement_text or ""], self._field_lines()
        return HeldOutPair(
            id=row["id"],
            split=row.get("split"),
            kind=self.kind,
            surface_class=self.surface_class(row),
            signature=self.signature(),
            values=self._independent_values(),
            forms=self.forms(),
            renderings=[[squashed(part) for part in parts] for parts in (wire, fields)],
            ledger=self.ledger,
            shingles=self.shingles(),
            needles=needles(self.ledger["references"], [wire[0], fields[0]]),
        )

    def _amounts(self) -> list[str | None]:
        """Of the ledger, of each entry, and of the statement's first balance."""
        records = [self.ledger, *self.fields["entries"]]
        balance = _BALANCE.search(self._statement_text or "")
        return [
            *(record[key] for record in records for key in ("amount", "original_amount")),
            balance and (balance[1] or balance[2]).replace(",", "."),
        ]

    def _independent_values(self) -> Values:
        """Without the values that follow from others, which would count one coincidence twice."""
        kept: dict[str, str] = {}
        numbers: list[Decimal] = []
        for amount in map(plain_number, filter(None, dict.fromkeys(self._amounts()))):
            with suppress(ArithmeticError):
                number = Decimal(amount)
                if all(abs(number - other) > _CLOSE * other for other in numbers):
                    numbers.append(number)
                    # Swapped digits and a moved point give the same key.
                    kept.setdefault("".join(sorted(amount.replace(".", "").strip("0"))), amount)
        paid = [record["beneficiary"] for record in (self.ledger, *self.fields["entries"])]
        return {**self.values(), AMOUNTS: set(kept.values()), "names": one_spelling_each(paid)}

    def _field_lines(self) -> list[str]:
        """The records as the `fields` view shows them, one to a line."""
        question = messages({"fields": self.fields, "policy": _NO_POLICY}, view="fields")[-1]
        return [line for line in question["content"].split("\n") if line.startswith("{")]


def task_shingles(task: Mapping[str, Any]) -> Shingles:
    """The weighted values of a task's ledger record and its postings."""
    return ParsedPair(task).shingles()


def ledger_values(ledgers: Sequence[Record], *, are_alone: bool) -> Values:
    """The families that need a ledger record. `are_alone` says that no statement came with it."""
    keys = [key_values(ledger) for ledger in ledgers]
    lone = {f"{money} {bank}" for _, money, _, bank in keys if are_alone and bank}
    return {"payments": {money for _, money, _, _ in keys}, "lone ledgers": lone}
