"""A clean task before it is written, in the form that faults act on.

A statement is a row of slots. Each slot has a fate (booked, booked twice, reversed, ...) that is
drawn without regard to the label, and holds a payment. Faults move the ledger's payment from one
slot to another and never add or remove a slot, so a statement alone can't show which was done.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.payment import Payment, draw_payment
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import MILLION

Fate = Literal["booked", "twice", "reversed", "pending", "fee only"]


@dataclass(slots=True, eq=False)
class Slot:
    payment: Payment
    credit: bool
    fate: Fate
    # An extra booking, by its key in NearMisses.
    extra: str = ""
    # Another payment of the same amount stands beside it, under a near reference.
    has_neighbour: bool = False
    # It runs against the ledger's direction, and quotes a reference of the ledger's series.
    refund: bool = False
    # A direct debit.
    collected: bool = False
    # Of two bookings, only the second has the payment's impossible value.
    first_is_sound: bool = False


@dataclass(slots=True)
class Scenario:
    account: TaskAccount
    # The account as the ledger has it, which differs only when the currency is wrong.
    ledger_account: TaskAccount
    ledger: Payment
    slots: list[Slot]
    # The slots that hold the ledger's payment, one booked twice, one in the other direction, and
    # one of which no booking stands.
    ours: Slot
    doubled: Slot
    opposite: Slot
    void: Slot | None
    # Twins have equally many entries, and hold one fault.
    paired: bool
    # Other payments fill the statement up to this many entries.
    entries: int = 0
    arrived: bool = True
    faults: list[str] = field(default_factory=list)
    # The labels that may be stacked, and the one that the last fault has brought with it.
    stackable: tuple[str, ...] = ()
    implied: str = ""
    # Fields that an earlier fault has used, and that a stacked one leaves alone.
    taken: set[str] = field(default_factory=set)

    def sides(self, draw: Draw) -> tuple[Payment, Payment]:
        """Choose the side that a fault lands on, and the side that it leaves."""
        posting = self.ours.payment
        return (self.ledger, posting) if draw.percent(50) else (posting, self.ledger)

    def move_to(self, slot: Slot) -> None:
        """Swap the ledger's payment with the one in `slot`."""
        slot.payment, self.ours.payment = self.ours.payment, slot.payment
        self.ours = slot

    def past_tolerance(self) -> bool:
        """Say whether the two sides' amounts differ by more than the policy allows."""
        account = self.account
        expected, scale = self.ledger.settled(self.ledger_account), 1
        if account.layout.ledger_format.is_company_row:
            expected, scale = self.ledger.converted(self.ledger_account)
        gap = abs(self.ours.payment.settled(account) * scale - expected)
        if account.layout.conversion:
            return gap * MILLION > account.fx_tolerance_ppm * expected
        return gap > account.amount_tolerance


@lru_cache(maxsize=256)
def _extras(
    extras: tuple[str, ...], charges: bool, batches: bool, balances: bool, pending: bool
) -> list[str]:
    """Return those of the extra bookings that such a statement can have."""
    possible = {
        "included_charges": charges,
        "batched": batches,
        # A repeated entry would unbalance a statement, and a notification has no balances.
        "resent": not balances,
        "pending_first": pending,
        "pending_reversal": pending,
    }
    return [one for one in extras if possible.get(one, True)]


def _draw_extra(draw: Draw, account: TaskAccount, credit: bool, percent: int) -> str:
    has_extra = draw.perhaps(percent, account.difficulty)
    layout, near = account.layout, account.near
    if not (has_extra or (credit and percent)):
        return ""
    ordinary = not layout.treasury
    charges = layout.dialect.declares_charges and ordinary
    if credit and charges and draw.perhaps(near.receipt_charges, account.difficulty):
        return "included_charges"
    batches = layout.dialect.lists_batches and ordinary
    if not has_extra:
        return ""
    extras = _extras(
        near.extra_bookings,
        charges,
        batches,
        layout.statement_format.has_balances,
        layout.has_pending,
    )
    return draw.pick(extras) if extras else ""


def _stray_within_tolerance(draw: Draw, scenario: Scenario) -> None:
    account, ledger, posting = scenario.account, scenario.ledger, scenario.ours.payment
    near = account.near
    to_the_limit = draw.perhaps(
        near.at_amount_limit if ledger.spread_ppm is None else near.at_fx_limit, account.difficulty
    )
    if ledger.spread_ppm is not None:
        limit = account.fx_tolerance_ppm
        step = draw.sign() * (limit if to_the_limit else draw.between(1, limit))
        if abs(ledger.spread_ppm + step) >= account.recipe.spread_ppm:
            step = -step
        posting.spread_ppm = ledger.spread_ppm + step
        while step and scenario.past_tolerance():
            step = step * 49 // 50 if step > 0 else -(-step * 49 // 50)
            posting.spread_ppm = ledger.spread_ppm + step
    elif ledger.size.roundness == "exact":
        limit = account.amount_tolerance
        posting.principal += draw.sign() * (limit if to_the_limit else draw.between(0, limit))
        if scenario.past_tolerance():
            posting.principal = ledger.principal


def draw_scenario(draw: Draw, account: TaskAccount, *, paired: bool) -> Scenario:
    layout, difficulty, near = account.layout, account.difficulty, account.near

    def slot(credit: bool, fate: Fate, extra_percent: int) -> Slot:
        payment = draw_payment(draw, account, layout.conversion, decoy=True)
        return Slot(payment, credit, fate, _draw_extra(draw, account, credit, extra_percent))

    ledger = draw_payment(draw, account, layout.conversion)
    extra = _draw_extra(draw, account, layout.credit, near.extra_booking)
    ours = Slot(ledger.copy(), layout.credit, "booked", extra)
    doubled = slot(layout.credit, "twice", near.extra_booking * 5 // 13)
    opposite = slot(not layout.credit, "booked", near.extra_booking * 3 // 13)
    if not layout.ledger_format.is_deal:
        # In some conversions, the direction is all that an amount fault can change.
        needed = not layout.entry_original or ledger.size.roundness != "exact"
        opposite.refund = draw.percent(25) or (layout.conversion and needed)
    slots = [ours, doubled, opposite]
    void = None
    if draw.percent(15) or draw.perhaps(30, difficulty):
        fates: tuple[Fate, ...] = ("reversed", "reversed", "reversed", "fee only")
        if layout.has_pending:
            fates += ("pending",) * 4
        void = slot(layout.credit, draw.pick(fates), 0)
        slots.append(void)
    if draw.perhaps(near.near_reference, difficulty):
        draw.pick([ours, ours, ours, *slots]).has_neighbour = True
    elif draw.percent(20):
        conversion = layout.ledger_format.is_deal
        slots.append(
            Slot(draw_payment(draw, account, conversion, decoy=True), draw.percent(40), "booked")
        )
    scenario = Scenario(account, account, ledger, slots, ours, doubled, opposite, void, paired)
    if not paired:
        scenario.stackable = tuple(account.recipe.classes)
    # With a small amount, rounding alone could pass the tolerance.
    while layout.conversion and scenario.past_tolerance():
        ledger.principal = ours.payment.principal = ledger.principal + 1
    # A bank books the very amount that another bank instructed or confirmed.
    if account.is_company and draw.perhaps(near.inside_tolerance, difficulty):
        _stray_within_tolerance(draw, scenario)
    scenario.entries = draw.between(*account.recipe.entries)
    return scenario
