"""Finds the part of a model's raw reply that holds its answer, whatever the kind of task."""

import json
import re
from collections.abc import Mapping
from typing import Any

_TAG = r"(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|analysis|scratchpad|reflection)"
_REASONING_ENDS = re.compile(
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>|assistantfinal"
    r"|<\|end_(?:of_)?(?:thought|thinking)\|>|\[BEGIN FINAL RESPONSE\]|\.\.\.done thinking\.",
    re.I,
)
_REASONING_STARTS = re.compile(
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|channel\|>analysis|<\|(?:start|begin)_(?:of_)?th\w+\|>", re.I
)
# What a chat template's marker looks like. The tags of ISO 20022 have capitals.
_ANY_MARKER = re.compile(
    r"</[a-z][a-z0-9_:-]{0,30}>|<[|｜][^<>\n]{1,40}>|<[^<>\s]{1,40}[|｜]>|<unused\d+>|◁[^▷\n]{1,30}▷"
    r"|\[(?:/|END|BEGIN)[A-Z _]{0,30}\]"
)
SECOND_THOUGHT = re.compile(
    r"\b(?:wait|hmm+|actually|let me|but|however|unless|correct(?:ion|ed)|revised|sorry)\b|\?", re.I
)
_SENTENCE_END = re.compile(r"""[.!?}]["')*`]*\s|\n""")
_ASIDE = re.compile(
    r"^\W*(?:(?:note|but|however)\W+)?(?:if|had|otherwise|unless|else|alternativel?y?)\b"
    r"|\b(?:second[ -](?:most|best|choice)|runner-up|(?:ruled out|rejected)\W*$"
    r"|I first had|an example|my (?:first|earlier) (?:draft|answer|guess))",
    re.I,
)
_OPEN_FENCE = re.compile(r"\s*(?:```\w*\s*)?\Z")
# How servers and harnesses say that a reply hit a limit on tokens.
_CUT_OFF = ("length", "max_tokens", "model_length", "max_output_tokens")
_PROVIDER_FAILED = re.compile("error|abort|fail|cancel|insufficient_system|timeout", re.I)


def final_text(output: str | None) -> str:
    """Return the reply without its reasoning."""
    text = _REASONING_ENDS.split(output or "")[-1]
    # Reasoning that never closes was cut off, and what it mentions is not an answer.
    return _REASONING_STARTS.split(text, maxsplit=1)[0].strip()


def before_reasoning(output: str | None) -> str:
    """Return what precedes the last closed reasoning: some models answer and then explain."""
    *closed, _ = _REASONING_ENDS.split(output or "")
    before, *reasoning = _REASONING_STARTS.split(closed[-1] if closed else "", maxsplit=1)
    return before.strip() if reasoning else ""


def has_finished_reasoning(output: str | None) -> bool:
    return bool(_REASONING_ENDS.search(output or ""))


def lead_in(text: str, start: int) -> str:
    """Return the part of a sentence that leads up to `start`."""
    before = _OPEN_FENCE.sub("", text[max(0, start - 200) : start])
    return "" if before.endswith(".") else _SENTENCE_END.split(before)[-1]


def is_aside(text: str, start: int) -> bool:
    """Say whether the answer at `start` only might have been, as in "Otherwise it is ..."."""
    lead = lead_in(text, start)
    # On the line above, only a colon ties a condition to the answer.
    on_the_same_line = text[max(0, start - 300) : start].rstrip(" ").endswith(lead)
    is_tied = on_the_same_line or lead.rstrip("*_ ").endswith(":")
    return is_tied and bool(_ASIDE.search(lead))


def after_last_marker(text: str) -> str:
    """Return what follows reasoning that is set off by markers which `final_text` doesn't know."""
    return next((part for part in reversed(_ANY_MARKER.split(text)) if part.strip()), "").strip()


def is_cut_off(request: Mapping[str, Any]) -> bool:
    return str(request.get("finish_reason")).lower() in _CUT_OFF


def provider_failed(request: Mapping[str, Any]) -> bool:
    return bool(_PROVIDER_FAILED.search(str(request.get("finish_reason"))))


def billed_tokens(
    prompt: int | None, completion: int | None, reasoning: int | None, total: int | None
) -> dict[str, int | None]:
    """Return a request's counts, with the reasoning inside `completion_tokens`.

    Gemini and xAI count it outside, and charge for it as output. Their total gives them away.
    """
    apart = 0
    if total is not None and prompt is not None:
        apart = max(0, total - prompt - (completion or 0))
    elif reasoning and reasoning > (completion or 0):
        apart = reasoning
    if apart:
        completion, reasoning = (completion or 0) + apart, reasoning or apart
    return {"prompt_tokens": prompt, "completion_tokens": completion, "reasoning_tokens": reasoning}


def tool_calls_of(message: Mapping[str, Any]) -> list[dict[str, str]]:
    """Return the `name` and `arguments` of each call in a chat message, both as text."""
    listed = message.get("tool_calls")
    calls = []
    for call in (*(listed if isinstance(listed, list) else ()), message.get("function_call")):
        function = call.get("function", call) if isinstance(call, Mapping) else None
        if isinstance(function, Mapping):
            given = function.get("arguments")
            arguments = given if isinstance(given, str) else json.dumps(given, default=str)
            calls.append({"name": str(function.get("name")), "arguments": arguments})
    return calls


def answer_texts(request: Mapping[str, Any]) -> list[str | None]:
    """Return the texts of one reply that may hold its answer, the likeliest first."""
    output = request.get("output")
    texts = [*(call["arguments"] for call in reversed(tool_calls_of(request))), output]
    # A server that waits in vain for the end of reasoning files the whole reply under it.
    if not (output or "").strip() and not is_cut_off(request):
        texts += [text] if isinstance(text := request.get("reasoning"), str) else []
    return texts


def canonical(word: str) -> str:
    """Return a label, flag or reason as we spell it."""
    return re.sub(r"[\s_-]+", "_", word.strip().upper())
