"""Scores the corrections of a run against labelled prompts.

python tests/benchmarks/corrections.py RUN/findings.json "$MINERD_CORPUS/corrections.tsv"
"""

import argparse
import csv
import json
from pathlib import Path
from typing import NamedTuple


class Score(NamedTuple):
    precision: float
    recall: float


def score(findings_json_path, labels_tsv_path):
    """Only prompts labelled `correction` or `other` count, each once however often it is cited."""
    findings = json.loads(Path(findings_json_path).read_text(encoding="utf-8"))["findings"]
    cited = {
        (evidence["source"], evidence["line"])
        for finding in findings
        if finding["kind"] == "correction"
        for evidence in finding["evidence"]
        if not evidence["context"]
    }
    with open(labels_tsv_path, encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))

    def was_cited(row):
        return any(
            line == int(row["line"]) and f"/{source}".endswith(f"/{row['file']}")
            for source, line in cited
        )

    corrections = [row for row in rows if row["label"] == "correction"]
    right = sum(map(was_cited, corrections))
    wrong = sum(was_cited(row) for row in rows if row["label"] == "other")
    return Score(right / max(right + wrong, 1), right / max(len(corrections), 1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Score a run's corrections against labels.")
    parser.add_argument("findings_json")
    parser.add_argument("labels_tsv")
    arguments = parser.parse_args()
    result = score(arguments.findings_json, arguments.labels_tsv)
    print(f"precision {result.precision:.0%}, recall {result.recall:.0%}")
