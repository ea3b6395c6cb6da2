"""Which names, banks and accounts belong to which split, whatever the seed."""

POOLS = ("train", "validation", "test")

_SHARES = ("train",) * 7 + ("validation",) + ("test",) * 2


def pool_of_split(split: str) -> str:
    return "test" if split == "contrast" else split


def pool_of_number(number: int) -> str:
    return _SHARES[number % len(_SHARES)]
