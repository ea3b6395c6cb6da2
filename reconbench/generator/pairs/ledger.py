"""Hands the ledger's payment to the writer of its format."""

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.payment import Payment
from reconbench.generator.pairs.wording import remittance
from reconbench.generator.sampling.banks import national_number
from reconbench.generator.sampling.currencies import mid_rate
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers.ledger import Instruction, Owner, WrittenLedger
from reconbench.generator.writers.statement import Conversion


def write_ledger(draw: Draw, account: TaskAccount, payment: Payment) -> WrittenLedger:
    layout, references = account.layout, account.references
    owner = Owner(
        account.owner_bank,
        account.servicer,
        account.number,
        account.currency,
        account.days[2],
        account.ledger_spelling,
        account.home,
        account.vocabulary,
        account.plain_names,
        account.difficulty,
        layout.ledger_dialect,
    )
    conversion = None
    if layout.conversion:
        rate = payment.rate(account)
        if payment.damage[0] == "rate":
            rate = rate._replace(digits=0)
        conversion = Conversion(payment.principal, account.foreign, rate)
    number = payment.account if layout.ledger_account else ""
    if account.national_accounts:
        number = national_number(number)
    elif account.lower_case_accounts:
        number = number.lower()
    text = ""
    if not account.is_company:
        text = remittance(account, payment.locale.country, payment.token, False)
    amount, charges = payment.settlement(account)
    instruction = Instruction(
        references.instruction(payment.serial),
        references.end_to_end(payment.serial),
        payment.uetr,
        layout.credit,
        amount,
        charges,
        conversion,
        payment.value_date,
        payment.party.name if layout.ledger_name else "",
        number,
        payment.bic(account.ledger_writes_xxx) if layout.ledger_bank else "",
        payment.locale,
        text,
        payment.damage,
    )
    if account.unused_rate:
        day = account.booking_date
        instruction.unused_rate = mid_rate(account.currency, account.foreign, day, False)
    return layout.ledger_format.write(draw, owner, instruction)
