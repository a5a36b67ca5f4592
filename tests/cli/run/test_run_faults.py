"""Nothing takes a run down, nothing is lost, and nothing wrong gets through."""

import os
import resource
import shutil
import signal
from contextlib import contextmanager

import pytest
from experiments import Experiment, descendants, process_fields, read_csv, wait_until


@pytest.fixture
def lab(program, tmp_path):
    """Runs the program that has the methods of tests/harness/faulty.c."""
    faulty = program.parent / "tests" / "harness" / "forestbench-faulty"
    if not faulty.exists():
        pytest.skip("forestbench-faulty exists only in a build folder")
    experiment = Experiment(faulty, tmp_path)
    experiment.add("[method.knn-mpi]\nranks = 2\n")
    return experiment


@contextmanager
def stuck(lab, **keys):
    """A run that has come to a cell that never ends."""
    process = lab.start(warmup=0, **keys)
    try:
        wait_until(lambda: any(call[:2] == ("hangs", 100) for call in lab.trainings()))
        yield process
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize(
    ("method", "reason"),
    [
        ("crashes", "signal 6"),
        ("gets-killed", "run out of memory"),
        ("loses-device", "CUDA error"),
        ("lacks-memory", "out of memory"),
    ],
)
def test_a_failure_marks_its_cell_and_is_tried_again(lab, method, reason):
    lab.run(methods=f"{method}, sound", rounds=1, status=1)
    assert lab.column("status", method=method) == ["ok", "failed", "failed"]
    assert reason in lab.column("reason", status="failed")[0]
    assert lab.column("status", method="sound") == ["ok"] * 3
    assert len({pid for name, rows, pid in lab.trainings() if name == method and rows >= 100}) == 2
    lab.env["FAULTY_HEALED"] = "1"
    lab.run(methods=f"{method}, sound", rounds=1, warmup=0)
    assert [call[:2] for call in lab.trainings()] == [(method, 100), (method, 160)]
    assert lab.column("status") == ["ok"] * 6


def test_a_skipped_cell_is_tried_again(lab):
    lab.run(methods="lacks-hardware")
    assert lab.column("reason", status="skipped") == ["no such device"] * 4
    lab.env["FAULTY_HEALED"] = "1"
    lab.run("--require=lacks-hardware", methods="lacks-hardware")
    assert lab.column("status") == ["ok"] * 6


def test_a_timeout_skips_larger_cells_until_the_limit_is_raised(lab):
    keys = {"methods": "hangs, sound", "rounds": 1}
    lab.run(train_percent=20, **keys)  # the small cells, which a slow machine must not fail
    lab.run(timeout="500 ms", status=1, **keys)
    assert lab.column("status", method="hangs") == ["ok", "timeout", "skipped"]
    assert "timeout of 0.5 s" in lab.column("reason", method="hangs", status="timeout")[0]
    assert "timeout" in lab.column("reason", method="hangs", status="skipped")[0]
    others = lab.column("status", method="sound")
    assert others == ["ok"] * 3 or "timeout" in others, "only its own timeout stops a method"
    lab.env["FAULTY_HEALED"] = "1"
    lab.run(timeout=0.5, status=1, **keys)
    assert not lab.trainings()
    lab.run(timeout="1 min", **keys)
    assert lab.column("status") == ["ok"] * 6


@pytest.mark.parametrize(
    ("method", "reason"),
    [
        ("wrong-tree", "not minimal"),
        ("wrong-cycle", "no spanning tree"),
        ("wrong-cost", "but its tree gives"),
        ("wrong-winners", "the least cost"),
    ],
)
def test_a_method_is_spot_checked_when_alone(lab, method, reason):
    lab.run(methods=method, status=1)
    assert [reason in text for text in lab.column("reason", status="wrong")] == [True] * 6


