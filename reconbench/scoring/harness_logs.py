"""Logs of Inspect and lm-evaluation-harness, read as a run's record and predictions."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from reconbench.errors import InputError, import_extra
from reconbench.prompts.episode import NO_REPLY
from reconbench.prompts.replies import billed_tokens
from reconbench.registry import Kind, kind_named
from reconbench.storage.credentials import without_credentials
from reconbench.storage.jsonl import StrPath, read_lines, read_object, read_rows
from reconbench.storage.runs import checked_record

Log = tuple[dict[str, Any], list[dict[str, Any]]]

_INSPECT_JSON = re.compile(r'\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_LM_EVAL_RESULTS = re.compile(rb'\{\s*"results":\s*\{\s*"reconbench(?:_periods)?"')
_LM_EVAL_KEYS = {"doc_id", "doc", "filtered_resps"}
# Inspect's settings that change how a model decodes, besides temperature and max_tokens.
_DECODING = (
    "top_p",
    "top_k",
    "seed",
    "stop_seqs",
    "frequency_penalty",
    "presence_penalty",
    "logit_bias",
    "reasoning_effort",
    "reasoning_tokens",
    "response_schema",
)
# What the lm-eval task has sent as `until`. Neither changes a reply.
_NO_STOP: tuple[list[str], ...] = ([], ["<|endoftext|>"])
_OUR_SOLVERS = (["generate"], ["lay_out", "work_at_desk"])
_OUR_SHELL_SOLVERS = (["use_tools", "generate"],)
_OUR_REDUCER = "reconbench_vote"
_NOT_OURS = "this log is not of reconbench's own task; see docs/integrations.md"


def read_log(path: StrPath) -> Log | None:
    """A log's record and prediction rows, or None if `path` is not such a log."""
    file = Path(path)
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        head = stream.read(200)
    if _LM_EVAL_RESULTS.match(head):
        cause = (
            "these are lm-eval's totals; pass the samples_*.jsonl file that --log_samples writes"
        )
        raise InputError(cause, file)
    try:
        if head.startswith(b"PK") and file.suffix == ".eval":
            record, rows = _inspect(file, "eval")
        elif _INSPECT_JSON.match(head.decode("ascii", "replace")):
            record, rows = _inspect(file, "json")
        elif _is_lm_eval(file):
            record, rows = _lm_eval(file)
        else:
            return None
        return without_credentials(checked_record(record, file)), rows
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"the log is damaged or incomplete: {error!r:.200}", file) from None


def altered_prompt(record: dict[str, Any]) -> dict[str, Any]:
    """A prompt that the harness added to must not pass for ours in an audit."""
    return {"name": f"{record['prompt']['name']}, altered", "version": None, "sha256": None}


def voted_row(kind: Kind, task_id: str, requests: list[dict[str, Any]]) -> dict[str, Any]:
    """Return a task's row, with the answer that most of its requests gave."""
    vote = kind.prompting.vote(requests)
    outcome = {kind.answer_column: vote.answer, "confidence": vote.confidence}
    return {"id": task_id, **outcome, "output": vote.output, "requests": requests}


def _inspect(file: Path, log_format: str) -> Log:
    reader = import_extra("inspect_ai.log", "inspect")
    try:
        log = reader.read_eval_log(file.resolve(), format=log_format, resolve_attachments="core")
    except Exception as error:  # Zip, zstd, JSON and pydantic each have their own.
        raise InputError(f"Inspect can't read this log: {error!r:.200}", file) from None
    spec, config = log.eval, log.plan.config
    if "reconbench" not in (spec.metadata or {}):
        raise InputError(_NOT_OURS, file)
    if not log.samples:
        raise InputError(f"the log holds no samples (its status is {log.status})", file)

    record = dict(spec.metadata["reconbench"])
    ids = [str(task_id) for task_id in spec.dataset.sample_ids]
    decoding = config.model_dump(include=set(_DECODING), exclude_none=True, mode="json")
    extra_body = decoding | (config.extra_body or {})
    if record.get("answer_schema"):
        extra_body.pop("response_schema", None)
    record |= {
        "model": spec.model,
        "ids": ids if len(ids) < spec.dataset.samples else None,
        "samples": spec.config.epochs or 1,
        "temperature": config.temperature,
        "max_tokens": config.max_tokens,
        "extra_body": extra_body or None,
        "versions": record["versions"] | spec.packages,
    }
    steps = [step.solver.rpartition("/")[2] for step in log.plan.steps]
    has_shell = record.get("tool_access") == "code"
    if config.system_message or steps not in (_OUR_SHELL_SOLVERS if has_shell else _OUR_SOLVERS):
        record["prompt"] = altered_prompt(record)
    if record.get("tools"):
        return record, _desk_rows(log, file)

    requests = defaultdict(list)
    for sample in sorted(log.samples, key=lambda sample: sample.epoch):
        request = _shell_request(sample) if has_shell else inspect_request(sample.output)
        request["error"] = request["error"] or (sample.error and sample.error.message)
        requests[str(sample.id)].append(request)
    if record["samples"] > 1:
        rows = [{"id": task_id, "requests": made} for task_id, made in requests.items()]
        return record, _with_votes(rows, log, file)
    kind = kind_named(spec.metadata.get("reconbench_kind"))
    return record, [voted_row(kind, task_id, made) for task_id, made in requests.items()]


def _shell_request(sample: Any) -> dict[str, Any]:
    """Return an agent's whole work on a task as one request, whose output is its answer's file."""
    facts = (one.metadata or {} for one in (sample.scores or {}).values())
    left: dict[str, Any] = next((one["requests"][0] for one in facts if "requests" in one), {})
    usages = list(sample.model_usage.values())
    usage = sum(usages[1:], usages[0]) if usages else None
    return {
        "output": left.get("output"),
        **_inspect_tokens(usage),
        "cached_tokens": usage and usage.input_tokens_cache_read,
        "latency_s": sample.working_time,
        "error": None if sample.error else left.get("error"),
    }


