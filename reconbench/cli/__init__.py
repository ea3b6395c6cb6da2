"""The `reconbench` command. Each subcommand is the `command` of the module of its name."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

import click

from reconbench.cli.exit_status import checked_output, exit_status

COMMANDS = (
    "generate",
    "verify",
    "contamination",
    "show",
    "parse",
    "check",
    "reconcile",
    "run",
    "batch",
    "mcp",
    "score",
    "compare",
    "audit",
    "export",
    "freeze",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"reconbench.cli.{cmd_name}").command
        return command

    # Click would end with status 1 on Ctrl-C and on a closed pipe, so both of its steps are
    # guarded from within: reading the options, which prints --help, and running the command.
    def make_context(self, *args: Any, **options: Any) -> click.Context:
        with exit_status():
            return super().make_context(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with exit_status():
            return super().invoke(ctx)

    def main(self, *args: Any, **options: Any) -> Any:
        with checked_output():
            return super().main(*args, **options)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(version("reconbench"))
def main() -> None:
    """Generate, verify and score bank reconciliation tasks.

    Exit status: 0 fine, 1 a check failed, 2 bad input or no room in memory or on disk, 3 a fault
    in reconbench, 130 stopped by Ctrl-C.
    """
