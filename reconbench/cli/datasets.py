"""The commands that make and inspect datasets: generate, verify, show and freeze."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import click

from reconbench.errors import InputError
from reconbench.registry import kind_of
from reconbench.resources import BUNDLED_RECIPES
from reconbench.terminal import (
    jobs_option,
    json_option,
    printable,
    progress_bar,
    say,
    say_json,
)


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
@click.option("--seed", type=int, help="With the recipe and generator version, fixes the bytes.")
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
def generate(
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
    from reconbench.dataset import generation
    from reconbench.storage.manifest import kind_in

    replaced, is_new_secret = _other_version_in(out), secret and not secret.exists()
    try:
        with progress_bar("Generating") as progress:
            result = generation.generate(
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
        if is_new_secret:
            say(f"There was no file {secret}, so it was made, with a new random secret in it.")
        if secret:
            say(f"Keep {secret} safe. Publish only its SHA-256: {result['secret_sha256']}")
        if result["resumed"]:
            say(f"{result['resumed']:,} of them were kept from a run that had stopped.")
        if replaced:
            say(f"The tasks that these replace can't be drawn again: {replaced}.")
        redrawn = (
            f"{kind_in(result).maker.redrawn_part.capitalize()} redrawn: {result['redraws']:,}"
        )
        say(f"The verifier agrees on every task. {redrawn}.")
    if excess := generation.too_many_redraws(result):
        bug = "The answers hold, but the mix may be skewed; this is a bug in reconbench."
        say(f"FAILED: {excess}. {bug}", err=True)
        raise SystemExit(1)


def _other_version_in(folder: Path) -> str | None:
    """Say which reconbench made the dataset in a folder, unless it has our generator version."""
    from reconbench.storage.manifest import kind_in, read_manifest

    try:
        manifest = read_manifest(folder)
        return kind_in(manifest).maker.other_version(manifest["generator_version"])
    except InputError:
        return None


_SHOWN = 200


@click.command("verify")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.option(
    "--xsd-dir",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Validate XML against the official schemas in this folder, not our profiles.",
)
@click.option(
    "--second-opinion",
    type=click.Choice(["sample", "all", "none"]),
    default="sample",
    is_flag=False,
    flag_value="all",
    show_default=True,
    help="Which XML messages xmlschema validates as well as lxml. It is far slower.",
)
@click.option("--regenerate", is_flag=True, help="Also compare every task with a new draw of it.")
@click.option(
    "--secret", type=click.Path(path_type=Path), metavar="FILE", help="A sealed dataset's secret."
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="Save the report as JSON."
)
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on Dask; its workers must share TASKS.")
@json_option
def verify(
    tasks: Path,
    xsd_dir: Path | None,
    second_opinion: Literal["sample", "all", "none"],
    regenerate: bool,
    secret: Path | None,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Recompute every answer, signature and shard hash.

    TASKS is a dataset folder, a downloaded export or one file of rows. Exit status 1 names each
    task that is wrong.
    """
    from reconbench.dataset import verification
    from reconbench.storage.jsonl import object_pieces
    from reconbench.storage.reports import VERIFICATION

    if out:
        VERIFICATION.check(out, [tasks, secret])
    with progress_bar("Verifying") as progress:
        report = verification.verify(
            tasks,
            xsd_dir=xsd_dir,
            second_opinion=second_opinion,
            regenerate=regenerate,
            secret=secret,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if out:
        VERIFICATION.save(out, object_pieces(report))
    if as_json:
        say_json(report)
    else:
        _say_report(report)
    if not report["ok"]:
        raise SystemExit(1)


def _say_report(report: Mapping[str, Any]) -> None:
    for problem in report["problems"][:_SHOWN]:
        place = [problem["file"]]
        if problem["line"] is not None:
            place.append(f"line {problem['line']}")
        if problem["id"] is not None:
            place.append(f"task {problem['id']}")
        say(printable(f"{', '.join(place)}: {problem['detail']}"))
    if report["problem_count"] > _SHOWN:
        say(f"... and {report['problem_count'] - _SHOWN:,} more.")
    for note in report["notes"]:
        say(printable(f"Note: {note}"))

    say(
        f"Messages validated: {report['messages_validated']:,} "
        f"({report['second_opinions']:,} by xmlschema too)."
    )
    if report["shards"]:
        say(f"Shard hashes that match: {report['shards_matched']:,} of {report['shards']:,}.")
    verdict = "Verified" if report["ok"] else f"FAILED. Problems: {report['problem_count']:,}"
    say(f"{verdict}. The verifier agrees on {report['agreed']:,} of {report['tasks']:,} tasks.")


@click.command("show")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.argument("task_id", metavar="ID")
@click.argument("predictions", required=False, type=click.Path(path_type=Path))
@json_option
def show(tasks: Path, task_id: str, predictions: Path | None, as_json: bool) -> None:
    """Print one task, with the evidence for its answer, and what PREDICTIONS get wrong in it."""
    from reconbench.dataset import reading

    task = reading.show(tasks, task_id, predictions)
    if as_json:
        say_json(task)
        return
    if "evidence" in task:
        kind_of(task).printing.task(task)
    if "wrong_cases" in task:
        from reconbench.scoring.wrong_cases import say_cases

        cases = task["wrong_cases"]
        cost = sum(case["cost"] for case in cases)
        say(f"\nWrong cases: {len(cases):,}, which cost {cost:g} reviews.")
        say_cases(cases)


@click.command("freeze")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="Folder to write to.")
@click.option("--locale", "locales", multiple=True, help="A Faker locale, such as pt_BR. Repeats.")
@click.option("--calendars", is_flag=True, help="Freeze the settlement calendars too.")
@json_option
def freeze(out: Path, locales: tuple[str, ...], calendars: bool, as_json: bool) -> None:
    """Freeze party names and calendars for a recipe's `vocabulary`."""
    import reconbench

    files = [str(path) for path in reconbench.freeze(out, locales=locales, calendars=calendars)]
    if as_json:
        say_json({"files": files})
    else:
        say("\n".join(f"Wrote {file}" for file in files))
