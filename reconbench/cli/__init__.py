"""The `reconbench` command. Each subcommand is the `command` of the module of its name."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

import click

from reconbench.cli.terminal import printable
from reconbench.errors import ReconbenchError

COMMANDS = (
    "generate",
    "verify",
    "contamination",
    "show",
    "parse",
    "check",
    "run",
    "score",
    "compare",
    "audit",
    "export",
    "freeze",
)


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"reconbench.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ReconbenchError, OSError) as error:
            raise _BadInput(printable(str(error), keep_newlines=True)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(version("reconbench"))
def main() -> None:
    """Generate, verify and score bank reconciliation tasks.

    Exit status: 0 fine, 1 a check failed, 2 bad input.
    """
