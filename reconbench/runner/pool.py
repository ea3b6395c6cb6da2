"""Ask for many tasks at once, from a script or from a notebook."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from reconbench.runner.endpoint import Endpoint
from reconbench.runner.journal import Journal

Question = tuple[str, list[dict[str, str]]]


async def ask_all(
    questions: Iterator[Question],
    endpoint: Endpoint,
    journal: Journal,
    *,
    samples: int,
    concurrency: int,
    on_finish: Callable[[], None],
) -> None:
    async def work() -> None:
        for task_id, messages in questions:
            # Samples are separate requests, since many servers ignore `n`.
            requests = journal.replies(task_id)
            while len(requests) < samples:
                if endpoint.stopped:
                    return
                requests.append(await endpoint.ask(messages, again=journal.was_tried(task_id)))
                if len(requests) < samples:
                    journal.keep(task_id, requests)
            journal.finish(task_id, requests)
            on_finish()

    workers = [asyncio.create_task(work()) for _ in range(concurrency)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
        await endpoint.close()


def wait_for(job: Coroutine[Any, Any, None]) -> None:
    """Run `job` to its end. It gets a thread, since a notebook's own event loop is running."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(job)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)
                thread.submit(loop.run_until_complete, loop.shutdown_asyncgens())
    finally:
        loop.close()
