"""One side has a shortened name, or another branch of the same bank."""

from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.parties import PartyName, short_form
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.banks import draw_branch
from reconbench.generator.sampling.draw import Draw


def fits(layout: TaskLayout) -> bool:
    return layout.compares_names or layout.compares_banks


def inject(draw: Draw, scenario: Scenario) -> bool:
    account = scenario.account
    names = account.layout.compares_names and "name" not in scenario.taken
    branches = account.layout.compares_banks and "bank" not in scenario.taken
    changed, kept = scenario.sides(draw)
    if names and (not branches or draw.percent(75)):
        # Half of all names are short, so either form is as likely on the changed side.
        name, full_name = kept.party.name, kept.party.full_name
        name = (
            short_form(draw, account, full_name, kept.party.head)
            if name == full_name
            else full_name
        )
        changed.party = PartyName(name, full_name, kept.party.look_alike)
    elif branches:
        # Five BICs in nine have a branch: four of the five lose it, as the other four gain one.
        if kept.branch and draw.below(5):
            changed.branch = ""
        while changed.branch == kept.branch:
            changed.branch = draw_branch(draw)
    return names or branches
