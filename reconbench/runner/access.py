"""Where requests go and with which key, and how the key is kept out of all that we write."""

import base64
import json
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from reconbench.errors import InputError
from reconbench.storage.credentials import HIDDEN, REAL_KEY, SHORTEST_SECRET

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"

# A part of a URL this long is taken for a key, whatever it is called.
_TOKEN_LENGTH = 20
_SECRET_NAME = re.compile("key|token|secret|sig|auth|pass|code", re.I)


@dataclass(frozen=True)
class Access:
    """A server's URL and key. `origin` is the only part of the URL that may be shown."""

    origin: str
    key_variable: str
    url: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    key: str = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    path_tokens: tuple[str, ...] = field(repr=False)

    def hide(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, HIDDEN)
        return text

    def is_revealed_by(self, settings: str) -> bool:
        return any(secret in settings for secret in self.secrets if len(secret) >= REAL_KEY)

    def hide_in_error(self, text: str) -> str:
        """Hide secrets in an error, which may quote the path, where some gateways take the key."""
        text = self.hide(text)
        for token in self.path_tokens:
            text = text.replace(token, HIDDEN)
        return text


def read_access(base_url: str, key_variable: str) -> Access:
    """Check a base URL, read the key from the environment, and collect the secrets in both."""
    try:
        parts = urlsplit(base_url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\x00-\x20\x7f]", base_url.strip()):
        # The URL is not quoted, since it may hold a key.
        raise InputError("the base URL must look like http://localhost:8000/v1")

    key = _read_key(key_variable)
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    secrets = [key]
    for name, value in query.items():
        if _SECRET_NAME.search(name) or len(value) >= _TOKEN_LENGTH:
            secrets.append(value)
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        secrets += [password or user, base64.b64encode(f"{user}:{password}".encode()).decode()]
        if len(user) >= _TOKEN_LENGTH:
            secrets.append(user)

    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return Access(
        origin=f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
        key_variable=key_variable,
        url=f"{parts.scheme}://{parts.netloc}{path}",
        query=query,
        key=key,
        secrets=_spellings([secret for secret in secrets if len(secret) >= SHORTEST_SECRET]),
        path_tokens=_spellings([part for part in path.split("/") if len(part) >= _TOKEN_LENGTH]),
    )


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key and variable != DEFAULT_KEY_VARIABLE:
        # The name is not quoted: people pass the key itself by mistake.
        raise InputError("the environment variable named by --api-key-env is not set")
    if not re.fullmatch("[ -~]*", key):
        raise InputError(f"the key in {variable} holds a line break or a non-ASCII character")
    return key


def _spellings(secrets: list[str]) -> tuple[str, ...]:
    """Return the secrets as written, and as a URL or JSON quotes them, the longest first."""
    spellings: set[str] = set()
    for secret in secrets:
        in_json = json.dumps(secret)[1:-1]
        spellings |= {secret, in_json, in_json.replace("/", r"\/")}
        spellings |= {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    return tuple(sorted(spellings, key=lambda spelling: (-len(spelling), spelling)))
