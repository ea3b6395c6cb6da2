"""The `reconbench` command. A subcommand's module is imported only when it is asked for."""

import os
from importlib import import_module
from typing import Any

import click

from reconbench import __version__
from reconbench.cli.exit_status import checked_output, exit_status

# Each subcommand, in the order of --help, as "<module of this package>.<its click command>".
COMMANDS = {
    "generate": "datasets.generate",
    "verify": "datasets.verify",
    "contamination": "contamination.command",
    "show": "datasets.show",
    # A user's own bank files.
    "parse": "bank_files.parse",
    "check": "bank_files.check",
    "reconcile": "bank_files.reconcile",
    # Asking a model, or running an engine.
    "run": "models.run",
    "batch": "models.batch",
    "mcp": "models.mcp",
    "run-engine": "models.run_engine",
    # Judging its answers.
    "score": "scoring.score",
    "compare": "scoring.compare",
    "audit": "scoring.audit",
    # Data for other tools and for recipes.
    "export": "export.export",
    "freeze": "datasets.freeze",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(".")
        command: click.Command = getattr(import_module(f"reconbench.cli.{module}"), name)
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
        # OpenBLAS reserves memory for each thread as numpy loads, and spins if it gets none.
        # Our matrices are too small to gain from threads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        with checked_output():
            return super().main(*args, **options)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Generate, verify and score bank reconciliation tasks.

    Exit status: 0 fine, 1 a check failed, 2 bad input or no room in memory or on disk, 3 a fault
    in reconbench, 130 stopped by Ctrl-C.
    """
