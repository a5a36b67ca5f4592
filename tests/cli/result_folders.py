"""Made-up result folders, whose right summaries and comparisons are known."""

import csv
import hashlib
from pathlib import Path

HOSTILE = "a_b `x` <i>&\"=1+1'"


def key(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def cell(method, percent, round_number, train_s, dataset="iris", data=None, **changes):
    """A row of the splits study. `data` stands for the data's content, and `changes` override."""
    algorithm = changes.get("algorithm", method)
    trial = (data or dataset, percent, round_number)
    work = (*trial, algorithm, changes.pop("shaping", ""))
    return {
        "cell_id": key(dataset, method, changes.get("params"), *trial),
        "dataset": dataset,
        "method": method,
        "params": "",
        "train_percent": percent,
        "round": round_number,
        "status": "ok",
        "reason": "",
        "train_s": train_s,
        "predict_s": 0.5,
        "accuracy": 0.9,
        "opf_accuracy": 0.9,
        "algorithm": algorithm,
        "device": "Test CPU",
        "digest": key("digest", *work),
        "trial_key": key(*trial),
        "work_key": key(*work),
    } | changes


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_folder(folder, cells, facts=None):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {"format": "1", "study": "splits", "machine.cpu": "Test CPU"} | (facts or {})
    write_csv(folder / "manifest.csv", [{"key": k, "value": v} for k, v in manifest.items()])
    write_csv(folder / "runs.csv", cells)
    return folder
