"""Traps about the numbers that a line quotes: short, padded, shared, or those of something else."""

from reconbench.generator.periods.activity import Row
from reconbench.generator.periods.case import Families, PartyFilter, trap_and_twin
from reconbench.generator.periods.cases.payments import (
    PAYEE,
    QUOTING_PAYER,
    cheque_line,
    cheque_row,
)
from reconbench.generator.periods.cases.references import line_misquoting
from reconbench.generator.periods.simulator import Items, Simulator

FAMILIES: Families = {}

# None of these is a word for an invoice, which would cite the number without its prefix.
_ORDER_PREFIXES = ("ORD-", "JOB-", "SO-", "WO", "CTR/")


def _one_of_two_equals(sim: Simulator, is_trap: bool, text: str) -> tuple[Row, Row, Items]:
    """Pay one of a customer's two equal invoices, with this text.

    Return the paid row and the unpaid one, to be given their numbers, and the items at stake.
    """
    row_days, line_days = sim.contested_days()
    amount = sim.amount()
    paid, unpaid = sim.rows([amount, amount], row_days)
    line = sim.unquoted_line(amount, sim.draw.pick(line_days))
    line.text = text
    sim.match([paid], [line], "reference")
    sim.unpaid(unpaid)
    return paid, unpaid, (paid, line, unpaid) if is_trap else (paid, line)


def _two_numbers(sim: Simulator, low: int, high: int) -> list[int]:
    """Return two new numbers that lie close together, in any order."""
    first = sim.numbers.serial(sim.draw.between(low, high))
    return sim.draw.shuffled([first, sim.numbers.serial(first + sim.draw.between(1, 20))])


def _short_invoice_number(sim: Simulator, is_trap: bool) -> Items:
    """Tell equal invoices apart by numbers of three digits. The twin's have five."""
    if is_trap:
        first = sim.draw.between(100, 979)
        ours, other = sim.draw.shuffled([first, first + sim.draw.between(1, 20)])
    else:
        ours, other = _two_numbers(sim, 10_000, 90_000)
    paid, unpaid, items = _one_of_two_equals(sim, is_trap, f"{sim.invoice_word} {ours}")
    paid.reference, unpaid.reference = str(ours), str(other)
    return items


def _zeros_dropped(sim: Simulator, is_trap: bool) -> Items:
    """Quote one of two equal invoices with too few leading zeros. The twin quotes it as it is."""
    prefix, (ours, other) = sim.draw.pick(_ORDER_PREFIXES), _two_numbers(sim, 1000, 9000)
    width = sim.draw.between(4, 5) if is_trap else 6
    paid, unpaid, items = _one_of_two_equals(
        sim, is_trap, sim.party.restyle(f"{prefix}{ours:0{width}}")
    )
    paid.reference, unpaid.reference = f"{prefix}{ours:06}", f"{prefix}{other:06}"
    return items


def _number_in_description(sim: Simulator, is_trap: bool) -> Items:
    """Number equal invoices in their descriptions alone. The twin's stand under `reference`."""
    numbers = _two_numbers(sim, 10_000, 90_000)
    *rows, items = _one_of_two_equals(sim, is_trap, f"{sim.invoice_word} {numbers[0]}")
    for row, number in zip(rows, numbers, strict=True):
        row.purpose, row.reference = f"{sim.invoice_word} {number}", "" if is_trap else str(number)
    return items


def _stages_of_one_contract(sim: Simulator, is_trap: bool) -> Items:
    """Pay one of two invoices whose references share their longest number. The twin pays both."""
    row_days, line_days = sim.contested_days()
    rows = sim.rows(sim.parts(2), row_days)
    contract = sim.reference(sim.party.document_series, row_days[0])
    for row, stage in zip(rows, sim.draw.shuffled(range(1, 20)), strict=False):
        row.reference = f"{contract}-{stage:03}"
    paid = rows[:1] if is_trap else rows
    line = sim.quoting_line(sum(row.amount for row in paid), sim.draw.pick(line_days), paid)
    sim.match(paid, [line], "reference")
    sim.unpaid(*rows[len(paid) :])
    return *rows, line


def _other_cheque(sim: Simulator, is_trap: bool) -> Items:
    """Let the bank pay another cheque of the same amount. In the twin, it pays the ledger's."""
    row, line_day = cheque_row(sim)
    number = sim.reference("cheques", row.day) if is_trap else row.reference
    line = cheque_line(sim, abs(row.amount), line_day, number)
    return sim.match_unless(is_trap, row, line, "reference")


def _other_invoice(sim: Simulator, is_trap: bool) -> Items:
    """Pay a row's amount under a number that the ledger lacks. The twin's is of another form."""
    amount, row_day, line_day = sim.amount_and_days()
    row = sim.row(amount, row_day)
    if is_trap:
        return row, line_misquoting(sim, row, line_day, sim.row(amount, row_day).reference)
    line = sim.unquoted_line(amount, line_day)
    line.text = sim.phrase(sim.party.phrases["order"], row_day, sim.party)
    sim.match([row], [line], sim.unquoted_pass)
    return row, line


_QUOTING = PartyFilter(quotes=True, terms=("plain",))
_THREE = (3, 3)
FAMILIES["number_traps"] = (
    *trap_and_twin(
        "marked_number", _short_invoice_number, QUOTING_PAYER, _THREE, company=12, needs="names"
    ),
    *trap_and_twin(
        "leading_zeros", _zeros_dropped, QUOTING_PAYER, _THREE, company=10, needs="names"
    ),
    *trap_and_twin(
        "reference_in_text",
        _number_in_description,
        QUOTING_PAYER,
        _THREE,
        company=50,
        needs="descriptions",
    ),
    *trap_and_twin(
        "whole_reference", _stages_of_one_contract, QUOTING_PAYER, _THREE, company=11, needs="names"
    ),
    *trap_and_twin("other_number", _other_cheque, PAYEE, company=18, needs="cheques"),
    *trap_and_twin("other_number", _other_invoice, _QUOTING, nostro=16, needs="no_names"),
    *trap_and_twin(
        "REFERENCE_MISMATCH", _other_invoice, _QUOTING, company=16, nostro=8, needs="names"
    ),
)
