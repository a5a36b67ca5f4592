"""`forestbench rank` and the ranking study."""

import csv
import io
import statistics

import numpy as np
import pytest
from experiments import Experiment, read_csv

PLANTED = np.array([0.8, -0.5, 0.2])
QUICK = ["--population", 200, "--generations", 30]
WEIGHTS = "[weights]\n1 = 1\n2 = -0.5\n\n[ranking]\nformat = 1\nfactors = 2\n"


def letor(seed, queries=30, spreads=(1, 1, 1), label=int):
    """Six documents a query, labelled by their place under the planted weights."""
    lines = []
    for query, values in enumerate(np.random.default_rng(seed).random((queries, 6, 3))):
        for grade, row in zip((values @ PLANTED).argsort().argsort(), values, strict=True):
            pairs = " ".join(f"{i}:{value:.6g}" for i, value in enumerate(row * spreads, 1))
            lines.append(f"{label(grade)} qid:{seed}-{query} {pairs} #docid = x\n")
    return "".join(lines)


@pytest.fixture
def rank(forestbench, tmp_path):
    """Ranks `text`, which it saves as data.txt."""

    def run(text, *options, **keywords):
        (tmp_path / "data.txt").write_text(text)
        return forestbench("rank", "data.txt", *options, cwd=tmp_path, **keywords)

    (tmp_path / "given.ini").write_text(WEIGHTS)
    return run


def quality(rank, text, weights):
    lines = rank(text, "--weights", weights, "--score").stdout.splitlines()
    return {name: float(value) for name, value in (line.split(": ") for line in lines)}


def test_every_method_learns_the_same_weights(rank, own_methods, tmp_path):
    files = set()
    for method in own_methods["rank"]:
        rank(letor(1), "-o", "w.ini", "--method", method, "--threads", 2, *QUICK)
        files.add((tmp_path / "w.ini").read_text())
    assert len(files) == 1
    assert quality(rank, letor(2), "w.ini")["ndcg@10"] > 0.99
    rank(letor(1), "-o", "w.ini", "--seed", 2, *QUICK)
    assert (tmp_path / "w.ini").read_text() not in files


def test_page_views_on_factors_of_unlike_sizes(rank):
    shape = {"spreads": (1e4, 1, 1e-3), "label": lambda grade: 5000 * grade + 0.5}
    assert "set fitness to positions" in rank(letor(1, **shape), "-o", "w.ini", status=2).stderr
    rank(letor(1, **shape), "-o", "w.ini", "--fitness", "positions", "--scale", "zscore", *QUICK)
    held_out = quality(rank, letor(2, **shape), "w.ini")
    assert held_out["positions"] > 0.9 and "ndcg@10" not in held_out


def test_validation_chooses_the_generation(rank, tmp_path):
    contrary = letor(2, label=lambda grade: 5 - grade)
    (tmp_path / "contrary.txt").write_text(contrary)
    small = ["--population", 4, "--generations", 200]
    rank(letor(1), "-o", "last.ini", *small)
    said = rank(letor(1), "-o", "chosen.ini", "--validation", "contrary.txt", *small).stderr
    chosen = quality(rank, contrary, "chosen.ini")["ndcg@10"]
    assert f"{chosen:.4f} in validation" in said
    assert chosen > quality(rank, contrary, "last.ini")["ndcg@10"]


def test_documents_are_ordered_by_query(rank):
    """Unlabelled and sparse, with a query in two pieces, a tie, and a name like a formula."""
    text = "qid:b 1:1\nqid:=1,2 1:3\nqid:b 1:4\nqid:=1,2 1:-2\nqid:b 1:1\n"
    assert list(csv.reader(io.StringIO(rank(text, "-w", "given.ini").stdout))) == [
        ["qid", "position", "row", "score"],
        ["b", "1", "2", "4"],
        ["b", "2", "0", "1"],
        ["b", "3", "4", "1"],
        ["'=1,2", "1", "1", "3"],
        ["'=1,2", "2", "3", "-2"],
    ]


def test_indices_from_zero_and_dropped_rows(rank):
    text = "9 qid:0 0:1\n0 qid:1 0:1 1:1\n9 qid:1 1:5\n1 qid:1 0:2 1:1\n0 qid:2 1:2\n1 qid:2 1:1\n"
    assert "1.0000 on 2 training queries" in rank(text, "-o", "w", "--drop-classes", 9).stderr
    ordered = rank("qid:1 1:2\nqid:1 1:1\n", "-w", "w").stdout.splitlines()
    assert [line.split(",")[2] for line in ordered[1:]] == ["1", "0"]


def test_a_file_sorted_by_label_gives_nothing_away(rank):
    text = "".join(f"{2 - i % 3} qid:{i // 3} 1:1\n" for i in range(9))
    assert ": 0.3333 on 3" in rank(text, "-o", "w", "--fitness", "positions", *QUICK).stderr


