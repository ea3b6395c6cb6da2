"""Opens a recipe, fills in what it inherits, and names the line of whatever is wrong with it."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from reconbench.arguments import as_mapping, as_path, is_path
from reconbench.errors import InputError
from reconbench.generator.recipe import Recipe
from reconbench.generator.recipe_keys import RecipeKeyError, Record, Text, refuse_unknown, under
from reconbench.generator.sampling.pools import POOLS
from reconbench.generator.sampling.vocabulary import load_vocabulary, vocabulary_sha256
from reconbench.generator.writers.own_dialect import writable_part
from reconbench.resources import BUNDLED_RECIPES, SEEDS
from reconbench.storage.toml import line_of, parse_toml

R = TypeVar("R", bound=Recipe)
RecipeSource = str | PathLike[str] | Mapping[str, Any]

_FORMAT_VERSION = 1
# These keys say how to read a recipe, so no field of Recipe declares them.
_READER_KEYS = ("format_version", "kind", "vocabulary", "vocabulary_sha256")


def _bundled_file(name: str) -> Path:
    return SEEDS / f"{'default' if name == 'realistic' else name}.toml"


def bundled_recipe(cls: type[R], name: str, base: str | None = None) -> R:
    """Read a bundled recipe, over the bundled recipe `base` if it leaves keys out."""
    content = tomllib.loads(_bundled_file(name).read_text("utf-8"))
    content.pop("kind", None)
    recipe: R = Record(cls).read(name, content, bundled_recipe(cls, base) if base else None)
    return recipe


class RecipeReader:
    """A recipe as its user gave it. `content` has its keys, and `toml` the text of its file."""

    def __init__(self, content: Mapping[str, Any], path: Path | None = None, toml: str = ""):
        self.content = as_mapping("a recipe", content)
        self.path = path
        self.toml = toml

    @classmethod
    def open(cls, source: RecipeSource) -> "RecipeReader":
        """Take a bundled recipe's name, a TOML file, or a mapping with a file's keys."""
        if isinstance(source, Mapping):
            return cls(source)
        if not is_path(source):
            raise InputError(f"recipe must be a name, a path or a dict, not {source!r:.80}")
        path = as_path("recipe", source)
        if str(path) in BUNDLED_RECIPES and not path.is_file():
            path = _bundled_file(str(path))
        try:
            data = path.read_bytes()
        except OSError as error:
            bundled = f"the bundled recipes are {', '.join(BUNDLED_RECIPES)}"
            raise InputError(
                f"can't read this recipe ({error.strerror}); {bundled}", path
            ) from None
        content, toml = parse_toml(data, path)
        return cls(content, path, toml)

    @contextmanager
    def at(self, *keys: str) -> Iterator[None]:
        """Give an InputError that is raised within the recipe's file, and the line of its key."""
        try:
            with under(*keys):
                yield
        except RecipeKeyError as error:
            raise InputError(error.cause, self.path, line_of(self.toml, error.keys)) from None

    def read(self, base: R, other_keys: Sequence[str] = ()) -> R:
        """Return `base` with this recipe's keys merged in. The caller reads `other_keys`."""
        with self.at("format_version"):
            version = self.content.get("format_version", _FORMAT_VERSION)
            if not isinstance(version, Real) or version != _FORMAT_VERSION:
                raise InputError(
                    f"format_version is {version!r}; this release reads {_FORMAT_VERSION}"
                )
        record = Record(type(base))
        own = {key: value for key, value in self.content.items() if key in record.keys}
        with self.at():
            refuse_unknown("a recipe", self.content, (*record.keys, *other_keys, *_READER_KEYS))
            recipe: R = record.read("recipe", {"name": None} | own, base)
        return replace(
            recipe,
            name=recipe.name or "custom",
            vocabulary=self._text("vocabulary"),
            own_folder=self._vocabulary_folder(),
        )

    def path_of(self, key: str) -> Path | None:
        """Return the path that a key gives, which is relative to the recipe's file."""
        written = self._text(key)
        if written is None:
            return None
        with self.at(key):
            return (self.path.parent if self.path else Path()) / as_path(key, written)

    def load_dialect_file(self) -> None:
        """Put the keys of the recipe's `dialect_file`, if it names one, under `own_dialect`."""
        if path := self.path_of("dialect_file"):
            with self.at("dialect_file"):
                try:
                    keys = parse_toml(path.read_bytes(), path)[0]
                except OSError as error:
                    raise InputError(f"can't read this dialect ({error.strerror})", path) from None
                self.content["own_dialect"] = writable_part(keys)

    def _text(self, key: str) -> str | None:
        with self.at(key):
            return Text().read(key, self.content.get(key))

    def _vocabulary_folder(self) -> Path | None:
        if (path := self.path_of("vocabulary")) is None:
            return None
        folder = path.resolve()
        with self.at("vocabulary"):
            for pool in POOLS:
                load_vocabulary(folder, pool)
            if self.content.get("vocabulary_sha256") not in (None, vocabulary_sha256(folder)):
                raise InputError("is not the vocabulary that vocabulary_sha256 names", folder)
        return folder
