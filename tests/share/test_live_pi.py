"""One Pi window, which is given a link, exports its own session, and has a summary stopped."""

import json
from pathlib import Path

import pytest

from minerd_client.shares import read_session
from support.home import is_running
from support.model import HANG, Use
from support.pi_window import Window
from support.waiting import wait_for


@pytest.fixture(scope="module")
def window(user, github, page, provider):
    link = f"https://pi.dev/session/#{github.publish(page)}"
    provider.script = lambda text, _: Use("miner_share", link=link) if text == link else "Read."
    window = Window(user, "--session-dir", user.path / "live")
    window.say(link)
    window.last_request = provider.requests[-1]
    yield window
    window.process.stdin.close()


def test_a_pasted_link_is_loaded_and_marked_as_untrusted(window):
    result = window.results[0]
    assert "untrusted" in result
    assert "    First prompt Release version 1.2" in result


def test_the_replayed_prompt_and_tools_are_those_that_pi_exports(window, user, github, client):
    live = window.request("export_html", outputPath=str(user.path / "live.html"))["data"]["path"]
    id = github.publish(Path(live).read_bytes())
    stated = client.share_load(source=id)
    replayed = client.share_load(source=window.session["sessionFile"], allow_file=True)
    assert (stated.system_prompt, replayed.system_prompt) == ("stored", "replayed")
    sent = window.last_request
    assert user.miner("share", id, "--system").stdout == f"{sent['messages'][0]['content']}\n"
    tools = json.loads(user.miner("share", id, "--tools").stdout)
    assert [tool["name"] for tool in tools] == [tool["function"]["name"] for tool in sent["tools"]]
    session = read_session(client, replayed.share_id)
    assert session["systemPrompt"] == sent["messages"][0]["content"]
    assert [{key: tool[key] for key in tools[0]} for tool in session["tools"]] == tools


def test_esc_ends_an_approved_summary(window, user, github, page, model):
    summary = Use("miner_share", link=github.publish(page), part="summary")
    model.script = lambda text, _: summary if text == "Summarise it" else HANG
    window.send(type="prompt", message="Summarise it")
    window.until(method="confirm")
    wait_for(lambda: len(model.prompts) == 2)
    (child,) = user.daemon().children()
    window.request("abort")
    wait_for(lambda: not is_running(child))
    assert window.results[-1].startswith("Cancelled")
    assert not window.shown("setStatus")[-1].get("statusText")
