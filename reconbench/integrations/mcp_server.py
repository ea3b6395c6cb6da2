"""The desk as an MCP server on standard input and output. docs/agents.md describes it."""

import asyncio
import os
import signal
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reconbench.errors import import_extra
from reconbench.runner.journal import MCP, open_journal
from reconbench.runner.mcp_session import McpSession
from reconbench.runner.plan import plan_run

_INSTRUCTIONS = "Reconcile bank accounts, a month at a time. Begin by calling open_period."
# The client decides these settings, and the server can't see how.
_UNKNOWN = ("samples", "temperature", "max_tokens", "extra_body")


def serve(tasks: Path, out: Path, with_code: bool = False, **options: Any) -> None:
    """Serve the desk until the client leaves. `options` are those of `run`."""
    import_extra("mcp", "mcp")
    plan = plan_run(tasks, out, libraries={"mcp": version("mcp")}, tools=True, **options)
    record = {key: value for key, value in plan.record.items() if key not in _UNKNOWN}
    record |= {"tools": record["tools"] | {"max_history": None}, "channel": MCP}
    if with_code:
        record["tool_access"] = "code"
    with open_journal(out, record, plan.prompt.kind, plan.ids, False) as journal:
        session = McpSession(plan, journal)
        try:
            asyncio.run(_answer_calls(session))
        finally:
            session.leave()


async def _answer_calls(session: McpSession) -> None:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    tools = [
        types.Tool(name=one["name"], description=one["description"], input_schema=one["parameters"])
        for one in session.functions
    ]

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    # It never awaits, so calls that arrive together are made one by one.
    async def call_tool(_: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        text = session.call(request.name, request.arguments)
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=text.startswith("Error: "))

    def stop(number: int) -> None:
        # The SDK reads its input in a thread that nothing can interrupt.
        try:
            session.leave()
        finally:
            os._exit(128 + number)

    loop = asyncio.get_running_loop()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda number, _: loop.call_soon_threadsafe(stop, number))
    server = Server(
        "reconbench",
        version=version("reconbench"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