def _desk_rows(log: Any, file: Path) -> list[dict[str, Any]]:
    if (log.eval.config.epochs or 1) > 1:
        raise InputError("work at a desk is not put to a vote: make one log for each epoch", file)
    rows = []
    for sample in log.samples:
        facts = (one.metadata or {} for one in (sample.scores or {}).values())
        outcome = next((one for one in facts if "ended" in one), {})
        turns = [event.output for event in sample.events if event.event == "model"]
        requests = [inspect_request(turn) for turn in turns if _is_reply(turn)]
        requests += [{"error": sample.error.message}] if sample.error else []
        kept = {key: outcome.get(key) for key in ("answer", "steps", "ended")}
        kept |= {"ended": NO_REPLY} if sample.error else {}
        rows.append({"id": str(sample.id), **kept, "requests": requests})
    return rows


def _is_reply(turn: Any) -> bool:
    return bool(turn.choices and (turn.usage or turn.message.tool_calls))


def inspect_request(reply: Any) -> dict[str, Any]:
    """Inspect's ModelOutput, as `run` records a request."""
    usage, message = reply.usage, reply.message if reply.choices else None
    parts = message.content if message and isinstance(message.content, list) else ()
    return {
        "output": reply.completion,
        "finish_reason": reply.stop_reason if reply.choices else None,
        "reasoning": "".join(getattr(part, "reasoning", "") for part in parts) or None,
        "tool_calls": [
            {
                "name": call.function,
                "arguments": "{" if call.parse_error else json.dumps(call.arguments),
            }
            for call in (message and message.tool_calls) or ()
        ],
        **_inspect_tokens(usage),
        "cached_tokens": usage and usage.input_tokens_cache_read,
        "latency_s": reply.time,
        "error": reply.error,
    }


def _inspect_tokens(usage: Any) -> dict[str, int | None]:
    if not usage:
        return dict.fromkeys(("prompt_tokens", "completion_tokens", "reasoning_tokens"))
    # Inspect counts apart the prompt tokens that are read from a cache or written to it.
    cache = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    prompt, total = usage.input_tokens + cache, usage.total_tokens or None
    return billed_tokens(prompt, usage.output_tokens, usage.reasoning_tokens, total)


def _with_votes(rows: list[dict[str, Any]], log: Any, file: Path) -> list[dict[str, Any]]:
    """Several epochs: the answer is the vote that the task's reducer logged."""
    votes = [one for one in log.reductions or () if (one.reducer or "").endswith(_OUR_REDUCER)]
    if not votes:
        cause = "a log of several epochs must be finished, and reduced by the task's own vote"
        raise InputError(cause, file)
    by_id = {str(vote.sample_id): vote for vote in votes[0].samples}
    for row in rows:
        vote = by_id[row["id"]]
        row |= {key: vote.metadata.get(key) for key in ("output", "confidence")}
        row[vote.metadata.get("answer_column", "label")] = vote.metadata.get("answer", vote.answer)
    return rows


def _is_lm_eval(file: Path) -> bool:
    for _, line in read_lines(file):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            return False
        return isinstance(row, dict) and row.keys() >= _LM_EVAL_KEYS
    return False


def _lm_eval(file: Path) -> Log:
    first: dict[str, Any] = {}
    rows = []
    for line, sample in read_rows(file):
        first = first or sample
        if "reconbench" not in sample.get("doc", ()):
            raise InputError(_NOT_OURS, file, line)
        if sample["doc"]["reconbench"] != first["doc"]["reconbench"]:
            raise InputError("the file mixes the samples of two runs", file, line)
        output, raw = sample["filtered_resps"][0] or "", sample["resps"][0][0] or ""
        rows.append({"id": sample["doc"]["id"], "output": output, "requests": [{"output": raw}]})

    document, request = first["doc"], first["arguments"]["gen_args_0"]
    record = checked_record(json.loads(document["reconbench"]), file)
    decoding = {name: value for name, value in request["arg_1"].items() if value not in _NO_STOP}
    decoding.pop("do_sample", None)
    budget = decoding.pop("max_gen_toks", None)
    results = _lm_eval_results(file)
    counts: dict[str, Any] = results.get("n-samples", {}).get(_lm_eval_task(file), {})
    # The results say how many were asked, so rows that are lost later still count as no answer.
    asked = counts.get("effective", len(rows))
    record |= {
        "ids": [row["id"] for row in rows] if asked < document["split_size"] else None,
        "samples": 1,
        # Where none is given, lm-eval decodes greedily.
        "temperature": decoding.pop("temperature", 0),
        "max_tokens": decoding.pop("max_tokens", budget),
    }
    record["extra_body"] = decoding or None
    if "lm_eval_version" in results:
        record["versions"]["lm_eval"] = results["lm_eval_version"]
    if results.get("system_instruction") or request["arg_0"] == (
        document["system"] + document["user"]
    ):
        record["prompt"] = altered_prompt(record)
    return record, rows


def _lm_eval_task(samples: Path) -> str:
    return "reconbench_periods" if "reconbench_periods" in samples.name else "reconbench"


def _lm_eval_results(samples: Path) -> dict[str, Any]:
    """The results file that lm-eval wrote beside a samples file, if it is still there."""
    stamp = samples.stem.removeprefix(f"samples_{_lm_eval_task(samples)}_")
    for results in samples.parent.glob("*.json"):
        if stamp != samples.stem and results.stem.endswith(f"_{stamp}"):
            return read_object(results)
    return {}
