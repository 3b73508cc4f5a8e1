"""An archive that a released version wrote opens, whole, in this one."""

import json
import shutil
from pathlib import Path

import pytest

from support.archive import folder_of, held
from support.home import findings

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/archive"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_an_archive_is_mined_and_still_knows_what_was_forgotten(release, home):
    expected = json.loads((release / "expected.json").read_text())
    home.configure("")
    shutil.copytree(release / "archive", folder_of(home))
    status = home.json("archive", "status")
    assert status.items() >= {**expected["status"], "on": True, "problems": []}.items()
    assert {path: held(home, path).decode() for path in expected["originals"]} == expected[
        "originals"
    ]
    evidence = findings(home.mine())[0]["evidence"]
    assert len(evidence) == 3
    for quote in evidence:
        line = expected["originals"][quote["source"]].splitlines()[quote["line"] - 1]
        assert quote["quote"] in line
    home.source.mkdir(parents=True)
    shutil.copy(release / "forgotten.jsonl", home.source)
    synced = home.json("archive", "sync")
    assert (synced["copied"], synced["forgotten"], synced["problems"]) == (0, 1, [])
