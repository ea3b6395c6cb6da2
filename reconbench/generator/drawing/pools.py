"""Which names, banks, accounts and dates belong to which split, whatever the seed."""

from datetime import date

POOLS = ("train", "validation", "test")

# Gaps keep trade dates and late value dates inside their own pool. Cross-border pacs.008
# began in March 2023, and interbank MT103 ended on 22 November 2025.
POOL_DATES = {
    "train": (date(2023, 4, 24), date(2024, 12, 6)),
    "validation": (date(2025, 1, 13), date(2025, 3, 7)),
    "test": (date(2025, 4, 14), date(2025, 11, 7)),
}

_SHARES = ("train",) * 7 + ("validation",) + ("test",) * 2


def pool_of_split(split: str) -> str:
    return "test" if split == "contrast" else split


def pool_of_number(number: int) -> str:
    return _SHARES[number % len(_SHARES)]
