"""A scripted agent that knows only what the tools tell it, and a server that speaks for it."""

import csv
import json
import re
from contextlib import contextmanager

import reconbench
from tests.runner.server import completion, serving


def agent():
    """Yields each turn's calls, and is sent their results. It links by reference, and errs."""
    yield [("solve", {}), ("list_items", {"side": "both"}), ("withdraw", {"row": "L1"})]
    rows, lines = (yield from _whole("ledger")), (yield from _whole("bank"))
    yield [("leave_open", {"ids": [rows[0]["id"]], "reason": "OUTSTANDING"})]
    yield [("withdraw", {"id": rows[0]["id"]}), ("read_message", {"line": lines[0]["id"]})]
    for line in lines:
        text = f"{line.get('references')} {line.get('narrative')}"
        cited = [row["id"] for row in rows if row.get("reference") and row["reference"] in text]
        if cited:
            group = {"ledger": cited, "bank": [line["id"]]}
            _, total = yield [("search", {"side": "bank", "text": line["id"]}), ("add_up", group)]
            flags = [] if re.search(r"rows: 0(\.0*)?\.\n", total) else ["AMOUNT_MISMATCH"]
            yield [("submit_group", group | {"flags": flags})]
        elif line.get("type") in ("fee", "interest"):
            yield [("leave_open", {"ids": [line["id"]], "reason": "BANK_ONLY"})]
    yield [("finish", {})]


def _whole(side):
    items = []
    while True:
        (result,) = yield [("list_items", {"side": side, "start": len(items) + 1})]
        heading, *table, _ = result.splitlines(keepends=True)
        items += csv.DictReader(table)
        if "For more" not in heading:
            return items


def turns(call):
    """Runs the agent, whose calls `call(name, arguments)` answers."""
    script, results = agent(), None
    while True:
        calls = script.send(results)
        results = [call(name, arguments) for name, arguments in calls]
        if calls[-1][0] == "finish":
            return


def at_a_plain_desk(task):
    desk = reconbench.Desk()
    desk.reset(**task)
    turns(desk)
    return desk


def next_calls(results):
    """The agent's next turn, after these results in a row."""
    script, left = agent(), list(results)
    calls = next(script)
    while left:
        taken, left = left[: len(calls)], left[len(calls) :]
        calls = script.send(taken)
    return calls


def calling(*calls, **message):
    written = [
        {"id": f"call{at}", "type": "function", "function": {"name": name, "arguments": text}}
        for at, (name, given) in enumerate(calls)
        for text in [given if isinstance(given, str) else json.dumps(given)]
    ]
    return completion(None, "tool_calls", tool_calls=written, **message)


def as_a_model(call):
    messages = call.body["messages"]
    return calling(*next_calls(one["content"] for one in messages if one["role"] == "tool"))


@contextmanager
def serving_desks(tasks, script=as_a_model):
    openings = [reconbench.Desk().reset(**task).partition(" Each call")[0] for task in tasks]

    def task_of(messages):
        opening = next(one["content"] for one in messages if one["role"] == "user")
        return next(at for at, words in enumerate(openings) if words in opening), None

    with serving([], script) as server:
        server.task_of = task_of
        yield server
