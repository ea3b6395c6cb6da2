import pytest
import schwifty

from reconbench.readers.dates import booking_date
from reconbench.readers.identifiers import has_wrong_check_digits, name_as_written
from reconbench.readers.money import CURRENCIES, MINOR_UNITS
from reconbench.verifier.names import likeness
from tests.verifier.wire import fired, line, mt940, row

LONG = "Hansen Brothers Maritime Logistics Limited"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Acme S.A.", "ACME SA", "same"),
        ("Nord-Wind", "NORD WIND", "same"),
        ("Nord Wind", "NORDWIND", "same"),
        ("Müller", "MULLER", "same"),
        ("Müller", "MUELLER", "same"),
        ("Mu\u0308ller", "MUELLER", "same"),
        ("Müller Böhm", "MUELLER BOHM", "same"),
        ("Ää Öö Üü Åå", "AEAE OEOE UEUE AAAA", "same"),
        ("Søren Åberg", "SOEREN AABERG", "same"),
        ("Weiß", "WEISS", "same"),
        ("Łódź Çelik Işık", "LODZ CELIK ISIK", "same"),
        ("Hill & Dale", "HILL AND DALE", "same"),
        ("Hill & Dale", "HILL + DALE", "same"),
        (LONG, LONG[:27], "same"),
        (LONG, LONG[:27] + "+", "same"),
        (LONG, LONG[:26], "partial"),
        (LONG, LONG[:26] + "+", "partial"),
        ("Acme International Corp", "ACME INTL", "partial"),
        ("Nord-Wind Werke", "N WND", "partial"),
        ("Mueller", "MULLER", "partial"),
        ("Acme International", "ACME NTL", "different"),
        ("Acme International", "ACME ILT", "different"),
        ("Acme Steel Works", "ACME WORKS", "different"),
        ("Acme Intl Corporation", "ACME INTERNATIONAL CORP", "different"),
        ("Müller", "MÖLLER", "different"),
        ("René", "RENEE X Y", "partial"),
        ("Ромашка", "Лютик", "different"),
    ],
)
def test_names(one, other, expected):
    assert likeness(one, other) == likeness(other, one) == expected


def test_a_cut_may_fall_on_a_space_but_padding_makes_no_cut():
    name = "Hansen Brothers Shipbuilds Limited"
    assert likeness(name, name_as_written(name[:27])) == "same"
    assert likeness(name, name_as_written("Hansen".ljust(27))) == "partial"


def test_check_digits_agree_with_schwifty():
    for digits in range(100):
        iban = f"GB{digits:02}WEST12345698765432"
        is_valid = schwifty.IBAN(iban, allow_invalid=True).is_valid
        assert has_wrong_check_digits(iban) != is_valid
    assert not has_wrong_check_digits("0532013000")


def test_minor_units():
    codes = ("JPY", "ISK", "HUF", "DEM", "KWD", "IQD", "CLF")
    assert [MINOR_UNITS[code] for code in codes] == [0, 0, 2, 2, 3, 3, 4]


def test_every_currency_in_pycountrys_copy_of_iso_4217_is_known():
    pycountry = pytest.importorskip("pycountry")
    assert {each.alpha_3 for each in pycountry.currencies} - CURRENCIES == {"XTS", "XXX"}


@pytest.mark.parametrize(
    ("written", "value_date", "expected"),
    [
        ("0102", "2024-12-31", "2025-01-02"),
        ("1231", "2025-01-02", "2024-12-31"),
        ("0230", "2025-03-03", "2025-02-28"),
    ],
)
def test_a_booking_date_takes_the_nearest_year(written, value_date, expected):
    assert booking_date(written, value_date) == expected


@pytest.mark.parametrize(("right", "alias"), [("97", "00"), ("98", "01"), ("02", "99")])
def test_check_digits_that_pass_modulo_97_but_are_never_issued(right, alias):
    # D is 13 and E is 14.
    number = next(n for n in range(10**17, 10**17 + 97) if int(f"{n}1314{right}") % 97 == 1)
    assert int(f"{number}1314{alias}") % 97 == 1
    assert fired(row(beneficiary_account=f"DE{right}{number}"), mt940(line())) == ()
    corrupt = row(beneficiary_account=f"DE{alias}{number}")
    assert fired(corrupt, mt940(line())) == ("FIELD_CORRUPTION",)
