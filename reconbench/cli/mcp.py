from pathlib import Path
from typing import Any

import click

from reconbench.cli import run_options as shared


@click.command("mcp", context_settings={"show_default": True})
@shared.task_options
@click.option("--model", default="mcp-agent", help="For the record: the agent's name.")
@shared.max_steps_option
@shared.record_options
def command(tasks: Path, out: Path, **options: Any) -> None:
    """Serve the desk to an MCP client over stdio, and record its work as a run.

    The client starts this command. Started again, it goes on where the agent stopped.
    """
    from reconbench.integrations.mcp_server import serve

    serve(tasks, out, **options)
