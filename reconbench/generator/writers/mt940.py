"""MT940, with field 86 in four dialects: two of slash codes, German subfields and free text."""

from collections.abc import Callable
from functools import partial

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import SHORTEST_CUT
from reconbench.generator.writers import fin
from reconbench.generator.writers.codes import RETURN_REASONS
from reconbench.generator.writers.mt950 import ID_PREFIXES, REFERENCE_WIDTH, write_statement
from reconbench.generator.writers.spelling import NameField
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Conversion,
    Dialect,
    FieldShares,
    Printed,
    Statement,
    StatementFormat,
    Style,
    Transaction,
    WrittenStatement,
)

_LINE, _SHORT_LINE, _LINES = 65, 35, 6
_SUBFIELD = 27
# The subfields for the purpose: ten before the party, and four after it.
_PURPOSE_TAGS = tuple(f"?{tag}" for tag in (*range(20, 30), *range(60, 64)))

# A layout takes the payment's reference and its purpose. It returns field 61's second line and the
# text of field 86, and notes in `Printed` what they show.
_Field86 = Callable[[BankAccount, Transaction, Printed, str, str], tuple[str, str]]


def _slash_codes(
    account: BankAccount, payment: Transaction, shown: Printed, reference: str, purpose: str
) -> tuple[str, str]:
    """Lay out field 86 in Swift's codes, such as /EREF/ and /REMI/."""
    entry, text = shown.entry, ""
    if entry.batch:
        text = f"/PREF/{shown.add_reference(entry.batch)}"
    if reference:
        text += f"/EREF/{shown.add_reference(reference)}"
    if payment.return_reason:
        text += f"/RTRN/{payment.return_reason}"
    if payment.mandate:
        text += f"/MARF/{payment.mandate}"
    if payment.party or payment.party_account or payment.party_bank:
        text += "/BENM/" if entry.outgoing else "/ORDP/"
        if payment.party:
            shown.party = account.spelling.name(payment.party)
            text += f"/NAME/{shown.party}"
        if number := payment.party_account:
            shown.party_account = number
            text += f"/IBAN/{number}" if number[:2].isalpha() else f"/ACCT/{number}"
        if payment.party_bank:
            shown.party_bank = payment.party_bank
            text += f"/BIC/{payment.party_bank}"
    if purpose:
        text += f"/REMI/{purpose}"
    if payment.conversion or payment.included_charges:
        text += amount_codes(account, payment, shown)
    return "", text


def _dutch_codes(
    account: BankAccount, payment: Transaction, shown: Printed, reference: str, purpose: str
) -> tuple[str, str]:
    """Lay out field 86 as some Dutch banks do: each code is closed, and /CNTP/ holds the party."""
    text = f"/RTRN/{payment.return_reason}/" if payment.return_reason else ""
    if shown.entry.batch:
        text += f"/PREF/{shown.add_reference(shown.entry.batch)}/"
    if reference:
        text += f"/EREF/{shown.add_reference(reference)}/"
    if payment.mandate:
        text += f"/MARF/{payment.mandate}/"
    if payment.party or payment.party_bank:
        name = account.spelling.name(payment.party)
        shown.party, shown.party_account = name or None, payment.party_account or None
        shown.party_bank = payment.party_bank or None
        text += f"/CNTP/{payment.party_account}/{payment.party_bank}/{name}//"
    if purpose:
        text += f"/REMI/USTD//{purpose}/"
    return "", text + amount_codes(account, payment, shown)


def _german(
    account: BankAccount, payment: Transaction, shown: Printed, reference: str, purpose: str
) -> tuple[str, str]:
    """Lay out field 86 in the numbered subfields of German banks."""
    entry, parts = shown.entry, []
    if reference:
        parts.append(f"EREF+{shown.add_reference(reference)}")
    if entry.batch:
        parts.append(f"KREF+{shown.add_reference(entry.batch)}")
    if payment.mandate:
        parts.append(f"MREF+{shown.add_reference(payment.mandate)}")
    purpose = f"SVWZ+{purpose}"
    if payment.quoted and (start := purpose.find(payment.quoted)) > len("SVWZ+"):
        parts.append(purpose[:start].rstrip())
        purpose = purpose[start:]
    parts.append(purpose)
    subfields: list[str] = []
    for part in parts:
        while part:
            subfields.append(_PURPOSE_TAGS[len(subfields)] + part[:_SUBFIELD])
            part = part[_SUBFIELD:]
    text = f"{entry.code.german}?10{entry.servicer_reference[-4:]}{''.join(subfields[:10])}"
    if payment.party_bank:
        shown.party_bank = payment.party_bank
        text += f"?30{payment.party_bank}"
    if payment.party_account:
        shown.party_account = payment.party_account
        text += f"?31{payment.party_account}"
    if payment.party:
        name = shown.party = account.spelling.name(payment.party)[: 2 * _SUBFIELD]
        text += f"?32{name[:_SUBFIELD]}?33{name[_SUBFIELD:]}" if name[_SUBFIELD:] else f"?32{name}"
    if payment.return_reason:
        text += f"?34{RETURN_REASONS[payment.return_reason]}"
    return original_details(account, payment, shown), text + "".join(subfields[10:])


