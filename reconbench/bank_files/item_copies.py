"""Tells which rows and lines of a newer file are those that an older one had."""

import re
from collections import defaultdict, deque
from collections.abc import Hashable
from decimal import Decimal

from reconbench.bank_files.settled_files import BANK, LEDGER, KnownItem
from reconbench.readers.identifiers import is_made_id
from reconbench.task import Record

_NOT_COMPARED = re.compile(r"\b0+|[\W_]+")
_FIRST_ID = re.compile(r"\D*0*1")
_TEXTS = {LEDGER: ("reference", "party", "party_account"), BANK: ("narrative",)}


def newer_copies(olds: list[KnownItem], news: list[KnownItem]) -> list[tuple[KnownItem, KnownItem]]:
    """Pair the items of one side with their newer copies: by id, or failing that by content."""
    by_id = {new.id: new for new in news}
    # Of two earlier items with one id, the later is the likelier to recur.
    shared = {by_id[old.id]: old for old in olds if old.id in by_id}
    restart = _ids_restart(shared) or any(
        "@" in new.id and new.id.partition("@")[0] in by_id for new in news
    )
    paired = {new: old for new, old in shared.items() if not restart or is_unchanged(old, new)}
    # What a made id rests on may have been corrected, so the reference and date are tried too.
    for key in (_content, _reference):
        done = set(paired.values())
        alike: dict[Hashable, deque[KnownItem]] = defaultdict(deque)
        for old in olds:
            if old not in done and key(old):
                alike[key(old)].append(old)
        for new in news if alike else ():
            if new not in paired and (twins := alike.get(key(new))):
                # Under two ids of the books' own, equal content was booked twice.
                ids = twins[0].id, new.id
                if restart or any(map(is_made_id, ids)) or ids[0].lstrip("0") == ids[1].lstrip("0"):
                    paired[new] = twins.popleft()
    return [(old, new) for new, old in paired.items()]


def _reference(item: KnownItem) -> Hashable:
    """Return a row's reference, date and sign, which a corrected copy would still have."""
    reference, (day, amount) = item.side == LEDGER and _texts(item)[0], day_and_amount(item)
    return reference and (reference, day, amount < 0)


def _ids_restart(shared: dict[KnownItem, KnownItem]) -> bool:
    """Tell whether a system numbers the rows of each export from 1, given the ids that recur."""
    changed = [(old, new) for new, old in shared.items() if not is_unchanged(old, new)]
    if len(shared) == len(changed) == 1:
        old, new = changed[0]
        is_first = _FIRST_ID.fullmatch(new.id) and day_and_amount(old)[0] != day_and_amount(new)[0]
        return bool(is_first) or _is_another(old, new)
    return 2 * len(changed) > len(shared)


def record_of(item: KnownItem) -> Record:
    assert item.record
    return item.record


def day_and_amount(item: KnownItem) -> tuple[str, Decimal]:
    return record_of(item)["value_date"], Decimal(record_of(item)["amount"])


def _texts(item: KnownItem) -> tuple[str, ...]:
    """Return what names an item, without what a spreadsheet may change."""
    texts = (record_of(item)[key] or "" for key in _TEXTS[item.side])
    return tuple(_NOT_COMPARED.sub("", text).casefold() for text in texts)


def _content(item: KnownItem) -> Hashable:
    return day_and_amount(item), _texts(item), Decimal(record_of(item).get("fx_rate") or 0)


def is_unchanged(old: KnownItem, new: KnownItem) -> bool:
    # The bank's words for one entry differ from format to format.
    return (
        day_and_amount(old) == day_and_amount(new)
        if old.side == BANK
        else _content(old) == _content(new)
    )


def _is_another(old: KnownItem, new: KnownItem) -> bool:
    """Tell whether two items of one id have nothing in common."""
    ours, theirs = ((*day_and_amount(item), _texts(item)) for item in (old, new))
    return all(one != other for one, other in zip(ours, theirs, strict=True))
