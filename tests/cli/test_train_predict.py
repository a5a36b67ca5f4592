"""`train` and `predict` on small files whose answers can be worked out by hand."""

import resource
import signal

import pytest

# The costs are 0, 0, 1, 0, 0.
LINE = "0,sea bass\n2,cod\n3,cod\n8,cod\n10,sea bass\n"
QUERIES = "-1\n3.5\n9.5\n"
ANSWERS = ["sea bass", "cod", "sea bass"]


@pytest.fixture
def train(forestbench, tmp_path):
    """Trains on the text of a data file, and returns the model's path."""

    def run(text, *options, method="opf-fast"):
        (tmp_path / "train").write_text(text)
        forestbench("train", "train", "--method", method, "-o", "model", *options, cwd=tmp_path)
        return tmp_path / "model"

    return run


@pytest.fixture
def predict(forestbench, tmp_path):
    """Predicts the text of a data file, and returns the finished process."""

    def run(model, text, *options, **keywords):
        (tmp_path / "queries").write_text(text)
        return forestbench("predict", model, tmp_path / "queries", *options, **keywords)

    return run


def test_every_method_trains_and_predicts(methods, train, predict):
    assert {"opf-traditional", "opf-mst", "opf-fast", "knn-mpi"} <= set(methods)
    for method in methods:
        model = train(LINE, "--threads", 2, "--ranks", 1, method=method)
        assert predict(model, QUERIES, "--threads", 2).stdout.splitlines() == ANSWERS, method


def test_any_method_of_the_family_predicts(methods, train, predict):
    for trainer in ("opf-mst", "knn-mpi"):
        model = train(LINE, method=trainer)
        for method in methods:
            related = method.startswith("opf") == trainer.startswith("opf")
            done = predict(model, QUERIES, "--method", method, status=0 if related else 2)
            assert done.stdout.splitlines() == (ANSWERS if related else []), method


def test_labelled_rows_give_the_accuracy(train, predict):
    done = predict(train(LINE), "-1,sea bass\n3.5,cod\n9.5,cod\n9,eel\n")
    assert len(done.stdout.splitlines()) == 4
    assert "accuracy 0.5000" in done.stderr


def test_queries_from_standard_input(forestbench, train):
    assert forestbench("predict", train(LINE), "-", input=QUERIES).stdout.splitlines() == ANSWERS


def test_cost_and_margin(train, predict):
    done = predict(train(LINE), QUERIES, "--cost", "--margin")
    assert done.stdout == "sea bass\t1\t8\ncod\t1\t11.25\nsea bass\t0.25\t2\n"


def test_votes_have_no_cost(train, predict):
    assert "only OPF" in predict(train(LINE, method="knn-mpi"), QUERIES, "--cost", status=2).stderr


def test_k_is_remembered_and_can_be_changed(train, predict):
    model = train(LINE, "-k", 3, method="knn-mpi")
    assert predict(model, QUERIES).stdout.splitlines() == ["cod"] * 3
    assert predict(model, QUERIES, "-k1").stdout.splitlines() == ANSWERS


def test_sparse_rows_may_be_narrower_but_not_wider(train, predict):
    model = train("+1 1:1 3:1\n-1 2:5\n")
    assert predict(model, "0 1:1\n0 2:4\n").stdout == "+1\n-1\n"
    assert predict(model, "0 4:1\n", status=2).stdout == ""


def test_categories_are_remembered(train, predict):
    model = train("colour,size,kind\nred,1,a\ngreen,1,b\nblue,1,c\n")
    assert predict(model, "colour,size\nblue,1\nred,1\n").stdout == "c\na\n"


def test_scaling_is_remembered(train, predict):
    rows, query = "0,0,a\n1,1000,b\n", "0,600\n"
    assert predict(train(rows), query).stdout == "b\n"
    assert predict(train(rows, "--scale", "minmax"), query).stdout == "a\n"


@pytest.mark.parametrize("queries", ["1,2,3\n", "nan\n", "1e30\n", ""])
def test_bad_queries_print_nothing(train, predict, queries):
    done = predict(train(LINE), queries, status=2)
    assert done.stdout == ""
    assert "queries" in done.stderr


def test_dropped_rows_are_announced(train, predict):
    model = train("0,0,a\n5,5,b\n")
    done = predict(model, "0,1\n1,?\n5,4\n", "--missing", "drop", "--quiet")
    assert done.stdout == "a\nb\n"
    assert "rows were dropped" in done.stderr
    assert predict(model, "0,1\n", "--missing", "drop", "--quiet").stderr == ""


def test_damaged_model(train, predict):
    model = train(LINE)
    model.write_bytes(model.read_bytes()[:-1])
    assert f"{model}: the checksum" in predict(model, QUERIES, status=2).stderr
    model.write_text(LINE)
    assert "no model" in predict(model, QUERIES, status=2).stderr


def test_a_private_model_stays_private(train):
    train(LINE).chmod(0o600)
    assert train(LINE).stat().st_mode & 0o777 == 0o600


def test_a_failed_write_keeps_the_old_model(forestbench, train, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    model = train(LINE)
    before = model.read_bytes()
    command = ("train", "train", "--method", "opf-mst", "-o", "model")
    done = forestbench(*command, cwd=tmp_path, preexec_fn=limit_file_size, status=1)
    assert "cannot write" in done.stderr
    assert model.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "train"]


@pytest.mark.parametrize(
    ("output", "cause"),
    [("train", "is an input"), ("no/model", "No such file"), (".", "folder"), ("-", "name a file")],
)
def test_bad_output(forestbench, tmp_path, output, cause):
    (tmp_path / "train").write_text(LINE)
    done = forestbench("train", "train", "--method=opf-mst", "-o", output, cwd=tmp_path, status=2)
    assert cause in done.stderr
    assert (tmp_path / "train").read_text() == LINE


def test_the_labels_are_not_overwritten(forestbench, tmp_path):
    (tmp_path / "rows").write_text("0\n5\n")
    (tmp_path / "labels").write_text("a\nb\n")
    command = ("train", "rows", "--labels", "labels", "--method", "opf-mst", "-o", "labels")
    assert "is an input" in forestbench(*command, cwd=tmp_path, status=2).stderr
    assert (tmp_path / "labels").read_text() == "a\nb\n"


def test_a_gpu_method_never_runs_on_the_cpu(forestbench, tmp_path):
    (tmp_path / "train").write_text(LINE)
    command = ("train", "train", "--method", "opf-cuda-fast", "-o", "model")
    done = forestbench(*command, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert "opf-cuda-fast cannot run here" in done.stderr
    assert not (tmp_path / "model").exists()


def test_ranks_give_the_same_model_and_labels(info, train, predict):
    if info["mpi"] != "yes":
        pytest.skip("no MPI")
    alone = train(LINE).read_bytes()
    model = train(LINE, "--ranks", 2)
    assert model.read_bytes() == alone
    shared_work = predict(model, QUERIES, "--margin", "--ranks", 2)
    assert shared_work.stdout == predict(model, QUERIES, "--margin").stdout