@pytest.mark.parametrize("witnesses", ["opf-mst", "sound, also-sound"])
def test_digests_catch_what_spot_checks_miss(lab, witnesses):
    keys = {"train_percent": 20, "rounds": 3}
    lab.run(methods="wrong-once", **keys)
    for _ in range(2):
        lab.run(methods=f"wrong-once, {witnesses}", status=1, **keys)
        assert lab.column("method", status="wrong") == ["wrong-once"] * 3
    assert not lab.trainings()
    assert "in predictions" in lab.column("reason", status="wrong")[0]
    summary = read_csv(lab.out / "summary.csv")
    assert not any(row["train_s_mean"] for row in summary if row["method"] == "wrong-once")


def test_warm_up_repeats_and_one_worker(lab):
    lab.run(methods="sound", rounds=1, warmup=2, repeats=3)
    assert [rows for _, rows, _ in lab.trainings()] == [40] * 5 + [100] * 3 + [160] * 3
    assert len({pid for _, _, pid in lab.trainings()}) == 1
    assert lab.column("repeats") == ["3"] * 3 and all(lab.column("train_s_sd"))
    lab.run(methods="takes-50ms", rounds=1, warmup=0, repeats=100, repeat_budget="10ms")
    assert lab.column("repeats", method="takes-50ms") == ["1"] * 3


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_ended_run_leaves_no_worker_and_resumes(lab, ending):
    with stuck(lab, methods="hangs, sound") as process:
        assert "another run is writing" in lab.run(status=2)
        workers = descendants(process.pid)
        process.send_signal(ending)
        assert process.wait() == -ending
        assert workers
        wait_until(lambda: not any(map(process_fields, workers)))
    before = lab.text()
    assert len(lab.rows()) == 3
    lab.env["FAULTY_HEALED"] = "1"
    lab.run(methods="hangs, sound", warmup=0)
    assert lab.text().startswith(before) and len(lab.trainings()) == 9


def is_asleep(pid):
    return all(process_fields(thread)[0] == "S" for thread in os.listdir(f"/proc/{pid}/task"))


def test_idle_workers_and_ranks_sleep_and_die_with_the_driver(lab, program):
    if not (program.parent / "forestbench-mpi").exists() or not shutil.which("mpirun"):
        pytest.skip("no MPI")
    lab.program = shutil.copy(lab.program, lab.folder)
    (lab.folder / "forestbench-mpi").symlink_to(program.parent / "forestbench-mpi")
    with stuck(lab, methods="hangs, knn-mpi") as process:
        family = descendants(process.pid)
        assert len(family) >= 4, "a worker, mpirun and two ranks"
        # A thread that spins is runnable at every look, however busy the machine is.
        wait_until(lambda: all(is_asleep(pid) for _ in range(20) for pid in [process.pid, *family]))
        process.kill()
        wait_until(lambda: not any(map(process_fields, family)))


def test_a_torn_line_is_run_again(lab):
    lab.run(methods="sound")
    whole = lab.text()
    (lab.out / "runs.csv").write_text(whole[:-5])
    lab.run(methods="sound", warmup=0)
    assert len(lab.trainings()) == 1 and len(lab.rows(status="ok")) == 6


def test_a_full_disk_loses_nothing(lab):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

    assert "resumes" in lab.run(methods="sound", rounds=30, prepare=limit_files, status=1)
    before, kept = lab.text(), len(lab.rows())
    assert before.endswith("\n") and 0 < kept < 90
    lab.run(methods="sound", rounds=30, warmup=0)
    assert lab.text().startswith(before) and len(lab.trainings()) == 90 - kept


def test_only_what_is_new_is_run(lab):
    lab.run(methods="sound")
    before = lab.text()
    lab.run(methods="sound, also-sound", rounds=3, warmup=0)
    assert len(lab.trainings()) == 3 + 9
    lab.add("[dataset.more]\ngenerate = uniform\nrows = 50\n")
    lab.run(methods="sound", warmup=0)
    assert len(lab.trainings()) == 6
    assert lab.text().startswith(before) and len(lab.rows()) == 24
    assert lab.manifest()["method.also-sound.method"] == "also-sound"
    earlier = {key: value for key, value in lab.manifest().items() if key.startswith("earlier.")}
    assert earlier == {
        "earlier.1.experiment.methods": "sound, also-sound",
        "earlier.1.experiment.rounds": "3",
        "earlier.1.experiment.warmup": "1",
    }


