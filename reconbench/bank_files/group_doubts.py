"""Finds what speaks against a period's groups, though the rules gave them no flag."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal

from reconbench.bank_files.corrections import CHEQUE_WORDS, MOST_COMPARED, group_members, may_undo
from reconbench.bank_files.doubts import account_doubt
from reconbench.bank_files.entries import Entry
from reconbench.readers.kind_words import KindWords
from reconbench.readers.records import FileWarning, WarningKind, quoted
from reconbench.task import BankLine, LedgerRow
from reconbench.verifier.periods.flags import is_excessive
from reconbench.verifier.periods.numbers import plain_numbers, runs_of
from reconbench.verifier.periods.results import Reconciliation
from reconbench.verifier.periods.words import (
    LEGAL_FORMS,
    PAYEE_WORDS,
    RETURN_WORDS,
    STOCK_WORDS,
    split_text,
)

_SHARED_LETTERS = 4
_CAME_BACK = re.compile(r"retoure|recall|dishono", re.I).search
# An invoice is seldom settled in these ways.
_UNUSUAL = re.compile(r"\b(?:refund|rev|atm)\b", re.I).search
_BOOKS_UNUSUAL = re.compile(r"refund|\brev|\batm\b|cash|credit note|erstatt", re.I).search
_BEFORE_A_NAME = PAYEE_WORDS | {"AN", "DEBIT", "PAY", "STANDING", "VON"}
# Words that say what a payment is for, or how it was made. A phrase that has one is no name.
_PURPOSES = frozenset(
    """ACCT ADVICE ADVISED BILLS CALL COLLATERAL COMMERCIAL COMMISSION CONTRACT COUNTER COVER
    CUSTOMER DATE EXPENSES FOREX FUNDING GOODS JOB LIQUIDITY LOAN LODGEMENT MARGIN MARKET OUR
    PAYMENTS PAYROLL REFERENCE REFUND REMITTANCE RENT REV SALARY SETTLEMENT STATEMENT SUPPLIER TAX
    THANK THANKS TRADE UNKNOWN VALUE VENDOR WAGES YOUR ANZEIGE BAREINZAHLUNG DANK EINZAHLUNG GEHALT
    IHRE MIETE ABONO INGRESO REMISE REGLEMENT BIJSCHRIJVING STORTING VERSAMENTO WPLATA INBETALNING
    INDBETALING INNBETALING BEFIZETES JOVAIRAS""".split()  # noqa: SIM905
)


def group_doubts(
    report: Reconciliation,
    pending: Sequence[Entry],
    own_accounts: Collection[str],
    words: KindWords,
) -> Iterator[FileWarning]:
    """Yield the doubts about the groups that have no flag, and leave those groups unconfirmed."""
    cleared: dict[str, LedgerRow] = {}
    for group, rows, lines in group_members(report):
        if not group["flags"] and lines:
            cleared |= {row["reference"]: row for row in rows if row["reference"]}
            found = [
                *_payee_doubts(rows, lines, own_accounts),
                *_stranger_doubts(rows, lines, group["by"]),
                *_unpaid_party_doubts(rows, lines),
            ]
            if group["by"] != "reference":
                found += _uncited_doubts(rows[:MOST_COMPARED], lines, words)
            if group["by"] == "amount":
                found += _unusual_doubts(rows[0], lines)
            group["confirmed"] &= not found
            yield from found

    def undone(amount: str | None, references: Iterable[str]) -> Iterator[str]:
        for each in references:
            if each in cleared and may_undo(Decimal(amount or 0), Decimal(cleared[each]["amount"])):
                yield quoted(each)

    bank_only = {item["id"] for item in report["open"] if item["reason"] == "BANK_ONLY"}
    payments = (line["amount"] for line in report["lines"] if line["type"] == "payment")
    largest = max(
        abs(Decimal(each or 0)) for each in (report["statement"]["bank"]["balance"], *payments)
    )
    for line in report["lines"]:
        if line["id"] in bank_only:
            charged = -Decimal(line["amount"])
            if line["type"] == "interest" and charged > 100 and is_excessive(charged, largest):
                yield _line_doubt(line, "this interest is out of all proportion to the account")
            for reference in undone(line["amount"], line["references"]):
                yield _line_doubt(line, f"this fee is large enough to be a return of {reference}")
    for entry in pending:
        quoted_there = [*entry["references"], *(entry["purpose"] or "").split()]
        for reference in undone(entry["amount"], dict.fromkeys(quoted_there)):
            text = f"this pending entry may be a return of {reference}"
            yield FileWarning(WarningKind.DOUBTFUL_MATCH, text, entry["line"], entry["file"])


def _payee_doubts(
    rows: list[LedgerRow], lines: list[BankLine], own_accounts: Collection[str]
) -> Iterator[FileWarning]:
    accounts = {row["party_account"] or "" for row in rows}
    if "" in accounts or len(accounts) > MOST_COMPARED:
        return
    for line in lines:
        if line["amount"][0] == "-" and line["type"] == "payment":
            theirs, text = line["party_account"], line["narrative"] or ""
            known = [*line["references"], *(row["reference"] or "" for row in rows[:MOST_COMPARED])]
            against = [
                account_doubt(each, theirs, text, known, own_accounts) for each in sorted(accounts)
            ]
            if all(against):
                yield _line_doubt(line, against[0] or "")


def _uncited_doubts(
    rows: list[LedgerRow], lines: list[BankLine], words: KindWords
) -> Iterator[FileWarning]:
    """Yield the lines that cite none of their rows, and may be a return or another cheque."""
    ours = " ".join(f"{row['reference'] or ''} {row.get('description') or ''}" for row in rows)
    numbers = {run.lstrip("0") for run in runs_of(ours) if run.isdigit()}
    has_cheques = all(plain_numbers(row["reference"] or "") for row in rows)
    for line in lines:
        text = line["narrative"] or ""
        if (line["type"] == "return" or _is_return(text, words)) and not _is_return(ours, words):
            yield _line_doubt(line, f"this may be a return, but {rows[0]['id']} books none")
        runs = runs_of(" ".join([text, *line["references"]]))
        theirs = {run.lstrip("0") for run in runs if run.isdigit() and run[2:]}
        is_cheque = line["amount"][0] == "-" and not CHEQUE_WORDS.isdisjoint(runs)
        if is_cheque and has_cheques and theirs and theirs.isdisjoint(numbers):
            yield _line_doubt(line, f"this cheque has another number than {rows[0]['id']}")


def _unusual_doubts(row: LedgerRow, lines: list[BankLine]) -> Iterator[FileWarning]:
    """Yield a refund or a cash withdrawal that only its amount joins to a party's row."""
    if row["party"] and not _BOOKS_UNUSUAL(f"{row['party']} {row.get('description')}"):
        for line in lines:
            if found := _UNUSUAL(line["narrative"] or ""):
                text = f"the bank has {quoted(found[0])}, and only the amount matches {row['id']}"
                yield _line_doubt(line, text)


