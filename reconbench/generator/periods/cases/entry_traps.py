"""Traps about entries that are no ordinary payments: reversals, returns, fees and charges."""

from dataclasses import replace

from reconbench.generator.periods.case import Families, PartyFilter, trap_and_twin
from reconbench.generator.periods.cases.differences import BANK, PAYEE_ABROAD, service_fee_line
from reconbench.generator.periods.cases.errors import RETURN_REASONS
from reconbench.generator.periods.cases.payments import QUOTING_PAYER, UNQUOTING_PAYER
from reconbench.generator.periods.parties import IN, OUT
from reconbench.generator.periods.simulator import Items, Simulator

FAMILIES: Families = {}


def _row_reversed(sim: Simulator, is_trap: bool) -> Items:
    """Book a row and its reversal. In the twin, the bank has a receipt and its refund too."""
    (row_days, line_days), amount, pick = (
        sim.overlapping_days(late=False),
        sim.amount(),
        sim.draw.pick,
    )
    first, second = sorted((pick(row_days), pick(row_days)))
    row = sim.row(amount, first)
    back = replace(row, order=sim.draw.word(), amount=-row.amount, day=second)
    if is_trap:
        sim.match([row, back], [], "reversal")
        return row, back
    first, second = sorted((pick(line_days), pick(line_days)))
    receipt = sim.unquoted_line(amount, first)
    sim.sign = OUT
    refund = sim.unquoted_line(amount, second)
    refund.text = ""
    sim.match([row], [receipt], "party")
    sim.match([back], [refund], "party")
    return row, back, receipt, refund


def _return_of_equal_amount(sim: Simulator, is_trap: bool) -> Items:
    """Get an earlier payment back, which equals an open invoice. The twin's row is the return's."""
    amount, row_day, line_day = sim.amount_and_days()
    line = sim.nameless_line(amount, line_day, sim.party.route)
    line.undoes = sim.draw.pick(RETURN_REASONS)
    if is_trap:
        row = sim.row(amount, row_day)
    else:
        row = sim.nameless_row(amount, line_day, f"Returned {sim.reference('payments', row_day)}")
    return sim.match_unless(is_trap, row, line, "amount")


def _fee_booked_to_the_bank(sim: Simulator, is_trap: bool) -> Items:
    """Book a fee with the bank as its payee. The twin's row names nobody."""
    line = service_fee_line(sim)
    row = sim.nameless_row(abs(line.amount), line.day, sim.reference("journal", line.day))
    if is_trap:
        row.party = f"{sim.party.name.split()[0].rstrip(',')} Bank {sim.business.country.form}"
    sim.match([row], [line], "amount")
    return row, line


def _charge_on(sim: Simulator, amount: int, *, excessive: bool) -> int:
    """Return over half of an amount, or under a tenth."""
    thousandths = sim.draw.between(550, 900) if excessive else sim.draw.between(5, 80)
    return sim.numbers.amount(amount * thousandths // 1000)


def _large_fee_line(sim: Simulator, is_trap: bool) -> Items:
    """Charge a fee out of all proportion to its transfer. The twin's is high, but in proportion."""
    row, line = sim.payment()
    sim.match([row], [line], "reference")
    charge = _charge_on(sim, abs(row.amount), excessive=is_trap)
    fee = sim.nameless_line(charge, line.day, "fee", sim.business.phrases["bank"]["transfer_fee"])
    fee.reference = row.reference
    sim.unbooked(fee, "UNIDENTIFIED" if is_trap else "BANK_ONLY")
    return (fee,)


def _large_declared_charges(sim: Simulator, is_trap: bool) -> Items:
    """Declare most of a receipt as charges. The twin's are high, but in proportion."""
    row, line = sim.payment()
    line.charges = _charge_on(sim, row.amount, excessive=is_trap)
    sim.match([row], [line], sim.usual_pass, *["EXCESSIVE_CHARGES"] * is_trap)
    return row, line


_PAYER_ABROAD = PartyFilter(IN, terms=("abroad",))
FAMILIES["entry_traps"] = (
    *trap_and_twin("reversal", _row_reversed, UNQUOTING_PAYER, (2, 4), company=18, needs="names"),
    *trap_and_twin("return_line", _return_of_equal_amount, QUOTING_PAYER, company=10, nostro=4),
    *trap_and_twin(
        "fee_row", _fee_booked_to_the_bank, BANK, company=16, nostro=4, needs="party_column"
    ),
    *trap_and_twin("large_fee", _large_fee_line, PAYEE_ABROAD, (3, 3), company=15, nostro=7),
    *trap_and_twin(
        "EXCESSIVE_CHARGES",
        _large_declared_charges,
        _PAYER_ABROAD,
        company=30,
        nostro=16,
        needs="charges",
    ),
)
