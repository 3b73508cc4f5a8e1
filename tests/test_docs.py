"""The docs and the wheel cannot drift from the code."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere_and_the_readme_lists_every_page(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text()


def test_the_example_for_the_python_client_runs(home):
    home.add_corrections()
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1]
    assert "changelog" in home.spawn(sys.executable, "-c", example).communicate()[0]


def test_the_wheel_holds_the_files_that_are_read_at_run_time(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    assert set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()) >= {
        "minerd/publish/templates/summary.md.j2",
        "minerd/research/templates/prompt.md.j2",
        "minerd/stats/schema.sql",
        "minerd_client/demo/stories/week1.toml",
        "minerd_client/pi/minerd.ts",
        "minerd_client/pi/tools.json",
        "minerd_client/units/minerd.service",
        "minerd_protocol/_dicts.pyi",
        "minerd_protocol/py.typed",
    }
