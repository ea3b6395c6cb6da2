"""Sends one request to a server, with a deadline and retries."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import aclosing
from typing import Any

from reconbench.errors import InputError, import_extra
from reconbench.prompts.episode import REJECTED_CALL
from reconbench.runner.access import Access
from reconbench.runner.chat_api import (
    BLANK,
    LONGEST_ERROR,
    WORTH_RESUMING,
    WORTH_RETRYING,
    Request,
    adapt,
    adaptation_for,
    http_error,
    is_final,
    is_out_of_credit,
    names_a_bad_key,
    read_completion,
    rejects_a_call,
    retry_after,
)

_CONNECT_S = 15
_FIRST_WAIT_S = 0.5
_LONGEST_BACKOFF_S = 30
_LONGEST_RETRY_AFTER_S = 600
_LONGEST_SEARCHED = 5000
_FAILURES_IN_A_ROW = 20
# In bytes, after decompression. A reply of 100,000 tokens has less than one MiB.
_LONGEST_REPLY = 64 * 2**20
_LONGEST_ERROR_REPLY = 2**20

# Groq sends 400, Ollama and llama.cpp 500, and Gemini 200 with a `finish_reason`.
_MAY_REJECT_A_CALL = (200, 400, 422, 500, 502)
_NO_CONNECTION = ("ConnectError", "ConnectTimeout", "ProxyError")


class _TransientError(Exception):
    """There was no reply, for a reason that says nothing about the task."""

    def __init__(self, cause: str, *, retry: bool = True, unreachable: bool = False) -> None:
        super().__init__(cause)
        self.retry = retry
        self.unreachable = unreachable


async def _limit_body(response: Any) -> None:
    """Make a response end soon after the limit, before the client reads it whole.

    The client reads errors and redirects by itself, so this has to be a hook.
    """
    whole, limit = response.aiter_bytes, _LONGEST_REPLY
    if not response.is_success:
        limit = _LONGEST_ERROR_REPLY

    async def limited(*arguments: Any) -> AsyncIterator[bytes]:
        size = 0
        async with aclosing(whole(*arguments)) as pieces:
            async for piece in pieces:
                yield piece
                if (size := size + len(piece)) > limit:
                    break
        await response.aclose()

    response.aiter_bytes = limited


class Endpoint:
    """Asks one model. `stopped` says why no more should be asked, once that is so."""

    def __init__(
        self,
        access: Access,
        body: Mapping[str, Any],
        *,
        at_desk: bool,
        timeout: float,
        retries: int,
        adapted: Iterable[str],
        on_adapting: Callable[[str], None],
    ) -> None:
        self._openai = import_extra("openai", "run")
        # The client's own retries would miss a broken reply with status 200, and its time-out,
        # which restarts with each byte, would miss a reply that trickles for ever.
        self._client = self._openai.AsyncOpenAI(
            base_url=access.url,
            api_key=access.key or "none",
            default_query=access.query,
            max_retries=0,
            timeout=self._openai.Timeout(None, connect=_CONNECT_S),
            http_client=self._openai.DefaultAsyncHttpxClient(
                event_hooks={"response": [_limit_body]}
            ),
        )
        self._access = access
        self._body = body
        self._at_desk = at_desk
        self._adapted = set(adapted)
        self._on_adapting = on_adapting
        self._timeout = timeout
        self._retries = retries
        self._not_before = 0.0
        self._reached = False
        self._failures_in_a_row = 0
        self.stopped: str | None = None

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, messages: list[dict[str, Any]], *, again: bool) -> Request:
        """Return the reply, or the failure, which is `retryable` if a resume should ask again.

        `again` says that an earlier run tried this task. Some tasks fail every time, and a resume
        meets them in a row, which is no sign that the server is down.
        """
        attempts = 0
        while True:
            while (pause := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            attempts += 1
            try:
                request = await self._attempt(messages)
            except _TransientError as failure:
                if attempts > self._retries or not failure.retry or self.stopped:
                    return {**self._give_up(failure, again), "attempts": attempts}
            else:
                if http_error(request):
                    self._count_failure(again)
                else:
                    self._failures_in_a_row = 0
                return {**request, "attempts": attempts}
            backoff = min(_FIRST_WAIT_S * 2 ** min(attempts - 1, 10), _LONGEST_BACKOFF_S)
            await asyncio.sleep(backoff * random.uniform(0.75, 1))

    async def _attempt(self, messages: list[dict[str, Any]]) -> Request:
        """Send a request once, and again at once if the server asks for it in another form."""
        create = self._client.chat.completions.with_raw_response.create
        used = set(self._adapted)
        body, sent = adapt(used, self._body, messages)
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self._timeout):
                response = await create(model=body["model"], messages=sent, extra_body=body)
        except TimeoutError:
            raise _TransientError(f"no reply within {self._timeout:g} s") from None
        except self._openai.APIStatusError as error:
            response = error.response
        except self._openai.APIConnectionError as error:
            cause = error.__cause__ or error
            raise _TransientError(
                self._brief(f"connection failed: {type(cause).__name__}: {cause}"),
                unreachable=type(cause).__name__ in _NO_CONNECTION,
            ) from None
        latency = round(time.perf_counter() - started, 3)
        self._reached = True

        if len(response.content) > _LONGEST_REPLY:
            cause = f"the reply is larger than the limit of {_LONGEST_REPLY >> 20} MiB"
            raise _TransientError(cause, retry=False)
        is_error = response.status_code >= 300
        hide, goes_on = self._access.hide, self._at_desk
        request = None if is_error else read_completion(response.content, hide, whole=goes_on)
        said = str(request["finish_reason"]) if request else response.text[:_LONGEST_SEARCHED]
        has_no_call = goes_on and not (request or BLANK).get("tool_calls")
        if has_no_call and response.status_code in _MAY_REJECT_A_CALL and rejects_a_call(said):
            call = {"name": REJECTED_CALL, "arguments": self._brief(said)}
            return {**(request or BLANK), "latency_s": latency, "tool_calls": [call]}
        if request:
            return {**request, "latency_s": latency}
        wanted = adaptation_for(said, body)
        # A 200 with choices may hold the model's own words, which ask for nothing.
        if wanted and wanted not in used and (is_error or '"choices"' not in response.text):
            if wanted not in self._adapted:
                self._adapted.add(wanted)
                self._on_adapting(wanted)
            return await self._attempt(messages)
        if not is_error:
            raise _TransientError(self._brief(f"not a finished chat completion: {response.text}"))
        return {**BLANK, "latency_s": latency, "error": self._refusal(response)}

    def _refusal(self, response: Any) -> str:
        """Return why the server refuses this very request, as for its size. Other errors raise."""
        status, access = response.status_code, self._access
        cause = self._brief(f"HTTP {status}: {response.text}")
        if status == 401 or (status == 400 and names_a_bad_key(cause)):
            raise InputError(f"{access.origin} wants a valid key in {access.key_variable}. {cause}")
        if status in (404, 405) or status < 400:
            raise InputError(
                f"{access.origin} has no such model or path. Check the model's name, and the base "
                f"URL, which usually ends in /v1. {cause}"
            )
        if is_final(status, cause):
            return cause
        if status in WORTH_RESUMING or (status not in WORTH_RETRYING and is_out_of_credit(cause)):
            raise _TransientError(cause, retry=False)
        wait = retry_after(response.headers) or 0
        if wait > _LONGEST_RETRY_AFTER_S:
            self.stopped = f"the server asks for a wait of {wait:,.0f} s"
        else:
            # A limit is on the account, so the other requests wait too.
            self._not_before = max(self._not_before, time.monotonic() + wait)
        raise _TransientError(cause)

    def _give_up(self, failure: _TransientError, again: bool) -> Request:
        if failure.unreachable and not self._reached:
            raise InputError(f"can't reach {self._access.origin}: {failure}") from None
        # An empty account fails every task, whether it was tried before or not.
        cause = str(failure)
        self._count_failure(again and not (cause.startswith("HTTP 402") or is_out_of_credit(cause)))
        return {**BLANK, "error": cause, "retryable": True}

    def _count_failure(self, again: bool) -> None:
        self._failures_in_a_row += 0 if again else 1
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            self.stopped = self.stopped or f"{_FAILURES_IN_A_ROW} requests in a row failed"

    def _brief(self, text: str) -> str:
        # Hidden before it is cut, or half a key could remain.
        return " ".join(self._access.hide_in_error(text).split())[:LONGEST_ERROR]