def _is_return(text: str, words: KindWords) -> bool:
    is_listed = not RETURN_WORDS.isdisjoint(split_text(text).words)
    return is_listed or bool(_CAME_BACK(text)) or words.speaks_of_a_return(text)


def _unpaid_party_doubts(rows: list[LedgerRow], lines: list[BankLine]) -> Iterator[FileWarning]:
    """Yield a debit to one payee that also clears another's row, outside a payment run."""
    named = [line["party"] or "" for line in lines if line["amount"][0] == "-"]
    if 1 < len(rows) <= MOST_COMPARED and len(named) == len(lines) <= MOST_COMPARED and all(named):
        theirs = _word_starts(named)
        accounts = {line["party_account"] for line in lines} - {None}
        for row in rows:
            is_paid = row["batch"] or row["party_account"] in accounts
            if row["party"] and not is_paid and theirs.isdisjoint(_word_starts([row["party"]])):
                yield _line_doubt(
                    lines[0], f"this clears {row['id']}, but pays no {quoted(row['party'])}"
                )
                return


def _stranger_doubts(
    rows: list[LedgerRow], lines: list[BankLine], by: str
) -> Iterator[FileWarning]:
    """Yield the lines that seem to name someone else than their rows.

    The rules take only a name that they are sure of. Where only the amount matches, a likely one is
    enough for a doubt. Beside a reference, it takes a debit whose text has a firm's full name.
    """
    if by != "amount":
        lines = [each for each in lines if by == "reference" and each["amount"][0] == "-"]
        lines = [each for each in lines if not each["party"] and not each["party_account"]]
    rows = rows[:MOST_COMPARED] if lines else []
    names = [row["party"] or _likely_name(row.get("description")) for row in rows]
    if not all(names):
        return
    ours = _word_starts(text for row in rows for text in (row["party"], row.get("description")))
    for line in lines:
        text, is_debit = line["narrative"], line["amount"][0] == "-"
        theirs = line["party"] or _likely_name(text, is_alone_enough=is_debit)
        if line["type"] != "payment" or not theirs:
            continue
        is_firm = theirs.rpartition(" ")[2].upper().replace(".", "") in LEGAL_FORMS
        if (by == "amount" or is_firm) and ours.isdisjoint(_word_starts((line["party"], text))):
            doubt = f"the ledger has {quoted(names[0] or '')}, and the bank {quoted(theirs)}"
            yield _line_doubt(line, doubt)


def _word_starts(texts: Iterable[str | None]) -> set[str]:
    words = {word for text in texts for word in split_text(text or "").words}
    return {word[:_SHARED_LETTERS] for word in words - STOCK_WORDS - LEGAL_FORMS if word[2:]}


def _likely_name(written: str | None, *, is_alone_enough: bool = False) -> str | None:
    """Return a phrase in capitalised words that has several, or follows a word such as POS."""
    text = split_text(written or "")
    for start, end in text.phrases:
        words, shown = text.words[start:end], text.written[start:end]
        is_marked = (is_alone_enough and not start) or _BEFORE_A_NAME.intersection(
            text.words[:start]
        )
        is_long = sum(len(word) > 2 for word in words) >= (1 if is_marked else 2)
        is_capitalised = not any(word.islower() and word != "com" for word in shown)
        if is_long and is_capitalised and _PURPOSES.isdisjoint(words):
            return " ".join(shown)
    return None


def _line_doubt(line: BankLine, text: str) -> FileWarning:
    return FileWarning(WarningKind.DOUBTFUL_MATCH, f"{line['id']}: {text}")
