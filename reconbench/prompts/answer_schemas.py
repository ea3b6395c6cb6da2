"""A JSON Schema for the reply, as the `response_format` of a request."""

import hashlib
import json
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for

from reconbench.arguments import as_path
from reconbench.errors import InputError
from reconbench.prompts.wording import Wording
from reconbench.storage.jsonl import StrPath, read_object

OURS = "default"


def response_format(wording: Wording, source: StrPath) -> tuple[dict[str, Any], dict[str, Any]]:
    """What is sent, and its entry in a run's record."""
    if source == OURS:
        name = OURS
        wrapper = {"schema": wording.kind.prompting.answer_schema(wording.asks), "strict": True}
    else:
        path = as_path("answer_schema", source)
        name, wrapper = f"file:{path.name}", _read(path)
    sent = {"type": "json_schema", "json_schema": {"name": "answer", **wrapper}}
    # The keys are not sorted: a server writes them in this order, so it changes the replies.
    return sent, {"name": name, "sha256": hashlib.sha256(json.dumps(sent).encode()).hexdigest()}


def _read(path: StrPath) -> dict[str, Any]:
    """A bare schema, or one in either of OpenAI's two wrappers."""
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
