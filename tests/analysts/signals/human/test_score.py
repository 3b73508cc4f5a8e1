import json

from benchmarks.corrections import score


def test_only_counted_evidence_of_corrections_is_scored(tmp_path):
    labels = ["correction", "correction", "other", "other", "unclear"]
    rows = [f"a/s.jsonl\t{line}\t{label}" for line, label in enumerate(labels, 1)]
    (tmp_path / "labels.tsv").write_text("\n".join(["file\tline\tlabel", *rows]))

    def finding(kind, *lines, context=False):
        evidence = [{"source": "/h/a/s.jsonl", "line": n, "context": context} for n in lines]
        return {"kind": kind, "evidence": evidence}

    findings = [
        finding("correction", 1, 1, 3, 5),
        finding("correction", 2, context=True),
        finding("interruption", 4),
    ]
    (tmp_path / "findings.json").write_text(json.dumps({"findings": findings}))
    assert score(tmp_path / "findings.json", tmp_path / "labels.tsv") == (0.5, 0.5)
