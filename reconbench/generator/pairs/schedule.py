"""Which label task number i has. Labels are dealt in shuffled rounds, so that counts hold."""

from functools import lru_cache

from reconbench.generator.sampling.draw import Draw, Weighted

_ROUND = 90


@lru_cache(maxsize=64)
def _round(key: str, labels: Weighted[str]) -> list[str]:
    draw = Draw(key)
    start = draw.below(labels.total)
    return draw.shuffled(
        labels.at((start + step * labels.total) // _ROUND) for step in range(_ROUND)
    )


def label_at(key: str, labels: Weighted[str], index: int) -> str:
    number, place = divmod(index, _ROUND)
    return _round(f"{key}|labels|{number}", labels)[place]
