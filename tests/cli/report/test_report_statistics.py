"""The report's tests and ranks against SciPy, on made-up folders."""

import itertools
import math

import numpy as np
import pytest
from result_folders import cell, read_csv, write_folder
from scipy import stats

SIZES = {"train_rows": 70, "test_rows": 30}


def report(forestbench, folder, scores, facts=None):
    """`scores` has an accuracy for each data set, method and round; NaN for a timeout."""
    cells = [
        cell(f"m{m}", 70, n + 1, 1 + m, f"d{d}", accuracy=score, **SIZES)
        | ({"status": "timeout"} if math.isnan(score) else {})
        for (d, m, n), score in np.ndenumerate(scores)
    ]
    forestbench("report", write_folder(folder, cells, facts), "--no-figures")


def rows(path, **wanted):
    return [row for row in read_csv(path) if wanted.items() <= row.items()]


def numbers(found, column):
    return [float(row[column]) for row in found]


def exact_wilcoxon(differences):
    """Every pattern of signs of the differences that are not zero, ties included."""
    kept = differences[differences != 0]
    if len(kept) < 2:
        return 1
    signed = np.sign(kept) * stats.rankdata(abs(kept))
    exact = {"permutation_type": "samples", "n_resamples": np.inf, "vectorized": True}
    return stats.permutation_test([signed], np.sum, **exact).pvalue


def holm(p):
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(np.sort(p) * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)


def draw_scores(seed, shape, levels):
    """Binary fractions, so that means are exact; few levels make many ties."""
    random = np.random.default_rng(seed)
    return (random.integers(0, levels, shape) + np.arange(shape[1])[:, None] // 2) / 1024


@pytest.mark.parametrize(
    ("datasets", "methods", "levels"), [(2, 3, 500), (8, 4, 3), (5, 7, 500), (7, 9, 4)]
)
def test_tests_across_data_sets(forestbench, tmp_path, datasets, methods, levels):
    scores = draw_scores(methods, (datasets, methods, 2), levels)
    report(forestbench, tmp_path, scores)
    means = scores.mean(axis=2)

    (row,) = rows(tmp_path / "friedman.csv", measure="accuracy", train_percent="70")
    assert list(row) == ["measure", "train_percent", "statistic", "p", "critical_difference"]
    quantile = stats.studentized_range.ppf(0.95, methods, np.inf)
    difference = quantile * math.sqrt(methods * (methods + 1) / (12 * datasets))
    expected = [*stats.friedmanchisquare(*means.T), difference]
    assert [float(value) for value in list(row.values())[2:]] == pytest.approx(expected, rel=1e-7)

    (ranks,) = rows(tmp_path / "tables/across_accuracy.csv", **{"Data set": "Mean rank"})
    mean_ranks = stats.rankdata(-means, axis=1).mean(axis=0)
    assert [ranks[f"m{m}"] for m in range(methods)] == [f"{rank:.2f}" for rank in mean_ranks]

    pairs = rows(tmp_path / "pairwise.csv", measure="accuracy")
    gaps = [a - b for a, b in itertools.combinations(means.T, 2)]
    p = [exact_wilcoxon(gap) for gap in gaps]
    assert numbers(pairs, "p") == pytest.approx(p, rel=1e-8)
    assert numbers(pairs, "holm_p") == pytest.approx(holm(p), rel=1e-8)
    assert numbers(pairs, "wins") == [sum(gap > 0) for gap in gaps]


@pytest.mark.parametrize(("rounds", "levels"), [(3, 500), (10, 500), (14, 2)])
def test_tests_against_the_baseline(forestbench, tmp_path, rounds, levels):
    scores = draw_scores(rounds, (1, 5, rounds), levels)
    report(forestbench, tmp_path, scores)
    others = read_csv(tmp_path / "summary.csv")[1:]
    gaps = scores[0, 1:] - scores[0, 0]
    # Nadeau and Bengio's variance has the factor 1/n + test/train in place of 1/n.
    t = stats.ttest_1samp(gaps, 0, axis=1).statistic / math.sqrt(1 + rounds * 30 / 70)
    for name, p in {
        "wilcoxon": [exact_wilcoxon(gap) for gap in gaps],
        "corrected_t": 2 * stats.t.sf(abs(t), rounds - 1),
    }.items():
        assert numbers(others, f"accuracy_{name}_p") == pytest.approx(p, rel=1e-8)
        assert numbers(others, f"accuracy_{name}_holm_p") == pytest.approx(holm(p), rel=1e-8)
    assert "overlap" in (tmp_path / "tables/tests-d0.md").read_text()


def test_rounds_on_one_split_are_not_tested(forestbench, tmp_path):
    scores = np.array([[[0.5] * 8, [0.6] * 8]])
    report(forestbench, tmp_path, scores, {"dataset.d0.test_every": 10})
    row = read_csv(tmp_path / "summary.csv")[1]
    assert (row["accuracy_wilcoxon_p"], row["accuracy_corrected_t_p"]) == ("", "")


def test_the_best_is_bold_and_the_shortest_time_is_best(forestbench, tmp_path):
    report(forestbench, tmp_path, np.array([[[0.5], [0.7], [0.7]], [[0.9], [0.2], [0.3]]]))
    table = (tmp_path / "tables/across_accuracy.md").read_text()
    assert "| d0 | 50.00 | **70.00** | **70.00** |" in table
    assert "| Mean rank | 2.00 | 2.25 | **1.75** |" in table
    assert r"\textbf{90.00}" in (tmp_path / "tables/across_accuracy.tex").read_text()
    times = (tmp_path / "tables/across_train_s.md").read_text()
    assert "| Mean rank | **1.00** | 2.00 | 3.00 |" in times


def test_a_data_set_that_lacks_a_method_is_not_ranked(forestbench, tmp_path):
    scores = draw_scores(1, (4, 3, 1), 500)
    scores[3, 1] = math.nan
    report(forestbench, tmp_path, scores)
    found = rows(tmp_path / "friedman.csv", measure="accuracy")
    assert numbers(found, "p") == pytest.approx([stats.friedmanchisquare(*scores[:3, :, 0].T)[1]])
    assert "for lack of some values: d3." in (tmp_path / "tables/friedman.md").read_text()

    report(forestbench, tmp_path, scores[:, :2])
    assert not (tmp_path / "friedman.csv").exists()
