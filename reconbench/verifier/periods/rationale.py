"""Write a period's rationales: why each group is one and each open item is open, with the values.

They are the training targets of `export --rationale`. evidence.py has the shorter notes of reports.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from reconbench.task import BankLine, PeriodFields, PeriodPolicy
from reconbench.verifier.periods.citations import Citation, is_short_number
from reconbench.verifier.periods.evidence import EvidenceBuilder
from reconbench.verifier.periods.flags import lines_to_other_payees, written_party
from reconbench.verifier.periods.groups import ItemGroup, balance, duplicate_item
from reconbench.verifier.periods.items import Period, PeriodItem, day_text
from reconbench.verifier.periods.near_misses import NearMisses
from reconbench.verifier.periods.parties import NO_PARTY, agree, differ
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.phrases import (
    agreement,
    amount_of,
    ids,
    lag,
    party_text,
    sum_of,
    terms_of,
    window,
)
from reconbench.verifier.wording import listed

_MOST_PAYEES = 3
_MOST_CITED = 6


def rationales_of(fields: PeriodFields, policy: PeriodPolicy) -> tuple[list[str], list[str]]:
    """Return the rationales of the groups and of the open items, in the order of the answer."""
    passes = Passes(Period(fields, policy, frozenset()))
    builder, near = EvidenceBuilder(passes), NearMisses(passes)
    return (
        [_of_group(group, passes, policy, builder, near) for group in passes.groups],
        [_of_open(item, passes, builder, near) for item in passes.open],
    )


def _of_group(
    group: ItemGroup,
    passes: Passes,
    policy: PeriodPolicy,
    builder: EvidenceBuilder,
    near: NearMisses,
) -> str:
    """Say what joins a group, what its sums are, and what earns its flags."""
    period = passes.period
    if not group.lines:
        return (
            f"No line cites {ids(group.rows)}, and one reverses another by its reference: "
            f"{sum_of(group.rows, period)}."
        )
    # The evidence already words the other flags, ties and eliminations, with their values.
    worded = group.short_flag, "BENEFICIARY_MISMATCH"
    flags = [flag for flag in passes.flags_of(group) if flag not in worded]
    evidence = builder.of_group(group, flags)
    return " ".join(
        [
            f"{'; '.join([*_citing(group, passes), *_uncited(group, passes)])}.",
            f"{_sums(group, period, policy)}.",
            *_payees(group, period),
            *(f"By its history: {text[0].lower()}{text[1:]}." for text in evidence["habits"]),
            *evidence["notes"],
            *near.of_group(group),
        ]
    )


def _uncited(group: ItemGroup, passes: Passes) -> list[str]:
    """Give the grounds of passes 2 to 4, shown on one row and one line."""
    if group.by == "reference":
        return []
    period = passes.period
    if group.by == "schedule":
        agreed = agreement(group.rows[0], group.lines[0], period)
        due = f"its schedule gives {ids(group.lines)} the open rows {ids(group.rows)}"
        return [f"No citation: the party agrees in {agreed}", due]
    cited = {line for line in group.lines if line in passes.cited}
    cited |= {row for line in cited for each in passes.cited[line] for row in each.cited_rows}
    row, line = next(
        (row, line)
        for row, line in product(group.rows, group.lines)
        if not (row in cited and line in cited)
        and period.in_window(row, line)
        and (
            not passes.by_amount.objection(row, line)
            if group.by == "amount"
            else agree(row.party, line.party)
        )
    )
    pairs = [*product(group.rows, group.lines)]
    lags = sorted({its.day - own.day for own, its in pairs})
    timely = f"{lag(row, line)}, in {window(period)}"
    if pairs[1:] and all(period.in_window(*pair) for pair in pairs):
        span = f"{lags[0]} to {lags[-1]}" if lags[1:] else lags[0]
        timely = f"days from row to line are {span}, in {window(period)}"
    if group.by == "amount":
        nameless = ids(item for item in (*group.rows, *group.lines) if item.party == NO_PARTY)
        why = f"no party on {nameless}" if nameless else f"{row.id} books the bank's charge"
        return [f"No citation, and {why}, so the amount decides", timely]
    added = ids(item for item in (*group.rows, *group.lines) if item not in cited)
    start = f"that is completed by {added}" if cited else "No citation"
    all_agree = all(agree(own.party, its.party) for own, its in pairs)
    who = "the party agrees" if all_agree else f"{row.id} and {line.id} agree"
    return [f"{start}: {who} in {agreement(row, line, period)}", timely]


def _sums(group: ItemGroup, period: Period, policy: PeriodPolicy) -> str:
    """Give the arithmetic of a group, and the allowance or the flag that follows from it."""
    sums = group.sums
    bank, ledger = sum_of(group.lines, period), sum_of(group.rows, period)
    how = balance(sums, period, tolerant=group.is_tolerant)
    if group.short_flag == "AMOUNT_MISMATCH" and (sums.is_off_terms or not group.is_tolerant):
        expected = period.text(sums.expected[0]) if sums.expected else "other amounts"
        return f"Bank {bank} against ledger {ledger}, for which the terms expect {expected}"
    if not sums.difference:
        if bank == ledger:
            return f"Both sides have {bank}"
        if not group.lines[1:]:
            return f"Bank {bank} = ledger {terms_of(group.rows, period)}"
        return f"Bank {bank}, and ledger {ledger}"
    said = f"Bank {bank} against ledger {ledger} leaves {period.text(sums.difference)}"
    if how == "terms":
        return f"{said}, which is what the terms deduct"
    if how == "discount":
        rows = [row for row in group.rows if row.discounted != row.amount]
        each = " + ".join(period.text(abs(row.amount - row.discounted)) for row in rows)
        return f"{said}, which is the discount of {each} on {ids(rows)}"
    if how == "fee":
        return f"{said}, which is the policy's fee of {period.text(-sums.difference)}"
    if how:
        return f"{said}, within {_limit(group, period, policy)}"
    if not group.short_flag:
        return f"{said}, as each pairing takes its own fee or discount"
    if -sums.difference in period.fees:
        said += " (no fee, as the sums do not have one sign)"
    if group.short_flag == "RETURNED":
        return f"{said}, after the return {ids(line for line in group.lines if line.is_return)}"
    if group.short_flag == "DUPLICATE" and (extra := duplicate_item(group, period)):
        side = "in the ledger" if extra.is_row else "at the bank"
        again = f"{period.text(extra.amount)} stands again {side}"
        return f"{said}: {again}, and without {extra.id} it would balance"
    others = (
        [f"fee ({', '.join(policy['fees'])})"]
        if period.fees and -sums.difference not in period.fees
        else []
    )
    if sums.discounted != sums.rows:
        others.append(f"discount ({period.text(abs(sums.rows - sums.discounted))})")
    nor = f", and not the {' or '.join(others)}" if others else ""
    if sums.difference in period.fees:
        nor = ", and a fee would leave the opposite sign"
    return f"{said}, past {_limit(group, period, policy)}{nor}"


def _payees(group: ItemGroup, period: Period) -> Iterator[str]:
    """Yield a sentence for each line that pays another party than the rows name."""
    row = group.rows[0]
    for line in lines_to_other_payees(group)[:_MOST_PAYEES]:
        ours, theirs = period.row_fields(row), period.line_fields(line)
        paid, due = [], []
        if differ(written_party(row)._replace(account=""), written_party(line)):
            paid.append(f'"{theirs["party"]}"')
            due.append(f'"{ours["party"]}"')
        if differ(row.party._replace(name=""), line.party):
            paid.append(f"account {theirs['party_account']}")
            due.append(f"account {ours['party_account']}")
        if not paid:  # It agrees only by a habit, and one of the names is from a text.
            paid, due = [party_text(line, period)], [party_text(row, period)]
        others = ", and differs from every other row too" if group.rows[1:] else ""
        yield f"{line.id} pays {' at '.join(paid)}, not {row.id}'s {' at '.join(due)}{others}."


def _limit(group: ItemGroup, period: Period, policy: PeriodPolicy) -> str:
    if not group.sums.converted_rows:
        return f"the tolerance of {policy['amount_tolerance']}"
    size = group.sums.converted_size
    limit = period.text(int(period.fx_tolerance * size))
    return f"the FX tolerance of {limit} ({policy['fx_tolerance']} x {period.text(size)})"


def _citing(group: ItemGroup, passes: Passes) -> Iterator[str]:
    """Yield a clause for each set of lines that cite the same rows in the same way."""
    lines: dict[str, list[PeriodItem]] = defaultdict(list)
    for line in group.lines:
        its = [*dict.fromkeys(_cited(c, line, passes.period) for c in passes.cited.get(line, ()))]
        if len(its) > _MOST_CITED:
            its[_MOST_CITED - 1 :] = [f"{len(its) - _MOST_CITED + 1} more"]
        if its:
            lines[listed(its)].append(line)
    for what, them in [*lines.items()][:_MOST_CITED]:
        yield f"{ids(them)} {'cite' if them[1:] else 'cites'} {what}"
    if rest := [line for them in [*lines.values()][_MOST_CITED:] for line in them]:
        yield f"citations also join {ids(rest)}"


def _cited(citation: Citation, line: PeriodItem, period: Period) -> str:
    rows, key = citation.cited_rows, citation.key
    row = period.row_fields(rows[0])
    if citation.kind == "quote":
        return f"{ids(rows)} as {key}, agreeing in {agreement(rows[0], line, period)}"
    if citation.kind == "number":
        agreed = agreement(rows[0], line, period)
        return f"{rows[0].reference} ({ids(rows)}) by its number {key}, agreeing in {agreed}"
    own = (row["batch"] if citation.kind == "batch" else rows[0].reference) or key
    support = "the party agrees" if agree(rows[0].party, line.party) else "the amounts are equal"
    if citation.kind in ("zeros", "marked"):
        how = f"as {key}" if citation.kind == "marked" else "but for leading zeros"
        return f"{own} ({ids(rows)}) {how}, which counts because {support}"
    said = f"{'batch ' * (citation.kind == 'batch')}{own} ({ids(rows)})"
    if written := _written(key, own, period.line_fields(line)):
        said += f' as "{written}"'
    if is_short_number(key):
        said += f", a short number that counts because {support}"
    return said


def _written(key: str, own: str, line: BankLine) -> str | None:
    """Return the line's spelling of a key, unless the line also has the ledger's."""
    letter, digit = r"[^\W\d_]", r"\d"
    first, last = (digit if each.isdecimal() else letter for each in (key[0], key[-1]))
    body = r"[\W_]*".join(map(re.escape, key))
    pattern = re.compile(f"(?<!{first}){body}(?!{last})", re.IGNORECASE)
    texts = (*line["references"], line["narrative"] or "")
    found: list[str] = [each for text in texts for each in pattern.findall(text)]
    return " ".join(found[0].split()) if found and own not in found else None


def _of_open(item: PeriodItem, passes: Passes, builder: EvidenceBuilder, near: NearMisses) -> str:
    """Say what fails to settle an open item, and what gives its reason."""
    period = passes.period
    if item in passes.tied:
        own = f"{amount_of(item, period)}, {party_text(item, period)}, {day_text(item.day)}"
        uncited = "No line cites it" if item.is_row else "It cites no row"
        return " ".join([f"{uncited} ({own}).", *builder.of_open(item, "AMBIGUOUS")["notes"]])
    if item.is_row:
        return " ".join([_unpaid(item, period), *near.of_open(item), _due(item, period)])
    said = f"It cites no row, and no row left settles its {amount_of(item, period)}"
    if item.is_bank_charge:
        code = "interest" if period.line_fields(item)["type"] == "interest" else "a fee"
        if base := passes.flags.too_large_for(item):
            code += f", but is out of proportion to {base}"
        return " ".join([f"{said}.", *near.of_open(item), f"It is coded as {code}."])
    kind = "a return" if item.is_return else "a payment"
    return " ".join(
        [
            f"{said} ({party_text(item, period)}).",
            *near.of_open(item),
            *builder.settled_notes(item),
            f"It is coded as {kind}, not as a fee or interest.",
        ]
    )


def _unpaid(row: PeriodItem, period: Period) -> str:
    fields = period.row_fields(row)
    if row.lacks_rate:
        return f"It is in {fields['currency']} with no fx_rate, so it takes no part."
    said = f"No line cites {row.reference or 'it'}, and"
    if row.is_converted:
        return f"{said} only a citation settles a converted row, here {amount_of(row, period)}."
    return f"{said} no line left settles its {amount_of(row, period)} ({party_text(row, period)})."


def _due(row: PeriodItem, period: Period) -> str:
    end = period.days_for(row)[1]
    when = "after" if end > period.closing_day else "not after"
    return (
        f"Its window ends on {day_text(end)} ({day_text(row.day)} + {period.latest}), "
        f"{when} the closing date {day_text(period.closing_day)}."
    )
