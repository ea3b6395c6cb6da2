import json
from pathlib import Path

import reconbench as rb
from tests.runner.server import completion


def finished_batch(tasks):
    """Writes the run `batch` of one request, and its reply as `output.jsonl`."""
    result = rb.write_batch(tasks, model="m", out="batch", limit=1)
    request = json.loads(Path(result["files"][0]).read_bytes())
    response = {"status_code": 200, "body": json.loads(completion("{}").body)}
    reply = {"custom_id": request["custom_id"], "response": response}
    Path("output.jsonl").write_text(json.dumps(reply), encoding="utf-8")
    return result
