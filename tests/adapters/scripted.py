"""The scripted policy in the forms that the adapters take."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reconbench.kinds.period import KIND
from reconbench.runner.workspace import write_files
from tests.runner.server import Reply, completion, serving

POLICY = Path(__file__).with_name("policy.py")
POLICY_COMMAND = f"python3 -c {shlex.quote(POLICY.read_text('utf-8'))}"
# So that `python3` is the one that runs the tests.
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])


def replies(tasks):
    """Return the text of the policy's answer, by task."""
    found = {}
    for task in tasks:
        with TemporaryDirectory() as folder:
            write_files(Path(folder), KIND.maker.as_files(task))
            subprocess.run([sys.executable, "-S", POLICY, folder], check=True)
            found[task["id"]] = (Path(folder) / "answer.json").read_text("utf-8")
    return found


def shell_agent(command):
    """Return a server's script for an agent that runs one command, and then stops."""

    def script(call):
        if any(message["role"] == "tool" for message in call.body["messages"]):
            return completion("Done.")
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        calls = [{"id": "call00001", "type": "function", "function": function}]
        return completion(None, "tool_calls", tool_calls=calls)

    return script


def _as_asked(call, reply):
    """Send a reply as a stream of one chunk, to a client that wants a stream."""
    if not call.body.get("stream"):
        return reply
    chunk = json.loads(reply.body) | {"object": "chat.completion.chunk"}
    (choice,) = chunk["choices"]
    choice["delta"] = choice.pop("message")
    for at, made in enumerate(choice["delta"].get("tool_calls", ())):
        made["index"] = at
    events = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
    return Reply(events, headers={"Content-Type": "text/event-stream"})


@contextmanager
def serving_agent(script):
    with serving([], lambda call: _as_asked(call, script(call))) as server:
        server.task_of = lambda messages: (0, None)
        yield server
