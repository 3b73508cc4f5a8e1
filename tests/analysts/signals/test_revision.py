import json

from minerd.base import disk
from minerd.tasks.stored import REVISION
from minerd_client.demo import write_history
from support.home import findings

# What the signals of each revision find in the demo's history.
FOUND = {2: "8386061f2cf73382"}


def test_signals_that_find_other_things_have_another_revision(home):
    """Or a repeat would take a finding that is no longer looked for as one that has stopped."""
    write_history(home.source)
    found = sorted(
        (each["kind"], each["key"] or "", sorted(item["quote"] for item in each["evidence"]))
        for each in findings(home.mine())
    )
    assert disk.digest(json.dumps(found).encode())[:16] == FOUND[REVISION], (
        "If a release has this revision, raise REVISION in tasks/stored.py and add the new digest. "
        "If none has, or only the demo changed, replace the digest."
    )
