"""Other programs as methods: the protocol, the validation of answers, and the adapters."""

import importlib.util
import sys

import pytest
from experiments import process_fields, read_csv, wait_until

BLOBS = "[dataset.blobs]\ngenerate = blobs\nrows = 300\nfeatures = 6\nclasses = 3\nseparation = 1\n"
STUDIES = {
    "splits": "study = splits\ntrain_percent = 50\n",
    "graph": "study = recall\nk = 5\n",
    "queries": "study = recall\nk = 5\nqueries = 40\n",
}

# Exact search through the adapters' helper, which then spoils its answer as `fault` says.
TOOL = """
import os, signal, sys
from protocol import np, read_task, serve_neighbors

def build(task):
    def search(queries, k):
        asked = task.rows if queries is None else queries
        return ((asked[:, None] - task.rows) ** 2).sum(axis=2).argsort(axis=1)[:, :k]
    return search

task = read_task(k=1, fault="")
fault = task.parameters["fault"]
if fault == "hang":
    open("running", "w").write(str(os.getpid()))
    signal.pause()
if fault == "crash":
    os.kill(os.getpid(), signal.SIGKILL)
if fault == "raise":
    raise ValueError("the tool's own words")
serve_neighbors(task, build, "tool 1.0")
path, result = task.folder / "answer.i32", task.folder / "result.ini"
answer = np.fromfile(path, np.int32).reshape(-1, task.width)
if fault == "reversed":
    answer = answer[:, ::-1]
elif fault == "gap":
    answer[:, -1] = -1
elif fault == "repeat":
    answer[7, 1] = answer[7, 0]
elif fault == "self":
    answer[7, 1] = 7
elif fault == "range":
    answer[7, 0] = 300
elif fault == "negative":
    answer[7, 0] = -2
elif fault == "wide":
    answer = answer.astype(np.int64)
answer.tofile(path)
if fault == "silent":
    path.unlink()
elif fault == "untimed":
    result.write_text("[result]\\ntrain_s = soon\\n")
elif fault == "slow":
    result.write_text("[result]\\ntrain_s = 1000\\npredict_s = 1\\n")
elif fault == "card":
    result.write_text("[result]\\ntrain_s = 0.001\\npredict_s = 0.002\\nhardware = Card 9\\n")
"""


@pytest.fixture
def run(forestbench, source, tmp_path):
    """Runs a study of [method.tool]; returns runs.csv's rows, or the message of a refusal."""
    folder, scratch = tmp_path / "my configs", tmp_path / "scratch"
    folder.mkdir()
    scratch.mkdir()
    (folder / "tool.py").write_text(TOOL)
    adapters = source / "bench" / "adapters"
    env = {"PYTHON": sys.executable, "ADAPTERS": adapters, "PYTHONPATH": adapters}
    env |= {"TMPDIR": scratch, "PYTHONDONTWRITEBYTECODE": 1}

    def run(study, keys="", command='"$PYTHON" tool.py', more="methods = tool\n", status=0):
        (folder / "study.ini").write_text(
            f"[experiment]\nrounds = 1\n{STUDIES[study]}{more}{BLOBS}"
            f"[method.tool]\ncommand = {command}\n{keys}\n"
        )
        out = tmp_path / "out"
        done = forestbench("run", folder / "study.ini", "--out", out, status=status, env=env)
        if status == 2:
            return done.stderr
        wait_until(lambda: not list(scratch.glob("forestbench-task-*")))
        return read_csv(out / "runs.csv")

    return run


def test_a_classifier_joins_the_splits_study(run):
    rows = run("splits", "k = 1, 5\n[method.knn-mpi]\nk = 1, 5", more="methods = tool, knn-mpi\n")
    assert [row["status"] for row in rows] == ["ok"] * 4
    accuracies = [row["accuracy"] for row in rows]
    assert accuracies[:2] == accuracies[2:]
    assert accuracies[0] != accuracies[1]


def test_the_example_classifier_works(run):
    (row,) = run("splits", command='"$PYTHON" "$ADAPTERS"/nearest_centroid.py')
    assert float(row["accuracy"]) > 0.6


@pytest.mark.parametrize("study", ["graph", "queries"])
def test_lists_may_come_in_any_order_or_be_short(run, study):
    rows = run(study, "fault = none, reversed, gap")
    assert [float(row["recall"]) for row in rows] == [1, 1, 0.8]


def test_the_program_states_its_times_and_hardware(run):
    (row,) = run("graph", "fault = card")
    assert (float(row["build_s"]), float(row["search_s"])) == (0.001, 0.002)
    assert row["device"] == "Card 9"


def test_bad_answers_are_wrong_and_failures_are_quoted(run):
    expected = {
        "repeat": ("wrong", "query 7 lists row"),
        "self": ("wrong", "query 7 lists row 7"),
        "range": ("wrong", "query 7 lists row 300"),
        "negative": ("wrong", "query 7 lists row"),
        "wide": ("wrong", "has 12000 bytes"),
        "silent": ("wrong", "no answer.i32"),
        "untimed": ("wrong", "train_s = SECONDS"),
        "slow": ("wrong", "the program ran for"),
        "crash": ("failed", "signal 9"),
        "raise": ("failed", "ValueError: the tool's own words"),
    }
    rows = run("graph", "fault = " + ", ".join(expected), status=1)
    for row, (status, reason) in zip(rows, expected.values(), strict=True):
        assert (row["status"], row["recall"]) == (status, "")
        assert reason in row["reason"]


def test_a_class_that_does_not_exist_is_wrong(run):
    rows = run("splits", "fault = range, negative, silent", status=1)
    assert [(row["status"], row["accuracy"]) for row in rows] == [("wrong", "")] * 3


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("./absent", "cannot run ./absent"),
        (""""$PYTHON" -c "__import__('protocol').need('absent', 'it')" x""", "pip install it"),
    ],
)
def test_a_missing_tool_is_skipped(run, command, reason):
    (row,) = run("graph", command=command)
    assert row["status"] == "skipped"
    assert reason in row["reason"]


def test_a_timeout_stops_the_program(run, tmp_path):
    running, limit = tmp_path / "my configs" / "running", 0.5
    while not (running.exists() and running.read_text()):  # it may be stopped before it gets there
        limit *= 2
        more = f"methods = tool\ntimeout = {limit}\n"
        (row,) = run("graph", "fault = hang", more=more, status=None)
        assert row["status"] == "timeout"
    wait_until(lambda: process_fields(running.read_text()) is None)


@pytest.mark.parametrize("command", ["tool | tee log", "tool `date`", "tool $(date)", "tool 'open"])
def test_a_command_gets_no_shell(run, command):
    assert "study.ini:" in run("graph", command=command, status=2)


@pytest.mark.parametrize(
    ("module", "adapter", "keys"),
    [
        ("annoy", "run_annoy.py", "trees = 30"),
        ("faiss", "run_faiss_ivf.py", "nprobe = 17"),
        ("pynndescent", "run_pynndescent.py", ""),
    ],
)
@pytest.mark.parametrize("study", STUDIES)
def test_an_adapter_finds_the_neighbours(run, module, adapter, keys, study):
    if not importlib.util.find_spec(module):
        pytest.skip(f"{module} is not installed")
    (row,) = run(study, keys, command=f'"$PYTHON" "$ADAPTERS"/{adapter}')
    assert float(row["accuracy"]) > 0.5 if study == "splits" else float(row["recall"]) > 0.9
