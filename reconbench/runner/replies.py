"""What a server sent, as one entry of a prediction's `requests`."""

import json
import math
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

Request = dict[str, Any]

BLANK: Request = {
    "output": None,
    "finish_reason": None,
    "prompt_tokens": None,
    "completion_tokens": None,
    "latency_s": None,
    "error": None,
}


def read_completion(body: bytes, hide: Callable[[str], str]) -> Request | None:
    """The parts of a chat completion that a run keeps, or None if `body` is not one."""
    try:
        # llama.cpp can cut a reply off inside a character.
        reply = json.loads(body.decode("utf-8-sig", "replace"))
        choice = reply["choices"][0]
        message = choice["message"]
        content = message.get("content")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if not isinstance(content, str | None):
        return None

    texts = {
        "output": content,
        "finish_reason": choice.get("finish_reason"),
        "reasoning": message.get("reasoning_content") or message.get("reasoning"),
        "served_model": reply.get("model"),
        "error": message.get("refusal") and f"refused: {message['refusal']}",
    }
    usage = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
    counts = {name: usage.get(name) for name in ("prompt_tokens", "completion_tokens")}
    return {
        **BLANK,
        **{name: hide(text) for name, text in texts.items() if isinstance(text, str)},
        **{name: n for name, n in counts.items() if type(n) is int and 0 <= n < 2**40},
    }


def retry_after(headers: Mapping[str, str]) -> float | None:
    """How many seconds the server asks us to wait, if it says."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            seconds = float(headers[name]) / per_second
        except (KeyError, ValueError):
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    try:
        date = parsedate_tz(headers.get("retry-after"))
        return None if date is None else max(0.0, mktime_tz(date) - time.time())
    except (ValueError, OverflowError):
        return None
