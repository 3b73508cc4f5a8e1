from minerd.analysts.signals.table import merge

TYPE_ERROR = "a.ts(1,2): error TS2304: Cannot find name 'x'."


def merged(*sessions):
    findings = [finding for session in sessions for finding in session.findings("tool-failure")]
    synthesis = merge(findings)
    ids = [id_ for group in synthesis.merges for id_ in group.merges]
    assert sorted(ids) == sorted(finding.id for finding in findings)
    return {group.title: group.merges for group in synthesis.merges}


def test_one_cause_is_one_finding_across_projects(new_session):
    assert merged(
        new_session("a", "/x").run("rg a", "bash: rg: command not found"),
        new_session("b", "/y").run("rg b", "zsh: command not found: rg"),
    ) == {"`rg` is not installed, but the agent runs it": ["a/F1", "b/F1"]}


def test_a_projects_type_errors_are_named_after_the_command_that_finds_most(new_session):
    assert merged(
        new_session("a").run("tsc", TYPE_ERROR),
        new_session("b").run("yarn ci:check", TYPE_ERROR),
        new_session("c").run("yarn ci:check", TYPE_ERROR),
        new_session("d", "/work/blog").run("tsc", TYPE_ERROR),
    ) == {
        "Type errors break `yarn ci:check` and other commands in shop": ["a/F1", "b/F1", "c/F1"],
        "Type errors break `tsc` in blog": ["d/F1"],
    }


def test_nothing_merges_to_nothing():
    assert merged() == {}