def _free_text(
    account: BankAccount, payment: Transaction, shown: Printed, reference: str, purpose: str
) -> tuple[str, str]:
    """Lay out field 86 as plain words, with no field for the party."""
    entry, words = shown.entry, [purpose]
    if payment.return_reason:
        words.append(f"REASON {payment.return_reason}")
    if payment.party:
        words.append(f"{'FROM' if entry.credit else 'TO'} {account.spelling.name(payment.party)}")
    if reference:
        words.append(f"REF {reference}")
    if entry.batch:
        words.append(f"BATCH {entry.batch}")
    if payment.mandate:
        words.append(f"MANDATE {payment.mandate}")
    return "", " ".join(words)


def _original_code(payment: Transaction, shown: Printed, conversion: Conversion) -> str:
    shown.original = conversion[:2]
    if payment.impossible_original:
        return f"/OCMT/{conversion.currency.code}{payment.impossible_original.replace('.', ',')}/"
    return f"/OCMT/{fin.money(*shown.original)}/"


def original_details(account: BankAccount, payment: Transaction, shown: Printed) -> str:
    """Return the original amount for field 61's second line, where field 86 has no code for it."""
    conversion = payment.conversion
    return (
        _original_code(payment, shown, conversion)
        if conversion and account.shows_conversions
        else ""
    )


def amount_codes(account: BankAccount, payment: Transaction, shown: Printed) -> str:
    """Return the codes for an original amount, its rate, and included charges."""
    entry, conversion, text = shown.entry, payment.conversion, ""
    if conversion and account.shows_conversions:
        shown.rate = conversion.rate
        text = f"{_original_code(payment, shown, conversion)}/EXCH/{conversion.rate.text(',')}/"
    if charges := payment.included_charges:
        if not conversion:
            shown.original = (
                entry.amount + (charges if entry.credit else -charges),
                account.currency,
            )
            text += f"/OCMT/{fin.money(*shown.original)}/"
        shown.included_charges = charges
        figure = payment.impossible_charges.replace(".", ",")
        text += f"/CHGS/{account.currency.code}{figure or fin.amount(charges, account.currency)}/"
    return text


def _wrapped(text: str, width: int) -> list[str]:
    """Break a text within words, as banks do, unless it has its lines already."""
    if "\n" in text:
        return text.split("\n")
    lines = []
    while len(text) > width:
        end = width
        # A line may not start with a hyphen or colon, and a space at either end is easily lost.
        while text[end] in " -:" or text[end - 1] == " ":
            end -= 1
        lines.append(text[:end])
        text = text[end:]
    lines.append(text)
    return lines


def _describe(
    layout: _Field86, separator: str, account: BankAccount, payment: Transaction, shown: Printed
) -> tuple[str, str]:
    """Return field 61's reference and the lines after it. The text is cut until field 86 fits."""
    entry = shown.entry
    own = payment.reference or payment.cheque
    reference = own if payment.end_to_end in ("", NOT_PROVIDED) else payment.end_to_end
    own = own or entry.batch
    if account.style.hides_reference or len(own) > REFERENCE_WIDTH:
        own = ""
    remittance = payment.remittance or entry.information
    remittance = remittance and account.spelling.fin_text(remittance)
    while True:
        shown.references = [own] if own else []
        details, text = layout(account, payment, shown, reference, remittance or entry.code.text)
        width = _SHORT_LINE if account.style.short_lines else _LINE
        lines = _wrapped(text.replace("?", separator), width)
        if len(lines) <= _LINES:
            break
        if not remittance:
            raise ValueError(f"field 86 has no room for {text!r}")
        remittance = remittance[: -sum(map(len, lines[_LINES:]))].rstrip()
    shown.remittance = remittance or None
    if account.style.short_lines:
        # Nothing says whether a short line ends a word, so the narrative keeps its breaks.
        text = "\n".join(lines)
    shown.narrative = f"{details} {text}" if details else text
    return own, ("\r\n" + details if details else "") + "\r\n:86:" + "\r\n".join(lines)


def writer(layout: _Field86, separator: str = "?") -> Callable[[Draw, Statement], WrittenStatement]:
    """Return what writes an MT940 whose field 86 has this layout.

    Layouts and narratives start a subfield with "?", and the message has `separator` in its place.
    """
    return partial(write_statement, "940", partial(_describe, layout, separator), layout is _german)


def draw_style(draw: Draw, difficulty: int) -> Style:
    trims_zeros, hides_reference = draw.percent(20), draw.perhaps(35, difficulty)
    return Style(trims_zeros, hides_reference, draw.pick(ID_PREFIXES))


MT940 = StatementFormat(
    "MT940",
    (
        Dialect(
            "slash",
            writer(_slash_codes),
            # The slash of "A/S" would read as a code.
            NameField((35, 35, 70), punctuation=False),
            FieldShares(name=100, conversion=70),
            draw_style,
            declares_charges=True,
        ),
        Dialect(
            "german",
            writer(_german),
            NameField((SHORTEST_CUT, 54, 54)),
            FieldShares(name=100, account=90, bank=92, conversion=50),
            draw_style,
            country="DE",
            is_retail=True,
        ),
        Dialect(
            "text",
            writer(_free_text),
            NameField((35,)),
            FieldShares(),
            draw_style,
            names_in_text=True,
        ),
        Dialect(
            "cntp",
            writer(_dutch_codes),
            NameField((35, 50), punctuation=False),
            FieldShares(name=100, account=95, bank=95, conversion=70),
            draw_style,
            declares_charges=True,
        ),
    ),
    has_return_type=True,
)
