"""The calendars of `check` and of new recipes, against QuantLib's."""

import json
from datetime import date, timedelta

import pytest
import QuantLib as ql
from dateutil.easter import EASTER_ORTHODOX, easter

from reconbench import InputError, check, freeze
from reconbench.resources import SEEDS
from reconbench.task import WEEKDAYS
from tests.verifier.wire import line, mt940, row, saved

BUNDLED = json.loads((SEEDS / "calendars.json").read_bytes())
QUANTLIB = {
    "EUR": ql.TARGET(),
    "USD": ql.UnitedStates(ql.UnitedStates.FederalReserve),
    "GBP": ql.UnitedKingdom(ql.UnitedKingdom.Settlement),
    "JPY": ql.Japan(),
    "CHF": ql.Switzerland(),
    "CAD": ql.Canada(ql.Canada.Settlement),
    "AUD": ql.Australia(ql.Australia.Settlement),
    "SEK": ql.Sweden(),
    "NOK": ql.Norway(),
    "DKK": ql.Denmark(),
    "PLN": ql.Poland(),
    "CZK": ql.CzechRepublic(),
    "HUF": ql.Hungary(),
    "RON": ql.Romania(ql.Romania.Public),
    "SGD": ql.Singapore(),
    "KRW": ql.SouthKorea(ql.SouthKorea.Settlement),
    "SAR": ql.SaudiArabia(),
}
YEARS = range(BUNDLED["first_year"], BUNDLED["last_year"] + 1)


def differences(currency):
    """The weekdays that only we close, and those that only QuantLib does."""
    calendar = BUNDLED["calendars"][currency]
    first, end = date(YEARS.start, 1, 1), date(YEARS.stop, 1, 1)
    theirs = {
        day.isoformat()
        for day in (first + timedelta(n) for n in range((end - first).days))
        if WEEKDAYS[day.weekday()] not in calendar["weekend"]
        and QUANTLIB[currency].isHoliday(ql.Date(day.day, day.month, day.year))
    }
    return set(calendar["closed_days"]) - theirs, theirs - set(calendar["closed_days"])


@pytest.mark.parametrize(
    "currency", ["EUR", "USD", "GBP", "JPY", "CHF", "CAD", "SEK", "NOK", "DKK", "CZK"]
)
def test_these_agree_on_every_day(currency):
    assert differences(currency) == (set(), set())


def test_new_south_wales_gives_a_monday_for_anzac_day_in_two_years():
    assert differences("AUD") == ({"2026-04-27", "2027-04-26"}, set())


def test_poland_had_a_centenary_and_closes_on_christmas_eve_from_2025():
    eves = {f"{year}-12-24" for year in range(2025, YEARS.stop) if date(year, 12, 24).weekday() < 5}
    assert differences("PLN") == ({"2018-11-12", *eves}, set())


def test_hungary_also_closes_on_the_bridge_days_that_it_decrees():
    ours, theirs = differences("HUF")
    in_2025 = {day for day in ours if day.startswith("2025")}
    assert in_2025 == {"2025-05-02", "2025-10-24", "2025-12-24"} and not theirs
    for day in map(date.fromisoformat, ours):
        assert day.weekday() in (0, 4) or (day.month, day.day) == (12, 24), day


def test_romania_has_good_friday_from_2018_and_two_days_in_january_from_2024():
    ours, theirs = differences("RON")
    fridays = {str(easter(year, EASTER_ORTHODOX) - timedelta(2)) for year in YEARS[3:]}
    assert ours - fridays and not theirs
    for day in ours - fridays:
        assert day >= "2024" and day[5:] in ("01-06", "01-07"), day


