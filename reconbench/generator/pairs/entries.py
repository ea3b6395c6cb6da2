"""Turns a scenario's slots into the entries of a statement, and gives their `fields`."""

from operator import itemgetter

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.payment import Payment, draw_payment
from reconbench.generator.pairs.places import currency_of
from reconbench.generator.pairs.remittance import bank_language
from reconbench.generator.pairs.scenario import Scenario, Slot
from reconbench.generator.pairs.transactions import (
    code_of,
    include_charges,
    returned,
    transaction_of,
)
from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import (
    TREASURY,
    Size,
    draw_charge,
    swap_digits,
)
from reconbench.generator.writers.codes import transaction_code
from reconbench.generator.writers.statement import (
    BankAccount,
    Delivery,
    Entry,
    Printed,
    Statement,
    Style,
    Transaction,
)
from reconbench.task import Record

_TIME = itemgetter(0)
_BALANCE_SIZES = [Size("exact", digits) for digits in range(7, 11)]
_NO_DAMAGE = ("", "")
# In the order in which a shard holds the keys.
_BLANK_ENTRY: Record = {
    **dict.fromkeys(("references", "servicer_reference", "amount", "currency", "value_date")),
    **dict.fromkeys(("beneficiary", "beneficiary_account", "counterparty", "fx_rate")),
    **dict.fromkeys(("original_amount", "original_currency")),
    "status": "BOOK",
    "reversal": False,
    "fee": False,
    "charges": None,
    "narrative": None,
}


def _entry(account: TaskAccount, slot: Slot, payment: Payment) -> Entry:
    transaction = transaction_of(account, slot, payment)
    day = payment.damage[1] if payment.damage[0] == "value_date" else iso_day(payment.value_date)
    code = code_of(account, slot, payment, "payment", slot.credit)
    return Entry(code, slot.credit, transaction.amount or 0, day, (transaction,))


def _fee(draw: Draw, account: TaskAccount, slot: Slot) -> Entry:
    amount, payment = draw_charge(draw, account.currency), slot.payment
    day = payment.written("value_date", iso_day(payment.value_date))
    transaction = transaction_of(account, slot, payment, fee=True)
    return Entry(code_of(account, slot, payment, "fee", False), False, amount, day, (transaction,))


def _reversal_of(
    draw: Draw, account: TaskAccount, slot: Slot, payment: Payment, entry: Entry
) -> Entry:
    can_return = not account.layout.ledger_format.is_deal
    is_return, credit = draw.percent(30) and can_return, not slot.credit
    code = code_of(account, slot, payment, "return" if is_return else "reversal", credit)
    transactions = entry.transactions
    if is_return:
        transactions = (returned(transactions[0], payment),)
    return Entry(code, credit, entry.amount, entry.value_date, transactions)


def _booked_and_reversed(
    draw: Draw, account: TaskAccount, slot: Slot, payment: Payment
) -> list[Entry]:
    entry = _entry(account, slot, payment)
    return [entry, _reversal_of(draw, account, slot, payment, entry)]


def _copy(entry: Entry, value_date: str, pending: bool = False) -> Entry:
    return Entry(
        entry.code, entry.credit, entry.amount, value_date, entry.transactions, "", pending
    )


def _with_corrections(
    draw: Draw, account: TaskAccount, slot: Slot, stand: list[Entry]
) -> list[Entry]:
    """Return the bookings that stand, among others that come to nothing."""
    payment, extra, last = slot.payment.copy(), slot.extra, stand[-1]
    if extra == "rebooked":
        if draw.percent(50):
            payment.principal = swap_digits(draw, payment.principal, payment.size)
        return _booked_and_reversed(draw, account, slot, payment) + stand
    if extra == "reversed_late":
        swapped = swap_digits(draw, payment.principal, payment.size)
        payment.principal = swapped if swapped != payment.principal else swapped // 10 + 1
        wrong, reversal = _booked_and_reversed(draw, account, slot, payment)
        return [wrong, *stand, reversal]
    if extra == "pending_first":
        return [_copy(last, last.value_date, pending=True), *stand]
    if extra == "repeat_reversed":
        day = account.days[3 if payment.value_date == account.days[4] else 4]
        repeat = _copy(last, iso_day(day))
        return [*stand, repeat, _reversal_of(draw, account, slot, payment, repeat)]
    reversal = _reversal_of(draw, account, slot, payment, last)
    reversal.pending = extra == "pending_reversal"
    # One that comes first undoes a booking of an earlier statement.
    return [*stand, reversal] if reversal.pending else [reversal, *stand]


