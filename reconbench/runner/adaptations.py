"""Other ways to put the same request, for a server that refuses the usual one."""

import re
from collections.abc import Collection, Mapping
from typing import Any

MAX_COMPLETION_TOKENS = "max_completion_tokens"
NO_SYSTEM_MESSAGE = "no_system_message"

_NOT = r"(?:\bnot\b|n't\b|\bunsupported|\binvalid)"
_ASKED_FOR_BY = {
    MAX_COMPLETION_TOKENS: re.compile(
        rf"max_tokens\W.{{0,20}}(?:{_NOT}|deprecated).{{0,80}}max_completion_tokens"
        r"|(?:unsupported|unknown|unrecognized) [\w ]{1,30}\W{1,6}max_tokens"
        r"|use \W*max_completion_tokens",
        re.I,
    ),
    NO_SYSTEM_MESSAGE: re.compile(
        rf"system\W{{1,4}}(?:role|message|prompt|instruction)s?\b.{{0,20}}{_NOT}"
        rf"|{_NOT}\W(?:\w+\W+){{0,4}}system\b\W*(?:role|message|prompt|instruction|with this)"
        rf"|{_NOT}\W(?:\w+\W+){{0,2}}role\W+system\b|role\W+system\W.{{0,20}}{_NOT}"
        r"|roles must alternate|only user(?:,| and) (?:assistant|model)\b[\w ]{0,20} roles"
        r"|(?:unexpected|unknown) (?:message )?role|got system\b"
        r"|developer instruction is not enabled",
        re.I,
    ),
}


def asked_for(refusal: str, body: Mapping[str, Any]) -> str | None:
    """The adaptation that a server's error calls for, if there is one."""
    possible = [NO_SYSTEM_MESSAGE, *([MAX_COMPLETION_TOKENS] if "max_tokens" in body else [])]
    return next((name for name in possible if _ASKED_FOR_BY[name].search(refusal)), None)


def adapted(
    names: Collection[str], body: Mapping[str, Any], messages: list[dict[str, Any]]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    body = dict(body)
    if MAX_COMPLETION_TOKENS in names and "max_tokens" in body:
        body.setdefault(MAX_COMPLETION_TOKENS, body.pop("max_tokens"))
    if NO_SYSTEM_MESSAGE in names and messages[0]["role"] == "system":
        system, user, *rest = messages
        messages = [{**user, "content": f"{system['content']}\n\n{user['content']}"}, *rest]
    return body, messages