def edit_manifest(lab, key):
    path = lab.out / "manifest.csv"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text(
        "".join(f"{key},other\n" if line.startswith(f"{key},") else line for line in lines)
    )


def test_a_change_is_refused_and_nothing_is_touched(lab, program):
    lab.add("[method.vote]\nmethod = knn-mpi\nk = 3\n")
    lab.run(methods="vote")
    before = lab.text()
    for change, message in [
        ("dataset.blobs.rows=201", "other data"),
        ("dataset.blobs.scale=zscore", "prepared otherwise"),
        ("experiment.seed=2", "another seed"),
        ("method.vote.k=5", "other parameters"),
        ("method.vote.method=rsfk-cpu", "other parameters"),
    ]:
        assert message in lab.run("--set", change, methods="vote", status=2)
    edit_manifest(lab, "machine.host")
    lab.run(methods="vote")
    assert lab.text() == before
    lab.run("--set", "method.vote.k=3,5", methods="vote")
    assert len(lab.rows()) == 12
    lab.program = program
    assert "another build" in lab.run(status=2)
    edit_manifest(lab, "machine.cpu")
    assert "another machine" in lab.run(status=2)
    edit_manifest(lab, "format")
    assert "format 'other'" in lab.run(status=2)
    assert len(lab.rows()) == 12


def test_the_default_folder_moves_aside(lab):
    lab.out = None
    lab.run()
    assert "goes to results/local/x-2" in lab.run(seed=2)
    assert "resuming in results/local/x-2: 6 of 6" in lab.run(seed=2)


def test_shards_merge_into_the_whole(lab, forestbench):
    def results():
        return sorted(zip(lab.column("cell_id"), lab.column("digest"), strict=True))

    def merge(*parts, status=0):
        return forestbench("merge", *parts, "--out", lab.out, "--no-figures", status=status).stderr

    lab.run(methods="sound, opf-mst")
    whole = results()
    parts = [lab.folder / f"part{i}" for i in (1, 2, 3)]
    for i, lab.out in enumerate(parts, 1):
        lab.run("--shard", f"{i}/3", methods="sound, opf-mst")
        assert len(lab.rows()) == 4
    lab.out = lab.folder / "merged"
    assert "missing: 2/3" in merge(parts[0], parts[2])
    assert "missing" not in merge(*parts)
    assert results() == whole
    assert "12 of 12 cells are done" in lab.run(methods="sound, opf-mst")

    lab.out = lab.folder / "reseeded"
    lab.run(seed=2)
    assert "another seed" in merge(parts[0], status=2)
    lab.out = lab.folder / "faulty"
    lab.run(methods="wrong-once", train_percent=20)
    merge(*parts, status=1)
    assert lab.column("method", status="wrong") == ["wrong-once"] * 2


def test_parts_with_other_parameters_are_not_merged(lab, forestbench):
    parts = [lab.folder / "k1", lab.folder / "k2"]
    for i, part in enumerate(parts, 1):
        lab.out = part
        keys = ("--set=method.knn-mpi.ranks=", f"--set=method.knn-mpi.k={i}", f"--shard={i}/2")
        lab.run(*keys, methods="knn-mpi")
    done = forestbench("merge", *parts, "--out", lab.folder / "merged", status=2)
    assert "other parameters" in done.stderr


def test_an_answer_left_from_the_warm_up_does_not_pass(lab):
    lab.run(methods="answers-once", rounds=1, train_percent=50, status=1)
    assert lab.column("status") in (["wrong"], ["failed"])
