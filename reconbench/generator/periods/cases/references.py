"""References that arrive damaged, or that stand for more than one thing.

A change of case or separators is a party's habit (`Party.restyle`), and needs no case here.
"""

from dataclasses import replace

from reconbench.generator.periods.activity import Line, Row
from reconbench.generator.periods.case import Case, Families, PartyFilter
from reconbench.generator.periods.cases.batches import QUOTING_COLLECTOR, collected_line
from reconbench.generator.periods.cases.sums import QUOTING_BUNDLER
from reconbench.generator.periods.parties import IN, OUT, reference_runs
from reconbench.generator.periods.simulator import Simulator

FAMILIES: Families = {}

# How much remittance text the payers' own banks pass on.
_FIELD_WIDTHS = (35, 35, 70)
_DAYS_A_MONTH = 28


def _number_alone(sim: Simulator, size: int) -> None:
    """Quote a reference without its prefix, and perhaps with leading zeros dropped or added."""
    amount, row_day, line_day = sim.amount_and_days()
    row, line = sim.row(amount, row_day), sim.unquoted_line(amount, line_day)
    number = reference_runs(row.reference)[-1]
    if sim.draw.percent(50):
        number = number.lstrip("0") if number[0] == "0" else number.zfill(10)
    line.text = sim.quote(number, row_day, sim.party)
    sim.match([row], [line], "reference")
    if size == 3:
        # The number is all that tells the paid invoice from its equal.
        sim.unpaid(sim.row(amount, sim.row_day(line_day)))


def line_misquoting(sim: Simulator, row: Row, day: int, reference: str) -> Line:
    """Pay a row under another number of its form, and record what the rules make of that."""
    line = sim.quoting_line(abs(row.amount), day, [replace(row, reference=reference)])
    if not any(map(str.isalpha, reference)):
        # A bare number could be anything, unless it is marked.
        line.text = f"{sim.invoice_word} {reference}"
    if "names" in sim.business.features:
        sim.match([row], [line], "party", "REFERENCE_MISMATCH")
    else:
        sim.unmatched(row, line)
    return line


def _typing_slip(sim: Simulator, size: int) -> None:
    """Quote a reference with two digits swapped or changed, into a number that nothing else has."""
    amount, row_day, line_day = sim.amount_and_days()
    row = sim.row(amount, row_day)
    digits = reference_runs(row.reference)[-1]
    at = len(digits) - 2 - sim.draw.below(3)
    number = sim.numbers.serial(int(digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :]))
    typed = row.reference.removesuffix(digits) + str(number).zfill(len(digits))
    line_misquoting(sim, row, line_day, typed)


def _reference_forgotten(sim: Simulator, size: int) -> None:
    amount, row_day, line_day = sim.amount_and_days()
    sim.match([sim.row(amount, row_day)], [sim.unquoted_line(amount, line_day)], sim.unquoted_pass)


def _list_cut_short(sim: Simulator, size: int) -> None:
    """Cut a list of references, so that the party's other rows must complete the group."""
    draw, line_day = sim.draw, sim.line_day()
    parts = sim.parts(size - 1)
    rows = [sim.row(amount, sim.row_day(line_day)) for amount in parts]
    line = sim.unquoted_line(sum(parts), line_day)
    written = [sim.party.restyle(row.reference) for row in rows]
    lost = draw.between(1, min(len(rows) - 1, sim.limits.max_parts, 3))
    kept = " ".join(written[:-lost])
    # The text stops inside the next reference, at the field's end if that falls there.
    stub = written[-lost][:-3]
    room = [width - len(kept) - 1 for width in _FIELD_WIDTHS]
    length = next((left for left in room if 0 < left <= len(stub)), draw.between(1, len(stub)))
    line.text = f"{kept} {stub[:length]}"
    sim.match(rows, [line], "party")


_PAYER = PartyFilter(IN, quotes=True)
FAMILIES["damaged_references"] = (
    Case(_number_alone, [2, 3, 3], _PAYER, company=(0, 36), needs="names"),
    Case(_number_alone, [2], _PAYER, company=(6, 0), nostro=(2, 12), needs="names"),
    Case(_typing_slip, [2], _PAYER, company=(1, 6), nostro=(1, 5)),
    Case(_reference_forgotten, [2], PartyFilter(quotes=True), company=(8, 8), nostro=(6, 6)),
    Case(_list_cut_short, [4, 5, 6], QUOTING_BUNDLER, company=(0, 20), needs="names"),
)


