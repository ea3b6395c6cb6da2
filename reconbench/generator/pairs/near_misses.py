"""The keys of a recipe's [near_misses]: how often each case comes close to a rule's limit.

Each is a whole number from 0, for never, to 100. It is a chance in per cent, among the tasks that
have room for the case, unless its group says that it is a weight. A chance marked * grows with
the task's difficulty, from 0 at difficulty 0 to the value given at difficulty 1.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated

from reconbench.generator.recipe_keys import Whole

Chance = Annotated[int, Whole(0, 100)]
Weight = Chance
ExtraBooking = Annotated[Weight, "extra booking"]


@dataclass(frozen=True)
class NearMisses:
    # Harmless: the task stays a MATCH.
    near_reference: Chance = 90  # * Another payment has the same amount and a near reference.
    neighbour_reversed: Chance = 10  # That other payment is reversed.
    reference_tail: Chance = 70  # Some references end in a tail such as -1.
    reference_case: Chance = 45  # References differ only in their case.
    uetr_alone: Chance = 15  # * The bank quotes the UETR and no other reference.
    short_lines: Chance = 85  # A reference is broken over lines of free text.
    fee_words: Chance = 3  # A payment's text speaks of fees.
    senders_charges: Chance = 30  # * Field 71 has charges.
    receipt_charges: Chance = 60  # * The bank takes declared charges from a receipt.
    inside_tolerance: Chance = 80  # * An amount or a rate strays within its tolerance.
    at_amount_limit: Chance = 39  # * Such an amount lies at the limit.
    at_fx_limit: Chance = 24  # * Such a rate lies at the limit.
    unused_rate: Chance = 18  # * A ledger row has a rate, though the currencies agree.
    national_account: Chance = 45  # * The ledger has a national number for the bank's IBAN.
    lower_case_account: Chance = 55  # * The ledger has IBANs in lower case.
    accented_name: Chance = 60  # A name has letters such as ü, which can be spelt out.
    opposite_spelling: Chance = 80  # The two sides differ in accents, punctuation and width.
    spaced_stops: Chance = 95  # One side writes "S A" for "S.A.".
    after_holiday: Chance = 40  # The statement falls just after a holiday.
    february_30: Chance = 15  # An MT statement gives 30 February for the month's last day.
    extra_booking: Chance = 65  # * The payment comes with one of the next group.

    # Weights: what an extra booking is.
    fee_line: ExtraBooking = 3  # Charges on a line of their own.
    rebooked: ExtraBooking = 1  # Booked, reversed and booked again.
    included_charges: ExtraBooking = 5  # Declared charges within the amount.
    batched: ExtraBooking = 3  # One entry for this payment and another.
    resent: ExtraBooking = 13  # The same entry twice in a notification.
    repeat_reversed: ExtraBooking = 2  # Booked twice, and the second booking reversed.
    reversed_late: ExtraBooking = 2  # A wrong amount, reversed after the right one is booked.
    reversal_first: ExtraBooking = 2  # The reversal of an earlier day's booking.
    pending_first: ExtraBooking = 12  # Pending, and then booked.
    pending_reversal: ExtraBooking = 11  # A reversal that is only pending.

    # Harmful: how a fault shows.
    no_statement: Chance = 22  # No statement came at all.
    void_booking: Chance = 90  # * The payment is only pending, reversed or charged for.
    wrong_currency: Chance = 95  # It is booked on the owner's account in another currency.
    original_currency: Chance = 100  # The original amount is in another currency.
    one_unit_past: Chance = 95  # An amount just past the tolerance is past it by one minor unit.
    just_past_fx_limit: Chance = 100  # * A wrong rate is just past the tolerance.
    inverted_rate: Chance = 10  # The bank used the inverse of the rate.
    corrupt_repeat: Chance = 28  # Only the second of two bookings is corrupt.
    look_alike: Chance = 90  # * A wrong name looks like the right one.
    # These three share 100: a name's look-alike differs in the order of two words, in a prefix
    # such as "Euro", or in the order of initials.
    word_order: Chance = 25
    first_letter: Chance = 28
    letter_order: Chance = 26
    other_account: Chance = 32  # The right name has a wrong account.
    early_cut: Chance = 55  # A short name is cut before its 27th character.
    near_bic: Chance = 80  # * A wrong BIC differs in one character.
    closed_day: Chance = 100  # * A wrong value date is a weekend or a holiday.

    # Weights: how an amount is wrong, where it is not just any other amount.
    past_amount_limit: Weight = 100  # * Just past the tolerance.
    swapped_digits: Weight = 6
    hundredfold: Weight = 8
    wrong_direction: Weight = 4

    # Weights: which value is corrupt.
    corrupt_date: Weight = 1
    corrupt_bic: Weight = 3
    corrupt_iban: Weight = 11
    corrupt_currency: Weight = 4
    corrupt_amount: Weight = 6
    corrupt_rate: Weight = 22
    corrupt_charges: Weight = 19
    corrupt_original: Weight = 25

    @cached_property
    def extra_bookings(self) -> tuple[str, ...]:
        """The name of each extra booking, as often as its weight."""
        names = (field.name for field in fields(self) if field.type == ExtraBooking)
        return tuple(name for name in names for _ in range(getattr(self, name)))
