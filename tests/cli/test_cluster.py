"""The commands `cluster` and `tree`, against SciPy, scikit-learn and a plain model of the rules."""

import re
import shutil

import density_reference
import numpy as np
import pytest
from density_reference import numbered
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs

METRICS = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


@pytest.fixture
def rows(tmp_path):
    values = make_blobs(300, 3, centers=4, random_state=3)[0].astype(np.float32)
    np.save(tmp_path / "rows.npy", values)
    return values


@pytest.fixture
def call(forestbench, tmp_path):
    def run(command, *options, **keywords):
        arguments = [command, "rows.npy", "--method", "opf-fast", "--label", "none", *options]
        return forestbench(*arguments, cwd=tmp_path, **keywords)

    return run


def numbers(done):
    return [int(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("metric", METRICS)
def test_scipy_takes_the_linkage_matrix(call, rows, tmp_path, metric):
    edges = call("tree", "--metric", metric, "--linkage", "z.npy").stdout.splitlines()
    ours = np.load(tmp_path / "z.npy")
    theirs = hierarchy.linkage(pdist(rows, METRICS[metric]), "single")
    assert hierarchy.is_valid_linkage(ours, throw=True)
    assert ours[:, 2] == pytest.approx(theirs[:, 2], rel=1e-4)
    for count in (2, 4, 30):
        cuts = [numbered(hierarchy.fcluster(z, count, "maxclust")) for z in (ours, theirs)]
        assert cuts[0] == cuts[1]
    leaves = [hierarchy.dendrogram(z, no_plot=True)["leaves"] for z in (ours, theirs)]
    assert leaves[0] == leaves[1]
    order = [(np.float32(d), int(a), int(b)) for a, b, d in (edge.split(",") for edge in edges)]
    assert order == sorted(order) and all(low < high for _, low, high in order)
    heights = np.array([distance for distance, _, _ in order], float)
    assert list(ours[:, 2]) == list(np.sqrt(heights) if metric == "euclidean" else heights)


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="no gnuplot")
@pytest.mark.parametrize(("count", "leaves"), [(300, 12), (9, 40), (1, 40)])
def test_the_dendrogram_has_the_leaves_of_scipys(call, rows, tmp_path, count, leaves):
    np.save(tmp_path / "rows.npy", rows[:count])
    call("tree", "--linkage", "z.npy", "--dendrogram", "tree.svg", "--leaves", leaves)
    drawn = re.findall(r">(row \d+|\d+ rows)<", (tmp_path / "tree.svg").read_text())
    names = ["0"]
    if count > 1:
        merges = np.load(tmp_path / "z.npy")
        names = hierarchy.dendrogram(merges, leaves, "lastp", no_plot=True)["ivl"]
    assert drawn == [f"{name[1:-1]} rows" if "(" in name else f"row {name}" for name in names]


def test_a_dendrogram_needs_the_name_of_a_picture(call, rows):
    assert ".svg, .png or .pdf" in call("tree", "--dendrogram", "tree.jpg", status=2).stderr


@pytest.mark.parametrize("count", [1, 4, 50, 300])
def test_single_linkage_is_scikit_learns(call, rows, count):
    theirs = AgglomerativeClustering(count, linkage="single").fit_predict(rows)
    assert numbers(call("cluster", "--algorithm", "single", "--clusters", count)) == numbered(
        theirs
    )


def test_hdbscan_worked_by_hand(call, tmp_path):
    """The two near groups outlast their union, and the far row is noise."""
    np.save(tmp_path / "rows.npy", np.array([[500, 0, 1, 2, 20, 21, 22, 90, 92, 94, 97.0]]).T)
    done = call("cluster", "--algorithm", "hdbscan", "--min-cluster-size", 3)
    assert numbers(done) == [-1, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2]


@pytest.mark.parametrize(("side", "height"), [(4, 0), (9, 0), (14, 0.3), (60, 0), (300, 0.05)])
def test_opf_settles_ties_by_the_stated_rules(call, tmp_path, side, height):
    """Points of a small grid repeat, and make plateaus."""
    values = np.random.default_rng(side).integers(side, size=(150, 2))
    np.save(tmp_path / "rows.npy", values.astype(np.float32))
    for k_max in (1, 3, 12):
        k, clusters = density_reference.cluster(values, k_max, height)
        done = call("cluster", "--algorithm", "opf", "--k-max", k_max, "--height", height)
        assert f"k = {k} " in done.stderr
        assert numbers(done) == clusters


def test_a_matrix_of_distances_clusters_as_its_rows_do(call, tmp_path):
    values = np.random.default_rng(2).integers(40, size=(120, 2)).astype(np.float32)
    matrix = abs(values[:, None] - values).sum(axis=2)
    for algorithm in (["hdbscan"], ["opf"], ["single", "--clusters", 5]):
        found = []
        for metric, data in (("manhattan", values), ("precomputed", matrix)):
            np.save(tmp_path / "rows.npy", data)
            found.append(numbers(call("cluster", "--metric", metric, "--algorithm", *algorithm)))
        assert found[0] == found[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--algorithm opf --k-max 300", "below the number of rows, which is 300"),
        ("--algorithm opf --height 1", "height must be below 1"),
        ("--algorithm opf --clusters 3", "takes no parameter 'clusters'"),
        ("--algorithm hdbscan --min-samples 301", "more than the 300 rows"),
        ("--algorithm hdbscan --min-cluster-size 1", "min"),
        ("--algorithm hdbscan -o model", "has no model"),
        ("--algorithm single", "needs the number of `clusters`"),
        ("--algorithm single --clusters 301", "more than the 300 rows"),
        ("--algorithm kmeans", "hdbscan"),
        ("", "--algorithm is required"),
    ],
)
def test_bad_input_names_its_cause(call, rows, options, cause):
    done = call("cluster", *options.split(), status=2)
    assert cause in done.stderr
    assert not done.stdout
