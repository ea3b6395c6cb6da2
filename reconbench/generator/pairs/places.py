"""Where an account's owner and its parties are, and which currencies pass between them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import TypeVar

from reconbench.generator.pairs.recipe import PairRecipe
from reconbench.generator.sampling.countries import CENTRES, COUNTRIES, pair_book
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.generator.sampling.money import (
    CURRENCIES,
    CURRENCY_BY_CODE,
    Currency,
)
from reconbench.generator.sampling.vocabulary import Locale, Vocabulary

T = TypeVar("T")

_EUR, _USD = CURRENCY_BY_CODE["EUR"], CURRENCY_BY_CODE["USD"]
# Trade between any two countries may be paid in these, and many owners hold both.
_SISTERS = {_EUR: _USD, _USD: _EUR}
_COMPANIES_WITH_BOTH = 30
_CENTRES = {country.code: weight for country, weight in CENTRES.items()}


@cache
def currency_of(country: str) -> Currency | None:
    if country in COUNTRIES:
        return COUNTRIES[country].currency
    if country in pair_book()["euro_countries"]:
        return _EUR
    return next((currency for currency in CURRENCIES if currency.country == country), None)


@cache
def in_sepa(country: str) -> bool:
    return COUNTRIES[country].sepa if country in COUNTRIES else currency_of(country) is _EUR


def floats_against(one: Currency, other: Currency) -> bool:
    return one is not other and one.peg != other.code and other.peg != one.code


def _by_currency(weights: dict[str, int]) -> dict[Currency, int]:
    return {CURRENCY_BY_CODE[code]: weight for code, weight in weights.items()}


def _first_possible(options: Iterable[T], *weights: Callable[[T], int]) -> Weighted[T]:
    """Weigh the options by the first of `weights` that leaves any, or else evenly."""
    listed = list(options)
    weight = next((one for one in weights if any(map(one, listed))), lambda _: 1)
    return Weighted((option, weight(option)) for option in listed)


def _at_home(currency: Currency, country: str) -> int:
    """Return the country's share of the currency's home, in per cent."""
    if currency_of(country) is not currency:
        return 0
    return 100 if currency is not _EUR else COUNTRIES[country].weight if country in COUNTRIES else 5


def _trade(home: str, country: str) -> int:
    """Return the country's share of the home's foreign trade, in per cent."""
    if home not in COUNTRIES:
        return 0 if country == home else _CENTRES.get(country, 1)
    partners = COUNTRIES[home].partners
    return 100 * partners.count(country) // len(partners)


class Places:
    """The odds of one recipe's countries and currencies, each worked out once.

    `company` is false for a bank's nostro account. A `sister` is the currency of a second account.
    An owner with both is as likely to be reconciling either, and nothing else depends on which.
    So a payment can be booked on the wrong one without a trace.
    """

    def __init__(self, recipe: PairRecipe, vocabulary: Vocabulary) -> None:
        self._recipe, self._locales = recipe, vocabulary.locales
        self._weights = _by_currency(recipe.currencies)
        self._foreign_weights = _by_currency(recipe.foreign_currencies or {})
        self.currencies, self.homes = cache(self._currencies), cache(self._homes)
        self.foreign, self.parties = cache(self._foreign), cache(self._parties)

    @cached_property
    def _everywhere(self) -> list[Locale]:
        """The vocabulary's locales, and further countries, which borrow British names."""
        model = next((one for one in self._locales if one.country == "GB"), self._locales[0])
        known = {locale.country for locale in self._locales}
        return self._locales + [
            replace(model, country=country, **place)
            for country, place in pair_book()["places"].items()
            if country not in known
        ]

    def _owners(self) -> list[Locale]:
        given = self._recipe.countries
        return [one for one in self._locales if given is None or one.country in given]

    def serves(self, country: str) -> bool:
        """Say whether an owner can have the accounts that a national dialect is for."""
        there = any(locale.country == country for locale in self._owners())
        return there and currency_of(country) in self._weights

    def _currencies(self, company: bool, country: str | None) -> Weighted[Currency]:
        """A company banks in its own currency, or in one of the two that all the world takes."""
        own = {currency_of(one.country) for one in self._owners()} | set(_SISTERS)
        if country:
            own = {currency_of(country)}
        weights = self._weights
        return _first_possible(
            weights, lambda c: weights[c] * (c in own or not company), weights.__getitem__
        )

    def draw_sister(self, draw: Draw, currency: Currency, company: bool) -> Currency | None:
        sister = _SISTERS.get(currency)
        if sister is None or sister not in self._weights:
            return None
        given = self._foreign_weights
        if given and all(one.peg for one in given):
            return None
        share = self._weights[sister] * (_COMPANIES_WITH_BOTH if company else 100)
        most = 100 * max(self._weights[sister], self._weights[currency])
        return sister if draw.below(most) < share else None

    def _homes(
        self, currency: Currency, sister: Currency | None, company: bool, country: str | None
    ) -> Weighted[Locale]:
        owners = [one for one in self._owners() if country in (None, one.country)]
        given, own = self._recipe.countries, (currency, sister or currency)

        def weight(locale: Locale) -> int:
            return given[locale.country] if given else _CENTRES.get(locale.country, 0)

        def local(locale: Locale) -> int:
            share = max(_at_home(one, locale.country) for one in own)
            return weight(locale) if given and share else share

        def abroad(locale: Locale) -> int:
            return weight(locale) * (currency in _SISTERS or not local(locale))

        return _first_possible(owners, local if company else abroad, weight)

    def _foreign(
        self, currency: Currency, sister: Currency | None, company: bool, home: str
    ) -> Weighted[Currency]:
        """A company is billed in its partners' currencies. A bank's customer pays in its own."""
        given = self._foreign_weights
        weights = dict(given) if given else {one: one.foreign for one in CURRENCIES}
        if not given:
            for one in weights:
                if company:
                    trade = sum(_trade(home, c) for c in COUNTRIES if currency_of(c) is one)
                    weights[one] = trade + 45 * (one in _SISTERS)
                elif one is currency_of(home):
                    weights[one] += 40
        if sister and (both := weights.pop(currency, 0) + weights.pop(sister, 0)):
            weights[sister] = both if given else both // 2
        return Weighted(
            (one, weight)
            for one, weight in weights.items()
            if one is sister
            or all(floats_against(one, own) for own in (currency, sister or currency))
        )

    def _parties(
        self, currency: Currency, sister: Currency | None, company: bool, home: str
    ) -> Weighted[Locale]:
        """Weigh the places of those who are paid in `currency`, or pay in it."""
        if given := self._recipe.party_countries:
            return _first_possible(self._locales, lambda locale: given.get(locale.country, 0))
        worldwide = currency in _SISTERS

        def of_a_bank(locale: Locale) -> int:
            local = sum(_at_home(one, locale.country) for one in (currency, sister or currency))
            return local + worldwide * _CENTRES.get(locale.country, 0)

        def of_a_company(locale: Locale) -> int:
            trade = _trade(home, locale.country)
            if sister:
                return trade
            if currency_of(home) is currency:
                return 200 if locale.country == home else trade * (4 if worldwide else 1) // 4
            local = _at_home(currency, locale.country)
            if worldwide and currency_of(locale.country) is not currency_of(home):
                return local // 10 + trade
            return local and local + 5 * trade

        return _first_possible(self._everywhere, of_a_company if company else of_a_bank)


places_of = lru_cache(maxsize=32)(Places)
