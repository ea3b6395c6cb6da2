"""Names, banks and accounts are divided into pools, so that no split shares one with another."""

POOLS = ("train", "validation", "test")

_SHARES = ("train",) * 7 + ("validation",) + ("test",) * 2


def pool_of_split(split: str) -> str:
    return "test" if split == "contrast" else split


def pool_of_number(number: int) -> str:
    """Deal numbers out to the pools, in shares of seven, one and two."""
    return _SHARES[number % len(_SHARES)]
