"""Models that an earlier version wrote still open, and predict as they did then."""

import pytest


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("opf", ["--cost"]),
        ("opf", ["--cost", "--method", "opf-mst"]),
        ("knn", []),
        ("knn", ["--method", "knn-mpi"]),
    ],
)
def test_format_1(forestbench, source, family, options):
    folder = source / "tests/api/format-1"
    model = folder / f"{family}.model"
    assert model.read_bytes()[8:12] == (1).to_bytes(4, "little")
    done = forestbench("predict", model, folder / "queries.csv", *options)
    assert done.stdout == (folder / f"{family}.expected").read_text()
