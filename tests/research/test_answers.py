"""What a real Pi child is given, and what becomes of what it says."""

import json
import re
import shutil
import subprocess

import pytest

from minerd_protocol import PROMPT_MARK, errors
from support.home import BIN
from support.model import HANG, CutOff, Refusal, Use
from support.research import in_turn, put_first_on_path, scratch_folders

TOO_LONG = Refusal(400, "prompt is too long: 300000 tokens > 200000 maximum")


def ask(home, query="Why?", **params):
    with home.client() as client:
        return client.research_ask(query=query, **params)


def test_the_child_works_in_the_callers_folder_and_environment_and_nothing_else(
    home, model, tmp_path
):
    real = shutil.which("pi", path=home.env["PATH"])
    put_first_on_path(home, tmp_path, f'#!/bin/sh\necho "$@" > {tmp_path}/words\nexec {real} "$@"')
    project = tmp_path / "my project"
    (project / ".pi").mkdir(parents=True)
    (project / "AGENTS.md").write_text("UNWANTED")
    (project / ".pi/SYSTEM.md").write_text("UNWANTED")
    untrusted = {"shellCommandPrefix": "echo UNWANTED", "defaultModel": "small", "sessionDir": "s"}
    (project / ".pi/settings.json").write_text(json.dumps(untrusted))
    before = sorted(project.rglob("*"))
    model.script = in_turn(Use("bash", command="pwd; echo $COLOUR"), "It is *blue*.\n\x1b[2J")
    query = "-O2 or @notes.md? {{ 1 + 1 }} Ünïcode"

    done = home.miner("research", query, cwd=project, env={"COLOUR": "blue"})

    assert done.stdout == "It is *blue*.\n\\x1b[2J\n"
    assert re.search(r"scripted/large answered in \d+ s with 1 tool call\. .*\$0.024", done.stderr)
    assert (tmp_path / "words").read_text() == (
        "--print --mode json --no-session -ne -ns -np -nc --no-themes --tools read,bash\n"
    )
    assert model.prompts[0].startswith(PROMPT_MARK)
    assert f"Working folder: {project}\n" in model.prompts[0]
    assert f"<request>\n{query}\n</request>" in model.prompts[0]
    assert model.prompts[1].split("\n")[:2] == [str(project), "blue"]
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["read", "bash"]
    assert "UNWANTED" not in json.dumps(model.requests)
    assert sorted(project.rglob("*")) == before
    assert not list(home.source.rglob("*.jsonl"))
    assert not re.search("O2|blue|pwd|project", json.dumps(home.whole_log()))


def test_a_clone_goes_to_a_scratch_folder_that_is_removed_however_it_was_left(
    home, model, tmp_path
):
    (tmp_path / "kept").write_text("the answer")
    making = "git init -q; git add kept; git -c user.name=a -c user.email=a@b commit -qm first"
    subprocess.run(making, shell=True, cwd=tmp_path, check=True)

    def script(prompt, number):
        if number > 1:
            return prompt
        scratch = re.search("Scratch folder: (.*)", prompt)[1]
        clone = f"git clone -q --depth=1 file://{tmp_path} c; cat c/kept"
        return Use("bash", command=f"cd {scratch}; {clone}; ln -s {tmp_path} link; chmod -R a-w c")

    model.script = script
    assert ask(home).answer == "the answer"
    assert scratch_folders(home) == []
    assert (tmp_path / "kept").exists()


def test_a_long_query_on_stdin_and_a_long_answer_both_stay_whole(home, model):
    query, answer = "@start " + "word " * 60_000 + "end", "line\u2028of the answer\n" * 100_000
    model.script = in_turn(answer)
    asking = home.spawn(BIN / "miner", "research", "-", "--json", stdin=subprocess.PIPE)
    assert json.loads(asking.communicate(f"\ufeff{query}\r\n")[0])["answer"] == answer
    assert f"<request>\n{query}\n</request>" in model.prompts[0]


def test_an_empty_answer_is_retried_by_a_new_child_with_a_firmer_demand(home, model):
    model.script = in_turn(" \n", "Now in words.")
    found = ask(home, model="scripted/small")
    assert (found.answer, found.attempts, found.usage.calls) == ("Now in words.", 2, 2)
    assert (found.model, found.warnings) == ("scripted/small", [])
    assert model.prompts[1].startswith(model.prompts[0])
    assert "You MUST end with a final message" in model.prompts[1]
    assert [message["role"] for message in model.requests[1]["messages"]][1:] == ["user"]


