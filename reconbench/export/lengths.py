"""Measure prompts: the characters of all, the tokens of a sample, and the length to train with."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heappush, heappushpop
from typing import Any

from reconbench.arguments import as_path
from reconbench.errors import InputError, import_extra
from reconbench.storage.jsonl import StrPath

_SAMPLE = 200
_LONGEST_KEPT = 32
_TEMPLATE_TOKENS = 48
_ROUNDED_TO = 64

# Splits text about as small models' byte-pair tokenizers do.
_PIECE = re.compile(
    r" [A-Za-z][a-z]{1,9}|[a-z]{1,8}"  # Words.
    r"|[A-Z](?:[aeiou][a-z]{0,2}|[a-z])| ?[A-Z]{1,2}"  # XML names and codes break up sooner.
    r"|\d|\s+| ?[^\w\s]{1,3}|\w"
)


@dataclass
class Lengths:
    """The lengths of one view and split. `characters` counts the prompts of each length."""

    characters: Counter[int] = field(default_factory=Counter)
    sample: list[str] = field(default_factory=list)
    longest: str = ""

    def add(self, messages: Sequence[Mapping[str, str]], *, sample: bool) -> None:
        size = sum(len(message["content"]) for message in messages)
        self.characters[size] += 1
        if size > len(self.longest):
            self.longest = _joined(messages)
        if sample and len(self.sample) < _SAMPLE:
            self.sample.append(_joined(messages))

    def merge(self, other: "Lengths") -> None:
        self.characters.update(other.characters)
        self.sample += other.sample[: _SAMPLE - len(self.sample)]
        self.longest = max(self.longest, other.longest, key=len)

    def summary(self, count_tokens: Callable[[str], int]) -> dict[str, Any]:
        # A shard of long tasks has very few, so the sample gives only tokens per character.
        counted = sorted((len(text), count_tokens(text)) for text in {*self.sample, self.longest})
        tokens: Counter[int] = Counter()
        for size, prompts in self.characters.items():
            its_size, its_tokens = counted[bisect_left(counted, (size, 0))]
            tokens[size * its_tokens // its_size] += prompts
        return {"characters": _spread(self.characters), "tokens": _spread(tokens)}


@dataclass
class Longest:
    """The texts that are likeliest to have the most tokens, as a heap. Counting all is slow."""

    texts: list[tuple[int, str]] = field(default_factory=list)

    def add(self, text: str) -> None:
        # A digit is often a token, and a letter a third of one.
        data = text.encode("utf-8", "replace")
        self._keep((3 * len(data) - 2 * len(data.translate(None, b"0123456789")), text))

    def merge(self, other: "Longest") -> None:
        for weighed in other.texts:
            self._keep(weighed)

    def _keep(self, weighed: tuple[int, str]) -> None:
        (heappush if len(self.texts) < _LONGEST_KEPT else heappushpop)(self.texts, weighed)


def length_to_set(longest: Longest, count_tokens: Callable[[str], int]) -> int:
    """Return a number of tokens that holds every text, with a chat template around it."""
    most = max(count_tokens(text) for _, text in longest.texts)
    most += most // 10 if count_tokens is estimate_tokens else 0
    return -(-(most + _TEMPLATE_TOKENS) // _ROUNDED_TO) * _ROUNDED_TO


def _joined(messages: Sequence[Mapping[str, str]]) -> str:
    return "".join(message["content"] for message in messages)


def _spread(counts: Counter[int]) -> dict[str, int]:
    total, below = counts.total(), 0
    spread = {"n": total, "min": min(counts)}
    for size in sorted(counts):
        below += counts[size]
        for name, percent in (("median", 50), ("p95", 95), ("max", 100)):
            if 100 * below >= percent * total:
                spread.setdefault(name, size)
    return spread


def token_counter(tokenizer: StrPath | None) -> tuple[Callable[[str], int], str]:
    """Return a function that counts tokens, and words that say how it counts."""
    scope = "without a chat template, on a sample of the prompts, and scaled to the others' lengths"
    if tokenizer is None:
        return estimate_tokens, f"estimated by a pattern, with no tokenizer, {scope}"
    path = as_path("tokenizer", tokenizer)
    library = import_extra("tokenizers", "tokens")
    try:
        if path.exists():
            file = path / "tokenizer.json" if path.is_dir() else path
            loaded, name = library.Tokenizer.from_file(str(file)), file.resolve().parent.name
        else:
            loaded, name = library.Tokenizer.from_pretrained(path.as_posix()), path.as_posix()
        loaded = _without_truncation(loaded)
    except Exception as error:  # The library raises plain Exception.
        raise InputError(f"can't load the tokenizer {tokenizer}: {error}") from None

    def count(text: str) -> int:
        return len(loaded.encode(text, add_special_tokens=False).ids)

    return count, f"counted with the tokenizer of {name}, {scope}"


def _without_truncation(tokenizer: Any) -> Any:
    """Turn off truncation and padding. The library's interface changed with version 1.0."""
    if hasattr(tokenizer, "compile"):
        tokenizer.truncation = tokenizer.padding = None
        return tokenizer.compile()
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def estimate_tokens(text: str) -> int:
    return len(_PIECE.findall(text))
