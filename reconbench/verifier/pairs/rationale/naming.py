"""What a rationale calls an entry, in words that hold in both views."""

import re
from collections.abc import Iterable, Sequence

from reconbench.task import Record
from reconbench.verifier.wording import listed

_IN_BATCH = re.compile(r"(.+)/([0-9]+)")


def named(entries: Sequence[Record], at: int, noun: str = "entry") -> str:
    entry = entries[at]
    if not (own := entry["servicer_reference"]):
        return f"the {noun} of {entry['amount'] or 'no amount'}"
    # The reader adds /1, /2 to a batch's reference, so the wire does not show these.
    if part := _IN_BATCH.fullmatch(own):
        known = {other["servicer_reference"] for other in entries}
        if {f"{part[1]}/1", f"{part[1]}/2"} <= known:
            return f"transaction {part[2]} of batch {part[1]}"
    return f"{noun} {own}"


def all_named(entries: Sequence[Record], indices: Iterable[int]) -> str:
    names = [named(entries, at) for at in indices]
    if len(set(names)) < len(names):
        return f"{len(names)} entries ({listed(names)})"
    if names[1:] and all(name.startswith("entry ") for name in names):
        return "entries " + listed(name.removeprefix("entry ") for name in names)
    return listed(names)
