"""Finds which way each row's money goes, from signs, two columns, marks or a journal's accounts.

A bank's debit is money paid out, and a debit in the books is money received. Which of the two a
ledger shows is taken from its running balance or from the product that wrote it. Otherwise the
user is asked: to infer it from the statement would be to assume what is being checked.
"""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from reconbench.errors import InputError, name_some
from reconbench.readers.money import EXACT, negated
from reconbench.readers.records import WarningKind, quoted
from reconbench.readers.tables.balances import (
    against_amount,
    amount_of,
    balance_steps,
    best_reading,
    sign_by_balance,
    turn,
)
from reconbench.readers.tables.header import BOOK_SIDES, NO_COLUMN, SIDES
from reconbench.readers.tables.journals import (
    accounts_of_journal,
    sign_by_accounts,
    turn_to_the_bank,
)
from reconbench.readers.tables.marks import (
    CREDIT,
    DEBIT,
    IN,
    OPPOSITE,
    OUT,
    mark_columns,
    marks_given,
    meaning_of,
    meanings_in,
    plain_mark,
    unknown_marks,
    values_in,
)
from reconbench.readers.tables.products import DATEV
from reconbench.readers.tables.rows import Cells, ParsedTable

_MARKED_BALANCE = re.compile(r"(?<![A-Z])[DC]R?(?![A-Z$])", re.IGNORECASE)
# In a BU key of two digits, the first of these is DATEV's general reversal.
_REVERSING_KEY = re.compile(r"0*[23678][0-9]").fullmatch
_CARD_COLUMN = re.compile(r"card(?! ?(?:type|reader))|karte|carte", re.IGNORECASE).search
_CARD_REPAYMENT = re.compile(
    r"payment\W+(?:received|thank)|thank\W+you\W+payment|card repayment|\bautopay payment"
    r"|zahlung erhalten|ausgleich kreditkarte|paiement reçu",
    re.IGNORECASE,
).search
# As a mark of money paid out that no column holds, one of these is the amounts' own sign.
_SIGNS = ("+", "-")


def sign_amounts(table: ParsedTable, money_out: str | None, *, reads_marks: bool) -> None:
    """Give every row a signed `amount`. The numbers have been respelled by now."""
    positions = table.header.positions
    is_signed = "amount" in positions and any(row["amount"][:1] == "-" for row in table.rows)
    sides = next((pair for pair in (SIDES, BOOK_SIDES) if positions.keys() & pair), None)
    accounts = accounts_of_journal(table)
    is_in_two = sides not in (None, accounts) and not is_signed
    is_in_two = is_in_two and any(row.get(side) for row in table.rows for side in sides or ())
    sign = money_out if money_out in _SIGNS else None
    if sides and is_in_two:
        _join_sides(table, *sides, sign)
    for line, row in zip(table.lines, table.rows, strict=True):
        if not row["amount"]:
            raise InputError("the row has no amount", line=line)
    columns = mark_columns(table, money_out) if reads_marks else []
    if money_out and not (columns or sign):
        raise InputError(
            f"no column holds the mark {money_out!r} of {table.flag('money-out')}; name it with "
            f"{table.flag('column')} direction=NAME"
        )
    is_settled = bool(columns or is_in_two or sign)
    if not (is_settled or is_signed):
        if accounts and reads_marks:
            sign_by_accounts(table, *accounts)
            is_settled = True
        elif sign_by_balance(table):
            is_settled = True
        elif reads_marks and (doubtful := unknown_marks(table)) is not None:
            raise _marks_unknown(table, doubtful)
    for at in columns:
        _apply_marks(table, at, money_out)
        table.header.positions.setdefault("direction", []).append(at)
    if table.header.product is DATEV and "posted_to" in positions and columns and not money_out:
        turn_to_the_bank(table)
    for row in table.rows:
        if row.get("cancels", "").upper() in ("1", "G") or _REVERSING_KEY(row.get("tax_key", "")):
            row["amount"] = negated(row["amount"])
    if sign == "+" and not (columns or is_in_two):
        turn(table, "amount")
    _follow_balance(table, is_settled)


