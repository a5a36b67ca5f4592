"""`repeats = auto`, and what NVML says of a cell, with a stand-in for that library."""

import time

import pytest
from experiments import Experiment

ONE_TRIAL = {"rounds": 1, "train_percent": 50}


@pytest.fixture
def lab(program, tmp_path):
    folder = program.parent / "tests" / "harness"
    if not (folder / "libnvidia-ml.so.1").exists():
        pytest.skip("the stand-in for NVML exists only in a build folder")
    experiment = Experiment(folder / "forestbench-faulty", tmp_path)
    experiment.env["LD_LIBRARY_PATH"] = str(folder)
    return experiment


def gpu_row(lab, **keys):
    lab.run(methods="as-if-on-a-gpu, opf-mst", **ONE_TRIAL, **keys)
    assert lab.column("gpu_clock_mhz", method="opf-mst") == [""]
    return lab.rows(method="as-if-on-a-gpu")[0]


@pytest.mark.parametrize(
    ("variables", "causes"),
    [
        ({}, ""),
        ({"NVML_REASONS": "0x1", "NVML_PROCESSES": "0"}, ""),
        ({"NVML_REASONS": "0x4"}, "power cap"),
        ({"NVML_CAPPED": "1"}, "power cap"),
        (
            {"NVML_REASONS": "0x48", "NVML_PROCESSES": "3"},
            "heat; hardware slow-down; other process",
        ),
    ],
)
def test_disturbed_cells_are_marked(lab, variables, causes):
    lab.env |= variables
    row = gpu_row(lab)
    assert (row["status"], row["disturbed"]) == ("ok", causes)
    assert (row["gpu_clock_mhz"], row["gpu_power_limit_w"]) == ("1410", "250.5")
    assert row["gpu_memory_clock_mhz"] == ""
    assert row["gpu_other_processes"] == ("2" if "other" in causes else "0")


def test_brief_cells_that_share_a_reading_are_all_marked(lab):
    lab.env["NVML_REASONS"] = "0x4"
    lab.run(methods="as-if-on-a-gpu", rounds=20, train_percent=50)
    assert lab.column("disturbed") == ["power cap"] * 20
    assert lab.column("gpu_clock_mhz") == ["1410"] * 20


def test_a_library_that_does_not_start_leaves_the_columns_empty(lab):
    lab.env["NVML_BROKEN"] = "1"
    row = gpu_row(lab)
    assert (row["status"], row["gpu_clock_mhz"], row["energy_j"]) == ("ok", "", "")


def test_energy_is_that_of_one_run(lab):
    """At 100 W, all runs together draw for at least the budget, and at most the whole command."""
    start = time.monotonic()
    lab.run(
        "--set=dataset.blobs.rows=3000",
        methods="as-if-on-a-gpu",
        repeats=10000,
        repeat_budget=1,
        **ONE_TRIAL,
    )
    [row] = lab.rows()
    assert 0.99 < float(row["energy_j"]) * int(row["repeats"]) / 100 < time.monotonic() - start


def test_automatic_repeats_are_recorded(program, tmp_path):
    experiment = Experiment(program, tmp_path)
    experiment.run(repeats="Auto", repeat_budget=0, **ONE_TRIAL)
    assert (experiment.column("repeats_ended"), experiment.column("repeats")) == (["budget"], ["1"])
    experiment.out = tmp_path / "wide"
    experiment.run(repeats="auto", repeat_width="1000%", repeat_budget="1 h", **ONE_TRIAL)
    [row] = experiment.rows()
    assert row["repeats_ended"] == "width"
    assert int(row["repeats"]) >= 6
    assert float(row["median_width"]) <= 10
    assert "repeats must be" in experiment.run(repeats=0, status=2)
