"""An open item's rationale: what fails to settle it, and what gives its reason."""

from reconbench.verifier.periods.evidence import Witness
from reconbench.verifier.periods.items import Period, PeriodItem, day_text
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.rationale.near_misses import RivalFinder
from reconbench.verifier.periods.rationale.phrases import amount_of, party_of


def of_open(item: PeriodItem, passes: Passes, witness: Witness, near: RivalFinder) -> str:
    period = passes.period
    if item in passes.tied:
        own = f"{amount_of(item, period)}, {party_of(item, period)}, {day_text(item.day)}"
        uncited = "No line cites it" if item.is_row else "It cites no row"
        return " ".join([f"{uncited} ({own}).", *witness.of_open(item, "AMBIGUOUS")["notes"]])
    if item.is_row:
        return " ".join([_unpaid(item, period), *near.of_open(item), _due(item, period)])
    said = f"It cites no row, and no row left settles its {amount_of(item, period)}"
    if item.is_bank_charge:
        code = "interest" if period.line_fields(item)["type"] == "interest" else "a fee"
        return " ".join([f"{said}.", *near.of_open(item), f"It is coded as {code}."])
    kind = "a return" if item.is_return else "a payment"
    return " ".join(
        [
            f"{said} ({party_of(item, period)}).",
            *near.of_open(item),
            f"It is coded as {kind}, not as a fee or interest.",
        ]
    )


def _unpaid(row: PeriodItem, period: Period) -> str:
    fields = period.row_fields(row)
    if row.lacks_rate:
        return f"It is in {fields['currency']} with no fx_rate, so it takes no part."
    said = f"No line cites {fields['reference'] or 'it'}, and"
    if row.is_converted:
        return f"{said} only a citation settles a converted row, here {amount_of(row, period)}."
    return f"{said} no line left settles its {amount_of(row, period)} ({party_of(row, period)})."


def _due(row: PeriodItem, period: Period) -> str:
    end = period.days_for(row)[1]
    when = "after" if end > period.closing_day else "not after"
    return (
        f"Its window ends on {day_text(end)} ({day_text(row.day)} + {period.latest}), "
        f"{when} the closing date {day_text(period.closing_day)}."
    )
