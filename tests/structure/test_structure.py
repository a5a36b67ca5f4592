"""Includes point one way, and a type name means one thing. Reads the sources; builds nothing."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# A folder includes only what is listed before it. A subfolder that is not listed has the place of
# its parent.
LAYERS = [
    "src/include",
    "src/core",
    "src/data",
    "src/metric",
    "src/index",
    "src/haar",
    "src/rank",
    "kernels/interface",
    "kernels/cpu",
    "kernels/cuda",
    "src/backends",
    "src/graph",
    "src/methods",
    "src/learners",
    "src/haar/methods",
    "src/rank/methods",
    "src/launch",
    "src/api",
    "src/python",
    "src/studies",
    "src/harness",
    "src/report",
    "src/cli",
]

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.S)
INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.M)
TYPE_NAME = re.compile(
    r"""^(?:typedef\ )?(?:struct|union|enum|class)\ (fb_\w+)\ \{  # a tag
      | ^(?:typedef\ [^\n]*)?\}\ (fb_\w+);                        # the name after a body
      | ^typedef\ (?!struct\ \w+\ \w+;)[^{(;]*\b(fb_\w+)(?:\[\w+\])?(?:\ __attribute__.*)?;
      | ^typedef\ [^{(;]*(?:\(\*(fb_\w+)\)|\b(fb_\w+))\(          # a function""",
    re.M | re.X,
)


@pytest.fixture(scope="module")
def sources():
    """The text of each C and CUDA file, without comments, by its path from the top."""
    paths = [path for top in ("src", "kernels") for path in sorted((ROOT / top).rglob("*"))]
    return {
        path.relative_to(ROOT): COMMENT.sub("", path.read_text(encoding="utf-8"))
        for path in paths
        if path.suffix in (".c", ".h", ".cu", ".cuh")
    }


@pytest.fixture(scope="module")
def includes(sources):
    """Pairs of a file and a file that it includes. Generated headers are left out."""
    pairs = []
    for path, text in sources.items():
        for name in INCLUDE.findall(text):
            assert ".." not in name, f"{path} includes {name}; name it from src/ or kernels/"
            places = (Path(top, name) for top in (path.parent, "src", "src/include", "kernels"))
            pairs += [(path, found) for found in places if found in sources][:1]
    assert len(pairs) > len(sources)
    return pairs


def layer_of(path):
    listed = [str(folder) for folder in path.parents if str(folder) in LAYERS]
    assert listed, f"{path} is in no folder of LAYERS"
    return LAYERS.index(listed[0])


def circles(includes, group_of):
    """Each circle among the groups of files, as the includes that close it."""
    steps = defaultdict(dict)
    for path, included in includes:
        if group_of(path) != group_of(included):
            steps[group_of(path)][group_of(included)] = f"{path} includes {included}"
    found = []
    while True:
        try:
            graphlib.TopologicalSorter(steps).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1]
            pairs = zip(circle[1:], circle, strict=False)
            found.append("; ".join(steps[user].pop(used) for user, used in pairs))
        else:
            return found


def test_no_folder_includes_a_later_one(includes):
    upward = [f"{a} includes {b}" for a, b in includes if layer_of(a) < layer_of(b)]
    assert not upward, "\n".join(upward)


def test_no_folders_include_each_other(includes):
    found = circles(includes, lambda path: path.parent)
    assert not found, "\n".join(found)


def test_no_neighbouring_trees_include_each_other(includes):
    """As above, with a folder such as src/data/formats standing for all the folders below it."""
    found = circles(includes, lambda path: path.parent.parts[:3])
    assert not found, "\n".join(found)


def test_no_files_include_each_other(includes):
    """A C file and its header count as one."""
    in_c = [pair for pair in includes if pair[0].suffix in (".c", ".h")]
    found = circles(in_c, lambda path: path.with_suffix(""))
    assert not found, "\n".join(found)


def test_a_type_name_is_defined_once(sources):
    homes = defaultdict(set)
    for path, text in sources.items():
        for groups in TYPE_NAME.findall(text):
            homes["".join(groups)].add(str(path))
    assert homes["fb_matrix"] == {"src/include/forestbench.h"}
    twice = [f"{name}: {sorted(paths)}" for name, paths in homes.items() if len(paths) > 1]
    assert not twice, "\n".join(twice)