def test_korea_has_days_that_quantlib_does_not_list():
    temporary = {"2016-05-06", "2017-10-02"}
    elections = {"2025-06-03", "2026-06-03", "2028-04-12", "2030-03-27", "2030-06-12"}
    elections |= {"2032-04-14", "2034-05-31", "2035-03-28"}
    ours, theirs = differences("KRW")
    assert ours >= temporary | elections and not theirs
    # From 2026, Constitution Day, and a Monday for it or for Labour Day.
    for day in ours - temporary - elections:
        assert day >= "2026" and day[5:] in ("07-17", "07-19", "07-18", "05-02", "05-03"), day


def test_singapore_agrees_in_the_years_whose_lunar_holidays_quantlib_lists():
    ours, theirs = differences("SGD")
    assert {day for day in ours if "2019" <= day < "2028"} == {"2020-07-10"}  # An election.
    assert theirs == {"2026-03-20"}  # Hari Raya Puasa, which we have on the Saturday after.


def test_saudi_arabia_differs_by_the_length_of_the_eid_closures_and_by_decreed_days():
    """QuantLib has the stock exchange's days, up to 2029; we have the public holidays."""
    ours, theirs = differences("SAR")
    shared = [date.fromisoformat(day) for day in BUNDLED["calendars"]["SAR"]["closed_days"]]
    shared = [day for day in shared if day.isoformat() not in ours]

    def apart(days):
        near = timedelta(7)
        return {d for d in days if all(abs(date.fromisoformat(d) - s) > near for s in shared)}

    assert {day for day in apart(ours) if day < "2029"} == {
        *("2015-01-25", "2022-11-23"),  # Decreed.
        *("2016-09-22", "2017-09-24", "2022-09-22", "2023-09-24", "2028-09-24"),  # National Day.
    }
    assert apart(theirs) == {"2030-02-24"}  # Founding Day's weekday.


def test_quantlib_has_no_calendar_for_the_other_two():
    assert BUNDLED["calendars"].keys() - QUANTLIB.keys() == {"KWD", "BHD"}
    assert not [name for name in dir(ql) if name.startswith(("Kuwait", "Bahrain"))]
    assert {"2025-02-25", "2025-02-26"} <= set(BUNDLED["calendars"]["KWD"]["closed_days"])
    assert {"2025-12-16", "2025-12-17"} <= set(BUNDLED["calendars"]["BHD"]["closed_days"])


@pytest.mark.parametrize("currency", BUNDLED["calendars"])
def test_every_year_that_the_file_claims_has_holidays(currency):
    assert {int(day[:4]) for day in BUNDLED["calendars"][currency]["closed_days"]} == set(YEARS)


def test_freeze_writes_the_bundled_calendars(tmp_path):
    (path,) = freeze(tmp_path, calendars=True)
    assert json.loads(path.read_bytes()) == BUNDLED


@pytest.mark.parametrize(
    "wrong", [{"out": 3}, {"locales": "pt_BR"}, {"locales": [3]}, {"calendars": "no"}], ids=str
)
def test_freeze_refuses_a_wrong_type(tmp_path, wrong):
    with pytest.raises(InputError, match="must be"):
        freeze(**{"out": tmp_path, "calendars": True, **wrong})


@pytest.mark.parametrize(
    ("currency", "day", "label"),
    [
        ("SEK", "2023-12-25", "VALUE_DATE_MISMATCH"),
        ("DKK", "2019-05-31", "VALUE_DATE_MISMATCH"),
        ("CAD", "2025-02-17", "VALUE_DATE_MISMATCH"),
        ("CAD", "2025-04-21", "MATCH"),
        ("CZK", "2025-10-28", "VALUE_DATE_MISMATCH"),
        ("HUF", "2025-08-20", "VALUE_DATE_MISMATCH"),
        ("RON", "2025-12-01", "VALUE_DATE_MISMATCH"),
    ],
)
def test_check_uses_the_banks_calendars(tmp_path, currency, day, label):
    ledger = saved(tmp_path, row(currency=currency, value_date=day), "ledger")
    statement = saved(tmp_path, mt940(line(day=day[2:].replace("-", "")), currency=currency))
    assert check(ledger, statement)["totals"] == {label: 1}
