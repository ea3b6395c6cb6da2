"""Reads a recipe's keys, and names the line of whatever is wrong with one."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from reconbench.arguments import as_mapping, as_path, is_path
from reconbench.errors import InputError
from reconbench.generator.drawing.pools import POOLS
from reconbench.generator.drawing.vocabulary import load_vocabulary, vocabulary_sha256
from reconbench.generator.recipe import (
    RECIPE_FORMAT_VERSION,
    UNIT,
    Recipe,
    difficulty_range,
    scaled,
)
from reconbench.resources import BUNDLED_RECIPES, SEEDS
from reconbench.storage.toml import line_of, parse_toml

RecipeSource = str | PathLike[str] | Mapping[str, Any]

_SHARED_KEYS = (
    *("format_version", "kind", "name", "difficulty"),
    *("vocabulary", "vocabulary_sha256", "sizes"),
)


class RecipeReader:
    """A kind of task calls `begin`, then reads its own keys."""

    def __init__(self, content: Mapping[str, Any], path: Path | None = None, toml: str = ""):
        self.content = as_mapping("a recipe", content)
        self.path = path
        self.toml = toml

    @classmethod
    def open(cls, source: RecipeSource) -> "RecipeReader":
        """A bundled recipe by its name, a TOML file, or a mapping with a file's keys."""
        if isinstance(source, Mapping):
            return cls(source)
        if not is_path(source):
            raise InputError(f"recipe must be a name, a path or a dict, not {source!r:.80}")
        path = as_path("recipe", source)
        if str(path) in BUNDLED_RECIPES and not path.is_file():
            path = SEEDS / f"{path}.toml"
        try:
            data = path.read_bytes()
        except OSError as error:
            bundled = f"the bundled recipes are {', '.join(BUNDLED_RECIPES)}"
            raise InputError(
                f"can't read this recipe ({error.strerror}); {bundled}", path
            ) from None
        content, toml = parse_toml(data, path)
        return cls(content, path, toml)

    def begin(self, recipe: type[Recipe], own_keys: Sequence[str], defaults: str) -> dict[str, Any]:
        """Refuse unknown keys, and take those left out from the bundled recipe `defaults`.

        Returns the arguments that every Recipe takes.
        """
        with self.at("format_version"):
            version = self.content.get("format_version", RECIPE_FORMAT_VERSION)
            if version != RECIPE_FORMAT_VERSION:
                raise InputError(
                    f"format_version is {version!r}; this release reads {RECIPE_FORMAT_VERSION}"
                )
        self.known_keys(self.content, (*_SHARED_KEYS, *own_keys))
        bundled = tomllib.loads((SEEDS / f"{defaults}.toml").read_text("utf-8"))
        self.content = {**bundled, "name": "custom", **self.content}
        sizes = self.table("sizes", recipe.splits)
        for split, size in sizes.items():
            with self.at("sizes", split):
                sizes[split] = recipe.checked_size(split, size)
        with self.at("difficulty"):
            difficulty = difficulty_range(self.content["difficulty"])
        return {
            "name": self.text("name") or "custom",
            "sizes": sizes,
            "difficulty": difficulty,
            "vocabulary": self.text("vocabulary"),
            "own_folder": self._vocabulary_folder(),
        }

    @contextmanager
    def at(self, *keys: str) -> Iterator[None]:
        """An InputError within gets the file and the line of this key."""
        try:
            yield
        except InputError as error:
            cause = error.cause if error.path is None else str(error)
            raise InputError(cause, self.path, line_of(self.toml, keys)) from None

    def known_keys(self, given: Mapping[str, Any], known: Sequence[str], *within: str) -> None:
        for key in given:
            if key not in known:
                close = difflib.get_close_matches(key, known, n=1)
                hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(known)}"
                place = f"[{within[0]}]" if within else "a recipe"
                with self.at(*within, key):
                    raise InputError(f"{place} has no key {key!r}; {hint}")

    def table(self, name: str, keys: Sequence[str]) -> dict[str, Any]:
        """Each of `keys`, with 0 for those left out."""
        with self.at(name):
            if not isinstance(self.content[name], Mapping):
                raise InputError(f"{name} must be a table, not {self.content[name]!r}")
        given: dict[str, Any] = {}
        for key, value in self.content[name].items():
            # Unquoted, TOML reads pacs.008 as a table within a table.
            if isinstance(value, Mapping) and value:
                given |= {f"{key}.{inner}": weight for inner, weight in value.items()}
            else:
                given[str(key)] = value
        self.known_keys(given, keys, name)
        return {key: given.get(key, 0) for key in keys}

    def weights(self, name: str, keys: Sequence[str]) -> dict[str, int]:
        """In millionths, in the order of `keys`. A weight of 0 is as good as none."""
        weights = {}
        for key, weight in self.table(name, keys).items():
            with self.at(name, key):
                if units := scaled(weight, f"the weight of {key}", UNIT, 1_000_000):
                    weights[key] = units
        with self.at(name):
            if not weights:
                raise InputError(f"[{name}] needs a weight above 0")
        return weights

    def text(self, key: str) -> str | None:
        value = self.content.get(key)
        with self.at(key):
            if value is None or isinstance(value, str):
                return value
            if isinstance(value, PathLike):
                return as_path(key, value).as_posix()
            raise InputError(f"{key} must be text in quotes, not {value!r}")

    def _vocabulary_folder(self) -> Path | None:
        if (written := self.text("vocabulary")) is None:
            return None
        folder = ((self.path.parent if self.path else Path()) / written).resolve()
        with self.at("vocabulary"):
            for pool in POOLS:
                load_vocabulary(folder, pool)
            if self.content.get("vocabulary_sha256") not in (None, vocabulary_sha256(folder)):
                raise InputError("is not the vocabulary that vocabulary_sha256 names", folder)
        return folder