def _follow_balance(table: ParsedTable, is_settled: bool) -> None:
    """Where amounts and balances go opposite ways, turn whichever nothing else has settled."""
    is_opposed = best_reading(table, (amount_of, against_amount)) == 1
    is_card = not is_settled and _is_of_a_card(table)
    if is_opposed and (is_settled or table.header.product or (is_card and not _is_rising(table))):
        turn(table, "balance")  # It is what the account owes, or its mark is the books'.
    elif is_opposed:
        turn(table, "amount")
        text = "positive amounts are read as money paid out, as the running balance shows"
        table.contents.warn(WarningKind.ASSUMPTION, table.header.line, text)
    elif is_card and _is_rising(table):
        raise _signs_in_doubt(
            table, "this looks like a card's table, and most amounts are positive"
        )


def _is_of_a_card(table: ParsedTable) -> bool:
    if not table.kind.is_statement:
        return False
    texts = (row.get("narrative", "") for row in table.rows if row["amount"][0] == "-")
    return any(map(_CARD_COLUMN, table.header.cells)) or any(map(_CARD_REPAYMENT, texts))


def _is_rising(table: ParsedTable) -> bool:
    return 2 * sum(amount_of(row) > 0 for row in table.rows) >= len(table.rows)


def _signs_in_doubt(table: ParsedTable, cause: str) -> InputError:
    flag = table.flag("money-out")
    return InputError(
        f"{cause}, so the signs do not show which way the money goes. If a positive amount is "
        f"money paid out, add: {flag} +\nIf a negative amount is, add: {flag} -",
        line=table.header.line,
    )


def _join_sides(table: ParsedTable, left: str, right: str, sign: str | None) -> None:
    """Make one signed amount of two columns. A minus reverses, unless a whole column has one."""
    is_left = []
    for line, row in zip(table.lines, table.rows, strict=True):
        one, other = row.get(left) or "0", row.get(right) or "0"
        if Decimal(one) and Decimal(other):
            raise InputError("the row has both a debit and a credit", line=line)
        is_left.append(bool(Decimal(one)))
        side = one if is_left[-1] else other
        # Beside an unsigned amount, which may be in another currency, the sides give the sign.
        is_sized = "amount" in table.header.positions and row["amount"] and Decimal(side)
        row["amount"] = "-" * (side[0] == "-") + row["amount"] if is_sized else side
    left_is_out = True if left in SIDES else _debit_is_out(table, is_left)
    if left_is_out is None:
        option, name = table.header.option, quoted(table.header.name(left))
        raise InputError(
            f"the header does not say which way the money goes. If {name} is money received, as "
            f"in a general ledger, add: {option('debit', right)} {option('credit', left)}\n"
            f"If {name} is money paid out, as on a bank statement, add: "
            f"{option('debit', left)} {option('credit', right)}",
            line=table.header.line,
        )
    sided = [each for each in zip(table.rows, is_left, strict=True) if amount_of(each[0])]
    paid = [row for row, side in sided if side == left_is_out]
    received = [row for row, side in sided if side != left_is_out]
    out, into = (left, right) if left_is_out else (right, left)
    if not all(row["amount"][0] == "-" for row in paid):
        _negate(paid)
    if received and all(row["amount"][0] == "-" for row in received) and not table.header.product:
        _read_negative_receipts(table, into, received, sign)
    for each in table.summaries:
        if each.values.keys() & {out, into}:
            sizes = (each.values.get(side, Decimal(0)) for side in (into, out))
            each.values["amount"] = EXACT.subtract(next(sizes), next(sizes).copy_abs())


def _negate(rows: Sequence[Cells]) -> None:
    for row in rows:
        row["amount"] = negated(row["amount"])


def _read_negative_receipts(
    table: ParsedTable, column: str, received: list[Cells], sign: str | None
) -> None:
    """A card's issuer writes each credit with a minus, and books write a reversal so."""
    moves = [
        move.copy_negate() == amount_of(row)
        for steps in balance_steps(table)
        for row, move in steps
        if row[column] and move.copy_abs() == amount_of(row).copy_abs()
    ]
    rises = best_reading(table, (amount_of, against_amount)) != 1
    if sign == "+" or (
        not sign and moves and all(moves) and rises and len(received) < len(table.rows)
    ):
        _negate(received)
    elif not sign and (table.kind.is_statement or len(received) > 1) and not (moves and rises):
        name = quoted(table.header.name(column))
        raise _signs_in_doubt(table, f"every amount under {name} has a minus")


