"""Fixtures for the tests that drive the program. `meson test` sets $FORESTBENCH."""

import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def source():
    """The top of the source tree."""
    return SOURCE


@pytest.fixture(scope="session")
def program():
    """The path of the program under test."""
    path = Path(os.environ.get("FORESTBENCH", SOURCE / "build" / "forestbench")).resolve()
    assert path.is_file(), f"{path} is not built; run scripts/test, or set $FORESTBENCH"
    return path


@pytest.fixture(scope="session")
def forestbench(program, tmp_path_factory):
    """Runs the program, checks its exit status, and returns the CompletedProcess.

    `status=None` accepts any exit status, `env` adds variables, and other keywords go to
    subprocess.run. The user's own cache and data folder are out of its sight.
    """
    scratch = tmp_path_factory.mktemp("home")
    base = {name: value for name, value in os.environ.items() if name != "FORESTBENCH_DATA"}
    base["XDG_CACHE_HOME"] = str(scratch / "cache")

    def run(*arguments, status=0, env=None, **keywords):
        keywords = {"cwd": scratch, "timeout": 300, "stdout": subprocess.PIPE, **keywords}
        done = subprocess.run(
            [program, *map(str, arguments)],
            env=base | {name: str(value) for name, value in (env or {}).items()},
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            check=False,
            **keywords,
        )
        assert status in (None, done.returncode), f"exit status {done.returncode}:\n{done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data. Skips the test without it."""
    folder = os.environ.get("FORESTBENCH_SHARED")
    if not folder:
        pytest.skip("$FORESTBENCH_SHARED does not name the reference data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def info(forestbench):
    """The `key: value` lines of `forestbench info`."""
    lines = forestbench("info").stdout.splitlines()
    return dict(line.split(": ", 1) for line in lines if ": " in line and line[0] != " ")


@pytest.fixture(scope="session")
def methods(forestbench):
    """The names of the methods that can run here."""
    rows = [line.split() for line in forestbench("info").stdout.splitlines()]
    return [row[0] for row in rows if row[1:2] == ["available:"]]


@pytest.fixture(scope="session")
def own_methods(forestbench):
    """The methods of the haar and ranking studies that can run here, by their first word."""
    rows = [line.split() for line in forestbench("info").stdout.splitlines()]
    names = [row[0] for row in rows if row[1:2] == ["runs:"]]
    return {word: [name for name in names if name.startswith(word)] for word in ("haar", "rank")}


@pytest.fixture(scope="session")
def gpu(methods):
    """Skips the test without a GPU; fails it instead if $FORESTBENCH_REQUIRE_GPU is set."""
    if not any("cuda" in method for method in methods):
        if os.environ.get("FORESTBENCH_REQUIRE_GPU"):
            pytest.fail("$FORESTBENCH_REQUIRE_GPU is set, but no GPU method can run")
        pytest.skip("no GPU")
