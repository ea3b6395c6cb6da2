"""Random parties in the two forms that the learner and the plain enumeration take."""

from datetime import timedelta

from reconbench.verifier.periods.habits import schedules
from reconbench.verifier.periods.habits import terms as catalogue
from reconbench.verifier.periods.habits.terms import Payment, Row
from reconbench.verifier.periods.steps import MOST_STEPS, StepBudget
from tests.verifier.periods import plain_habits as plain
from tests.verifier.periods.companies import FIRST, SERIES, random_schedule


def random_payments(draws, terms, count, most_rows, old=0, credit_notes=0.0):
    """Return payments on these terms, the latest first. The `old` ones had a higher rate."""
    payments, earlier, scale = [], (), draws.choice([20_000, 100_000, 600_000])
    for number in range(count):
        rows = tuple(
            Row(
                draws.randint(scale // 20, scale)
                * draws.choice([1, 1, 3])
                // (-4 if draws.random() < credit_notes else 1),
                draws.randint(3, 35),
                draws.choice(SERIES),
            )
            for _ in range(draws.randint(1, most_rows))
        )
        now = terms._replace(rate=terms.rate + 50) if number < old else terms
        payments.insert(0, Payment(rows, plain.expected(now, rows, earlier), earlier))
        earlier = (payments[0].total, *earlier[:5])
    return tuple(payments)


def plain_terms(learned):
    """Return the learner's terms as the enumeration writes them."""
    table, found = plain.twist_table(learned.series), []
    vats, bounds, conditions, series, reserves = table
    lines = [vats[::-1], bounds, [*conditions[:-5][::-1], *conditions[-5:]], series, reserves]
    for each in learned.columns.T.tolist():
        values = [each[place] for place in catalogue.TWIST_PLACES]
        twists = tuple(line[value - 1] for line, value in zip(lines, values, strict=True) if value)
        inner, on_top = each[catalogue.ROW_FEE], each[catalogue.FEE]
        fee_on = "row" if inner else "top" if each[catalogue.PER_ROW] else "line"
        rate, on_total = 5 * each[catalogue.RATE], bool(each[catalogue.ON_TOTAL])
        found.append(plain.Terms(rate, inner + on_top, fee_on, on_total, twists))
    return found


def one_spelling(many):
    """Return a set of terms, without the choices that can't make a difference."""

    def spelled(terms):
        covers = {"floor", "cap", "large_rows", "early_rows"} & dict(terms.twists).keys()
        fee_on = "top" if terms.fee_on == "row" and not covers else terms.fee_on
        on_total = terms.on_total and terms.rate > 0
        return terms._replace(fee_on=fee_on if terms.fee else "line", on_total=on_total)

    return set(map(spelled, many))


def random_paydays(draws, count):
    """Return precedents as day, paid rows and open rows, the latest first. One may be irregular."""
    schedule, precedents = random_schedule(draws), []
    left = [
        (draws.randint(1, 3000) * draws.choice([50, 100, 500]), FIRST + timedelta(day), name, day)
        for day in range(-80, 11 * count)
        for name in SERIES
        if draws.random() < 0.3
    ]
    day, irregular = FIRST, draws.randrange(2 * count)
    for number in range(count):
        day += timedelta(draws.choice([7, 7, 7, 10]))
        if paid := plain.due(schedule, day, left)[number == irregular :]:
            precedents.insert(0, (day, paid, left))
            left = [row for row in left if row not in paid]
    return precedents


def learned_schedules(precedents):
    """Return the reach and the schedules that the learner finds, as the enumeration does."""

    def dated(rows):
        return [schedules.DatedRow(row[1].toordinal(), -(-row[0] // 100), row[2]) for row in rows]

    paydays = (
        schedules.Payday(day.toordinal(), dated(paid), dated({*rows} - {*paid}))
        for day, paid, rows in precedents
    )
    waits = schedules.waits_for(dated(precedents[-1][2]), frozenset())
    found = schedules.learn_schedules(paydays, waits, StepBudget(MOST_STEPS))
    if not found or found.are_loose:
        return 0, set()
    return found.reach, {
        (plain.CUT_OFFS[cut_off], (wait.limit, wait.series, wait.days))
        for cut_off, wait in found.counting
    }
