"""What a model wrote reaches the reader, in its order, with nothing lost or overstated."""

import json
import re
import shutil
from pathlib import Path

import pytest

from minerd.base import disk
from minerd.operations.verify import verify
from minerd_protocol.errors import FindingNotFound
from support.coordinator import prepared, report
from support.history import Session

# A line stands in an analysis if its task has the quote, and takes that entry's label.
ANALYSIS = """\
## The changelog is left out
- "you forgot the changelog" (correction)
- "add a changelog entry too" (request)
Proposal: Update the changelog.
## Answers are long
- "keep the answer short" (request)
Proposal: Answer briefly.
## No force pushes
- "Never force-push here" (standing order)
Proposal: Never force-push.
## Shipping
- "bump, tag and publish" (request)
Proposal: Use when asked to ship.
Skill: Ship a release
1. Bump the version.
2. Tag and publish.
## Tabs
- "use tabs in this file" (request)
Proposal: Use tabs.
## Colours
- "make the button blue" (request)
Proposal: Buttons are blue.
## Seen once
- "no, the limit is per user" (correction) Misread the limit
- "wrong port, it is 8080" (correction)
"""
SYNTHESIS = """\
Stop force pushes ({push}), and mind the changelog ({changelog}).

## No force pushes
Merges: {push}

## Answers are long
Merges: {long}
Status: exists L1

## Tabs
Merges: {tabs}
Proposal: none

## The changelog is left out
Kind: correction
Merges: {changelog}
Lead: {lead}

## Shipping
Merges: {shipping}

## Dropped
- {colours}: not about the agent
"""


def analysis(snippet):
    def labelled(line):
        holders = rf"^## \[(E\d+)\] human.*\n\n    .*{re.escape(line[1])}"
        return "".join(f"- [{each}]{line[0][1:]}" for each in re.findall(holders, snippet, re.M))

    sections = re.sub(r'- "(.*)".*\n', labelled, ANALYSIS).split("## ")
    return "".join(f"## {section}" for section in sections if "- [E" in section)


def synthesis(inputs):
    def ids(title):
        return ", ".join(re.findall(rf"^## \[(\S+)\].*\n\n    {title}", inputs, re.M))

    titles = {"push": "No force", "long": "Answers", "changelog": "The changelog"}
    titles |= {"tabs": "Tabs", "shipping": "Shipping", "colours": "Colours"}
    lead = re.search(r'(\S+) "you forgot the changelog" \(correction\)', inputs)[1]
    return SYNTHESIS.format(lead=lead, **{name: ids(title) for name, title in titles.items()})


@pytest.fixture(scope="module")
def run(shared_home):
    home, shop = shared_home, shared_home.path / "shop"
    shop.mkdir()
    (shop / "CLAUDE.md").write_text("Answer briefly.\n")
    first = Session(str(shop)).human("Release it").bash("git tag v1").assistant("Tagged it.")
    first.turn("you forgot the changelog").turn("Never force-push here")
    home.add(first.turn("no, the limit is per user").turn("bump, tag and publish"))
    second = Session(str(shop), "2026-03-20T12:00:00Z").turn("keep the answer short")
    second.turn("bump, tag and publish").turn("use tabs in this file").turn("make the button blue")
    home.add(second.turn("wrong port, it is 8080").turn("keep the answer short"))
    home.add(Session("/home/dev/blog", "2026-03-21T12:00:00Z").turn("add a changelog entry too"))
    with home.client() as client:
        started = prepared(client)
        while (task := client.task_next(run=started.run_id)).task_id:
            answer = analysis if task.kind == "analysis" else synthesis
            report(client, started.run_id, task, text=answer(Path(task.input_paths[0]).read_text()))
        client.run_finish(run=started.run_id, coverage_verified=True, workers_finished=True)
    return Path(started.path)


@pytest.fixture
def findings(run):
    return json.loads((run / "findings.json").read_text())["findings"]


@pytest.fixture
def summary(run):
    return (run / "summary.md").read_text()


