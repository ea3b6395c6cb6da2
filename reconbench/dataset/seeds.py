"""A dataset's seed: a public number, or a secret in a file, of which only a hash is ever shown."""

import hashlib
import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from reconbench.arguments import as_path, as_whole_number
from reconbench.errors import InputError
from reconbench.storage.jsonl import StrPath

# A shorter secret could be found by trying, from the hash or from any task's id.
_SECRET = re.compile(rb"[0-9a-f]{32,128}")


@dataclass(frozen=True, repr=False)
class Seed:
    """`sha256` commits to a secret, and is None for a public seed."""

    number: int
    sha256: str | None = None

    def __repr__(self) -> str:
        return "a secret seed" if self.sha256 else f"seed {self.number}"


def resolve_seed(seed: object, secret: StrPath | None, *, create: bool = False) -> Seed:
    if (seed is None) == (secret is None):
        raise InputError("give a seed or a secret, and not both")
    if secret is None:
        return Seed(as_whole_number("the seed", seed, 0, 2**64 - 1))
    path = as_path("secret", secret)
    try:
        if create and not os.path.lexists(path):
            _write_secret(path)
        digits = path.read_bytes().strip().removeprefix(b"\xef\xbb\xbf").lower()
    except OSError as error:
        raise InputError(f"the secret can't be read or made: {error.strerror}", path) from None
    if not _SECRET.fullmatch(digits) or len(set(digits)) < 8:
        cause = "a secret is 32 to 128 random hexadecimal digits; name a new file, and one is made"
        raise InputError(cause, path)
    # The leading 1 keeps it apart from every public seed. The hash is that of our own file.
    return Seed(int(b"1" + digits, 16), hashlib.sha256(digits + b"\n").hexdigest())


def _write_secret(path: Path) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secrets.token_hex(32).encode("ascii") + b"\n")
        file.flush()
        os.fsync(file.fileno())
