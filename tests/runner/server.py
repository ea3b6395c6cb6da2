"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import reconbench


@dataclass
class Reply:
    """`fault` is "hang", "drop" (no reply), or "trickle" or "flood" (a body that never ends)."""

    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    fault: str | None = None


def completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    head = {"id": "reply", "object": "chat.completion", "created": 1, "model": "served"}
    return Reply(json.dumps({**head, "choices": [choice], "usage": usage}))


def failure(status, message="trouble", **headers):
    names = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(json.dumps({"error": {"message": message}}), status, names)


def answer(label, confidence=0.75):
    return completion(json.dumps({"label": label, "confidence": confidence}))


@dataclass
class Call:
    """One request: for the task at `index`, and the `nth` for that task, both from 0."""

    index: int
    nth: int
    label: str
    body: dict
    path: str
    authorization: str | None
    time: float


class Server(ThreadingHTTPServer):
    def __init__(self, tasks, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.calls = []
        self.lock = threading.Lock()
        self.released = threading.Event()
        self.known = {
            reconbench.messages(task, view=view)[1]["content"]: (index, task.get("label"))
            for index, task in enumerate(tasks)
            for view in ("wire", "fields")
        }

    def task_of(self, messages):
        """The index and label of the task that is asked."""
        return self.known[_question(messages[-1]["content"])]

    @property
    def asked(self):
        return Counter(call.index for call in self.calls)


def _question(content):
    """Without the system's text, where that opens the user's message."""
    return content[content.index("Policy: ") :]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "messages" not in body:
            return self.send(failure(404, "no such path"))
        index, label = server.task_of(body["messages"])
        with server.lock:
            seen = (body, self.path, self.headers["Authorization"], time.monotonic())
            call = Call(index, server.asked[index], label, *seen)
            server.calls.append(call)
        with suppress(OSError):
            self.send(server.script(call))
        return None

    def send(self, reply):
        if reply.fault == "hang":
            self.server.released.wait(60)
        if reply.fault in ("hang", "drop"):
            return
        data = reply.body if isinstance(reply.body, bytes) else reply.body.encode()
        length = 10**6 if reply.fault == "trickle" else len(data)
        self.send_response(reply.status)
        sent = {"Content-Type": "application/json", "Content-Length": length, **reply.headers}
        if reply.fault == "flood":
            del sent["Content-Length"]
        for name, value in sent.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)
        while reply.fault == "flood":
            self.wfile.write(b"x" * 2**16)
        while reply.fault == "trickle" and not self.server.released.wait(0.02):
            self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@contextmanager
def serving(tasks, script=lambda call: answer(call.label)):
    server = Server(tasks, script)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.released.set()
        server.shutdown()
        server.server_close()
