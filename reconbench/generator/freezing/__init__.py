"""Freezes names and calendars, since the output of Faker and holidays changes between versions."""

import json
import re
from collections.abc import Hashable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from reconbench.arguments import as_path, as_text
from reconbench.errors import InputError
from reconbench.generator.freezing.calendars import settlement_calendars
from reconbench.generator.freezing.companies import locale_vocabulary
from reconbench.storage.atomic import write_bytes


def _one_list_a_line(content: dict[str, Any]) -> bytes:
    text = json.dumps(content, ensure_ascii=False, indent=1)
    flat = re.sub(r"\[[^\[\]{}]*\]", lambda found: re.sub(r"\n *", "", found[0]), text)
    return f"{flat}\n".encode()


def freeze(
    out: str | PathLike[str], *, locales: Sequence[str] = (), calendars: bool = False
) -> list[Path]:
    """Write `names/<locale>.json` for each Faker locale, and `calendars.json` if asked.

    A recipe's `vocabulary` key names the folder. Returns the files written.
    """
    out = as_path("out", out)
    if isinstance(locales, str | bytes) or not isinstance(locales, Iterable):
        raise InputError(f'locales must be a list, as in ["pt_BR"], not {locales!r:.80}')
    locales = [as_text("a locale", name) for name in locales]
    if not isinstance(calendars, Hashable) or calendars not in (True, False):
        raise InputError(f"calendars must be True or False, not {calendars!r:.80}")
    if not locales and not calendars:
        raise InputError("nothing to freeze: name a locale, or ask for calendars")
    contents = {Path(out, "names", f"{name}.json"): locale_vocabulary(name) for name in locales}
    if calendars:
        contents[Path(out, "calendars.json")] = settlement_calendars()
    for path, content in contents.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"the folder can't be made: {error.strerror}", path.parent) from None
        write_bytes(path, _one_list_a_line(content))
    return list(contents)
