"""A group's rationale: what joins it, its sums, and what earns its flags."""

from collections.abc import Iterator
from itertools import product

from reconbench.task import PeriodPolicy
from reconbench.verifier.periods.evidence import Witness
from reconbench.verifier.periods.groups import Match, balance, flags_of, misdirected, surplus
from reconbench.verifier.periods.items import Period
from reconbench.verifier.periods.parties import NOBODY, agree, differ
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.rationale.citing import cited_rows, citing
from reconbench.verifier.periods.rationale.near_misses import RivalFinder
from reconbench.verifier.periods.rationale.phrases import (
    agreement,
    ids,
    lag,
    sum_of,
    terms_of,
    window,
)

_MOST_PAYEES = 3


def of_group(
    match: Match, passes: Passes, policy: PeriodPolicy, witness: Witness, near: RivalFinder
) -> str:
    period = passes.period
    # The witness words late lines, ties and eliminations, with their values.
    flags = [flag for flag in flags_of(match, period) if flag == "VALUE_DATE_MISMATCH"]
    return " ".join(
        [
            f"{'; '.join([*citing(match, passes), *_uncited(match, passes)])}.",
            f"{_sums(match, period, policy)}.",
            *_payees(match, period),
            *witness.of_group(match, flags)["notes"],
            *near.of_group(match),
        ]
    )


def _uncited(match: Match, passes: Passes) -> list[str]:
    """The grounds of passes 2 to 4, shown on one row and one line."""
    if match.by == "reference":
        return []
    period = passes.period
    cited = {line for line in match.lines if line in passes.cited}
    cited |= {row for line in cited for each in passes.cited[line] for row in cited_rows(each)}
    row, line = next(
        (row, line)
        for row, line in product(match.rows, match.lines)
        if not (row in cited and line in cited)
        and period.in_window(row, line)
        and (
            NOBODY in (row.party, line.party)
            if match.by == "amount"
            else agree(row.party, line.party)
        )
    )
    pairs = [*product(match.rows, match.lines)]
    lags = sorted({its.day - own.day for own, its in pairs})
    timely = f"{lag(row, line)}, in {window(period)}"
    if pairs[1:] and all(period.in_window(*pair) for pair in pairs):
        span = f"{lags[0]} to {lags[-1]}" if lags[1:] else lags[0]
        timely = f"days from row to line are {span}, in {window(period)}"
    if match.by == "amount":
        nameless = ids(item for item in (*match.rows, *match.lines) if item.party == NOBODY)
        return [f"No citation, and no party on {nameless}, so the amount decides", timely]
    added = ids(item for item in (*match.rows, *match.lines) if item not in cited)
    start = f"that is completed by {added}" if cited else "No citation"
    all_agree = all(agree(own.party, its.party) for own, its in pairs)
    who = "the party agrees" if all_agree else f"{row.id} and {line.id} agree"
    return [f"{start}: {who} in {agreement(row, line, period)}", timely]


def _sums(match: Match, period: Period, policy: PeriodPolicy) -> str:
    sums = match.sums
    bank, ledger = sum_of(match.lines, period), sum_of(match.rows, period)
    if not sums.difference:
        if bank == ledger:
            return f"Both sides have {bank}"
        if not match.lines[1:]:
            return f"Bank {bank} = ledger {terms_of(match.rows, period)}"
        return f"Bank {bank}, and ledger {ledger}"
    said = f"Bank {bank} against ledger {ledger} leaves {period.text(sums.difference)}"
    how = balance(sums, period, tolerant=match.by == "reference")
    if how == "discount":
        rows = [row for row in match.rows if row.discounted != row.amount]
        each = " + ".join(period.text(abs(row.amount - row.discounted)) for row in rows)
        return f"{said}, which is the discount of {each} on {ids(rows)}"
    if how == "fee":
        return f"{said}, which is the policy's fee of {period.text(-sums.difference)}"
    if how:
        return f"{said}, within {_limit(match, period, policy)}"
    if not match.shortfall:
        return f"{said}, as each pairing takes its own fee or discount"
    if -sums.difference in period.fees:
        said += " (no fee, as the sums do not have one sign)"
    if match.shortfall == "RETURNED":
        return f"{said}, after the return {ids(line for line in match.lines if line.is_return)}"
    if match.shortfall == "DUPLICATE" and (extra := surplus(match, period)):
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
    return f"{said}, past {_limit(match, period, policy)}{nor}"


def _payees(match: Match, period: Period) -> Iterator[str]:
    row = match.rows[0]
    for line in misdirected(match)[:_MOST_PAYEES]:
        ours, theirs = period.row_fields(row), period.line_fields(line)
        paid, due = [], []
        if differ(row.party._replace(account=""), line.party):
            paid.append(f'"{theirs["party"]}"')
            due.append(f'"{ours["party"]}"')
        if differ(row.party._replace(name=""), line.party):
            paid.append(f"account {theirs['party_account']}")
            due.append(f"account {ours['party_account']}")
        others = ", and differs from every other row too" if match.rows[1:] else ""
        yield f"{line.id} pays {' at '.join(paid)}, not {row.id}'s {' at '.join(due)}{others}."


def _limit(match: Match, period: Period, policy: PeriodPolicy) -> str:
    if not match.sums.converted_rows:
        return f"the tolerance of {policy['amount_tolerance']}"
    size = match.sums.converted_size
    limit = period.text(int(period.fx_tolerance * size))
    return f"the FX tolerance of {limit} ({policy['fx_tolerance']} x {period.text(size)})"
