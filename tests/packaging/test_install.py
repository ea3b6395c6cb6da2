"""An installed reconbench works outside the checkout, and starts quickly."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

import reconbench
from reconbench.cli import COMMANDS
from tests.dataset.helpers import ROOT, contents, size_options

SIZES = {"train": 20, "validation": 4, "test": 20, "contrast": 10}
LIBRARIES = ("stdlib", "purelib", "platlib")
HEAVY = {
    *("dask", "datasets", "datasketch", "distributed", "faker", "huggingface_hub", "inspect_ai"),
    *("lm_eval", "lxml", "numpy", "openai", "pyarrow", "scipy", "sklearn", "torch", "xmlschema"),
}
HELP = f"""
import sys
from click.testing import CliRunner
from reconbench.cli import main
for command in [[], *([name] for name in {COMMANDS})]:
    assert CliRunner().invoke(main, [*command, "--help"]).exit_code == 0, command
print(*sys.modules)
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def uv():
    if found := shutil.which("uv", path=ROOT / ".tools" / "bin") or shutil.which("uv"):
        return found
    return pytest.skip("needs uv, which `make test` installs")


@pytest.fixture
def repository(tmp_path):
    """A new git repository of what a commit of the working tree would hold."""
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("needs git and a checkout")
    folder = tmp_path / "repository"
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, folder / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run("git", *author, *arguments, cwd=folder)
    return folder


@pytest.mark.posix
@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_generates_the_same_bytes(uv, repository, tmp_path, kind):
    # The build backend and the dependencies are this environment's, so no index is needed.
    offline = ("--offline", "--no-cache", "--no-build-isolation", "--python", sys.executable)
    if kind == "wheel":
        run(uv, "build", *offline, "--out-dir", tmp_path, repository)  # By way of the sdist.
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{repository.as_uri()}"
    run(uv, "pip", "install", *offline, "--no-deps", "--target", tmp_path / "site", package)
    shutil.rmtree(repository)

    # -S leaves out the path file through which this environment finds the checkout.
    path = os.pathsep.join([str(tmp_path / "site"), *map(sysconfig.get_path, LIBRARIES)])
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}}
    seeds = "from reconbench.resources import SEEDS; print(SEEDS)"
    assert run(sys.executable, "-S", "-c", seeds, **outside).startswith(str(tmp_path / "site"))
    command = (sys.executable, "-S", tmp_path / "site" / "bin" / "reconbench")
    run(
        *command, "generate", "--seed=7", "--out=there", "--jobs=1", *size_options(SIZES), **outside
    )
    run(*command, "verify", "there", "--jobs=1", "--second-opinion=none", **outside)

    reconbench.generate(tmp_path / "here", seed=7, sizes=SIZES, jobs=1)
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


def test_help_imports_no_heavy_library():
    imported = set(run(sys.executable, "-c", HELP).split())
    assert {f"reconbench.cli.{home.split('.')[0]}" for home in COMMANDS.values()} <= imported
    assert HEAVY.isdisjoint(imported)


def test_every_public_name_loads():
    for name in reconbench.__all__:
        assert not isinstance(getattr(reconbench, name), type(sys)), f"{name} is a module"
