"""The counts that `run` and the batch functions return."""

from collections import Counter

from reconbench.prompts.replies import is_cut_off
from reconbench.runner.journal import Journal
from reconbench.runner.results import RunResult


def summary(out: str, journal: Journal, resumed: int, stopped: str | None = None) -> RunResult:
    kind, rows, at_desk = journal.kind, journal.rows.values(), journal.record.get("tools")
    requests = [request for row in rows for request in row["requests"]]
    votes = [] if at_desk else [kind.prompting.read_request(request) for request in requests]
    errors = [request for request in requests if request.get("error")]
    failed = sum(bool(request.get("retryable")) for request in errors)
    is_whole = len(rows) == len(journal.ids) and not (failed or stopped)
    result: RunResult = {
        "out": out,
        "ok": is_whole and len(errors) < len(requests),
        "tasks": len(journal.ids),
        "recorded": len(rows),
        "resumed": resumed,
        "answered": sum(row.get(kind.answer_column) is not None for row in rows),
        "requests": {
            "total": len(requests),
            "parsed": sum(vote.answer is not None for vote in votes),
            "parsed_strictly": sum(vote.strict for vote in votes),
            "cut_off": sum(map(is_cut_off, requests)),
            "refused": len(errors) - failed,
            "failed": failed,
        },
        "last_error": errors[-1]["error"] if errors else None,
        "stopped": stopped,
        "adapted": list(journal.record.get("adapted") or ()),
    }
    if at_desk:
        result["steps"] = sum(row.get("steps") or 0 for row in rows)
        result["ended"] = dict(Counter(str(row.get("ended")) for row in rows))
    return result