def _debit_is_out(table: ParsedTable, is_debit: Sequence[bool]) -> bool | None:
    """Tell whether a debit is money paid out, if anything shows it. A warning says what did."""
    if table.kind.is_statement:
        return True
    if table.header.product:
        is_out, source = False, f"this is an export of {table.header.product.name}"
    elif (shown := _balance_falls_by_debits(table, is_debit)) is not None:
        is_out, source = shown, f"as the column {quoted(table.header.name('balance'))} shows"
    else:
        return None
    meaning = "paid out" if is_out else "received"
    table.contents.warn(
        WarningKind.ASSUMPTION, table.header.line, f"a debit is read as money {meaning}: {source}"
    )
    return is_out


def _balance_falls_by_debits(table: ParsedTable, is_debit: Sequence[bool]) -> bool | None:
    if "balance" not in table.header.positions:
        return None
    # A balance with a mark of its own is as much in doubt as the amounts.
    at = table.header.positions["balance"][0]
    if any(_MARKED_BALANCE.search(row[at]) for row in table.written):
        return None
    signed = {id(row): debit for row, debit in zip(table.rows, is_debit, strict=True)}
    findings = set()
    for steps in balance_steps(table):
        moves = [
            (move, against_amount(row) if signed[id(row)] else amount_of(row))
            for row, move in steps
            if amount_of(row)
        ]
        falls = sum(move == amount for move, amount in moves)
        rises = sum(move == amount.copy_negate() for move, amount in moves)
        if max(falls, rises) * 2 > len(moves):
            findings |= {True} if not rises else {False} if not falls else {True, False}
    return findings.pop() if len(findings) == 1 else None


def _meanings_of_rows(table: ParsedTable, at: int, money_out: str | None) -> list[str]:
    values = values_in(table, at)
    meaning = meanings_in(table, at)
    known = {value: meaning(value) for value in values}
    if money_out:
        given = marks_given(money_out)
        outs = set(map(meaning, given)) - {None}
        named = {value for value in values if plain_mark(value) in given or known[value] in outs}
        others = {value for value in values if value not in named}
        # Beside a mark that we know, one that we don't can be its opposite. Two can't.
        is_opposite = bool(named or outs) and len(set(map(plain_mark, others))) == 1
        if named and not outs and not is_opposite and others:
            is_opposite, received = True, name_some(sorted(map(quoted, others)))
            table.contents.warn(
                WarningKind.ASSUMPTION, table.header.line, f"read as money received: {received}"
            )
        known = {value: IN if is_opposite or (outs and known[value]) else None for value in others}
        known |= dict.fromkeys(named, OUT)
    # Some tables mark one direction only.
    sole = set(known.values())
    known[""] = OPPOSITE.get(sole.pop() or "") if len(sole) == 1 else None
    meanings = []
    for line, row, written in zip(table.lines, table.rows, table.written, strict=True):
        value = written[at].strip()
        if known[value] is None and Decimal(row["amount"]):
            name = quoted(table.header.cells[at].strip())
            cause = f"{quoted(value)} is no mark that says it" if value else "this row has no mark"
            raise InputError(
                f"the column {name} gives the direction, but {cause}. Give the mark of money paid "
                f"out with {table.flag('money-out')} MARK, or pass over the column with "
                f"{table.flag('column')} direction={NO_COLUMN}",
                line=line,
            )
        meanings.append(known[value] or IN)
    return meanings


