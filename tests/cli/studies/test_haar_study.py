"""The Viola-Jones study: its configs, inputs, refusals and report."""

import numpy as np
import pytest
from experiments import Experiment, read_csv

CONFIG = """
[experiment]
study = haar
methods = haar-plain, haar-fast
frames = 3
stages = 3

[dataset.video]
"""
SCENE = "generate = scene\nwidth = 40\nheight = 30\n"


@pytest.fixture
def experiment(program, tmp_path):
    experiment = Experiment(program, tmp_path)
    experiment.config.write_text(CONFIG)
    for name, width in ("a", 40), ("b", 40), ("wide", 50):
        pixels = np.random.default_rng(ord(name[0])).bytes(width * 30)
        (tmp_path / f"{name}.pgm").write_bytes(b"P5\n%d 30\n255\n" % width + pixels)
    return experiment


def test_the_smoke_config_runs_every_method_and_resumes(experiment, source, own_methods):
    experiment.config = source / "configs" / "haar-smoke.ini"
    experiment.run()
    ran = experiment.rows(status="ok")
    assert {row["method"] for row in ran} == set(own_methods["haar"])
    assert len({row["digest"] for row in ran}) == 1
    assert all(0 < int(row["accepted"]) < int(row["windows"]) and row["device"] for row in ran)
    assert "16 of 16 cells are done" in experiment.run()


def test_opencl_is_skipped_without_the_device(experiment):
    experiment.add(SCENE + "[method.haar-cl-fast]\ndevice = abacus\n")
    experiment.run(methods="haar-fast, haar-cl-fast")
    assert "OpenCL" in experiment.column("reason", status="skipped", method="haar-cl-fast")[0]


def test_the_papers_config_gives_its_tables_and_claims(experiment, source, own_methods):
    if "haar-cl-all" not in own_methods["haar"]:
        pytest.skip("no OpenCL device")
    experiment.config = source / "configs" / "haar.ini"
    shrunk = ["schemes.frames=1", "stitch.frames=25", "stitch.stitch=1,20,25", "steps.width=64"]
    datasets = "wheels-schemes, wheels-stitch, wheels-steps"
    settings = [f"--set=dataset.wheels-{setting}" for setting in shrunk]
    experiment.run(*settings, datasets=datasets, rounds=1, stages=3)
    tables = experiment.out / "tables"
    claims = [row for row in read_csv(tables / "claims.csv") if row["Source"] == "Gladilin"]
    assert len(claims) == 10
    assert all(row["Verdict"].endswith(", on a stand-in") for row in claims)
    assert "cascades are generated" in (tables / "frames_per_s-wheels-schemes.md").read_text()
    for name in "early_exit_gain-wheels-schemes", "stitch_gain-wheels-stitch":
        assert read_csv(tables / f"{name}.csv")


def test_images_are_the_frames_unless_a_size_is_given(experiment, forestbench, tmp_path):
    experiment.add("path = a.pgm, b.pgm\n")
    experiment.run()
    cell = experiment.column("cell_id")[0]
    forestbench("export-split", experiment.config, cell, "--out", tmp_path / "same")
    frames = [path.read_bytes() for path in sorted((tmp_path / "same").iterdir())]
    assert frames == [(tmp_path / f"{name}.pgm").read_bytes() for name in "aba"]

    experiment.add("width = 64\nheight = 48\n")
    forestbench("export-split", experiment.config, cell, "--out", tmp_path / "pan")
    frames = {path.read_bytes() for path in (tmp_path / "pan").iterdir()}
    assert len(frames) == 3 and all(frame.startswith(b"P5\n64 48\n") for frame in frames)
    experiment.run(status=2)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("", {}, "give either `path = IMAGE, ...` or `generate = scene`"),
        ("generate = scene\n", {}, "give both a width and a height"),
        (SCENE + "casade = x\n", {}, "x.ini:12: unknown key 'casade'; did you mean 'cascade'?"),
        (SCENE + "cascade = x.xml\n", {}, "cannot find the cascade x.xml"),
        ("path = a.pgm, absent.png\n", {}, "cannot find the image absent.png"),
        ("path = a.pgm, wide.pgm\n", {}, "is 50 x 30, unlike the images before it"),
        (SCENE, {"stitch": 4}, "stitch is more than the 3 frames"),
        (SCENE, {"early_exit": "maybe"}, "early_exit must be yes or no"),
        (SCENE.replace("30", "23"), {}, "24 x 24 window does not fit into frames of 40 x 23"),
        (SCENE, {"methods": "opf-mst"}, "unknown method 'opf-mst'"),
        (
            SCENE + "[method.haar-plain]\nthreads = 2\n",
            {},
            "haar-plain takes no parameter 'threads'",
        ),
        (SCENE + "[method.haar-fast]\nlayout = row\n", {}, "layout must be phases or rows"),
    ],
)
def test_refusals(experiment, text, keys, message):
    experiment.add(text)
    assert message in experiment.run(status=2, **keys)