GOOD = "1 qid:1 1:1 2:0\n0 qid:1 1:0 2:1\n"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (GOOD, [], "give either -o FILE"),
        (GOOD, ["-o", "w", "-w", "given.ini"], "give either -o FILE"),
        (GOOD, ["-o", "data.txt"], "is an input"),
        (GOOD, ["-o", "given.ini", "--validation", "given.ini"], "is an input"),
        (GOOD, ["-o", "w", "--population", 7], "--population: individuals breed in pairs"),
        (GOOD, ["-o", "w", "--min-weight", 1], "min_weight (1) must be below max_weight (1)"),
        (GOOD, ["-o", "w", "--fitness", "map"], "fitness must be ndcg or positions"),
        (GOOD, ["-w", "given.ini", "--generations", 3], "is for learning"),
        (GOOD, ["-w", "data.txt"], "weights"),
        (GOOD + "1 1:3\n", ["-o", "w"], "data.txt: row 3 has no qid"),
        ("1,2,a\n3,4,b\n", ["-o", "w"], "row 1 has no qid"),
        ("qid:1 1:1\n", ["-o", "w"], "no labels"),
        ("good qid:1 1:1\nbad qid:1 1:2\n", ["-o", "w"], "is no number"),
        ("1 qid:1 1:1\n0 qid:2 1:2\n", ["-o", "w"], "nothing to learn"),
        (GOOD + "0 qid:1 1:3e38\n", ["-o", "w"], "row 3: with weights up to 1, its score could"),
        (GOOD + "0 qid:1 3:1\n", ["-w", "given.ini"], "index 3 is beyond the 2 features"),
    ],
)
def test_refusals(rank, tmp_path, text, options, cause):
    assert cause in rank(text, *options, status=2).stderr
    assert not (tmp_path / "w").exists()


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        (WEIGHTS[:20], "no whole weights file"),
        (WEIGHTS.replace("format = 1", "format = 2"), "needs a newer forestbench"),
        (WEIGHTS.replace("2 = -0.5\n", ""), "unlike its line `factors`"),
        (WEIGHTS.replace("-0.5", "1e99"), "line 3: expected `2 = NUMBER`"),
    ],
)
def test_a_damaged_weights_file_is_refused(rank, tmp_path, weights, cause):
    (tmp_path / "bad.ini").write_text(weights)
    assert cause in rank(GOOD, "-w", "bad.ini", status=2).stderr


@pytest.fixture
def experiment(program, tmp_path):
    experiment = Experiment(program, tmp_path)
    experiment.config.write_text(
        "[experiment]\nstudy = ranking\nmethods = rank-fast\npopulation = 50\ngenerations = 5\n"
        "[dataset.queries]\n"
    )
    for seed in 1, 2, 3:
        (tmp_path / f"{seed}.txt").write_text(letor(seed, queries=4 * seed))
    return experiment


def test_the_smoke_config_runs_every_method(experiment, source, own_methods):
    experiment.config = source / "configs" / "ranking-smoke.ini"
    experiment.run()
    ran = experiment.rows(status="ok")
    assert {row["method"] for row in ran} == set(own_methods["rank"])
    assert len({row["digest"] for row in ran}) == 4


def test_folds_rotate_and_the_test_part_chooses_nothing(experiment, tmp_path):
    experiment.add("path = 1.txt, 2.txt, 3.txt\n")
    experiment.run()
    before = experiment.rows()
    assert [row["train_documents"] for row in before] == ["24", "48", "72"]
    (tmp_path / "3.txt").write_text(letor(3, queries=12, label=lambda grade: 5 - grade))
    experiment.out = tmp_path / "other"
    experiment.run()
    after = experiment.rows(round=1)[0]
    for column in "digest", "chosen_generation", "validation_fitness":
        assert after[column] == before[0][column]
    assert float(after["test_ndcg"]) < 0.7 < 0.9 < float(before[0]["test_ndcg"])


def test_one_file_is_cut_into_five_folds(experiment):
    experiment.add("path = 3.txt\n")
    experiment.run()
    assert experiment.column("train_documents") == ["42", "42", "48", "42", "42"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "give either `path = FILE, ...` or `generate = planted`"),
        ("path = 1.txt, 2.txt\n", "name 3 to 20 files, or one to cut into 5"),
        ("path = 1.txt\n", "has 4 queries, too few for 5 folds"),
        ("generate = planted\ndocument = 3\n", "did you mean 'documents'?"),
        ("generate = planted\npopulation = 8, 9\n", "x.ini:8: individuals breed in pairs"),
    ],
)
def test_config_refusals(experiment, text, message):
    experiment.add(text)
    assert message in experiment.run(status=2)


def test_ndcg_on_mq2008(experiment, source, shared):
    experiment.config = source / "configs" / "ranking.ini"
    experiment.env["FORESTBENCH_DATA"] = str(shared / "data")
    experiment.run("--set=dataset.mq2008.rounds=1", datasets="mq2008", methods="rank-fast")
    folds = [float(value) for value in experiment.column("test_ndcg", status="ok")]
    assert len(folds) == 5 and statistics.mean(folds) >= 0.495
    table = experiment.out / "tables" / "test_fitness-mq2008.md"
    assert "no relevant document as 0" in table.read_text()
    assert len(read_csv(experiment.out / "summary.csv")) == 1


def test_equal_weights_on_mq2008_give_the_known_ndcg(forestbench, shared, tmp_path):
    ones = "".join(f"{i} = 1\n" for i in range(1, 47))
    (tmp_path / "w").write_text(f"[weights]\n{ones}[ranking]\nformat = 1\nfactors = 46\n")
    parts = [shared / "data" / f"mq2008-S{i}.txt.xz" for i in range(1, 6)]
    said = [forestbench("rank", part, "-w", tmp_path / "w", "--score").stdout for part in parts]
    assert statistics.mean(float(text.split()[-1]) for text in said) == pytest.approx(0.448, 2e-3)
