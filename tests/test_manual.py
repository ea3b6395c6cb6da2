"""The README and the tutorial do what they show, and every page's links lead somewhere."""

import re
import runpy
import shlex
import shutil
import sys
from contextlib import redirect_stdout
from io import StringIO

import pytest

import reconbench
from tests.dataset.helpers import ROOT, cli, write_shard
from tests.runner.server import serving

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python|text)\n(.*?)```", re.S)


def run_line(line, monkeypatch):
    program, *arguments = shlex.split(line, comments=True)
    if program == "reconbench":
        result = cli(*arguments)
        finds_fault = arguments[0] in ("check", "reconcile", "audit")
        assert result.exit_code in ((0, 1) if finds_fault else (0,)), f"{line}\n{result.output}"
        return result.stdout
    if program == "python":
        monkeypatch.setattr(sys, "argv", arguments)
        with redirect_stdout(StringIO()) as printed:
            runpy.run_path(arguments[0], run_name="__main__")
        return printed.getvalue()
    assert program in ("make", "source")
    return ""


def follow(page, monkeypatch, **replaced):
    """Run each block. A text block must be part of what the block before it printed."""
    printed, shown = "", 0
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        for old, new in replaced.items():
            code = code.replace(old, new)
        if language == "python":
            exec(code, {})
        elif language == "sh":
            printed = "".join(run_line(line, monkeypatch) for line in code.splitlines())
        else:
            pieces = map(re.escape, code.rstrip("\n").split("\n...\n"))
            assert re.search(".*".join(pieces), printed, re.S), f"{code}\nis not in\n{printed}"
            shown += 1
    return shown


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_readme_shows_a_real_task(clone, monkeypatch):
    (folder := clone / "exports" / "seed-7").mkdir(parents=True)
    write_shard(folder / "test-00000.jsonl", [reconbench.tasks(7, "test")[1700]])
    assert follow(ROOT / "README.md", monkeypatch) == 1


def test_the_tutorial_runs(clone, monkeypatch):
    with serving(reconbench.tasks(7, "test")[:20]) as server:
        replaced = {"http://localhost:8000/v1": server.url}
        assert follow(ROOT / "docs" / "tutorial.md", monkeypatch, **replaced) == 8
    metrics = reconbench.score("data", "answers.jsonl", baseline=None)["metrics"]
    assert 0.3 < metrics["accuracy"]["value"] < 0.5 and metrics["skill"]["value"] < -2


@pytest.mark.parametrize("name", ["agents.md", "api.md", "datasets.md", "prompts.md"])
def test_a_pages_opening_example_runs(clone, name):
    language, code = BLOCK.search((ROOT / "docs" / name).read_text("utf-8")).groups()
    with redirect_stdout(StringIO()) as printed:
        exec(code, {})
    assert language == "python" and printed.getvalue()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (link or page.name)
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), f"{link}#{anchor}"
    for path in re.findall(r"`((?:reconbench|tests|schemas|seeds|examples|docs)/[\w./-]*)`", text):
        assert (ROOT / path).exists(), path
    assert page.parent == ROOT or f"docs/{page.name}" in PAGES[0].read_text("utf-8")