def test_the_last_round_gives_the_order_and_the_lead_everywhere(
    shared_home, run, findings, summary
):
    order = ["No force pushes", "Answers are long", "The changelog is left out", "Shipping"]
    terminal = shared_home.miner("show", run).stdout
    assert [finding["title"] for finding in findings[:5]] == [*order, "Tabs"]
    assert re.findall(r"^### \d\. (.*)", summary, re.M) == order
    assert re.findall(r"^ \d\. (.*)", terminal, re.M) == order
    cards = re.findall(r'"rank">(\d)</span> (.*)</h3>', (run / "report.html").read_text())
    assert cards == [(str(n), each["title"]) for n, each in enumerate(findings[:-1], 1)]
    # The latest quote would lead otherwise.
    assert summary.index("you forgot the changelog") < summary.index("add a changelog entry")
    assert "you forgot the changelog" in terminal
    assert "add a changelog entry" not in terminal


def test_the_answer_has_counts_and_no_ids(shared_home, run, summary):
    counts = "finding 3, 2 times in 2 sessions: 1 correction, 1 request"
    answer = f"(finding 1, once), and mind the changelog ({counts})."
    assert answer in summary
    assert answer in " ".join(shared_home.miner("show", run).stdout.split())
    assert f">{counts}</a>" in (run / "report.html").read_text()


def test_findings_of_kind_correction_have_every_correction_and_nothing_else(findings, summary):
    cited = [e["quote"] for f in findings if f["kind"] == "correction" for e in f["evidence"]]
    assert sorted(cited) == [
        "no, the limit is per user",
        "wrong port, it is 8080",
        "you forgot the changelog",
    ]
    lesson = findings[2]
    assert (lesson["kind"], findings[-1]["partOf"]) == ("repeated-instruction", lesson["id"])
    assert [item["kind"] for item in lesson["evidence"]] == ["correction", "request"]
    assert [summary.count(quote) for quote in cited] == [1, 1, 1]


def test_rules_are_grouped_by_the_file_that_is_read(summary):
    assert "In `~/shop/CLAUDE.md`:\n\n```text\n- Never force-push.\n```" in summary
    assert re.search(r"your own `\S+/agent/AGENTS.md`:\n\n```text\n- Update the changelog", summary)


def test_the_terminal_ends_with_the_rules_ready_to_paste(shared_home, run):
    *_, own, of_all = shared_home.miner("show", run).stdout.split("\n\n")
    assert own.endswith("~/shop/CLAUDE.md, if you agree:\n- Never force-push.")
    assert of_all.endswith("/agent/AGENTS.md, if you agree:\n- Update the changelog.\n")


def test_a_number_names_the_same_finding_whatever_is_dismissed(
    shared_home, run, findings, tmp_path
):
    copy = str(shutil.copytree(run, tmp_path / "copy"))
    assert shared_home.json("mark", copy, 1, "dismissed")["finding"] == findings[0]["id"]
    assert re.findall(r"^ (\d)\. ", shared_home.miner("show", copy).stdout, re.M) == list("234")
    with shared_home.client() as client:
        for number in (1, 2, 5):
            [listed] = client.run_findings(run=copy, finding=number).findings
            shown = client.run_context(run=copy, finding=str(number))
            assert (listed.id, listed.number) == (findings[number - 1]["id"], number)
            assert (shown.id, shown.number) == (listed.id, number)
        for unknown in ("0", "99", "-1", "²", "9" * 5000):
            for method in (client.run_findings, client.run_context):
                with pytest.raises(FindingNotFound):
                    method(run=copy, finding=unknown)


def test_no_proposal_is_lost(summary):
    assert re.search(
        r"have this rule, and had to say it 2 times before .*`Answer briefly.`", summary
    )
    assert "Also proposed: Use tabs." in summary
    assert "- Buttons are blue. (T" in summary


def test_a_chore_proposes_a_skill(findings, summary):
    steps = ["Bump the version.", "Tag and publish."]
    assert findings[3]["kind"] == "chore"
    assert findings[3]["skill"] == {"name": "ship-a-release", "steps": steps}
    assert "`ship-a-release`:** Use when asked to ship.\n\n1. Bump the version.\n2. Tag" in summary


def test_only_what_provoked_the_human_is_shown_before_a_quote(summary):
    assert re.findall("After: (.*)", summary) == ["`said: Tagged it.`"]