def _standing(draw: Draw, account: TaskAccount, slot: Slot) -> list[Entry]:
    payment = slot.payment
    entry = _entry(account, slot, payment)
    entries = [entry]
    if slot.first_is_sound:
        sound = payment.copy()
        sound.damage = _NO_DAMAGE
        entries.insert(0, _entry(account, slot, sound))
    elif slot.fate == "twice":
        # Only an extra makes the two bookings differ.
        again = (transaction_of(account, slot, payment),) if slot.extra else entry.transactions
        entries.append(Entry(entry.code, entry.credit, entry.amount, entry.value_date, again))
    if not slot.extra:
        return entries
    if slot.extra == "fee_line":
        fee = _fee(draw, account, slot)
        entries[-1].transactions[0].separate_charges = fee.amount
        entries.append(fee)
    elif slot.extra == "resent":
        entries.append(entry)
    elif slot.extra == "included_charges":
        charges = min(draw_charge(draw, account.currency), entry.amount // 5)
        for booking in entries:
            booking.amount += -charges if slot.credit else charges
            is_sound = slot.first_is_sound and booking is not entry
            digit = "" if is_sound else payment.written("charges", "")
            include_charges(account, booking.transactions[0], booking.amount, charges, digit)
    elif slot.extra == "batched":
        # One entry has one code, so both take one route.
        converted = payment.spread_ppm is not None
        other = draw_payment(draw, account, converted, decoy=True, locale=payment.locale)
        both = entry.transactions[0], transaction_of(account, slot, other)
        entry.transactions = both if draw.percent(50) else both[::-1]
        entry.amount += other.settled(account)
    else:
        return _with_corrections(draw, account, slot, entries)
    return entries


def _slot_entries(draw: Draw, account: TaskAccount, slot: Slot) -> list[Entry]:
    if slot.fate == "booked" and not slot.extra:
        return [_entry(account, slot, slot.payment)]
    if slot.fate == "reversed":
        return _booked_and_reversed(draw, account, slot, slot.payment)
    if slot.fate == "pending":
        entry = _entry(account, slot, slot.payment)
        entry.pending = True
        return [entry]
    if slot.fate == "fee only":
        return [_fee(draw, account, slot)]
    return _standing(draw, account, slot)


def _neighbour(draw: Draw, scenario: Scenario, slot: Slot, room: int) -> list[Entry]:
    """Book another payment of the same amount, on a statement with `room` for more entries."""
    account, model = scenario.account, slot.payment
    other = draw_payment(draw, account, model.spread_ppm is not None, decoy=True)
    if draw.percent(50):
        own = other.uetr, other.token
        other = model.copy()
        (other.uetr, other.token), other.damage = own, _NO_DAMAGE
    other.principal, other.spread_ppm = model.principal, model.spread_ppm
    other.adjustment, other.inverted = model.adjustment, model.inverted
    other.serial = account.references.near(draw, model.serial)
    while other.serial == scenario.ledger.serial:
        other.serial = account.references.near(draw, model.serial)
    # Twins may draw differently here, and must still have equally many entries.
    if draw.perhaps(account.near.neighbour_reversed) and (room > 1 or not scenario.paired):
        return _booked_and_reversed(draw, account, slot, other)
    return [_entry(account, slot, other)]


def _bank_charges(draw: Draw, account: TaskAccount) -> Entry:
    amount, day = draw_charge(draw, account.currency), iso_day(account.booking_date)
    bill = Transaction(
        None, "", f"BILL{draw.below(10**7):07}", remittance=bank_language(account).fee
    )
    return Entry(transaction_code("fee", False), False, amount, day, (bill,))


def _other_payment(draw: Draw, account: TaskAccount) -> list[Entry]:
    layout, home = account.layout, account.home
    collects = account.is_company and draw.percent(20)
    if collects and currency_of(account.servicer[4:6]) is account.currency:
        locale = home if home.country == account.servicer[4:6] else None
        payment = draw_payment(draw, account, False, decoy=True, locale=locale)
        slot = Slot(payment, False, "booked", collected=True)
    else:
        payment = draw_payment(draw, account, layout.ledger_format.is_deal, decoy=True)
        slot = Slot(payment, draw.percent(45), "booked")
    return [_entry(account, slot, payment)]


def _bank_account(account: TaskAccount, style: Style) -> BankAccount:
    layout = account.layout
    if account.near.february_30:
        style.february_30 = account.is_company
    if account.short_lines:
        style.short_lines = style.hides_reference = True
    # Companies fetch statements as files, and so does anyone when one outgrows a FIN message.
    delivery: Delivery = "file" if account.is_company else "fin or file"
    if not layout.dialect.has_narrative:
        # Without its envelope, an MT950 could not be told from an MT940.
        delivery = "fin"
    return BankAccount(
        account.number,
        account.currency,
        account.servicer,
        account.owner_bank,
        account.bank_spelling,
        style,
        delivery,
        layout.entry_original,
        app_header=not account.is_company,
    )


def draw_statement(draw: Draw, scenario: Scenario, style: Style) -> Statement:
    account = scenario.account
    prefix = f"{draw.pick(('BK', 'B', 'ST', 'R', 'TRN', ''))}{draw.between(10_000, 99_999)}"
    counter = draw.between(10_000, 80_000)
    spare_funds = TREASURY.draw_amount(draw, draw.pick(_BALANCE_SIZES), account.currency)
    # The entries of each payment keep their order, and those of different payments are mixed.
    groups = [_slot_entries(draw, account, slot) for slot in scenario.slots]
    room = scenario.entries - sum(map(len, groups))
    groups += [
        _neighbour(draw, scenario, slot, room) for slot in scenario.slots if slot.has_neighbour
    ]
    missing = scenario.entries - sum(map(len, groups))
    if missing > 0 and draw.percent(60):
        groups.append([_bank_charges(draw, account)])
        missing -= 1
    groups += [_other_payment(draw, account) for _ in range(missing)]
    timed: list[tuple[int, Entry]] = []
    for group in groups:
        if len(group) == 1:
            timed.append((draw.word(), group[0]))
        else:
            timed += zip(sorted([draw.word() for _ in group]), group, strict=True)
    timed.sort(key=_TIME)
    entries = [entry for _, entry in timed]
    opening = spare_funds
    for entry in entries:
        counter += 1 + draw.word() % 400
        entry.servicer_reference = f"{prefix}{counter}"
        if not (entry.credit or entry.pending):
            opening += entry.amount
    if draw.percent(20):
        # The day starts overdrawn, or is not funded in full.
        opening = draw.sign() * (spare_funds // 100)
    return Statement(
        _bank_account(account, style), account.booking_date, account.days[3], opening, entries
    )


def entry_records(scenario: Scenario, printed: list[Printed]) -> list[Record]:
    """Return the entries' `fields`, which the gate compares with those that the verifier reads."""
    currency = scenario.account.currency
    # Only the ledger's own payment is ever damaged.
    damaged, impossible = scenario.ours.payment.damage
    no_such_date = impossible if damaged == "value_date" else None
    blank = _BLANK_ENTRY | {"currency": currency.code}
    records = []
    for shown in printed:
        entry, record = shown.entry, blank.copy()
        figure, day = currency.text(shown.amount), entry.value_date
        record["references"] = shown.references
        record["servicer_reference"] = shown.id
        record["amount"] = figure if entry.credit else f"-{figure}"
        record["value_date"] = shown.value_date if day == no_such_date else day
        record["counterparty"] = shown.party_bank
        record["narrative"] = shown.narrative
        if shown.party and entry.outgoing:
            record["beneficiary"], record["beneficiary_account"] = shown.party, shown.party_account
        if shown.original:
            units, original = shown.original
            record["fx_rate"] = shown.rate and shown.rate.shortest_text()
            record["original_amount"] = original.text(units)
            record["original_currency"] = original.code
        if entry.pending:
            record["status"] = "PDNG"
        if entry.code.type != "payment":
            record["reversal"], record["fee"] = entry.code.undoes, entry.code.type == "fee"
        # Charges count only where they are in the entry's own currency.
        if shown.currency_code:
            record["currency"] = shown.currency_code
        elif shown.included_charges:
            record["charges"] = currency.text(shown.included_charges)
        if damaged and (transaction := shown.transaction):
            if shown.original and transaction.impossible_original:
                record["original_amount"] = transaction.impossible_original
            record["charges"] = transaction.impossible_charges or record["charges"]
        records.append(record)
    return records
