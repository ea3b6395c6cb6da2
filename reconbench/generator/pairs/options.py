"""What a recipe can set beyond its formats and classes. docs/recipes.md describes each value.

Every default is what the first release did, and what is switched off takes no draw.
"""

from dataclasses import dataclass, field
from datetime import date

from reconbench.generator.drawing import amounts
from reconbench.generator.drawing.currencies import ACCOUNT_CURRENCIES, Currency
from reconbench.generator.drawing.draw import Weighted
from reconbench.generator.drawing.pools import POOL_DATES


@dataclass(frozen=True, slots=True)
class Practice:
    """Ways in which real banks and businesses behave."""

    exact_settlement: bool = False
    booked_statements: bool = False
    due_dates: bool = False
    bank_calendars: bool = False
    trade_routes: bool = False
    route_codes: bool = False
    payer_references: bool = False
    local_texts: bool = False
    clerks_names: bool = False
    ordinary_ibans: bool = False
    overdrafts: bool = False
    app_headers: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class NearMisses:
    """From 0 to 100: a chance in per cent, or a weight within the group that a comment heads."""

    # Harmless.
    near_reference: int = 45
    neighbour_reversed: int = 0
    reference_tail: int = 25
    reference_case: int = 0
    uetr_alone: int = 0
    short_lines: int = 0
    fee_words: int = 0
    senders_charges: int = 30
    receipt_charges: int = 0
    inside_tolerance: int = 80
    at_amount_limit: int = 60
    at_fx_limit: int = 60
    unused_rate: int = 0
    national_account: int = 0
    lower_case_account: int = 0
    accented_name: int = 0
    opposite_spelling: int = 0
    spaced_stops: int = 0
    after_holiday: int = 0
    february_30: int = 0
    extra_booking: int = 65
    # Weights: what the extra booking is.
    fee_line: int = 2
    rebooked: int = 2
    included_charges: int = 3
    batched: int = 1
    resent: int = 1
    repeat_reversed: int = 0
    reversed_late: int = 0
    reversal_first: int = 0
    pending_first: int = 0
    pending_reversal: int = 0

    # Harmful.
    no_statement: int = 22
    void_booking: int = 90
    wrong_currency: int = 60
    original_currency: int = 0
    one_unit_past: int = 50
    just_past_fx_limit: int = 60
    inverted_rate: int = 40
    corrupt_repeat: int = 0
    look_alike: int = 90
    word_order: int = 0
    first_letter: int = 0
    letter_order: int = 0
    other_account: int = 35
    early_cut: int = 0
    near_bic: int = 80
    closed_day: int = 50
    # Weights: how an amount is wrong.
    past_amount_limit: int = 70
    swapped_digits: int = 25
    hundredfold: int = 30
    wrong_direction: int = 4
    # Weights: which value is corrupt.
    corrupt_date: int = 1
    corrupt_bic: int = 1
    corrupt_iban: int = 2
    corrupt_currency: int = 1
    corrupt_amount: int = 1
    corrupt_rate: int = 0
    corrupt_charges: int = 0
    corrupt_original: int = 0


RELEASED_NEAR_MISSES = NearMisses()


@dataclass(frozen=True, slots=True, eq=False)
class PairOptions:
    practice: Practice = field(default_factory=Practice)
    near_misses: NearMisses = RELEASED_NEAR_MISSES
    currencies: Weighted[Currency] = ACCOUNT_CURRENCIES
    foreign_currencies: Weighted[Currency] | None = None
    # By country code: where the account's owner is, and where the other side is.
    countries: dict[str, int] | None = None
    party_countries: dict[str, int] | None = None
    dates: dict[str, tuple[date, date]] = field(default_factory=lambda: POOL_DATES)
    # In US cents, and in millionths.
    amount_tolerance: tuple[int, int] | None = None
    fx_tolerance: tuple[int, int] | None = None
    # Dealt rates lie evenly within this many millionths of the day's mid rate.
    spread_ppm: int = 12_000
    customer_amounts: amounts.AmountMix = amounts.COMMERCIAL
    treasury_amounts: amounts.AmountMix = amounts.TREASURY
    conversion_percent: int | None = None
    entries: tuple[int, int] | None = None
    payment_texts: tuple[str, ...] = ()
    receipt_texts: tuple[str, ...] = ()
    # Formats and dialects that only test and contrast have, and their share there in per cent.
    held_out: frozenset[str] = frozenset()
    held_out_percent: int = 0
    annotations: bool = False
    # Whether a payment needs a token for wording.py.
    worded: bool = False
    # Whether amounts and tolerances can be so small that rounding alone is a fault.
    may_round_past: bool = False
