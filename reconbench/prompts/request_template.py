"""All that a run or a harness sends with each task: prompt, worked examples, schema and tools."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for

from reconbench.arguments import as_flag, as_path, as_whole_number
from reconbench.errors import InputError
from reconbench.prompts.episode import DeskSettings, desk_settings
from reconbench.prompts.prompt import Prompt, chats_sha256, load_prompt
from reconbench.prompts.prompting import CONFIDENCE
from reconbench.registry import Kind, Row, kind_of
from reconbench.storage.jsonl import StrPath, read_object
from reconbench.storage.tasks import read_tasks

# It takes the columns that are needed, and returns the tasks.
TaskSource = Callable[[Iterable[str]], Iterable[Row]]

# Examples come from so many first tasks of train, so that a longer split gives the same ones.
_EXAMPLE_CANDIDATES = 200
_OUR_SCHEMA = "default"


@dataclass(frozen=True)
class RequestTemplate:
    """`record` is its part of a run.json. `desk` is None where a task is one question."""

    prompt: Prompt
    response_format: dict[str, Any] | None
    desk: DeskSettings | None
    record: dict[str, Any]


def stored_tasks(path: StrPath, split: str) -> TaskSource:
    return lambda columns: read_tasks(path, split, required=("id", *columns))


def request_template(
    kind: Kind,
    asked: TaskSource,
    train: TaskSource,
    *,
    view: str = "wire",
    prompt: StrPath = "default",
    costs: Mapping[str, float] | None = None,
    shots: int = 0,
    shots_from: StrPath | None = None,
    shots_seed: int = 0,
    answer_schema: StrPath | None = None,
    tools: bool = False,
    max_steps: int | None = None,
    max_history: int | None = None,
    resumed: Mapping[str, Any] | None = None,
) -> RequestTemplate:
    """Check the options of `run` that say what is asked, and build the template from them.

    `resumed` is the record of a run that goes on, which keeps the prompt and schema that it had.
    """
    shots, seed = as_whole_number("shots", shots), as_whole_number("shots_seed", shots_seed)
    tools = as_flag("tools", tools)
    if not shots and (shots_from is not None or seed):
        raise InputError("--shots-from and --shots-seed need --shots")
    if not tools and (max_steps, max_history) != (None, None):
        raise InputError("--max-steps and --max-history need --tools")
    if tools and (shots or answer_schema is not None):
        raise InputError("--shots and --answer-schema are for one reply, and --tools takes neither")
    had_prompt, had_schema = (
        ((resumed or {}).get(key) or {}).get("sha256") for key in ("prompt", "answer_schema")
    )
    chosen = load_prompt(kind, view, prompt, costs, tools=tools, recorded_sha256=had_prompt)
    record: dict[str, Any] = {"prompt": chosen.record(), "view": chosen.view}
    if shots:
        source = train if shots_from is None else stored_tasks(shots_from, "train")
        try:
            examples = _choose_examples(chosen, source(chosen.example_columns), shots, seed)
        except InputError as error:
            cause = f"no examples can be taken from train: {error.cause}; see --shots-from"
            raise InputError(cause, error.path, error.line) from None
        chosen = chosen.with_examples(examples, asked(chosen.columns))
        ids, sha256 = [task["id"] for task in examples], chats_sha256([list(chosen.examples)])
        record["shots"] = {"ids": ids, "seed": seed, "sha256": sha256}
    response_format = desk = None
    if answer_schema is not None:
        forms = list(_response_formats(chosen, answer_schema))
        kept = (form for form in forms if form[1]["sha256"] == had_schema)
        response_format, record["answer_schema"] = next(kept, forms[0])
    if tools and kind.prompting.desk:
        desk = desk_settings(kind.prompting.desk, max_steps, max_history)
        record["tools"] = desk.record()
    record["tool_access"] = "desk" if desk else "none"
    return RequestTemplate(chosen, response_format, desk, record)


def _choose_examples(prompt: Prompt, train: Iterable[Row], shots: int, seed: int) -> list[Row]:
    """Choose worked examples, each next one from the classes that have been shown least."""
    kind, pool = prompt.kind, list(islice(train, max(_EXAMPLE_CANDIDATES, shots)))
    if pool and kind_of(pool[0]) is not kind:
        raise InputError(f"examples of {kind.name} tasks can't be {kind_of(pool[0]).name} tasks")
    if len(pool) < shots:
        raise InputError(f"{shots} examples are asked for, and train has {len(pool)} tasks")
    pool.sort(key=lambda task: sum(map(len, prompt.task_text(task))))
    del pool[max(shots, math.ceil(kind.prompting.example_share * len(pool))) :]
    pool.sort(key=lambda task: hashlib.sha256(f"{seed} {task['id']}".encode()).digest())

    def classes(task: Row) -> list[str]:
        return sorted(set(kind.classes(task)))

    chosen: list[Row] = []
    shown: Counter[str] = Counter()
    while len(chosen) < shots:
        best = max(pool, key=lambda task: sum(2.0 ** -shown[name] for name in classes(task)))
        pool.remove(best)
        chosen.append(best)
        shown.update(classes(best))
    return chosen


def _response_formats(
    prompt: Prompt, source: StrPath
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield a request's `response_format` with its entry in the record, and then older forms."""
    if source == _OUR_SCHEMA:
        name, schema = _OUR_SCHEMA, prompt.kind.prompting.answer_schema(prompt.asks)
        wrappers = [{"schema": schema, "strict": True}]
        if CONFIDENCE in schema["properties"]:
            # Stored runs have these bounds, which Claude refuses.
            bounded = deepcopy(schema)
            bounded["properties"][CONFIDENCE] |= {"minimum": 0, "maximum": 1}
            wrappers.append({"schema": bounded, "strict": True})
    else:
        path = as_path("answer_schema", source)
        name, wrappers = f"file:{path.name}", [_read_schema(path)]
    for wrapper in wrappers:
        sent = {"type": "json_schema", "json_schema": {"name": "answer", **wrapper}}
        # The keys are not sorted: a server writes them in this order, so it changes the replies.
        yield sent, {"name": name, "sha256": hashlib.sha256(json.dumps(sent).encode()).hexdigest()}


def _read_schema(path: StrPath) -> dict[str, Any]:
    """Read a bare JSON Schema, or one in either of OpenAI's two wrappers."""
    written = read_object(path)
    if isinstance(written.get("json_schema"), dict):
        written = written["json_schema"]
    wrapper = written if isinstance(written.get("schema"), dict) else {"schema": written}
    schema = wrapper["schema"]
    try:
        json.dumps(wrapper, allow_nan=False)
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise InputError(f"not a JSON Schema: {error.message:.200}", path) from None
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"not a JSON Schema: {error}", path) from None
    if not schema.keys() & {"type", "properties", "enum", "$ref", "anyOf", "oneOf", "allOf"}:
        raise InputError("not a JSON Schema of a reply: it has no `type` or `properties`", path)
    return wrapper
