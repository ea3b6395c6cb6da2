"""Ask for many tasks at once, from a script or from a notebook."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from reconbench.runner.endpoint import Endpoint


async def ask_all(
    tasks: Iterator[Any], ask: Callable[[Any], Awaitable[None]], endpoint: Endpoint, at_once: int
) -> None:
    async def work() -> None:
        for task in tasks:
            await ask(task)
            if endpoint.stopped:
                return

    workers = [asyncio.create_task(work()) for _ in range(at_once)]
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
