"""The set-up scripts, against stand-ins for the package tools, and the count of tests."""

import json
import shutil
import subprocess
import sys

import pytest

STAND_INS = {
    "dpkg-query": 'case " $MISSING " in *" $4 "*) exit 1 ;; esac; echo "ii "',
    "apt-get": 'echo "$*" >>"$LOG"; case " $* " in *" $BROKEN "*) exit 100 ;; esac',
    "sudo": 'exec "$@"',
}


@pytest.fixture
def install(source, tmp_path):
    """Runs install_packages with only `tools` at hand; returns its messages and apt-get's calls."""

    def run(tools=STAND_INS, **variables):
        for name in ("dirname", "env"):
            (tmp_path / name).symlink_to(shutil.which(name))
        for name, body in tools.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        log = tmp_path / "log"
        log.touch()
        script = 'set -euo pipefail; source "$0"; install_packages build optional'
        done = subprocess.run(
            [shutil.which("bash"), "-c", script, source / "scripts/setup.sh"],
            env={"PATH": tmp_path, "LOG": log, "MISSING": "", "BROKEN": "-", **variables},
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stderr, log.read_text().splitlines()

    return run


def test_nothing_missing_means_no_apt(install):
    assert install() == ("", [])


def test_missing_packages_are_named_and_installed(install):
    messages, calls = install(MISSING="libbz2-dev gnuplot-nox clang-tidy")
    assert messages == "Installing: libbz2-dev gnuplot-nox\n"
    assert calls[0].endswith("update")
    assert calls[1].endswith("libbz2-dev gnuplot-nox")


def test_a_command_from_elsewhere_will_do(install):
    assert install({**STAND_INS, "gnuplot": "true"}, MISSING="gnuplot-nox") == ("", [])


def test_one_broken_package_does_not_stop_the_rest(install):
    messages, calls = install(MISSING="libbz2-dev gnuplot-nox", BROKEN="gnuplot-nox")
    assert "Could not install gnuplot-nox" in messages
    assert any(call.endswith("libbz2-dev") for call in calls)


def test_installing_can_be_forbidden(install):
    messages, calls = install(MISSING="libbz2-dev", FORESTBENCH_NO_INSTALL="1")
    assert "apt-get install libbz2-dev" in messages
    assert calls == []


def test_other_systems_get_the_list(install):
    messages, _ = install({})
    assert "not Debian" in messages
    assert "libbz2-dev" in messages


def cmocka(**outcomes):
    return "".join(f"[ RUN      ] {name}\n[{word:>9} ] {name}\n" for name, word in outcomes.items())


@pytest.mark.parametrize(
    ("result", "output", "counts"),
    [
        ("OK", cmocka(a="OK", b="SKIPPED") + "[  SKIPPED ] b\n", (1, 0, 1)),
        ("FAIL", cmocka(a="FAILED", b="OK") + "[  FAILED  ] a\n", (1, 1, 0)),
        ("TIMEOUT", cmocka(a="OK") + "[ RUN      ] b\n", (1, 1, 0)),
        ("FAIL", "1 failed, 7 passed, 2 skipped, 1 warning, 1 error in 0.52s\n", (7, 2, 2)),
        ("SKIP", "", (0, 0, 1)),
    ],
)
def test_counting(source, tmp_path, result, output, counts):
    log = tmp_path / "testlog.json"
    log.write_text(json.dumps({"result": result, "stdout": output}) + "\n")
    command = [sys.executable, source / "scripts/count_tests.py", log]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout == "{} passed, {} failed, {} skipped\n".format(*counts)
    assert done.returncode == (counts[1] > 0)
