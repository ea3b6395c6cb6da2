"""The chat-completions protocol as servers really speak it: requests, replies and errors.

A `Request` is what a run keeps of one exchange, as an entry of a prediction's `requests`. Servers
have no common codes for their errors, so their words have to be read.
"""

import json
import math
import re
import time
from collections.abc import Callable, Collection, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, cast

from reconbench.prompts.replies import billed_tokens, provider_failed, tool_calls_of

Request = dict[str, Any]

BLANK: Request = {
    "output": None,
    "finish_reason": None,
    "prompt_tokens": None,
    "completion_tokens": None,
    "latency_s": None,
    "error": None,
}

LONGEST_ERROR = 500

WORTH_RETRYING = (408, 409, 425, 429)
# Out of credit, or forbidden: waiting seconds won't help, but a later resume may find it mended.
WORTH_RESUMING = (402, 403)

# Where each count stands in `usage`, for the servers that give it.
_COUNTS = {
    "prompt_tokens": ["prompt_tokens"],
    "completion_tokens": ["completion_tokens"],
    "total_tokens": ["total_tokens"],
    "reasoning_tokens": ["completion_tokens_details.reasoning_tokens", "reasoning_tokens"],
    "cached_tokens": [
        *("prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens"),
        *("cache_read_input_tokens", "cached_tokens"),
    ],
}
_CACHE_COUNTS = ("cache_read_input_tokens", "cache_creation_input_tokens")
_SENT_BACK = ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks")
_OF_A_CALL = ("id", "extra_content")
_FILTERED = re.compile("content.?filter|safety|prohibited|recitation|refusal|sensitive", re.I)
# A server's own words for a call of the model's that it could not parse.
_BAD_CALL = re.compile(
    r"tool_use_failed|failed to call a function|(?:tool|function).call validation failed"
    r"|(?:error parsing|(?:failed|unable) to parse|malformed|generated (?:an )?invalid)"
    r"[ _](?:the )?(?:tool|function)[ _]call(?![ _]?id)",
    re.I,
)
# Some send this as a 400.
_BAD_KEY = re.compile(
    r"api.?key (?:is )?(?:not valid|invalid|expired)|(?:incorrect|invalid).api.key", re.I
)
_OUT_OF_CREDIT = re.compile(
    r"credit balance|insufficient[ _](?:\w+[ _])?(?:credit|quota|balance|fund)|out of credit"
    r"|(?:quota|budget|(?:spend\w*|usage|credit) limit)\b.{0,40}(?:exceeded|reached|exhausted)"
    r"|(?:exceeded|reached)\b.{0,40}(?:quota|budget|(?:spend\w*|usage|credit) limit)"
    r"|(?:more|no|enough|purchase|add) credits|payment required|billing|arrearage|budget_exceeded"
    r"|credits?\b.{0,20}(?:exhausted|depleted|used up)|all available credits|overdue|good standing"
    r"|balance is (?:insufficient|not enough|too low)|余额不足|欠费",
    re.I,
)


# Adaptations are other ways to put a request, for a server that refuses the usual one.
_MAX_COMPLETION_TOKENS = "max_completion_tokens"
_NO_SYSTEM_MESSAGE = "no_system_message"
_NO_REASONING = "no_reasoning"

_NOT = r"(?:\bnot\b|n't\b|\bunsupported|\binvalid)"
_ADAPTATIONS = {
    _MAX_COMPLETION_TOKENS: re.compile(
        rf"max_tokens\W.{{0,20}}(?:{_NOT}|deprecated).{{0,80}}max_completion_tokens"
        r"|(?:unsupported|unknown|unrecognized) [\w ]{1,30}\W{1,6}max_tokens"
        r"|use \W*max_completion_tokens",
        re.I,
    ),
    _NO_SYSTEM_MESSAGE: re.compile(
        rf"system\W{{1,4}}(?:role|message|prompt|instruction)s?\b.{{0,20}}{_NOT}"
        rf"|{_NOT}\W(?:\w+\W+){{0,4}}system\b\W*(?:role|message|prompt|instruction|with this)"
        rf"|{_NOT}\W(?:\w+\W+){{0,2}}role\W+system\b|role\W+system\W.{{0,20}}{_NOT}"
        r"|roles must alternate|only user(?:,| and) (?:assistant|model)\b[\w ]{0,20} roles"
        r"|(?:unexpected|unknown) (?:message )?role|got system\b"
        r"|developer instruction is not enabled",
        re.I,
    ),
    _NO_REASONING: re.compile(
        rf"\b(?:{'|'.join(_SENT_BACK)})\W{{1,8}}(?:is (?:unsupported|not (?:supported|allowed))"
        r"|(?:msg\W{1,8})?extra inputs)",
        re.I,
    ),
}


