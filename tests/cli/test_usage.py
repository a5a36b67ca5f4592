"""The frame of the command line: help, mistakes and exit statuses."""

import re


def test_version(forestbench):
    assert re.fullmatch(r"forestbench \d+\.\d+\.\d+\n", forestbench("--version").stdout)


def test_no_command_is_bad_usage(forestbench):
    done = forestbench(status=2)
    assert done.stdout == ""
    assert "Commands:" in done.stderr


def test_misspelt_command(forestbench):
    assert "did you mean 'info'?" in forestbench("inof", status=2).stderr
