"""Puts a user's statements in sequence, with each entry once, and finds what they lack."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from reconbench.bank_files.accounts import by_account, sorted_messages
from reconbench.bank_files.advices import INTERIM_REPORTS, ReportMerger
from reconbench.bank_files.overlaps import fingerprint, remove_overlaps, repeats
from reconbench.readers.money import total
from reconbench.readers.records import BOOKED, FileWarning, Message, WarningKind, add_warning
from reconbench.readers.tables.statements import BANK_TABLE
from reconbench.verifier.balances import breaks, counts_every_entry, imbalance, in_order, shortfall

ADVICES = ("camt.054", "MT900", "MT910")
# The types of message, from those that have the last word on an entry to those that have the first.
_BY_FINALITY = (
    ("MT940", "MT950", "camt.053"),
    (BANK_TABLE,),
    INTERIM_REPORTS,
    ADVICES[:1],
    ADVICES[1:],
)


def in_sequence(
    messages: list[Message], warnings: list[FileWarning], *, counts_once: bool
) -> list[Message]:
    """Order the messages, drop repeated ones, and add to `warnings`. A lone file keeps its order.

    Without `counts_once`, overlapping messages stay as they are, and a lone file is listed whole.
    """
    is_one_file = len({message.file for message in messages}) == 1
    ordered = messages if is_one_file else sorted_messages(messages)
    first_of = repeats(ordered)
    kept, statements = [], []
    for at, message in enumerate(ordered):
        # A report within the day may list only the latest entries, and need not add up.
        if not counts_every_entry(message) and message.is_intraday:
            message.adds_up = None
        if first := first_of.get(at):
            is_listed = is_one_file and not counts_once and first.line != message.line
            fate = "its entries are listed twice" if is_listed else "it is left out"
            text = f"this repeats {first.file}, line {first.line}, so {fate}"
            add_warning(warnings, message.warning(WarningKind.REPEAT, text))
            if not is_listed:
                continue
        elif message.is_statement:
            statements.append(message)
        kept.append(message)
    for own in by_account(statements):
        for warning in _settle_account(own, counts_once=counts_once):
            add_warning(warnings, warning)
    return kept


def _settle_account(messages: list[Message], *, counts_once: bool) -> Iterator[FileWarning]:
    """Yield what is wrong with one account's messages, and make their entries count once."""
    yield from _imbalances(messages)
    yield from _missing_pages(messages)
    if counts_once:
        had_entries = [bool(each.records) for each in messages]
        yield from _count_once(in_order(messages))
        # A message that others have made redundant is no link in the chain.
        messages = [
            each
            for each, was_filled in zip(messages, had_entries, strict=True)
            if each.records or each.closing_balance or not (was_filled or each.adds_up)
        ]
    yield from breaks(messages)


def _imbalances(messages: list[Message]) -> Iterator[FileWarning]:
    """Yield the statements that do not add up. It is harmless if they do without resent entries."""
    if all(each.adds_up is not False for each in messages):
        return
    seen: set[int] = set()
    for message in in_order(messages):
        resent = []
        for entry in message.records:
            if entry["servicer_reference"] and entry["status"] == BOOKED:
                if (whole := fingerprint(entry)) in seen:
                    resent.append(entry["amount"])
                seen.add(whole)
        if message.adds_up is not False:
            continue
        if shortfall(message) == total(resent).copy_negate():
            text = "the balances add up only without the entries that are resent"
            yield message.warning(WarningKind.REPEAT, text)
        else:
            yield message.warning(WarningKind.BALANCE, imbalance(message) or "")


def _count_once(messages: list[Message]) -> Iterator[FileWarning]:
    """Take each entry out of all but its most final message, and say what was done."""
    more_final: list[Message] = []
    for types in _BY_FINALITY:
        reports = [each for each in messages if each.type.startswith(types)]
        yield from remove_overlaps(reports)
        if more_final and reports:
            yield from ReportMerger(more_final, reports).merge()
        yield from _unproved_repeats(reports)
        more_final += reports


def _unproved_repeats(messages: list[Message]) -> Iterator[FileWarning]:
    """Yield the repeated entries of which no balance shows whether the money moved once or twice.

    An advice may well be sent again. A statement seldom has one entry twice, and an interim report
    may begin the day again.
    """
    first_in: dict[int, Message] = {}
    for message in messages:
        if message.adds_up is not None or message.type.startswith(ADVICES):
            continue
        is_interim = message.type.startswith(INTERIM_REPORTS)
        for entry in message.records:
            reference = entry["servicer_reference"]
            if entry["status"] != BOOKED or not (reference or is_interim):
                continue
            first = first_in.get(whole := fingerprint(entry))
            first_in[whole] = message
            if first and (first is message) == bool(reference):
                text = (
                    f"this entry of {entry['amount']} repeats an earlier one, and counts "
                    f"{'once' if reference else 'again'}; no balance shows whether that is right"
                )
                yield FileWarning(WarningKind.DOUBTFUL_ENTRY, text, entry["line"], message.file)


def _missing_pages(statements: Sequence[Message]) -> Iterator[FileWarning]:
    # Each page adds up on its own, so a lost one shows only in the pages around it.
    if not any(each.follows_a_page or each.precedes_a_page for each in statements):
        return
    openings = {Decimal(each.opening_balance) for each in statements if each.opening_balance}
    closings = {Decimal(each.closing_balance) for each in statements if each.closing_balance}
    for page in statements:
        if page.follows_a_page and Decimal(page.opening_balance or 0) not in closings:
            text = "the page before this one (see field 60M) is not there"
            yield page.warning(WarningKind.SEQUENCE, text)
        if page.precedes_a_page and Decimal(page.closing_balance or 0) not in openings:
            text = "the page after this one (see field 62M) is not there"
            yield page.warning(WarningKind.SEQUENCE, text)
