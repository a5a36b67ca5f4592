"""Prints 'N passed, N failed, N skipped' from Meson's testlog.json.

Meson counts test programs. This counts the cmocka and pytest cases inside them.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

CMOCKA_CASE = re.compile(
    r"^\[ RUN      \] (\S+)$.*?^\[ +(OK|FAILED|SKIPPED|ERROR) +\] \1$", re.M | re.S
)
PYTEST_TOTALS = re.compile(r"^(?:\d+ \w+,? )+in [\d.]+s", re.M)
OUTCOMES = {
    "ok": "passed",
    "passed": "passed",
    "skip": "skipped",
    "skipped": "skipped",
    "failed": "failed",
    "error": "failed",
    "errors": "failed",
}


def count_cases(output: str, result: str) -> Counter[str]:
    """The outcomes in one test program, given what it printed and Meson's verdict on it."""
    counts = Counter(OUTCOMES[word.lower()] for _, word in CMOCKA_CASE.findall(output))
    for totals in PYTEST_TOTALS.findall(output)[-1:]:
        for number, word in re.findall(r"(\d+) (\w+)", totals):
            if word in OUTCOMES:
                counts[OUTCOMES[word]] += int(number)

    verdict = OUTCOMES.get(result.lower(), "failed")
    # A program that crashes or times out never reports the case that it was in.
    if not counts or (verdict == "failed" and not counts["failed"]):
        counts[verdict] += 1
    return counts


def main(log: Path) -> int:
    total: Counter[str] = Counter()
    for line in log.read_text(encoding="utf-8").splitlines() if log.exists() else []:
        test = json.loads(line)
        total += count_cases(test.get("stdout") or "", test["result"])
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] or not total else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
