"""Recognise API keys and passwords, so that no record or report holds one."""

import os
import re
from typing import Any

HIDDEN = "[hidden]"
# Local servers are given stand-ins such as "x" or "EMPTY". Hiding those would garble replies.
SHORTEST_SECRET = 6
# A shorter stand-in, such as "ollama", may well be a word of the settings too.
REAL_KEY = 12

# Of a setting or an environment variable. `eos_token` and `prompt_cache_key` hold no secret.
_NAME = re.compile(
    r"(?:(?:api|access|secret|private|subscription)[-_]?key|secret|password|authorization"
    r"|credentials?|(?:^|(?:api|access|auth|bearer|session|refresh|hf|hub)[-_]?)token)$",
    re.I,
)
# The usual providers' keys, a bearer token, and the password in a URL.
_SHAPE = re.compile(
    r"\bsk-[\w-]{0,60}[A-Za-z0-9]{20}[\w-]*|\b(?:gsk_|xai-|hf_)[A-Za-z0-9]{30,}|\bAIza[\w-]{35}"
    r"|(?<=\bBearer )[\w.~+/-]{20,}=*|(?<=://)[^\s/:@]*:[^\s/@]+(?=@)",
    re.ASCII,
)


def without_credentials(value: Any) -> Any:
    """Return a JSON value with each credential hidden.

    One is known by its setting's name, by its shape, or as the value of an environment variable
    such as OPENAI_API_KEY.
    """
    named = (text.strip() for name, text in os.environ.items() if _NAME.search(name))
    known = sorted((text for text in named if len(text) >= REAL_KEY), key=len, reverse=True)

    def hidden(part: Any, name: str) -> Any:
        if isinstance(part, dict):
            return {key: hidden(inner, str(key)) for key, inner in part.items()}
        if isinstance(part, list):
            return [hidden(inner, name) for inner in part]
        if not isinstance(part, str):
            return part
        if len(part) >= SHORTEST_SECRET and _NAME.search(name):
            return HIDDEN
        for secret in known:
            part = part.replace(secret, HIDDEN)
        return _SHAPE.sub(HIDDEN, part)

    return hidden(value, "")
