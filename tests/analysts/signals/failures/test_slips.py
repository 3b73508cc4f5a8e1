import pytest

KIND = "self-corrected"


@pytest.mark.parametrize(
    ("tool", "error", "title", "key"),
    [
        ("edit", "Could not find the exact text in a.py.", "stale edits", "edit-not-found"),
        ("edit", "String to replace not found in file.", "stale edits", "edit-not-found"),
        (
            "edit",
            "+ must be unique\nFailed to find expected",
            "stale edits",
            "edit-not-found",
        ),
        ("edit", "Found 2 matches of the string", "ambiguous edits", "edit-not-unique"),
        ("edit", "apply_patch failed: invalid hunk at 3", "malformed edits", "edit-malformed"),
        ("write", "File has not been read yet.", "unread files", "edit-unread"),
        ("read", "File does not exist.", "guessed paths", "missing-path"),
        ("read", "EISDIR: illegal operation on a directory", "guessed paths", "missing-path"),
        ("read", "File content exceeds maximum allowed size", "oversized reads", "read-too-large"),
        ("read", 'Validation failed for tool "read":', "bad arguments", "invalid-arguments"),
    ],
)
def test_what_a_harness_refuses_is_background_and_no_advice(
    mine, sessions, tool, error, title, key
):
    history = sessions(lambda session: session.call(tool, error, failed=True, path="a.py"))
    [found] = mine(*history, kind=None)
    assert (found.kind, found.title, found.key, found.proposal) == (KIND, title, key, None)


def test_slips_in_the_shell_join_them(mine, sessions):
    history = sessions(
        ("ls docs", "ls: docs: No such file or directory", 2),
        ("sed -Z a", "sed: illegal option -- Z", 1),
        ("ls *.x", "zsh:1: no matches found: *.x", 1),
        count=4,
    )
    found = mine(*history, kind=None)
    assert {(f.kind, f.title) for f in found} == {(KIND, "guessed paths"), (KIND, "bad arguments")}


def test_every_cycle_is_cited_once(mine, sessions):
    cycle = *[("ls a", "ls: a: No such file or directory", 2)] * 4, lambda s: s.human("Go on.")
    [found] = mine(*sessions(*cycle * 5, count=1), kind=KIND)
    assert len({item.cycle for item in found.evidence}) == len(found.evidence) == 5
