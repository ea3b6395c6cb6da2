"""A bank's CSV export of an account, with a running balance, in two layouts."""

import csv
import io
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from reconbench.generator.sampling.countries import written_date
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import decimal_text
from reconbench.generator.writers.codes import TransactionCode
from reconbench.generator.writers.spelling import NameField
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Dialect,
    FieldShares,
    Printed,
    Statement,
    StatementFormat,
    Transaction,
    WrittenStatement,
)

# By the bank's country: the delimiter, the decimal mark and the form of a date.
_CONVENTIONS = {
    "US": (",", ".", "%m/%d/%Y"),
    **dict.fromkeys(("AU", "GB", "IE"), (",", ".", "%d/%m/%Y")),
    **dict.fromkeys(("AT", "DE", "FI", "NO", "PL"), (";", ",", "%d.%m.%Y")),
    **dict.fromkeys(("ES", "FR", "IT"), (";", ",", "%d/%m/%Y")),
    "NL": (";", ",", "%d-%m-%Y"),
}
_PLAIN = (",", ".", "%Y-%m-%d")
_FIRST_COLUMNS = ("Booking Date", "Value Date", "Bank Reference", "Type", "Reference")
_NO_TRANSACTION = Transaction(None)

# A layout takes an entry's text and its unsigned amount. It returns the cells of its own columns,
# and notes in `Printed` what they show.
_Layout = Callable[[BankAccount, Transaction, Printed, str, str], list[str]]


def _party_in_columns(
    account: BankAccount, payment: Transaction, shown: Printed, text: str, amount: str
) -> list[str]:
    name = account.spelling.name(payment.party)
    shown.party, shown.party_account = name or None, payment.party_account or None
    shown.narrative = text
    return [name, payment.party_account, text, amount if shown.entry.credit else f"-{amount}"]


def _party_in_text(
    account: BankAccount, payment: Transaction, shown: Printed, text: str, amount: str
) -> list[str]:
    if payment.party:
        way = "FROM" if shown.entry.credit else "TO"
        text = f"{way} {account.spelling.name(payment.party)} - {text}"
    shown.narrative = text
    return [text, "", amount] if shown.entry.credit else [text, amount, ""]


def _write(
    columns: Sequence[str], layout: _Layout, draw: Draw, statement: Statement
) -> WrittenStatement:
    """Write the header and a day's booked entries."""
    account, balance = statement.account, statement.opening
    delimiter, mark, date_form = _CONVENTIONS.get(account.servicer[4:6], _PLAIN)

    def figure(units: int) -> str:
        return decimal_text(abs(units), account.currency.minor_units).replace(".", mark)

    out, printed = io.StringIO(), []
    table = csv.writer(out, delimiter=delimiter)
    table.writerow([*_FIRST_COLUMNS, *columns, "Currency", "Balance"])
    for entry in statement.entries:
        if entry.pending:
            continue
        lone = entry.transactions[0] if len(entry.transactions) == 1 else None
        payment, code = lone or _NO_TRANSACTION, entry.code
        end_to_end = "" if payment.end_to_end == NOT_PROVIDED else payment.end_to_end
        reference = payment.reference or payment.cheque or end_to_end or entry.batch
        shown = Printed(entry, lone, entry.servicer_reference, entry.amount, [], entry.value_date)
        shown.references = [reference] if reference else []
        shown.remittance = account.spelling.xml_text(payment.remittance or entry.information)
        words = [shown.remittance or code.text]
        if entry.batch not in ("", reference):
            words.append(f"BATCH {entry.batch}")
        if payment.return_reason:
            words.append(f"REASON {payment.return_reason}")
        balance += entry.amount if entry.credit else -entry.amount
        table.writerow(
            [
                written_date(statement.day.toordinal(), date_form),
                written_date(date.fromisoformat(entry.value_date).toordinal(), date_form),
                entry.servicer_reference,
                _type(account, code),
                reference,
                *layout(account, payment, shown, " ".join(words), figure(entry.amount)),
                account.currency.code,
                "-" * (balance < 0) + figure(balance),
            ]
        )
        printed.append(shown)
    return WrittenStatement([out.getvalue()], printed)


def _type(account: BankAccount, code: TransactionCode) -> str:
    name = (code.text if code.type == "payment" else code.type).capitalize()
    return name.replace("Cheque", "Check") if account.servicer[4:6] == "US" else name


def as_one_file(days: Sequence[str]) -> str:
    """Join the tables of several days under one header."""
    return days[0] + "".join(day.partition("\n")[2] for day in days[1:])


_NAMES = NameField((35, 70), accents=True, ampersand=True)
BANK_CSV = StatementFormat(
    "CSV",
    (
        Dialect(
            "columns",
            partial(
                _write, ("Name", "Counterparty Account", "Description", "Amount"), _party_in_columns
            ),
            _NAMES,
            FieldShares(name=100, account=100),
            is_retail=True,
        ),
        Dialect(
            "descriptions",
            partial(_write, ("Description", "Money Out", "Money In"), _party_in_text),
            _NAMES,
            FieldShares(),
            names_in_text=True,
            is_retail=True,
        ),
    ),
)
