"""What the contamination check compares of a period: its amounts, parties and accounts."""

import re

from reconbench.contamination.scan import Form, ParsedTask
from reconbench.contamination.shared_values import (
    AMOUNTS,
    Values,
    amounts,
    names,
    one_spelling_each,
    words,
)
from reconbench.contamination.text import name_words
from reconbench.errors import InputError
from reconbench.kinds.period.tables import compact_lines, compact_rows
from reconbench.task import SPLITS, BankLine, LedgerRow, PeriodFields, PeriodTask
from reconbench.verifier.periods import read_period
from reconbench.verifier.periods.fields import period_signature
from reconbench.verifier.periods.names_in_text import names_in_text

# In an MT header, a German narrative or an XML agent.
_BANK = re.compile(r"(?:\{1:F01|\{2:I\d{3}|\{2:O\d{13}|\?30|<BIC(?:FI)?>)([A-Z]{6}[A-Z0-9]{2})")


def _described(fields: PeriodFields) -> dict[str | None, None]:
    """Return the names in a ledger's descriptions, as the rules find them."""
    texts = [(True, text) for row in fields["rows"] if (text := row.get("description"))]
    if not texts:
        return {}
    rows, lines = len(texts), fields["lines"]
    texts += [(False, line["narrative"] or "") for line in lines if not line["party"]]
    given = {(False, line["party"]) for line in lines if line["party"]}
    return dict.fromkeys(names_in_text(texts, given)[:rows])


class ParsedPeriod(ParsedTask):
    kind = "period"
    bank_column = "statements"
    columns = frozenset(PeriodTask.__annotations__)
    form_names = ("names", "accounts", "banks")
    class_column = class_heading = "split"
    class_order = SPLITS
    default_class = "test"

    def read(self, ledger: str, bank_side: object) -> None:
        if not isinstance(bank_side, list | tuple) or not all(type(x) is str for x in bank_side):
            raise InputError("`statements` must be a list of texts")
        self._texts = [ledger, *bank_side]
        self.fields = read_period(ledger, bank_side)
        items: list[LedgerRow | BankLine] = [*self.fields["rows"], *self.fields["lines"]]
        self._names = dict.fromkeys(item["party"] for item in items) | _described(self.fields)
        # References are left out: they run in series, so one coincidence would bring dozens.
        self.values = {
            AMOUNTS: amounts([item["amount"] for item in items]),
            "parties": names(self._names),
            "accounts": words([item["party_account"] for item in items]),
        }

    def signature(self) -> str:
        return period_signature(self.fields)

    def independent_values(self) -> Values:
        return {**self.values, "parties": one_spelling_each(self._names)}

    def forms(self) -> set[Form]:
        return {
            *(("names", " ".join(name_words(name))) for name in self._names if name),
            *(("accounts", account) for account in self.values["accounts"]),
            *(("banks", bank) for text in self._texts[1:] for bank in _BANK.findall(text)),
        }

    def renderings(self) -> list[list[str]]:
        fields = self.fields
        tables = [compact_rows(fields["rows"], fields["currency"]), compact_lines(fields["lines"])]
        return [self._texts, tables]


PARSER = ParsedPeriod