def request_body(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that a run sends. What the user left unset is left to the server."""
    given = {name: record.get(name) for name in ("model", "temperature", "max_tokens")}
    body = {name: value for name, value in given.items() if value is not None}
    return body | dict(record.get("extra_body") or {})


def adaptation_for(refusal: str, body: Mapping[str, Any]) -> str | None:
    """Return the adaptation that a server's error calls for, if there is one."""
    possible = [_NO_SYSTEM_MESSAGE, *([_MAX_COMPLETION_TOKENS] if "max_tokens" in body else [])]
    possible += [_NO_REASONING] if "tools" in body else []
    return next((name for name in possible if _ADAPTATIONS[name].search(refusal)), None)


def adapt(
    names: Collection[str], body: Mapping[str, Any], messages: list[dict[str, Any]]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Return a request's body and messages with the named adaptations."""
    body = dict(body)
    if _MAX_COMPLETION_TOKENS in names and "max_tokens" in body:
        body.setdefault(_MAX_COMPLETION_TOKENS, body.pop("max_tokens"))
    if _NO_SYSTEM_MESSAGE in names and messages[0]["role"] == "system":
        system, user, *rest = messages
        messages = [{**user, "content": f"{system['content']}\n\n{user['content']}"}, *rest]
    if _NO_REASONING in names:
        messages = [{key: one[key] for key in one if key not in _SENT_BACK} for one in messages]
    return body, messages


def read_completion(
    body: bytes, hide: Callable[[str], str], *, whole: bool = False
) -> Request | None:
    """Return what a run keeps of a chat completion, or None if `body` is not one.

    `whole` adds `sent_back`, for a conversation that goes on.
    """
    try:
        # llama.cpp can cut a reply off inside a character.
        reply = json.loads(body.decode("utf-8-sig", "replace"))
        choice = reply["choices"][0]
        message = choice["message"]
        content, thoughts = message.get("content"), None
        if isinstance(content, list):
            thoughts = _joined(content, "thinking")
            content = _joined(content, "text")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    # A gateway has sent its 200 by the time that its provider fails.
    if not isinstance(content, str | None) or reply.get("error") or choice.get("error"):
        return None
    texts = {
        "output": content,
        "finish_reason": choice.get("finish_reason"),
        "reasoning": message.get("reasoning_content") or message.get("reasoning") or thoughts,
        "served_model": reply.get("model"),
        "error": message.get("refusal") and f"refused: {message['refusal']}",
    }
    request = BLANK | {name: hide(text) for name, text in texts.items() if isinstance(text, str)}
    if calls := tool_calls_of(message):
        request["tool_calls"] = [{key: hide(one[key]) for key in one} for one in calls]
    if whole:
        request["sent_back"] = _to_send_back(message, hide)
    request |= _token_counts(reply.get("usage"))
    said = ("output", "finish_reason", "reasoning", "error", "tool_calls")
    return request if any(map(request.get, said)) and not provider_failed(request) else None


def _token_counts(usage: Any) -> dict[str, int]:
    found = {
        name: next((n for place in places if (n := _count_at(usage, place)) is not None), None)
        for name, places in _COUNTS.items()
    }
    prompt, completion, total, reasoning, cached = found.values()
    # Some gateways to Claude leave the cache's tokens out of the prompt's, and not of the total.
    cache = sum(_count_at(usage, place) or 0 for place in _CACHE_COUNTS)
    if prompt is not None and total == prompt + cache + (completion or 0):
        prompt += cache
    counts = billed_tokens(prompt, completion, reasoning, total) | {"cached_tokens": cached}
    return {name: count for name, count in counts.items() if count is not None}


def rejects_a_call(error: str) -> bool:
    """Say whether a server's error is about a tool call that the model wrote badly."""
    return bool(_BAD_CALL.search(error))


def _to_send_back(message: Mapping[str, Any], hide: Callable[[str], str]) -> dict[str, Any]:
    """Return what some servers want back with a turn: the calls' ids, and signed reasoning."""
    listed = message.get("tool_calls")
    calls = [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
    # DeepSeek refuses a turn without its reasoning, even if that was empty.
    kept = {key: message[key] for key in _SENT_BACK if message.get(key) not in (None, [])}
    kept["tool_calls"] = [{key: one[key] for key in _OF_A_CALL if one.get(key)} for one in calls]
    return cast(dict[str, Any], json.loads(hide(json.dumps(kept))))


def _joined(parts: list[Any], kind: str) -> str | None:
    """Join the parts of one kind in a content list. Mistral nests those of its thinking."""
    texts = [part.get(kind) or "" for part in parts if part.get("type") == kind]
    flat = [_joined(text, "text") or "" if isinstance(text, list) else text for text in texts]
    return "".join(flat) if flat else None


def _count_at(usage: Any, place: str) -> int | None:
    for key in place.split("."):
        usage = usage.get(key) if isinstance(usage, dict) else None
    return usage if type(usage) is int and 0 <= usage < 2**40 else None


def is_refused(request: Request) -> bool:
    """Say whether a request ended in an error, or in a filter that left no text."""
    is_silent = not (request.get("output") or request.get("tool_calls"))
    was_filtered = is_silent and _FILTERED.search(str(request.get("finish_reason")))
    return bool(request.get("error") or was_filtered)


def names_a_bad_key(error: str) -> bool:
    return bool(_BAD_KEY.search(error))


def is_out_of_credit(error: str) -> bool:
    return bool(_OUT_OF_CREDIT.search(error))


def http_error(request: Request) -> str:
    """Return the error of a request that the server answered with an error status, or else ""."""
    error = str(request.get("error"))
    return error if error.startswith("HTTP ") else ""


def is_final(status: int, error: str) -> bool:
    """Say whether an error is about the request itself, so that asking again would not help."""
    passes = status in (*WORTH_RETRYING, *WORTH_RESUMING) or is_out_of_credit(error)
    return status < 500 and not passes


def is_worth_asking_again(request: Request) -> bool:
    """Say whether a resume should repeat a request."""
    if request.get("retryable"):
        return True
    # Runs of the first release mark neither the account's troubles nor the provider's.
    error = http_error(request)
    return is_out_of_credit(error) or names_a_bad_key(error) or provider_failed(request)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return how many seconds the server asks us to wait, if it says."""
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
