"""Rows per class, choosing on validation rows, and scenes."""

import sys
from collections import Counter

import numpy as np
import pytest
from experiments import Experiment, read_csv
from PIL import Image
from scipy.io import savemat


@pytest.fixture
def experiment(program, tmp_path):
    return Experiment(program, tmp_path)


def use_file(experiment, name, more=""):
    head = experiment.config.read_text().partition("[dataset")[0]
    experiment.config.write_text(f"{head}[dataset.d]\npath = {name}\n{more}")


def test_train_per_class(experiment, forestbench, tmp_path):
    labels = ["a"] * 40 + ["b"] * 25 + ["c"] * 6 + ["d"]
    (tmp_path / "d.csv").write_text("".join(f"{i}.5,{c}\n" for i, c in enumerate(labels)))
    use_file(experiment, "d.csv")
    assert "too small for train_per_class = 10" in experiment.run(
        train_per_class="5, 10", keep_predictions="yes"
    )
    tested = {}
    for row in experiment.rows():
        count = int(row["train_per_class"])
        kept = read_csv(experiment.out / "predictions" / f"{row['cell_id']}.csv")
        assert Counter(line["true"] for line in kept) == {"a": 40 - count, "b": 25 - count, "c": 1}
        assert row["train_percent"] == ""
        tested[count, row["round"]] = tuple(int(line["row"]) for line in kept)
    assert len(set(tested.values())) == 4

    split = ("data", "split", "d.csv", "a.csv", "b.csv", "--train-per-class", 10, "--round", 2)
    forestbench(*split, cwd=tmp_path)
    lines = (tmp_path / "b.csv").read_text().splitlines()[1:]
    assert tuple(int(line.partition(".")[0]) for line in lines) == tested[10, "2"]
    assert "keep one" in experiment.run(train_per_class=5, folds=3, status=2)


def write_noisy(path, seed, flipped):
    """Two far clusters. Where labels are flipped, only a vote of many neighbours is right."""
    random = np.random.default_rng(seed)
    side = np.arange(300) % 2
    label = side ^ (random.random(300) < flipped)
    np.savetxt(path, np.c_[random.normal(size=300) + 20 * side, label], "%.5f,%d")


def test_k_is_chosen_without_the_test_rows(experiment, tmp_path):
    write_noisy(tmp_path / "train.csv", 1, 0.25)
    sections = "[method.best]\nmethod = knn-fast\nk = 1, 31, 999\nchoose = K\nthreads = 1, 2\n"
    sections += "[method.knn-fast]\nk = 31\n"
    use_file(experiment, "train.csv", f"test = test.csv\n{sections}")
    seen = []
    for name, flipped in (("clean", 0), ("reversed", 1)):
        write_noisy(tmp_path / "test.csv", 2, flipped)
        experiment.out = tmp_path / name
        experiment.run(methods="best, knn-fast", rounds=1)
        first, second = experiment.rows(method="best")
        [fixed] = experiment.rows(method="knn-fast")
        assert {first["params"], second["params"]} == {
            f"threads={n} k=1,31,999 choose=k" for n in (1, 2)
        }
        assert (first["chosen"], fixed["chosen"]) == ("k=31", "")
        assert (first["digest"], first["train_rows"]) == (fixed["digest"], "300")
        assert float(first["accuracy"]) == 1 - flipped
        seen.append(float(first["validation_score"]))
    assert seen[0] == seen[1]
    assert 0.6 < seen[0] < 0.9


def test_another_programs_parameter_is_chosen(experiment, source, tmp_path):
    """The wrapper drops the parameter, so that both candidates do equally well."""
    adapter = f"{sys.executable} {source}/bench/adapters/nearest_centroid.py"
    (tmp_path / "w.sh").write_text(f'sed -i /^spare/d "$1"/*.ini && exec {adapter} "$@"')
    command = "sh w.sh"
    experiment.add(
        f"[method.mine]\ncommand = {command}\nspare = x, y\nchoose = spare\nchoose_by = kappa\n"
    )
    experiment.run(methods="mine", rounds=1, train_percent=50, warmup=0)
    [row] = experiment.rows()
    assert row["chosen"] == "spare=x", "of equals, the first"
    assert row["params"].endswith("spare=x,y choose=spare choose_by=kappa")


