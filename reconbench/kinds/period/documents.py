"""A period's rows, lines and messages, as an agent at a desk reads, searches and adds them up."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from reconbench.kinds.period.books import in_account_currency, minor_unit
from reconbench.kinds.period.tables import (
    account_line,
    compact_lines,
    compact_rows,
    compact_settled,
    every_item,
    policy_line,
)
from reconbench.prompts.prompting import decoded, showing
from reconbench.prompts.tools import BadCallError, quoted
from reconbench.readers.money import total

Item = Any

# Characters of one result, less its heading and the line of progress.
_PAGE_LENGTH = 6000
_MOST_ITEMS = 100
_LONGEST_CELL = 1500
_SEARCHED = (
    "id",
    "reference",
    "batch",
    "party",
    "party_account",
    "description",
    "narrative",
    "order",
)
_UNACCENTED = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "þ": "th"})
_AMOUNT = re.compile(r"[-+]?[0-9]{1,20}(\.[0-9]{1,10})?")


class Documents:
    """One period's documents. It keeps only the question, so that nothing can show the answer."""

    def __init__(self, task: Mapping[str, Any]) -> None:
        with showing(task, "desk"):
            fields = decoded(task["fields"])
            self.policy, self.account = policy_line(decoded(task["policy"])), account_line(fields)
            self.edition: int = decoded(task["policy"]).get("rules", 1)
            self.currency: str = fields["currency"]
            self.rows: dict[str, Item] = {row["id"]: row for row in fields["rows"]}
            self.lines: dict[str, Item] = {line["id"]: line for line in fields["lines"]}
            self.messages: list[str] = [text.strip() for text in decoded(task["statements"])]
            # The latest come first, since they say most about a party's habits.
            self.settled: list[Item] = [*enumerate(fields.get("settled", ()), 1)][::-1]
            rows, lines = every_item(fields)
            self._every: dict[str, dict[str, Item]] = {
                "ledger": {row["id"]: row for row in rows},
                "bank": {line["id"]: line for line in lines},
            }
            self._unit = minor_unit(fields)
        self._searched: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return len(self.rows) + len(self.lines)

    def side(self, name: str) -> dict[str, Item]:
        if name.lower() not in ("ledger", "bank"):
            sides = '"ledger", "bank" or "settled"' if self.settled else '"ledger" or "bank"'
            raise BadCallError(f"side must be {sides}, not {quoted(name)}.")
        return self.rows if name.lower() == "ledger" else self.lines

    def check_ids(self, side: str | None, ids: Sequence[str], *, to_read: bool = False) -> None:
        """Check that each id is of that side, or of either if it is None, and stands once.

        A settled item is only there `to_read`.
        """
        seen = set()
        for id in ids:
            found = next((name for name, items in self._every.items() if id in items), None)
            if found is None:
                raise BadCallError(f"no row or line has the id {quoted(id)}. Copy ids exactly.")
            if side not in (None, found):
                raise BadCallError(f"{id} belongs under {found}, not under {side}.")
            if not (to_read or id in self.rows or id in self.lines):
                raise BadCallError(f"{id} was settled before, and is no part of the answer.")
            if id in seen:
                raise BadCallError(f"{id} is given twice.")
            seen.add(id)

    def page(self, side: str, fits: Callable[[Item], bool], start: int) -> str:
        """Return as many fitting items as one result holds, from position `start`, as CSV.

        Of the side "settled", these are the groups in which any item fits.
        """
        if self.settled and side.lower() == "settled":
            word = "groups"
            items = [
                one for one in self.settled if any(map(fits, one[1]["rows"] + one[1]["lines"]))
            ]
        else:
            word = "rows" if self.side(side) is self.rows else "lines"
            items = list(filter(fits, self.side(side).values()))
        if not items:
            return f"No {word}."
        if not 1 <= start <= len(items):
            raise BadCallError(f"start must be from 1 to {len(items)}, not {start}.")
        shown = items[start - 1 : start - 1 + _MOST_ITEMS]
        while len(table := self._table(word, shown)) > _PAGE_LENGTH and len(shown) > 1:
            del shown[min(len(shown) - 1, max(1, len(shown) * _PAGE_LENGTH // len(table))) :]
        end = start + len(shown) - 1
        more = f" For more, call again with start={end + 1}." if end < len(items) else ""
        return f"{word.title()} {start} to {end} of {len(items)}.{more}\n{table[:_PAGE_LENGTH]}"

    def _table(self, word: str, items: Sequence[Item]) -> str:
        if word == "groups":
            return compact_settled(items, self.currency)
        items = list(map(_shortened, items))
        return compact_rows(items, self.currency) if word == "rows" else compact_lines(items)

    def matcher(
        self, text: str, amounts: tuple[str, str], dates: tuple[str, str]
    ) -> Callable[[Item], bool]:
        """Return the test of a search. An empty text, amount or date sets no limit."""
        wanted, folded = _squashed(text), _folded(text)
        if text and not wanted:
            raise BadCallError("text must hold a letter or a digit.")
        low, high = (abs(_as_amount(one)) if one else None for one in amounts)
        if low is not None and high is not None:
            low, high = sorted((low, high))
        first, last = (_as_date(one) if one else None for one in dates)

        def fits(item: Item) -> bool:
            size, day = Decimal(item["amount"]).copy_abs(), item["value_date"]
            return (
                (low is None or low <= size)
                and (high is None or size <= high)
                and (first or day) <= day <= (last or day)
                and (not wanted or _holds(self._texts_of(item), wanted, folded or wanted))
            )

        return fits

    def _texts_of(self, item: Item) -> list[str]:
        if id(item) not in self._searched:
            texts = list(filter(None, (*map(item.get, _SEARCHED), *item.get("references", ()))))
            self._searched[id(item)] = [" ".join(map(way, texts)) for way in (_squashed, _folded)]
        return self._searched[id(item)]

    def message(self, number: int | None, line: str, start: int | None) -> str:
        """Return one page of a message, which is named by its number or by one of its lines."""
        if (number is None) == (not line):
            raise BadCallError("give either the message's number or a line's id.")
        place = 0
        if number is None:
            number, place = self._find(line)
        if not 1 <= number <= len(self.messages):
            raise BadCallError(f"number must be from 1 to {len(self.messages)}, not {number}.")
        text = self.messages[number - 1]
        if start is None:
            start = 1 + max(0, min(place - _PAGE_LENGTH // 2, len(text) - _PAGE_LENGTH))
        if not 1 <= start <= len(text):
            raise BadCallError(f"start must be from 1 to {len(text)}, not {start}.")
        end = min(len(text), start - 1 + _PAGE_LENGTH)
        more = f" For more, call again with start={end + 1}." if end < len(text) else ""
        return (
            f"Message {number} of {len(self.messages)}, characters {start} to {end} of "
            f"{len(text)}.{more}\n{text[start - 1 : end]}"
        )

    def _find(self, line: str) -> tuple[int, int]:
        """Return a line's message by its number, and where the bank's reference stands in it."""
        self.check_ids("bank", [line], to_read=True)
        for reference in (line, line.rpartition("/")[0] or line):
            pattern = re.compile(
                rf"(?://|AcctSvcrRef>|[,;](?=\w+[,;])){re.escape(reference)}(?![\w-])"
            )
            for number, text in enumerate(self.messages, 1):
                if found := pattern.search(text):
                    return number, found.start()
        raise BadCallError(f"no message states the id {line}. Read them by number.")

    def add_up(self, ledger: Sequence[str], bank: Sequence[str], amounts: Sequence[str]) -> str:
        if not (ledger or bank or amounts):
            raise BadCallError("give ids under ledger or bank, or numbers under amounts.")
        self.check_ids("ledger", ledger, to_read=True)
        self.check_ids("bank", bank, to_read=True)
        rows = total(map(self._converted, ledger))
        lines = total(self._every["bank"][id]["amount"] for id in bank)
        charges = total(self._every["bank"][id]["charges"] or "0" for id in bank)
        others = total(map(_as_amount, amounts))
        sums = {
            f"Rows in {self.currency}": (ledger, rows),
            "Lines as booked": (bank, lines),
            "Charges included in the lines": (charges, charges),
            "Amounts": (amounts, others),
            f"Lines less rows{', plus amounts' if amounts else ''}": (
                sum(map(bool, (ledger, bank, amounts))) > 1,
                total([lines, rows.copy_negate(), others]),
            ),
        }
        return " ".join(f"{name}: {value:f}." for name, (given, value) in sums.items() if given)

    def _converted(self, row: str) -> Decimal:
        amount = in_account_currency(
            self._every["ledger"][row], "amount", self.currency, self._unit
        )
        if amount is None:
            raise BadCallError(f"{row} is in another currency and has no rate: leave it out.")
        return amount


def _as_amount(text: str) -> Decimal:
    if not _AMOUNT.fullmatch(text):
        raise BadCallError(f"an amount must look like -1234.50, not {quoted(text)}.")
    return Decimal(text)


def _as_date(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise BadCallError(f"a date must look like 2025-06-30, not {quoted(text)}.") from None


def _squashed(text: str) -> str:
    """Return a text's letters and digits, without case."""
    return re.sub(r"[\W_]+", "", text).casefold()


def _folded(text: str) -> str:
    """Return one spelling for all that banks make of a name: Löwer & Co, Loewer and Co."""
    plain = unicodedata.normalize("NFKD", text.casefold()).translate(_UNACCENTED)
    return re.sub("(?<=[aou])e|(?<=a)a", "", _squashed(re.sub(r"\band\b", "", plain)))


def _holds(texts: Sequence[str], *wanted: str) -> bool:
    return any(part in text for part, text in zip(wanted, texts, strict=True))


def _shortened(item: Item) -> Item:
    """Cut an item's long texts, since a payment run's could fill a page. The message has them."""
    cut = {"narrative": _cut([item.get("narrative") or ""])}
    return item | cut | {"references": [_cut(item.get("references", ()))]}


def _cut(texts: Iterable[str]) -> str:
    text = " | ".join(texts)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]} [cut: read_message]"
