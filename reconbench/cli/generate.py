from pathlib import Path

import click

from reconbench.resources import BUNDLED_RECIPES
from reconbench.terminal import jobs_option, json_option, progress_bar, say, say_json


def _sizes(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for value in values:
        split, _equals, count = value.partition("=")
        try:
            sizes[split.strip()] = int(count)
        except ValueError:
            raise click.BadParameter(f"{value!r} is not SPLIT=N, such as test=500") from None
    return sizes


@click.command("generate")
@click.option("--seed", type=int, help="The same seed gives the same bytes.")
@click.option(
    "--secret",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Seal the dataset: take a secret seed from this file, which is made if it is not there.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="Where to write."
)
@click.option(
    "--recipe",
    default="default",
    metavar="FILE",
    help=f"A TOML recipe, or a bundled one: {', '.join(BUNDLED_RECIPES)}.",
)
@click.option("--difficulty", type=float, help="From 0 to 1, in place of the recipe's range.")
@click.option(
    "--size",
    "sizes",
    multiple=True,
    callback=_sizes,
    metavar="SPLIT=N",
    help="The size of one split; 0 leaves it out. May be repeated.",
)
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on Dask; its workers must share DIR.")
@json_option
def command(
    seed: int | None,
    secret: Path | None,
    out: Path,
    recipe: str,
    difficulty: float | None,
    sizes: dict[str, int],
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Write a dataset of verified tasks.

    If it is stopped, the same command resumes from the finished shards.
    """
    if seed is None and secret is None:
        raise click.UsageError("Missing option '--seed'.")
    from reconbench.dataset.generation import generate, redraw_excess
    from reconbench.storage.manifest import kind_in

    try:
        with progress_bar("Generating") as progress:
            result = generate(
                out,
                seed=seed,
                secret=secret,
                recipe=recipe,
                difficulty=difficulty,
                sizes=sizes,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        say("Stopped. The same command resumes from the finished shards.", err=True)
        raise SystemExit(130) from None

    if as_json:
        say_json(result)
    else:
        origin = "a secret seed" if secret else f"seed {seed}"
        splits = ", ".join(f"{split} {count:,}" for split, count in result["counts"].items())
        say(f"Wrote {result['tasks']:,} tasks of {origin} to {out}: {splits}.")
        if secret:
            say(f"Keep {secret} safe. Publish only its SHA-256: {result['secret_sha256']}")
        if result["resumed"]:
            say(f"{result['resumed']:,} of them were kept from a run that had stopped.")
        redrawn = (
            f"{kind_in(result).maker.redrawn_part.capitalize()} redrawn: {result['redraws']:,}"
        )
        say(f"The verifier agrees on every task. {redrawn}.")
    if excess := redraw_excess(result):
        bug = "The answers hold, but the mix may be skewed; this is a bug in reconbench."
        say(f"FAILED: {excess}. {bug}", err=True)
        raise SystemExit(1)
