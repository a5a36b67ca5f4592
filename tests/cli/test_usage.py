"""The frame of the command line: help, mistakes and exit statuses."""

import re
import subprocess

import pytest


def test_version(forestbench):
    assert re.fullmatch(r"forestbench \d+\.\d+\.\d+\n", forestbench("--version").stdout)


def test_no_command_is_bad_usage(forestbench):
    done = forestbench(status=2)
    assert done.stdout == ""
    assert "Commands:" in done.stderr


def test_misspelt_command(forestbench):
    assert "did you mean 'info'?" in forestbench("inof", status=2).stderr


def listed_commands(forestbench):
    return re.findall(r"^  (\w+(?: \w+)?)  ", forestbench("--help").stdout, re.M)


def test_every_command_has_help_and_a_place_in_the_manual(forestbench):
    commands = listed_commands(forestbench)
    assert {"run", "report", "train", "predict", "neighbors", "data info", "info"} <= set(commands)
    manual = forestbench("manual").stdout
    for command in commands:
        assert f"Usage: forestbench {command}" in forestbench(*command.split(), "-h").stdout
        assert f".SS \\&{command}" in manual


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train", "train needs DATA"),
        ("train a -o m", "needs --method METHOD"),
        ("train a b --method opf-mst -o m", "unexpected argument 'b'"),
        ("train a -o m --metod opf-mst", "did you mean '--method'?"),
        ("train a -o m --method", "--method needs a value"),
        ("train a -o m -o n --method opf-mst", "--output is given twice"),
        ("train a -o m --method opf-fats", "did you mean 'opf-fast'?"),
        ("train a -o m --method opf-mst --threads two", "whole number"),
        ("train a -o m --method opf-mst --ranks 2", "takes no parameter 'ranks'"),
        ("train a -o m --method opf-mst --quiet=maybe", "is a switch"),
        ("train -o m --method opf-mst -- --help", "--help"),
        ("neighbors a --method knn-mpi", "needs -k K"),
        ("train a -o m --meth opf-mst", "unknown option '--meth'; did you mean '--method'?"),
        ("train a -o m --method opf-mst --qui", "did you mean '--quiet'?"),
        ("train a --method opf-mst --out", "did you mean '--output'?"),
        ("train a --method opf-mst -o", "-o needs a value: -o MODEL"),
        ("train a --method opf-mst -o m -x", "unknown option '-x'"),
        ("train a --method opf-mst -o m --scale big", "scale must be one of none|zscore|minmax"),
        ("data inf a", "did you mean 'data info'?"),
    ],
)
def test_mistakes(forestbench, line, message):
    done = forestbench(*line.split(), status=2)
    assert done.stdout == ""
    assert message in done.stderr


@pytest.mark.parametrize(
    "words",
    [
        "- -k 2 --method knn-fast --skip-lines 1 -q",
        "--k 2 --method=knn-fast --skip_lines=1 --quiet=no -",
        "-k2 --skip_lines 1 -q=yes --method knn-fast -- -",
        "-k=2 - --skip-lines 1e0 --method knn-fast --force_mpi=off",
    ],
)
def test_spellings_of_one_command_line(forestbench, words):
    done = forestbench("neighbors", *words.split(), input="title\n0,a\n1,a\n5,b\n")
    assert done.stdout.split() == ["1,2", "0,2", "1,0"]


def test_a_full_disk_is_a_failure(forestbench):
    with open("/dev/full", "w") as full:
        assert "cannot write" in forestbench("info", stdout=full, status=1).stderr


def test_info_says_why_a_method_cannot_run(forestbench):
    listing = forestbench("info", env={"CUDA_VISIBLE_DEVICES": ""}).stdout
    assert re.search(r"^  opf-fast +available: ", listing, re.M)
    assert re.search(r"^  opf-cuda +unavailable: .*(CUDA|GPU|driver)", listing, re.M)


def test_every_listed_cpu_kernel_runs(forestbench, info):
    kernels = info["cpu_kernels"].split()
    assert kernels[-1] == "portable"
    for kernel in kernels:
        command = ("neighbors", "-", "-k", 1, "--method", "knn-fast", "--kernel", kernel)
        assert forestbench(*command, input="0,a\n1,a\n5,b\n").stdout.split() == ["1", "0", "1"]


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("pre", ["predict"]),
        ("da", ["data"]),
        ("data in", ["info"]),
        ("data info --sk", ["--skip-lines"]),
        ("train a.csv --scale m", ["minmax"]),
        ("train a.csv --method = opf-f", ["opf-fast"]),
        ("train a.csv --missing =", ["refuse", "drop", "impute"]),
        ("train a --leaf", ["--leaf-size"]),
        ("train a --method opf-t", ["opf-traditional"]),
        ("detect a b --method haar-p", ["haar-plain", "haar-phase"]),
        ("detect a b --layout r", ["rows"]),
        ("train iris", []),
    ],
)
def test_bash_completion(program, source, line, offers):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _forestbench; echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, "-", source / "scripts/completion.bash", program]
    assert subprocess.check_output([*command, *line.split()], text=True).split() == offers