def test_a_programs_own_parameter_may_be_called_choose(experiment):
    experiment.add("[method.mine]\ncommand = true\nchoose = first, last\n")
    experiment.run("--dry-run", methods="mine")
    assert "choose=last " in experiment.stdout


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("k = 1, 3\nchoose = trees", "does not sweep"),
        ("threads = 1, 2\nchoose = threads", "changes no result"),
        ("k = 0, 3\nchoose = k", "k must be a whole number"),
        ("k = 1, 3\nchoose = k\nvalidation_percent = 100", "validation_percent must be"),
        ("k = 1, 3\nvalidation_percent = 10", "validation_percent"),
    ],
)
def test_mistakes_in_choosing(experiment, lines, message):
    experiment.add(f"[method.knn-fast]\n{lines}\n")
    assert message in experiment.run(methods="knn-fast", status=2)


@pytest.fixture
def scene(experiment, info, tmp_path):
    """10 x 20 pixels: class 1 on the left, 2 on the right, and the top two rows unlabelled."""
    if info["matlab"] != "yes":
        pytest.skip("this build reads no MATLAB files")
    truth = np.repeat([[1] * 10 + [2] * 10], 10, axis=0)
    cube = truth[..., None] * [10, 1000, 10] + np.random.default_rng(1).random((10, 20, 3))
    truth[:2] = 0
    savemat(tmp_path / "s.mat", {"s": cube})
    savemat(tmp_path / "s_gt.mat", {"s_gt": truth.astype(np.uint8)})
    use_file(experiment, "s.mat", "scale = zscore\n")
    return experiment


def test_a_map_shows_every_pixel_beside_the_ground_truth(scene):
    scene.run("--set=dataset.d.drop_classes=0", train_per_class=5, map="yes")
    [row] = scene.rows(round=1)
    assert (row["test_rows"], row["accuracy"]) == ("150", "1")
    assert [path.name for path in (scene.out / "maps").iterdir()] == [row["cell_id"] + ".png"]
    picture = np.array(Image.open(scene.out / "maps" / f"{row['cell_id']}.png"))
    predicted, truth = picture[::20, :400:20], picture[::20, -400::20]
    legend = dict(word.split("=#") for word in scene.manifest()["data.d.map_colours"].split())
    one, two = (list(bytes.fromhex(legend[name])) for name in "12")
    assert predicted.tolist() == [[one] * 10 + [two] * 10] * 10
    assert (truth[2:] == predicted[2:]).all()
    assert not truth[:2].any()


def test_unlabelled_pixels_that_count_as_a_class_are_pointed_out(scene):
    assert "drop_classes = 0" in scene.run(train_percent=50, rounds=1, keep_predictions="yes")
    [row] = scene.rows()
    kept = read_csv(scene.out / "predictions" / f"{row['cell_id']}.csv")
    right = [line["true"] == line["predicted"] for line in kept if line["true"] != "0"]
    assert float(row["labelled_accuracy"]) == pytest.approx(np.mean(right))
    assert row["labelled_accuracy"] != row["accuracy"]


@pytest.mark.usefixtures("scene")
def test_predict_leaves_unlabelled_pixels_out_of_its_accuracy(forestbench, tmp_path):
    forestbench(
        "train", "s.mat", "--drop-classes", 0, "--method", "opf-mst", "-o", "m", cwd=tmp_path
    )
    done = forestbench("predict", "m", "s.mat", cwd=tmp_path)
    assert len(done.stdout.split()) == 200
    assert "accuracy 1.0000 (160 of 160" in done.stderr


def test_a_map_needs_a_scene(experiment):
    assert "needs a scene" in experiment.run(map="yes", status=2)


def test_a_test_row_has_no_share_in_the_model(experiment, tmp_path):
    """Every fifth row is a test row. One gets wild values, and a new category."""
    random = np.random.default_rng(2)
    rows = [
        [f"{x:.3f}" if i % 3 else "", "pq?"[i % 7 % 3], f"{y:.3f}", "ab"[i % 2]]
        for i, (x, y) in enumerate(random.normal(size=(40, 2)))
    ]
    use_file(experiment, "d.csv", "missing = impute\nscale = zscore\ntest_every = 5\n")
    models = []
    for name, test_row in {"plain": rows[4], "wild": ["9000", "new", "-70", "b"]}.items():
        lines = [["x", "kind", "y", "class"], *rows[:4], test_row, *rows[5:]]
        (tmp_path / "d.csv").write_text("".join(",".join(line) + "\n" for line in lines))
        experiment.out = tmp_path / name
        experiment.run(rounds=1)
        (row,) = experiment.rows(status="ok")
        models.append([row[column] for column in ("mst_weight", "prototypes", "cost_sum")])
    assert models[0] == models[1]
