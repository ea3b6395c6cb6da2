"""Finds the bank among a journal's accounts, and signs each posting for it."""

import shlex

from reconbench.errors import InputError
from reconbench.readers.money import negated
from reconbench.readers.records import WarningKind, quoted
from reconbench.readers.tables.column_names import JOURNAL_ACCOUNTS
from reconbench.readers.tables.header import BOOK_SIDES, NO_COLUMN
from reconbench.readers.tables.products import datev_batch
from reconbench.readers.tables.rows import ParsedTable


def accounts_of_journal(table: ParsedTable) -> tuple[str, str] | None:
    """Return a journal's columns of the account debited and the account credited."""
    # A row has no amount on both sides, so such columns called Debit and Credit are accounts.
    for sides, enough in ((JOURNAL_ACCOUNTS, any), (BOOK_SIDES, all)):
        is_filled = (row[side].strip("0.") for row in table.rows for side in sides)
        if table.header.positions.keys() >= {"amount", *sides} and enough(is_filled):
            return sides
    return None


def _in_every_row(pairs: list[tuple[str, str]]) -> list[str]:
    return [account for account in pairs[0] if all(account in pair for pair in pairs)]


def sign_by_accounts(table: ParsedTable, debited: str, credited: str) -> None:
    """Sign a journal's rows. The bank is in every row, and on both sides or in a known range."""
    header = table.header
    left, right = header.positions[debited][0], header.positions[credited][0]
    pairs = [(row[left].strip(), row[right].strip()) for row in table.written]
    # Ticks, or yes and no, are in every row too, and are no accounts.
    cells = {cell for pair in pairs for cell in pair}
    are_ticks = len(cells) < 3 and not all(any(map(str.isdigit, cell)) for cell in cells)
    everywhere = [] if are_ticks else list(filter(None, _in_every_row(pairs)))
    on_both_sides = {pair[0] for pair in pairs} & {pair[1] for pair in pairs}
    is_bank = datev_batch([]).is_bank
    banks = [account for account in everywhere if account in on_both_sides or is_bank(account)]
    if len(banks) != 1:
        bank = shlex.quote(pairs[0][1]) if pairs[0][1] in everywhere else "ACCOUNT"
        raise InputError(
            "no amount has a sign, and the accounts do not show which is the bank. Export the "
            "postings of the one bank account. If some are payments, name the bank's account: "
            f"{header.option('direction', credited)} {table.flag('money-out')} {bank}\n"
            f"If all is money received, add: {table.flag('column')} direction={NO_COLUMN}",
            line=header.line,
        )
    table.contents.warn(
        WarningKind.ASSUMPTION, header.line, f"the account {quoted(banks[0])} is read as the bank"
    )
    for row, pair in zip(table.rows, pairs, strict=True):
        if pair[1] == banks[0]:
            row["amount"] = negated(row["amount"])


def turn_to_the_bank(table: ParsedTable) -> None:
    """Sign DATEV's rows for the bank. The mark is `Konto`'s, and the bank may be `Gegenkonto`."""
    batch = datev_batch(table.above)
    pairs = [(row["posted_to"], row.get("posted_against", "")) for row in table.rows]
    accounts = {account for pair in pairs for account in pair}
    everywhere = _in_every_row(pairs)
    banks = list(filter(batch.is_bank, everywhere)) or sorted(filter(batch.is_bank, accounts))
    if not banks and len(everywhere) == 1:
        banks = everywhere
    if len(banks) != 1:
        found = f"{' and '.join(banks[:5])} could each be" if banks else "no account looks like"
        raise InputError(
            f"{found} the bank; export the postings of the one bank account. If Konto is the "
            f"bank in every row, add: {table.flag('money-out')} H\n"
            f"If Gegenkonto is, add: {table.flag('money-out')} S",
            line=table.header.line,
        )
    for line, row, pair in zip(table.lines, table.rows, pairs, strict=True):
        if banks[0] not in pair:
            table.contents.warn(
                WarningKind.SKIPPED_ENTRY,
                line,
                f"a posting that is not on the bank {banks[0]} is left out",
            )
        elif pair[0] != banks[0]:
            row["amount"] = negated(row["amount"])
    table.keep([banks[0] in pair for pair in pairs])
