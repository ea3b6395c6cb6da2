"""MT950, the statement between banks. An MT940 is the same with a field 86 after each entry."""

from calendar import isleap
from collections.abc import Callable
from datetime import date
from functools import partial

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers import fin
from reconbench.generator.writers.spelling import NameField
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Dialect,
    FieldShares,
    Printed,
    Statement,
    StatementFormat,
    Style,
    Transaction,
    WrittenStatement,
)

REFERENCE_WIDTH = 16
ID_PREFIXES = ("ST", "STMT", "AS", "EOD")
_DETAILS_WIDTH = 34
# A FIN statement holds 2,000 characters, and its envelope needs some.
_LONGEST_FIN_TEXT = 1800
# Fields 20, 25 and 28C and two balances, at their longest.
_LONGEST_FRAME = 150
_NO_TRANSACTION = Transaction(None)
_FEBRUARY_ENDS = frozenset(f"{year}-02-{28 + isleap(year)}" for year in range(2000, 2100))

# Returns field 61's reference and the lines that follow it, and notes in `Printed` what they show.
Describe = Callable[[BankAccount, Transaction, Printed], tuple[str, str]]


def write_statement(
    message_type: str, describe: Describe, german: bool, draw: Draw, statement: Statement
) -> WrittenStatement:
    """Write an MT950 or an MT940, without its pending entries.

    German banks send files, add the currency's third letter to a mark, and use no S types.
    """
    account = statement.account
    currency, style = account.currency, account.style
    day = fin.yymmdd(statement.day)
    booked_on, funds = day[2:], currency.code[2] if german else ""
    blocks, printed = [], []
    for entry in statement.entries:
        if entry.pending:
            continue
        code, value_date = entry.code, entry.value_date[2:].replace("-", "")
        if style.february_30 and entry.value_date in _FEBRUARY_ENDS:
            value_date = f"{value_date[:4]}30"
        lone = entry.transactions[0] if len(entry.transactions) == 1 else None
        shown = Printed(entry, lone, entry.servicer_reference, entry.amount, [], value_date)
        reference, following = describe(account, lone or _NO_TRANSACTION, shown)
        if code.type == "reversal":
            mark = "RD" if entry.credit else "RC"
        else:
            mark = "C" if entry.credit else "D"
        blocks.append(
            f":61:{value_date}{booked_on}{mark}{funds}"
            f"{fin.amount(entry.amount, currency, style.trims_zeros)}"
            f"{'NTRF' if german and code.mt[0] == 'S' else code.mt}"
            f"{reference or 'NONREF'}//{entry.servicer_reference}{following}"
        )
        printed.append(shown)
    sequence = statement.number
    if sequence is None:
        sequence = ((statement.day - date(statement.day.year, 1, 1)).days + 1) * 5 // 7 + 1
    header = (
        f":20:{style.id_prefix}{day}{draw.below(10_000):04}\r\n"
        f":25:{account.number}\r\n:28C:{sequence}/"
    )
    opening = _balance("60F", statement.opening, fin.yymmdd(statement.previous_day), account)
    closing = _balance("62F", statement.closing, day, account)
    text = "\r\n".join([header + "1", opening, *blocks, closing])
    texts, too_long = [text], len(text) > _LONGEST_FIN_TEXT
    if german or account.delivery == "file" or (too_long and account.delivery == "fin or file"):
        return WrittenStatement([f"{text}\r\n-\r\n"], printed)
    if too_long:
        pages = _pages(statement, opening, blocks, closing)
        texts = ["\r\n".join([f"{header}{at}", *page]) for at, page in enumerate(pages, 1)]
    messages = fin.received(draw, message_type, account.servicer, account.receiver, day, texts)
    return WrittenStatement(messages, printed)


def _balance(tag: str, units: int, day: str, account: BankAccount) -> str:
    figure = fin.amount(abs(units), account.currency, account.style.trims_zeros)
    return f":{tag}:{'D' if units < 0 else 'C'}{day}{account.currency.code}{figure}"


def _pages(statement: Statement, opening: str, blocks: list[str], closing: str) -> list[list[str]]:
    """Return the fields of each page. A page closes with the balance that opens the next."""
    account, day = statement.account, fin.yymmdd(statement.day)
    booked = [entry for entry in statement.entries if not entry.pending]
    pages, length, balance = [[opening]], _LONGEST_FRAME, statement.opening
    for entry, block in zip(booked, blocks, strict=True):
        if length + len(block) + 2 > _LONGEST_FIN_TEXT:
            pages[-1].append(_balance("62M", balance, day, account))
            pages.append([_balance("60M", balance, day, account)])
            length = _LONGEST_FRAME
        pages[-1].append(block)
        length += len(block) + 2
        balance += entry.amount if entry.credit else -entry.amount
    pages[-1].append(closing)
    return pages


def _describe(account: BankAccount, payment: Transaction, shown: Printed) -> tuple[str, str]:
    """Return an MT950's one reference, and the start of the text for field 61's second line."""
    entry = shown.entry
    end_to_end = "" if payment.end_to_end == NOT_PROVIDED else payment.end_to_end
    reference = payment.reference or payment.cheque or end_to_end or entry.batch
    reference = reference[:REFERENCE_WIDTH].rstrip("/ ")
    if reference:
        shown.references.append(reference)
    if account.shows_details:
        text = account.spelling.fin_text(payment.remittance or entry.information)
        if details := text[:_DETAILS_WIDTH].rstrip():
            shown.narrative = shown.remittance = details
            return reference, f"\r\n{details}"
    return reference, ""


def _draw_style(draw: Draw, difficulty: int) -> Style:
    return Style(trims_zeros=draw.percent(20), id_prefix=draw.pick(ID_PREFIXES))


_DIALECT = Dialect(
    "none",
    partial(write_statement, "950", _describe, False),
    NameField((140,)),
    FieldShares(),
    _draw_style,
    has_narrative=False,
)
MT950 = StatementFormat("MT950", (_DIALECT,), is_interbank=True, has_return_type=True)