def _apply_marks(table: ParsedTable, at: int, money_out: str | None) -> None:
    meanings = _meanings_of_rows(table, at, money_out)
    rows = list(zip(table.rows, meanings, strict=True))
    negative = Counter(meaning for row, meaning in rows if row["amount"][0] == "-")
    positive = Counter(meaning for row, meaning in rows if Decimal(row["amount"]) > 0)
    if len(negative) == 1 and IN not in negative and not negative & positive:
        return  # The signs say the same already.
    # Where the signs are the marks the other way round, they turn nothing round again.
    restates = negative.keys() == {IN} and positive.keys() == {OUT}
    is_signed = any(count >= positive[meaning] for meaning, count in negative.items())
    if is_signed and not (money_out or restates):
        if table.kind.is_statement or table.header.product:
            return
        raise _signs_against_marks(table, at, meanings, negative.most_common()[0][0])
    out = {OUT}
    if {DEBIT, CREDIT} & set(meanings):
        is_out = _debit_is_out(table, [meaning == DEBIT for meaning in meanings])
        if is_out is None:
            raise _marks_in_doubt(table, at)
        out.add(DEBIT if is_out else CREDIT)
    elif not money_out and at not in table.header.positions.get("direction", ()):
        read = meanings_in(table, at)
        paid = ", ".join(quoted(each) for each in values_in(table, at) if read(each) == OUT)
        if paid:
            name = quoted(table.header.cells[at].strip())
            table.contents.warn(
                WarningKind.ASSUMPTION,
                table.header.line,
                f"{paid} under {name} is read as money paid out",
            )
    for row, meaning in rows:
        amount = row["amount"].lstrip("-") if restates else row["amount"]
        row["amount"] = negated(amount) if meaning in out and Decimal(amount) else amount
    marks = (written[at].strip() for written in table.written)
    paid_marks = {mark for mark, meaning in zip(marks, meanings, strict=True) if meaning in out}
    for each in table.summaries:
        mark = each.written[at].strip() if at < len(each.written) else ""
        if "amount" in each.values and mark and (mark in paid_marks or meaning_of(mark) in out):
            each.values["amount"] = each.values["amount"].copy_abs().copy_negate()


def _signs_against_marks(table: ParsedTable, at: int, meanings: list[str], paid: str) -> InputError:
    rows = zip(table.lines, table.rows, meanings, strict=True)
    odd = (line for line, row, meaning in rows if (row["amount"][0] == "-") != (meaning == paid))
    marks = " or ".join(
        f"{table.flag('money-out')} {shlex.quote(each)}" for each in values_in(table, at)
    )
    return InputError(
        f"the signs and the column {quoted(table.header.cells[at].strip())} disagree. To go by "
        f"the signs, add: {table.flag('column')} direction={NO_COLUMN}\n"
        f"If a minus turns a mark round, give the mark of money paid out: {marks}",
        line=next(odd, table.header.line),
    )


def _marks_in_doubt(table: ParsedTable, at: int) -> InputError:
    spelled = {meaning_of(value): value for value in values_in(table, at)}
    usual = ("S", "H") if {"s", "h"} & set(map(plain_mark, spelled.values())) else ("D", "C")
    debit = shlex.quote(spelled.get(DEBIT, usual[0]))
    credit, flag = shlex.quote(spelled.get(CREDIT, usual[1])), table.flag("money-out")
    return InputError(
        f"the column {quoted(table.header.cells[at].strip())} marks debits and credits, and "
        "nothing says whose they are. "
        f"If {debit} is money paid out, as on a bank statement, add: {flag} {debit}\n"
        f"If {debit} is money received, as in a general ledger, add: {flag} {credit}\n"
        f"If the column is no direction, add: {table.flag('column')} direction={NO_COLUMN}",
        line=table.header.line,
    )


def _marks_unknown(table: ParsedTable, at: int) -> InputError:
    name = table.header.cells[at].strip()
    column = f"{table.flag('column')} {shlex.quote('direction=' + name)} " if name else ""
    flag = table.flag("money-out")
    readings = [
        f"If {quoted(mark)} is money paid out, add: {column}{flag} {shlex.quote(mark)}\n"
        for mark in list(values_in(table, at))[:4]
    ]
    return InputError(
        f"no amount has a sign, and the column {quoted(name)} may give the direction. "
        f"{''.join(readings)}If all is money received, add: "
        f"{table.flag('column')} direction={NO_COLUMN}",
        line=table.header.line,
    )
