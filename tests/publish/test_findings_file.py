"""`findings.json` is plain JSON, and is never in memory as a whole tree."""

import tracemalloc

import pytest

from minerd.base import disk
from minerd.publish.findings_file import FINDINGS, read_findings, write_findings

LAYOUT = '\n  "findings": [\n    {\n    },\n  ]'


@pytest.mark.parametrize("count", [0, 1, 3])
def test_it_is_written_as_if_whole_and_no_text_can_pose_as_its_layout(tmp_path, count):
    found = [{"id": n, "rule": {"text": LAYOUT}, "evidence": [{"q": LAYOUT}]} for n in range(count)]
    document = {"answer": LAYOUT, "findings": found, "dropped": [{"findings": []}]}
    digest = write_findings(tmp_path, document | {"findings": []}, iter(found))
    assert (tmp_path / FINDINGS).read_bytes() == disk.as_json(document)
    head, findings = read_findings(tmp_path, digest)
    assert head | {"findings": list(findings)} == document


def test_reading_takes_little_more_memory_than_the_file(tmp_path):
    found = ({"evidence": [{"quote": f"quote {n}", "line": n}] * 10} for n in range(1000))
    digest = write_findings(tmp_path, {"findings": []}, found)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_findings(tmp_path, digest)[1]) == 1000
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * (tmp_path / FINDINGS).stat().st_size
