"""`run` and `export-split`: from a config to rows."""

import os
import pty
import re
import subprocess

import pytest
from experiments import Experiment, read_csv

ODD_NAME = "a_b `x` <i>&\"=1+1'"


@pytest.fixture
def lab(program, tmp_path):
    return Experiment(program, tmp_path)


def write_rows(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def test_the_smoke_config_runs_every_method(lab, source, forestbench, methods):
    lab.config = source / "configs" / "smoke.ini"
    lab.run()
    listed = re.findall(r"^\s+(\S+)\s+(?:un)?available:", forestbench("info").stdout, re.MULTILINE)
    assert set(lab.column("algorithm")) == set(listed)
    for row in lab.rows():
        if row["algorithm"] not in methods:
            assert row["status"] == "skipped" and row["reason"]
        elif "ranks" not in row["params"]:
            assert row["status"] == "ok"
    assert "opf-traditional" in lab.stdout
    assert (lab.out / "report.html").exists()


def test_every_shipped_config_is_valid(forestbench, source):
    configs = [path for path in source.glob("configs/*.ini") if "[experiment]" in path.read_text()]
    assert len(configs) >= 3
    for config in configs:
        assert forestbench("run", config, "--dry-run").stdout


def test_a_row_says_what_was_measured(lab):
    lab.run(methods="opf-mst, opf-traditional")
    mst, traditional = sorted(lab.rows(train_percent=80, round=2), key=lambda row: row["method"])
    assert (mst["train_rows"], mst["test_rows"], mst["status"]) == ("160", "40", "ok")
    assert float(mst["accuracy"]) == 1 - int(mst["errors"]) / 40
    for name in ("train_s", "predict_s", "load_s", "prepare_s", "check_s", "peak_host_bytes"):
        assert float(mst[name]) > 0
    assert "train.tree=" in mst["phases"] and mst["kernel_path"]
    for name in ("trial_key", "mst_weight", "prototypes", "cost_sum"):
        assert mst[name] == traditional[name]
    assert len(set(lab.column("mst_weight"))) == 6
    manifest = lab.manifest()
    assert (manifest["format"], manifest["experiment.warmup"]) == ("1", "1")
    assert manifest["data.blobs.rows"] == "200" and mst["device"] == manifest["machine.cpu"]
    for key in ("data.blobs.sha256", "build.commit", "build.flags", "library.nettle"):
        assert manifest[key]


def test_results_depend_only_on_the_config(lab):
    lab.run()
    first = lab.column("digest"), lab.column("work_key")
    lab.out = lab.folder / "again"
    lab.env["OMP_NUM_THREADS"] = "1"
    lab.run()
    assert (lab.column("digest"), lab.column("work_key")) == first


def test_bad_input_stops_the_run_before_any_work(lab):
    assert "did you mean 'opf-mst'" in lab.run(methods="opf-ms", status=2)
    assert "not among the methods" in lab.run("--require", "knn-mpi", status=2)
    assert "I from 1 to N" in lab.run("--shard", "0/2", status=2)
    lab.add("[dataset.late]\npath = late.csv\n")
    assert re.search(r"x\.ini:14: .*late\.csv", lab.run(status=2))
    write_rows(lab.folder / "late.csv", [(1e30, 1, "a"), (-1e30, 2, "b"), (0, 3, "a")])
    assert "overflow" in lab.run(status=2)
    assert not lab.out.exists()


def test_a_dry_run_lists_cells_and_missing_data(lab):
    lab.add("[dataset.absent]\npath = absent.csv\n")
    lab.run("--dry-run")
    *cells, missing = lab.stdout.splitlines()
    assert len(cells) == 12 and "absent.csv" in missing and not lab.out.exists()
    lab.run(datasets="blobs")
    assert lab.column("cell_id") == [line.split()[0] for line in cells[:6]]


def test_names_stay_text(lab):
    lab.add(f"[dataset.{ODD_NAME}]\ngenerate = blobs\nrows = 50\n")
    lab.add("[dataset.=1+1]\ngenerate = blobs\nrows = 60\n")
    lab.run()
    assert set(lab.column("dataset")) == {"blobs", ODD_NAME, "'=1+1"}
    assert "18 of 18 cells are done" in lab.run()


def test_other_ways_to_split(lab):
    write_rows(lab.folder / "train.csv", [(x, x % 3, "ab"[x >= 15]) for x in range(30)])
    write_rows(lab.folder / "test.csv", [(1, 1, "a"), (28, 1, "b"), (29, 1, "c")])
    for name, rule in [
        ("folds", "folds = 3"),
        ("every", "test_every = 10"),
        ("file", "test = test.csv\nscale = zscore"),
        ("all", "rows = 12\ntrain_percent = 100%"),
    ]:
        lab.add(f"[dataset.{name}]\npath = train.csv\n{rule}\n")
    lab.run()
    assert lab.column("test_rows", dataset="folds") == ["10"] * 6
    assert lab.column("test_rows", dataset="every") == ["3"] * 2
    assert lab.column("errors", dataset="file") == ["1"] * 2
    assert lab.column("train_rows", dataset="all") == ["12"] * 2
    assert lab.column("accuracy", dataset="all") == [""] * 2


def test_an_exported_split_gives_the_cell_s_result(lab, forestbench):
    lab.run("--set", "dataset.blobs.scale=minmax")
    (cell,) = lab.rows(train_percent=50, round=2)
    split = lab.folder / "split"
    scaled = ("--set", "dataset.blobs.scale=minmax")
    forestbench("export-split", lab.config, cell["cell_id"], "--out", split, *scaled)
    assert (
        "no cell" in forestbench("export-split", lab.config, "c0", "--out", split, status=2).stderr
    )
    lab.add("[dataset.split]\npath = split/train.csv\ntest = split/test.csv\n")
    lab.run(datasets="split", rounds=1)
    assert lab.column("digest", dataset="split") == [cell["digest"]]
    assert lab.column("accuracy", dataset="split") == [cell["accuracy"]]


def test_the_scaling_study(lab):
    write_rows(lab.folder / "rows.csv", [(x, x % 7, "ab"[x % 2]) for x in range(100)])
    lab.config.write_text(
        "[experiment]\nstudy = scaling\nmethods = opf-mst\nrows = 20..80 times 2\ntest_rows = 30\n"
        "[dataset.file]\npath = rows.csv\n"
        "[dataset.made]\ngenerate = blobs\nrows = 50\nfeatures = 2, 32\n"
    )
    lab.run()
    assert lab.column("train_rows") == ["20", "40", "80", "50", "50"]
    assert lab.column("test_rows") == ["30", "30", "20", "30", "30"]
    assert lab.column("features", dataset="made") == ["2", "32"]
    assert len(read_csv(lab.out / "summary.csv")) == 5
    for name, swept, held in (
        ("file", "Training rows", "Features"),
        ("made", "Features", "Training rows"),
    ):
        script = (lab.out / "plots" / f"scaling-{name}.gp").read_text()
        assert swept in script and held not in script and "features='" not in script
    assert "has only 100" in lab.run(rows=101, status=2)


def test_ranks_give_the_same_neighbours(lab):
    lab.add("[method.knn-mpi]\nk = 3\nranks = 1, 3\n")
    lab.run(methods="knn-mpi")
    ranked = lab.rows(params="k=3 ranks=3")
    if ranked[0]["status"] == "skipped":
        assert "MPI" in ranked[0]["reason"]
        pytest.skip("no MPI")
    assert [row["digest"] for row in ranked] == lab.column("digest", params="k=3")


def test_without_mpirun_ranks_are_skipped_unless_required(lab):
    lab.add("[method.knn-mpi]\nranks = 2\n")
    lab.env["PATH"] = str(lab.folder)
    lab.run(methods="knn-mpi, opf-mst")
    assert lab.column("status", method="knn-mpi") == ["skipped"] * 6
    assert "is required" in lab.run("--require=knn-mpi", methods="knn-mpi, opf-mst", status=1)


def test_progress_is_one_line_on_a_terminal_and_plain_in_a_log(lab):
    log = lab.run()
    assert "\r" not in log and "\033" not in log and "[6/6] blobs" in log
    ours, theirs = pty.openpty()
    command = [lab.program, "run", lab.config, "--no-figures", "--out", lab.folder / "tty"]
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment, check=True)
    shown = b""
    while b"cells:" not in shown:
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert re.search(rb"\r\[5/6\] \d+ s left[^\n]*\r\[6/6\]", shown)


def test_letter_gives_the_reference_forest(lab, shared):
    lab.add(f"[dataset.letter]\npath = {shared}/data/letter.scale.xz\ntest_every = 10\n")
    lab.run(datasets="letter", rounds=1, warmup=0)
    (row,) = lab.rows()
    assert (row["train_rows"], row["prototypes"], row["errors"]) == ("13500", "1639", "71")
    assert float(row["mst_weight"]) == pytest.approx(1269.20862746, rel=1e-10)
    assert float(row["cost_sum"]) == pytest.approx(1555.62636573, rel=1e-10)


def test_opf_accuracy_is_libopf_s(lab, shared):
    folders = [path.parent for path in shared.glob("libopf/*/accuracy.txt")]
    assert folders
    for folder in folders:
        lab.add(f"[dataset.{folder.name}]\npath = {folder}/train.dat\ntest = {folder}/test.dat\n")
    lab.run(methods="opf-traditional, opf-mst, opf-fast", rounds=1)
    for folder in folders:
        expected = float((folder / "accuracy.txt").read_text()) / 100
        measured = [float(text) for text in lab.column("opf_accuracy", dataset=folder.name)]
        assert measured == pytest.approx([expected] * 3, abs=1e-6)
