"""The thesis's configs and scripts/reproduce, on small made-up files."""

import configparser
import functools
import os
import shutil
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from result_folders import read_csv

CATALOGUE = """
[dataset.mushrooms]
path = mushrooms.csv
[file.mushrooms/mushrooms.csv]
urls = {server}/mirror.csv

[dataset.salinas-crop]
path = crop.csv
"""
ABSENT = ("connect-4", "covtype", "ijcnn1", "indian-pines", "indian-pines-220", "mnist", "salinas")


@pytest.mark.parametrize(
    ("name", "figures"), [("thesis-cpu", range(3, 10)), ("thesis-gpu", range(14, 22))]
)
def test_a_thesis_config_has_its_figures_in_full(forestbench, source, name, figures):
    path = source / "configs" / f"{name}.ini"
    config = configparser.ConfigParser(interpolation=None)
    config.read(path)
    datasets = config["experiment"]["datasets"].split(", ")
    assert [config[f"dataset.{n}"]["figure"] for n in datasets] == [f"4.{n}" for n in figures]
    assert f"{len(figures) * 9 * 10 * 3} cells" in forestbench("run", path, "--dry-run").stderr


@pytest.fixture
def server(tmp_path):
    """The address of a local web server for tmp_path."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture
def reproduce(program, source, tmp_path, server):
    """Runs a copy of the script, whose set-up is replaced by the program under test."""
    (tmp_path / "scripts").mkdir()
    shutil.copy(source / "scripts" / "reproduce", tmp_path / "scripts")
    (tmp_path / "scripts" / "setup.sh").write_text(
        f"source '{source}/scripts/setup.sh'\nbuild='{program.parent}'\n"
        "install_packages() { :; }\nbuild_targets() { :; }\n"
    )
    rows = (f"{i % 41},{i * i % 43},{'ab'[i % 41 > 20]}\n" for i in range(1600))
    (tmp_path / "mirror.csv").write_text("".join(rows))
    shutil.copy(tmp_path / "mirror.csv", tmp_path / "crop.csv")
    absent = "".join(f"[dataset.{name}]\npath = absent-{name}\n" for name in ABSENT)
    (tmp_path / "catalogue.ini").write_text(CATALOGUE.format(server=server) + absent)
    env = os.environ | {
        "FORESTBENCH_CATALOGUE": str(tmp_path / "catalogue.ini"),
        "FORESTBENCH_CACHE": str(tmp_path / "cache"),
        "FORESTBENCH_DATA": str(tmp_path),
        "no_proxy": "*",
    }

    def run(*arguments, status=0):
        command = [tmp_path / "scripts" / "reproduce", *arguments, "--", "--no-figures"]
        done = subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


def test_data_is_fetched_stood_in_for_or_named_as_missing(reproduce, tmp_path):
    runs = tmp_path / "results/local/papers-short/thesis-cpu/runs.csv"
    said = reproduce("--short", "--offline", "thesis-cpu")
    assert "salinas-crop stands in for salinas, and is not comparable" in said
    assert "mushrooms was not run" in said
    assert {(row["dataset"], row["status"]) for row in read_csv(runs)} == {("salinas-crop", "ok")}
    if shutil.which("curl"):
        said = reproduce("--short", "thesis-cpu")
        assert "resuming" in said and "mushrooms was not run" not in said
        assert {row["dataset"] for row in read_csv(runs)} == {"salinas-crop", "mushrooms"}


def test_an_unknown_paper_is_refused(reproduce):
    assert "'thesis' is neither a paper nor an option" in reproduce("thesis", status=2)