def _same_number_each_month(sim: Simulator, size: int) -> None:
    """Book one contract number twice: last month's row is unpaid, or next month's is booked."""
    draw, month = sim.draw, sim.month
    if draw.percent(50):
        line_day = draw.pick(month.days[:8])
        other_day = month.row_days(line_day - 2 * _DAYS_A_MONTH, line_day - _DAYS_A_MONTH)[-1]
    else:
        line_day, other_day = month.days[0], month.closing
    amount = sim.amount()
    row = sim.row(amount, line_day)
    sim.match([row], [collected_line(sim, amount, line_day, row)], "reference")
    sim.unpaid(replace(row, order=draw.word(), day=other_day))


def _two_suppliers_one_number(sim: Simulator, size: int) -> None:
    """Give two suppliers' invoices the same number. At size 3, one is not yet paid."""
    row_days, line_days = sim.overlapping_days(late=size == 3)
    pick, paid = sim.draw.pick, size - 2
    rows = [sim.row(sim.exact_amount(party), pick(row_days), party) for party in sim.parties]
    rows[1].reference = rows[0].reference
    for party, row in zip(sim.parties, rows[:paid], strict=False):
        line = sim.quoting_line(abs(row.amount), pick(line_days), [row], party)
        sim.match([row], [line], "reference")
    sim.unpaid(*rows[paid:])


def _pay_with_order_number(sim: Simulator, number: str) -> None:
    """Add a plain transfer, whose payer also gives this number of its own."""
    row, line = sim.payment()
    words = sim.phrase(sim.party.phrases["order"], row.day, sim.party, order=number)
    line.text = f"{line.text} {words}".strip()
    sim.match([row], [line], sim.usual_pass)


def _bare_number(sim: Simulator, size: int) -> None:
    """Number one party's voucher like another party's order. At size 4, the voucher is paid."""
    other = sim.others[0]
    amount, (row_day, line_day) = sim.exact_amount(other), sim.days()
    voucher = sim.row(amount, sim.late_day() if size == 3 else row_day, other)
    voucher.reference = sim.reference("cheques", row_day)
    _pay_with_order_number(sim, voucher.reference)
    if size == 3:
        sim.unpaid(voucher)
    else:
        sim.match([voucher], [sim.quoting_line(amount, line_day, [voucher], other)], "reference")


def _short_number(sim: Simulator, size: int) -> None:
    """Share a number of three digits, which cites nothing, even between one party's items."""
    row = sim.row(sim.amount(), sim.late_day())
    row.reference = str(sim.draw.between(100, 999))
    _pay_with_order_number(sim, row.reference)
    sim.unpaid(row)


def _deal_in_tranches(sim: Simulator, size: int) -> None:
    """Book and settle a deal in equal tranches under one reference."""
    row_days, line_days = sim.overlapping_days(late=False)
    amount, line_day = sim.amount(), sim.draw.pick(line_days)
    first = sim.row(amount, row_days[-1])
    rows = [first, *(replace(first, order=sim.draw.word()) for _ in range(size // 2 - 1))]
    sim.match(rows, [sim.line(amount, line_day, [first]) for _ in rows], "reference")


_PLAIN_PAYER = PartyFilter(IN, terms=("plain",))
_DEALER = PartyFilter(quotes=True, terms=("plain",))
FAMILIES["shared_references"] = (
    Case(_same_number_each_month, [3], QUOTING_COLLECTOR, company=(0, 18)),
    Case(
        _two_suppliers_one_number,
        [3, 4],
        QUOTING_BUNDLER._replace(sign=OUT),
        company=(0, 15),
        needs="names",
        parties=2,
    ),
    Case(_bare_number, [3, 4], _PLAIN_PAYER, company=(0, 18), parties=2),
    Case(_short_number, [3], _PLAIN_PAYER, company=(0, 16), needs="names"),
    Case(_deal_in_tranches, [4, 4, 6], _DEALER, nostro=(29, 20)),
)
