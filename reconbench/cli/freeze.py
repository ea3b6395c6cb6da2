from pathlib import Path

import click

from reconbench.terminal import json_option, say, say_json


@click.command("freeze")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="Folder to write to.")
@click.option("--locale", "locales", multiple=True, help="A Faker locale, such as pt_BR. Repeats.")
@click.option("--calendars", is_flag=True, help="Freeze the settlement calendars too.")
@json_option
def command(out: Path, locales: tuple[str, ...], calendars: bool, as_json: bool) -> None:
    """Freeze party names and calendars for a recipe's `vocabulary`."""
    from reconbench.generator.freezing import freeze

    files = [str(path) for path in freeze(out, locales=locales, calendars=calendars)]
    if as_json:
        say_json({"files": files})
    else:
        say("\n".join(f"Wrote {file}" for file in files))
