"""Which finding of an earlier run a finding follows, and what it takes over."""

from minerd.analysts.signals.failures.tool_failures import with_project_renamed
from minerd.findings.finding import Evidence, Finding
from minerd.followup.earlier import EarlierFinding
from minerd.followup.gist import gist_of
from minerd.followup.lineage import follow, link_of

READ_TO = 100


def ancestor(id, lines, kind="correction", key=None, mark=None):
    return EarlierFinding(
        id=id,
        title=id,
        kind=kind,
        key=key,
        occurrences=len(lines),
        last_date="2026-03-01",
        mark=mark and {"status": mark, "at": "2026-03-02T00:00:00Z"},
        places=[("s", line, line) for line in lines],
    )


def finding(id, lines, kind="correction", key=None, said="q"):
    evidence = [Evidence(said, False, "human", n, "s", "/s", n, n, "/p", "T1", "E1") for n in lines]
    return Finding(id, kind, key=key, id=id, evidence=evidence)


def followed(ancestors, findings, faded=()):
    links = follow(ancestors, findings, faded)
    descents = {f.id: link_of(f, links.get(f.id, []), {"/s": READ_TO}) for f in findings}
    linked = {each.id for own in links.values() for each in own}
    return (
        {id: (d.trend, d.earlier_ids, d.mark and d.mark.status) for id, d in descents.items()},
        [each.id for each in ancestors if each.id not in linked],
    )


def test_a_key_is_followed_without_any_shared_evidence():
    assert followed(
        [ancestor("a", [1], key="k", mark="applied")], [finding("x", [101], key="k")]
    ) == (
        {"x": ("continuing", ["a"], "applied")},
        [],
    )


def test_a_slip_takes_over_from_the_tool_failure_that_it_once_was():
    earlier = ancestor("a", [1], "tool-failure", "edit-not-found", "dismissed")
    descents, _ = followed([earlier], [finding("x", [1], "self-corrected", "edit-not-found")])
    assert descents == {"x": ("not-seen-since", ["a"], "dismissed")}


def test_a_reworded_finding_is_followed_by_its_evidence_and_a_stray_overlap_is_not():
    earlier = [ancestor("a", [1, 2, 3]), ancestor("b", [10, 11, 12, 13], mark="dismissed")]
    assert followed(earlier, [finding("x", [1, 2, 10, 101], kind="preference")]) == (
        {"x": ("continuing", ["a"], None)},
        ["b"],
    )


def test_an_old_occurrence_that_is_noticed_late_is_no_recurrence():
    descents, _ = followed([ancestor("a", [1, 2])], [finding("x", [1, 2, 50]), finding("y", [60])])
    assert descents == {"x": ("not-seen-since", ["a"], None), "y": ("new", [], None)}


def test_two_problems_in_the_same_messages_keep_their_own_marks():
    earlier = [ancestor("a", [1, 2], mark="dismissed"), ancestor("b", [1, 2], kind="preference")]
    present = [finding("x", [1, 2], "preference"), finding("y", [1, 2]), finding("z", [1], "other")]
    descents, _ = followed(earlier, present)
    assert [descents[id][1:] for id in "xyz"] == [(["b"], None), (["a"], "dismissed"), ([], None)]


def test_a_split_inherits_a_dismissal_and_a_merge_only_that_of_its_main_part():
    split, _ = followed(
        [ancestor("a", [1, 2, 3, 4], mark="dismissed")],
        [finding("x", [1, 2]), finding("y", [3, 4])],
    )
    assert [mark for *_, mark in split.values()] == ["dismissed", "dismissed"]
    merged, _ = followed(
        [ancestor("a", [1], mark="dismissed"), ancestor("b", [2, 3, 4])],
        [finding("x", [1, 2, 3, 4])],
    )
    assert merged["x"] == ("not-seen-since", ["b", "a"], None)


def test_a_finding_whose_sessions_are_gone_is_followed_by_its_words():
    earlier = ancestor("a", [1, 2], key="old", mark="applied")
    earlier.gist = sorted(gist_of(finding("a", [1, 2], said="sign the release tag").evidence))
    present = [
        finding("x", [101], said="please sign the release tags"),
        finding("y", [102], said="never sign the release tag"),
        finding("z", [103], said="delete the tag"),
    ]
    descents, _ = followed([earlier], present, faded={"a"})
    assert [descents[id][1:] for id in "xyz"] == [(["a"], "applied"), ([], None), ([], None)]
    assert followed([earlier], present)[1] == ["a"]


def test_a_habit_is_followed_by_its_words_although_it_has_gained_some():
    earlier = ancestor("a", [1, 2], key="old")
    earlier.gist = sorted(gist_of(finding("a", [1, 2], said="sign the tag").evidence))
    said = "sign the tag with the yubikey offline"
    present = [finding("x", [101, 102], key="new", said=said), finding("y", [103], said=said)]
    descents, _ = followed([earlier], present, faded={"a"})
    assert (descents["x"][1], descents["y"][1]) == (["a"], [])


def test_a_projects_lint_errors_are_followed_whichever_command_finds_them():
    earlier = ancestor("a", [1], "tool-failure", "check-lint:shop:make lint")
    present = [
        finding("x", [101], "tool-failure", "check-lint:shop:ruff"),
        finding("y", [102], "tool-failure", "check-lint:blog:make lint"),
    ]
    descents, _ = followed([earlier], present)
    assert (descents["x"][1], descents["y"][1]) == (["a"], [])


def test_a_renamed_project_is_renamed_only_where_a_key_names_it():
    keys = "check-lint:shop:shop", "provider:shop:overloaded"
    renamed = [with_project_renamed(key, {"shop": "store"}) for key in keys]
    assert renamed == ["check-lint:store:shop", "provider:shop:overloaded"]