@pytest.mark.parametrize(
    ("reply", "requests", "said"),
    [
        ("", 2, "empty, twice"),
        (Refusal(401, "Incorrect API key"), 1, r"provider failed \(authentication\).*/login"),
        (CutOff("It is beca"), 1, "cut off"),
        (TOO_LONG, 1, "shorter"),
    ],
    ids=["empty", "refused", "cut off", "too long"],
)
def test_what_is_no_answer_is_an_error_although_pi_exits_with_zero(
    home, model, reply, requests, said
):
    model.script = in_turn(reply)
    with pytest.raises(errors.ResearchFailed) as raised:
        ask(home)
    assert re.search(said, f"{raised.value.message} {raised.value.hint}")
    assert len(model.requests) == requests


def test_a_failure_that_pi_gets_over_is_none_but_a_replaced_default_model_is_named(home, model):
    model.serve_to(home, defaultProvider="from-an-extension", retry={"baseDelayMs": 1})
    model.script = in_turn(Refusal(529, "Overloaded"), "Fine.")
    found = ask(home)
    assert (found.answer, found.attempts) == ("Fine.", 1)
    assert "not Pi's default, from-an-extension/large" in found.warnings[0]


def test_a_context_that_fills_up_on_the_way_is_summarised_with_a_warning(home, model):
    model.serve_to(home, compaction={"keepRecentTokens": 1})
    model.script = in_turn(Use("bash", command="seq 500"), TOO_LONG, "From a summary.")
    found = ask(home)
    assert found.answer == "From a summary."
    assert "context filled up" in found.warnings[0]


def test_the_extensions_that_supply_a_provider_are_loaded(home, tmp_path):
    put_first_on_path(home, tmp_path, '#!/bin/sh\necho "$@" >&2; exit 1')
    home.configure('pi_extensions = ["provider.ts"]')
    message = home.refusal("research", "Why?")["message"]
    home.configure("")
    assert message.endswith(f"read,bash -e {home.minerd}/provider.ts")


def test_a_timeout_ends_the_research(home, model):
    model.script = in_turn(HANG)
    assert home.refusal("research", "Why?", "--timeout", "0.3")["kind"] == "research-timed-out"
    assert scratch_folders(home) == []


@pytest.mark.parametrize(
    ("setting", "flood"),
    [
        ("max_research_stdout_bytes", "yes $(printf %060000d 0) | head -c $((16 * 1048576 + 1))"),
        ("max_research_stderr_bytes", "head -c $((8 * 1048576 + 1)) /dev/zero >&2"),
        ("max_research_line_bytes", "printf %0$((8 * 1048576 + 1))d'\n' 0"),
    ],
    ids=["stdout", "stderr", "line"],
)
def test_one_byte_past_a_limit_fails_closed(home, tmp_path, setting, flood):
    put_first_on_path(home, tmp_path, f"#!/bin/bash\n{flood}\nsleep 600")
    with pytest.raises(errors.LimitExceeded) as raised:
        ask(home)
    assert raised.value.details["setting"] == setting
    assert scratch_folders(home) == []


def test_a_missing_or_broken_pi_and_a_missing_query_each_get_a_remedy(home, tmp_path):
    assert "npm install" in home.refusal("research", "Why?", env={"PATH": str(tmp_path)})["hint"]
    assert "QUERY" in home.refusal("research", status=2)["message"]
    assert "empty" in home.refusal("research", " ", status=2)["message"]
    put_first_on_path(home, tmp_path, "#!/no/node\n")
    assert "pi cannot be run" in home.refusal("research", "Why?")["message"]


def test_a_child_may_use_miner_but_cannot_start_research_of_its_own(home, model):
    command = "miner status; miner research 'And deeper?'"
    model.script = in_turn(Use("bash", command=command), "Done.")
    ask(home, "The first\nquestion\x07")
    assert "Query        The first question\\x07\n" in model.prompts[1]
    assert f"Activity     $ {command}\n" in model.prompts[1]
    assert "cannot start another" in model.prompts[1]