def test_a_repeated_correction_can_be_shown_and_its_finding_is_what_is_marked(
    shared_home, run, findings
):
    part, whole = findings[-1]["id"], findings[-1]["partOf"]
    assert f"corrections of {whole}" in shared_home.miner("show", run, part).stdout
    assert f"Mark {whole}" in shared_home.miner("mark", run, part, "applied", status=1).stderr


def problems_after(run, tmp_path, name, change):
    folder = shutil.copytree(run, tmp_path / "copy")
    assert verify(folder).problems == []
    document, record = (json.loads((folder / each).read_text()) for each in (name, "run.json"))
    change(document)
    (folder / name).write_text(json.dumps(document))
    record["digests"]["findings.json"] = disk.digest((folder / "findings.json").read_bytes())
    (folder / "run.json").write_text(json.dumps(record))
    return " ".join(verify(folder).problems)


@pytest.mark.parametrize(
    "change",
    [
        lambda it: it.insert(0, it.pop(1)),
        lambda it: it.pop(),
        lambda it: it[-1].update(evidence=it[2]["evidence"][1:]),
        lambda it: it[-1].update(proposal="Delete the tests."),
        lambda it: it[2].update(kinds={"correction": 2}),
        lambda it: it[2].pop("kinds"),
        lambda it: it[2]["evidence"][1].update(kind="correction"),
        lambda it: it[2]["evidence"][0].pop("lead"),
        lambda it: it[2]["projects"].pop(),
        lambda it: it[0].update(files=["/home/dev/.bashrc"]),
        lambda it: it[3]["skill"]["steps"].append("Delete the tests."),
        lambda it: it[4].pop("otherProposals"),
        lambda it: it[4].update(featured=True),
    ],
)
def test_a_forged_finding_is_noticed(run, tmp_path, change):
    found = problems_after(run, tmp_path, "findings.json", lambda it: change(it["findings"]))
    assert "`findings` in findings.json" in found


@pytest.mark.parametrize(
    "change",
    [
        lambda it: it.insert(0, it.pop(1)),
        lambda it: it[3].update(kind="correction"),
        lambda it: it[3].update(lead="T0001/E99"),
        lambda it: it[4]["skill"].update(name="wipe-everything"),
    ],
)
def test_a_forged_merge_is_noticed(run, tmp_path, change):
    name = "synthesis/R1/S0001/accepted.json"
    found = problems_after(run, tmp_path, name, lambda it: change(it["synthesis"]["merges"]))
    assert "is not what synthesis.md gives" in found


def test_a_forged_mark_is_noticed(run, tmp_path):
    def change(record):
        record["findings"][0]["evidence"][0]["kind"] = "standing-order"

    assert "analysis.md gives" in problems_after(
        run, tmp_path, "analyze/T0001/accepted.json", change
    )


def test_a_single_correction_that_outranks_a_standing_order_keeps_its_rule(home):
    said = {
        "never merge into release": "correction, standing order",
        "always sign your commits": "standing order",
        "no, the limit is per user": "correction",
    }
    session = Session("/home/dev/shop").turn("Release it")
    for words in said:
        session.turn(words)
    home.add(session)

    def analysed(snippet):
        for words, marks in said.items():
            label = re.search(rf"\[(E\d+)\] human.*\n\n    {words}", snippet)[1]
            yield f'## {words}\n- [{label}] "{words}" ({marks})\nProposal: Mind: {words}.\n'

    merged = "Mind these.\n\n" + "".join(
        f"## {words}\nMerges: T0001/F{number}\n" for number, words in enumerate(said, 1)
    )
    with home.client() as client:
        started = prepared(client)
        while (task := client.task_next(run=started.run_id)).task_id:
            given = Path(task.input_paths[0]).read_text()
            text = "".join(analysed(given)) if task.kind == "analysis" else merged
            report(client, started.run_id, task, text=text)
        client.run_finish(run=started.run_id, coverage_verified=True, workers_finished=True)
    front, appendix = (Path(started.path) / "summary.md").read_text().split("## Appendix")
    assert "- Mind: never merge into release.\n- Mind: always sign your commits.\n" in front
    assert "the limit is per user" in appendix
    assert "the limit is per user" not in front
    assert "is intact" in home.miner("verify", started.path).stdout
