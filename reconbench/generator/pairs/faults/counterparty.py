"""Another bank, or one whose BIC differs in a single character."""

from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling import banks
from reconbench.generator.sampling.draw import Draw


def fits(layout: TaskLayout) -> bool:
    return layout.compares_banks


def inject(draw: Draw, scenario: Scenario) -> bool:
    if "bank" in scenario.taken:
        return False
    account = scenario.account
    pool = account.vocabulary.pool
    changed, kept = scenario.sides(draw)
    country = kept.bank[4:6]
    # Where the IBAN spells the bank, the two must go on agreeing within each message.
    spelled = bool(kept.account) and country in banks.LETTERED_IBANS
    if spelled and account.layout.compares_accounts:
        changed.bank = banks.other_location(draw, kept.bank)
    elif draw.perhaps(account.near.near_bic, account.difficulty):
        changed.bank = draw.pick((banks.other_location, banks.other_last_letter))(draw, kept.bank)
    while changed.bank == kept.bank:
        changed.bank = banks.draw_bank(draw, pool, country)
    if spelled and changed.bank[:4] != kept.bank[:4]:
        changed.account = banks.draw_account_number(draw, pool, changed.bank, changed.bank_code)
    scenario.taken.add("bank")
    return True
