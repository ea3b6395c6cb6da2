"""MT950, the statement between banks: an MT940 without field 86."""

from calendar import isleap
from collections.abc import Callable
from datetime import date

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers import fin
from reconbench.generator.writers.spelling import NameField, spelled
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Dialect,
    Entry,
    Printed,
    Shown,
    Statement,
    StatementFormat,
    Style,
    Transaction,
    WrittenStatement,
)

REFERENCE_WIDTH = 16
ID_PREFIXES = ("ST", "STMT", "AS", "EOD")
# A FIN statement holds 2,000 characters, and its envelope needs some.
_LONGEST_FIN_TEXT = 1800
# Fields 20, 25 and 28C and two balances, at their longest.
_LONGEST_FRAME = 150
_NO_TRANSACTION = Transaction(None)
_FEBRUARY_ENDS = frozenset(f"{year}-02-{28 + isleap(year)}" for year in range(2000, 2100))

# Returns field 61's reference and the lines that follow it, and notes in `Printed` what they show.
Describe = Callable[[BankAccount, Transaction, Printed], tuple[str, str]]


def _balance(tag: str, units: int, day: str, account: BankAccount) -> str:
    money = fin.money(abs(units), account.currency, account.style.trims_zeros)
    return f":{tag}:{'D' if units < 0 else 'C'}{day}{money}"


def write_statement(
    draw: Draw, statement: Statement, number: str, describe: Describe, *, german: bool = False
) -> WrittenStatement:
    """German banks send files, add the currency's third letter to a mark, and use no S types."""
    account = statement.account
    currency, trimmed = account.currency, account.style.trims_zeros
    day = fin.yymmdd(statement.day)
    funds = currency.code[2] if german else ""
    booked = [entry for entry in statement.entries if not entry.pending]
    blocks, printed = [], []
    for entry in booked:
        code, value_date = entry.code, entry.value_date[2:].replace("-", "")
        if account.style.february_30 and entry.value_date in _FEBRUARY_ENDS:
            value_date = f"{value_date[:4]}30"
        lone = entry.transactions[0] if len(entry.transactions) == 1 else None
        shown = Printed(entry, lone, entry.servicer_reference, entry.amount, [], value_date)
        reference, following = describe(account, lone or _NO_TRANSACTION, shown)
        if code.type == "reversal":
            mark = "RD" if entry.credit else "RC"
        else:
            mark = "C" if entry.credit else "D"
        blocks.append(
            f":61:{value_date}{day[2:]}{mark}{funds}"
            f"{fin.amount(entry.amount, currency, trimmed)}"
            f"{'NTRF' if german and code.mt[0] == 'S' else code.mt}"
            f"{reference or 'NONREF'}//{entry.servicer_reference}{following}"
        )
        printed.append(shown)
    sequence = statement.number
    if sequence is None:
        sequence = ((statement.day - date(statement.day.year, 1, 1)).days + 1) * 5 // 7 + 1
    header = (
        f":20:{account.style.id_prefix}{day}{draw.below(10_000):04}\r\n"
        f":25:{account.number}\r\n:28C:{sequence}/"
    )
    opening = _balance("60F", statement.opening, fin.yymmdd(statement.previous_day), account)
    closing = _balance("62F", statement.closing, day, account)
    text = "\r\n".join([header + "1", opening, *blocks, closing])
    texts, too_long = [text], len(text) > _LONGEST_FIN_TEXT
    if german or account.delivery == "file" or (too_long and account.delivery == "fin or file"):
        return WrittenStatement([f"{text}\r\n-\r\n"], printed)
    if too_long:
        pages = _pages(statement, opening, list(zip(booked, blocks, strict=True)), closing)
        texts = ["\r\n".join([f"{header}{at}", *page]) for at, page in enumerate(pages, 1)]
    messages = fin.received(draw, number, account.servicer, account.receiver, day, texts)
    return WrittenStatement(messages, printed)


def _pages(
    statement: Statement, opening: str, blocks: list[tuple[Entry, str]], closing: str
) -> list[list[str]]:
    """Each page closes with an intermediate balance, which opens the next."""
    account, day = statement.account, fin.yymmdd(statement.day)
    pages, length, balance = [[opening]], _LONGEST_FRAME, statement.opening
    for entry, block in blocks:
        if length + len(block) + 2 > _LONGEST_FIN_TEXT:
            pages[-1].append(_balance("62M", balance, day, account))
            pages.append([_balance("60M", balance, day, account)])
            length = _LONGEST_FRAME
        pages[-1].append(block)
        length += len(block) + 2
        balance += entry.amount if entry.credit else -entry.amount
    pages[-1].append(closing)
    return pages


_DETAILS_WIDTH = 34


def _describe(account: BankAccount, payment: Transaction, shown: Printed) -> tuple[str, str]:
    entry = shown.entry
    end_to_end = "" if payment.end_to_end == NOT_PROVIDED else payment.end_to_end
    reference = (
        payment.reference
        or payment.cheque
        or payment.creditor_reference
        or end_to_end
        or entry.batch
    )[:REFERENCE_WIDTH].rstrip("/ ")
    if reference:
        shown.references.append(reference)
    if account.shows_details:
        text = spelled(payment.remittance or entry.information, account.spelling, fin=True)
        if details := text[:_DETAILS_WIDTH].rstrip():
            shown.narrative = shown.remittance = details
            return reference, f"\r\n{details}"
    return reference, ""


def _write(draw: Draw, statement: Statement) -> WrittenStatement:
    return write_statement(draw, statement, "950", _describe)


def _draw_style(draw: Draw, difficulty: int) -> Style:
    return Style(draw.percent(20), False, draw.pick(ID_PREFIXES))


MT950 = StatementFormat(
    "MT950",
    (
        Dialect(
            "none",
            _write,
            NameField((140,)),
            Shown(),
            _draw_style,
            has_narrative=False,
        ),
    ),
    is_interbank=True,
    has_return_type=True,
)
