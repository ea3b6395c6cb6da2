"""A payment as one side records it. Every payment, decoy or not, comes from `draw_payment`."""

from dataclasses import dataclass
from datetime import date
from operator import attrgetter

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.parties import NOBODY, PartyName, draw_party
from reconbench.generator.pairs.references import Serial, draw_uetr
from reconbench.generator.sampling import banks
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.generator.sampling.money import MILLION, Rate, Size, draw_charge
from reconbench.generator.sampling.vocabulary import Locale

# Indexes into TaskAccount.days. Half of all payments have value on the booking date, so that
# moving a date on or off it leaves the mix unchanged.
_EARLIER_DAYS = Weighted([(2, 1), (3, 5)])


@dataclass(slots=True)
class Payment:
    serial: Serial
    uetr: str
    size: Size
    # In the foreign currency when `spread_ppm` is set, else in the account's.
    principal: int
    spread_ppm: int | None
    # Field 71G adds to the settled amount, and 71F takes from it.
    adjustment: int
    value_date: date
    locale: Locale
    party: PartyName
    bank: str
    branch: str
    bank_code: int
    account: str
    # Any large number. remittance.py makes the texts from it, so that each booking has the same.
    token: int
    inverted: bool = False
    # A field's name, and the impossible text that is written in its place.
    damage: tuple[str, str] = ("", "")

    def copy(self) -> "Payment":
        return Payment(*_all_fields(self))

    def written(self, field: str, sound: str) -> str:
        """Return the impossible text if this field is the damaged one, and else `sound`."""
        return self.damage[1] if self.damage[0] == field else sound

    def bic(self, xxx: bool) -> str:
        return self.bank + (self.branch or ("XXX" if xxx else ""))

    def rate(self, account: TaskAccount) -> Rate:
        digits, places, divides = account.mid_rate
        return Rate(digits * (MILLION + (self.spread_ppm or 0)) // MILLION, places, divides)

    def converted(self, account: TaskAccount) -> tuple[int, int]:
        """Return the principal in the account's minor units, as a numerator and a denominator."""
        if self.spread_ppm is None:
            return self.principal, 1
        digits, places, divides = account.mid_rate
        times, over = digits * (MILLION + self.spread_ppm) // MILLION, 10**places
        if divides != self.inverted:
            times, over = over, times
        return (
            self.principal * times * 10**account.currency.minor_units,
            over * 10**account.foreign.minor_units,
        )

    def settlement(self, account: TaskAccount) -> tuple[int, int]:
        """Return the settled amount, rounded half up, and the part of it that is `adjustment`."""
        numerator, denominator = self.converted(account)
        amount = (2 * numerator + denominator) // (2 * denominator)
        if not self.adjustment:
            return amount, 0
        adjustment = max(-(amount // 5), min(amount // 5, self.adjustment))
        return amount + adjustment, adjustment

    def settled(self, account: TaskAccount) -> int:
        if self.spread_ppm is None and not self.adjustment:
            return self.principal
        return self.settlement(account)[0]


_all_fields = attrgetter(*Payment.__dataclass_fields__)


def draw_other_value_day(draw: Draw, account: TaskAccount) -> date:
    return account.days[_EARLIER_DAYS.pick(draw)]


def draw_payment(
    draw: Draw,
    account: TaskAccount,
    conversion: bool,
    *,
    decoy: bool = False,
    locale: Locale | None = None,
) -> Payment:
    """Draw a payment. A `decoy`, which is not the ledger's, lacks what the bank would not print.

    This runs for every entry, so it reduces words itself, as Draw's methods would.
    """
    layout, word, pool = account.layout, draw.word, account.vocabulary.pool
    spread = account.recipe.spread_ppm
    currency = account.foreign if conversion else account.currency
    if locale is None:
        locale = account.party_places[conversion].pick(draw)
    size, adjustment = account.amounts.sizes.pick(draw), 0
    chance = account.near.senders_charges
    if layout.ledger_format.has_charges and draw.perhaps(chance, account.difficulty):
        adjustment = draw.sign() * draw_charge(draw, account.currency)
    party, bank, branch, bank_code, number = NOBODY, "", "", 0, ""
    if not layout.treasury and (not decoy or layout.dialect.has_narrative):
        party = draw_party(draw, account, locale, word() % 100 < 50)
    if not decoy or layout.entry_bank or layout.entry_account:
        bank = banks.draw_bank(draw, pool, locale.country)
        # Five in nine, which the fault PARTIAL_MATCH keeps.
        branch = banks.draw_branch(draw) if word() % 9 < 5 else ""
    if not layout.treasury and (not decoy or layout.entry_account):
        bank_code = banks.outside_qr_range(word())
        number = banks.draw_account_number(draw, pool, bank, bank_code)
    return Payment(
        account.references.fresh(draw),
        draw_uetr(draw) if not decoy or layout.dialect.has_uetr else "",
        size,
        account.amounts.draw_amount(draw, size, currency),
        word() % (2 * spread) - spread if conversion else None,
        adjustment,
        account.days[4] if word() % 100 < 50 else draw_other_value_day(draw, account),
        locale,
        party,
        bank,
        branch,
        bank_code,
        number,
        word(),
    )
