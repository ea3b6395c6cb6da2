"""Another party, a look-alike, or the right name on another account at the same bank."""

from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.parties import PartyName, draw_party, short_form, with_other_head
from reconbench.generator.pairs.payment import Payment
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.banks import draw_account_number
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import clearly_differ


def fits(layout: TaskLayout) -> bool:
    return layout.compares_names


def _other_party(draw: Draw, scenario: Scenario, kept: Payment) -> PartyName:
    account = scenario.account
    party = kept.party
    name, full_name, look_alike = party.name, party.full_name, party.look_alike
    short = name != full_name
    if swapped := with_other_head(party):
        return swapped
    if draw.perhaps(account.near.look_alike, account.difficulty):
        form = short_form(draw, account, look_alike) if short else look_alike
        party = PartyName(form, look_alike, full_name)
    while not clearly_differ(name, party.name):
        party = draw_party(draw, account, kept.locale, short)
    return party


def inject(draw: Draw, scenario: Scenario) -> bool:
    if "name" in scenario.taken:
        return False
    account = scenario.account
    changed, kept = scenario.sides(draw)
    accounts = account.layout.compares_accounts and "account" not in scenario.taken
    # A national number is not compared with an IBAN.
    accounts = accounts and not account.national_accounts
    account_alone = accounts and draw.percent(account.near.other_account)
    if account_alone or (accounts and draw.percent(25)):
        while changed.account == kept.account:
            changed.account = draw_account_number(
                draw, account.vocabulary.pool, kept.bank, kept.bank_code
            )
    if not account_alone:
        changed.party = _other_party(draw, scenario, kept)
        scenario.taken.add("name")
    return True
