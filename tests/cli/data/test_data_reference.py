"""The awkward files of the reference data give their clean twin's answers, or say why not."""

import csv

import pytest

# For a file that cannot be read in one way only: what the message says, and the options that then
# give the twin's answers.
MESSAGES = {
    "03-label-first.data": ("label = 1", "--label first"),
    "03-letter-first.data": ("label = 1", "--label first"),
    "03-constant-last.csv": ("only one class", "--label tree --drop year"),
    "03-hundreds-of-classes.csv": ("measurement", None),
    "04-id-with-gaps.csv": ("(Id) looks like an identifier", "--drop Id"),
    "04-r-saved-twice.csv": ("(X) counts the rows", "--drop X"),
    "05-class-na.csv": ("15 rows labelled 'NA'", "--not-missing NA"),
    "05-hash-rows.csv": ("28 lines", "--comments no"),
    "05-empty-query.csv": ("line 7 is empty", None),
    "06-full-stop.csv": ("'oak.' (is it 'oak'?)", ""),
    "06-letter-case.csv": ("15 rows have a label", ""),
    "08-weights.arff": ("weights are not used", ""),
    "10-angular.hdf5": ("angular", None),
    "10-lzf.hdf5": ("LZF", None),
    "12-date.arff": ("date attribute", "--drop felled"),
    "12-string.arff": ("", "--drop site"),
    "12-multi-label.libsvm": ("several labels", None),
    "14-table.parquet": ("Parquet", None),
    "15-numeric-header.csv": ("header = yes", "--header yes"),
    "15-timestamps.csv": ("float32 merges", None),
    "15-leading-zeros.csv": ("one class", None),
}


def test_awkward_files(forestbench, info, shared, tmp_path):
    if not all(info[key].startswith("yes") for key in ("matlab", "hdf5", "xlsx")):
        pytest.skip("this build lacks an optional reader")

    def run(commands, queries, status=0):
        commands = commands.split("; ") + [f"predict m {queries}"] * bool(queries)
        for command in commands:
            words = [tmp_path / "m" if word == "m" else word for word in command.split()]
            done = forestbench(*words, cwd=shared / "inputs", status=status)
        return done

    with open(shared / "inputs" / "EXPECTED.tsv", newline="") as table:
        cases = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    cases = [case for case in cases if case["file"][0].isdigit()]
    assert len(cases) > len(MESSAGES)
    for case in cases:
        words, options = MESSAGES.get(case["file"], (None, ""))
        message = run(case["arguments"], "", status=None).stderr
        assert "warning" not in message if words is None else words in message, case["file"]
        if options is not None:
            answers = run(f"{case['arguments']} {options}", case["queries"]).stdout
            assert answers == run(case["twin"], case["queries"]).stdout != "", case["file"]
