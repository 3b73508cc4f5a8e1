"""Single calls through the real Claude Code and Codex, to a scripted model on loopback."""

import json
import time
from dataclasses import replace

import anyio
import pytest

from minerd.analysts.choice import choose
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd_protocol.errors import AnalystUnavailable, InvalidParams
from minerd_protocol.run import AnalystChoice
from support.agent_programs import Failure, Provider, installed, write
from support.model import HANG, CutOff, Refusal

pytestmark = pytest.mark.anyio
both = pytest.mark.parametrize("name", ["claude", "codex"])
HISTORY = "never deploy the billing service on a Friday"
PROMPT = f"Read this.\n\n    {HISTORY}\n"


class User:
    def __init__(self, name, home, provider, **how):
        self.name, self.home = name, home
        self.caller = Caller(home, provider.set_up(name, home, **how))

    async def model(self, variables=None, config="", **choice):
        (self.home / "minerd.toml").write_text(config)
        caller = replace(self.caller, environment=self.caller.environment | (variables or {}))
        settings = SettingsFile(self.home / "minerd.toml")
        chosen = AnalystChoice(analyst=self.name, **choice)
        return (await choose(chosen, caller, settings, self.home / "state")).llm

    def wrap(self, script):
        """Puts a shell script in the program's place, in which $REAL is the program."""
        program = self.home / "bin" / self.name
        program.unlink()
        program.write_text(f"#!/bin/sh\nREAL='{installed(self.name)}'\n{script}\n")
        program.chmod(0o755)


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def caller(name, tmp_path, provider):
    return User(name, tmp_path, provider)


@both
async def test_each_refusal_has_its_next_step_and_its_remedy(name, caller, provider):
    llm = await caller.model()
    assert provider.requests == []
    unified = "anthropic-ratelimit-unified"
    used_up = Failure(
        429,
        "Used up",
        {"type": "usage_limit_reached", "plan_type": "plus"},
        {
            f"{unified}-status": "rejected",
            f"{unified}-reset": str(int(time.time()) + 7200),
            f"{unified}-representative-claim": "five_hour",
        },
    )
    login = {"claude": "claude auth login", "codex": "codex login"}[name]
    too_long = Failure(400, "prompt is too long", {"code": "context_length_exceeded"})
    broke = {
        "claude": Refusal(400, "Your credit balance is too low"),
        "codex": Failure(429, "No quota", {"type": "insufficient_quota"}),
    }[name]
    for refusal, step, cause, hint in [
        (Refusal(429, "Slow down"), "wait", "rate limit", "--concurrency"),
        (used_up, "stop", "usage limit", "has been reset"),
        (Refusal(401, "Invalid key"), "stop", "authentication", login),
        (broke, "stop", "billing", "Add credit"),
        (too_long, "skip", "context overflow", "--task-tokens"),
        (Refusal(404, "The model `x` does not exist"), "stop", "unknown model", "--model"),
    ]:
        provider.script = lambda prompt, number, refusal=refusal: refusal
        provider.requests.clear()
        reply = await llm.ask(PROMPT, None)
        assert (reply.failure.next_step, reply.text, reply.usage.cost) == (step, "", 0)
        assert f"({cause})" in reply.failure.message
        assert hint in reply.failure.hint
        assert step != "wait" or len(provider.requests) == 1


@both
async def test_a_provider_that_repeats_the_prompt_gets_no_history_into_the_error(caller, provider):
    provider.script = lambda prompt, number: Refusal(400, f"Cannot handle {prompt!r}")
    failure = (await (await caller.model()).ask(PROMPT, None)).failure
    assert "Cannot handle" in failure.message
    assert "billing service" not in failure.message


@both
async def test_the_rest_of_a_cut_off_answer_is_not_taken_for_the_whole(caller, provider):
    provider.script = lambda prompt, number: CutOff("First half") if number == 1 else "No findings."
    reply = await (await caller.model()).ask(PROMPT, None)
    assert "cut off" in reply.failure.message
    assert reply.usage.cost or reply.usage.unpriced


@both
async def test_a_hang_is_ended(caller, provider):
    provider.script = lambda prompt, number: HANG
    llm = await caller.model(config="analyst_silence_seconds = 4")
    with anyio.fail_after(60):
        failure = (await llm.ask(PROMPT, None)).failure
    assert (failure.next_step, "said nothing for 4 seconds" in failure.message) == ("again", True)


@both
async def test_logged_out_is_refused_unasked_and_a_key_in_a_variable_works(
    name, tmp_path, provider
):
    user = User(name, tmp_path, provider, logged_in=False)
    with pytest.raises(AnalystUnavailable, match="is not logged in") as refused:
        await user.model()
    assert f"`{name} " in refused.value.hint
    assert provider.requests == []
    variable = {"claude": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY"}[name]
    llm = await user.model({variable: "key-in-a-variable"})
    assert (await llm.ask(PROMPT, None)).failure is None
    assert provider.requests[0]["key"].endswith("key-in-a-variable")
    assert not llm.terms.subscription


@both
async def test_a_model_with_no_price_costs_no_zero_and_takes_no_cost_limit(name, caller, provider):
    with pytest.raises(InvalidParams, match="no prices for home-made"):
        await caller.model(model="home-made", max_cost=1)
    llm = await caller.model(config=f'analyst = "{name}"\nmodel = "home-made"')
    usage = (await llm.ask(PROMPT, None)).usage
    assert (llm.prices, usage.cost, usage.unpriced, usage.output) == (None, 0, 1, 100)
    assert provider.requests[0]["model"] == "home-made"


@both
async def test_a_price_in_the_config_prices_the_calls_and_allows_a_limit(name, caller, provider):
    config = "[prices.home-made]\ninput = 10\noutput = 20\ncache_read = 0"
    llm = await caller.model(model="home-made", max_cost=1, config=config)
    usage = (await llm.ask(PROMPT, None)).usage
    assert (usage.cost, usage.unpriced) == (pytest.approx(0.008 + 0.002), 0)


@pytest.mark.parametrize(
    ("name", "model", "window"),
    [("claude", "claude-haiku-4-5", 200_000), ("codex", "gpt-5.5", 250_000)],
)
async def test_a_models_window_is_known_and_it_gets_no_tools(caller, provider, model, window):
    llm = await caller.model(model=model, config='model = "a-model/of-pis"')
    assert window * 0.8 <= llm.prompt_tokens < window
    await llm.ask(PROMPT, None)
    assert (provider.requests[0]["model"], provider.requests[0].get("tools") or []) == (model, [])


@both
async def test_a_version_that_refuses_an_option_is_not_tried_again(name, caller, provider):
    llm = await caller.model()
    caller.wrap('exec "$REAL" --gone-in-this-version "$@"')
    failure = (await llm.ask(PROMPT, None)).failure
    assert (failure.next_step, "--gone-in-this-version" in failure.message) == ("stop", True)
    with pytest.raises(AnalystUnavailable, match="refuses an option") as refused:
        await caller.model()
    package = next(installed(name).parents[4 if name == "codex" else 0].glob("**/package.json"))
    tested = json.loads(package.read_text())["version"].partition("-")[0]
    assert f"{tested}. If yours is older" in refused.value.hint


@pytest.mark.parametrize("name", ["claude"])
async def test_bedrock_in_claude_codes_settings_needs_no_login(name, tmp_path, provider):
    user = User(name, tmp_path, provider, logged_in=False)
    model = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
    variables = {
        "CLAUDE_CODE_USE_BEDROCK": "1",
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
        "ANTHROPIC_BEDROCK_BASE_URL": provider.url,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    write(tmp_path / ".claude/settings.json", {"env": variables, "model": model})
    llm = await user.model()
    assert (llm.model, llm.prices.input) == (model, pytest.approx(3.3))


@pytest.mark.parametrize("name", ["codex"])
async def test_a_chatgpt_login_is_refreshed_once_and_stays_the_users(caller, tmp_path, provider):
    llm = await caller.model(provider.log_in_to_chatgpt(tmp_path))
    assert (await llm.ask(PROMPT, None)).failure is None
    tokens = json.loads((tmp_path / ".codex/auth.json").read_text())["tokens"]
    assert (provider.refreshes, tokens["refresh_token"]) == (1, "refresh-1")
    assert provider.requests[0]["key"] == f"Bearer {tokens['access_token']}"


@pytest.mark.parametrize("name", ["codex"])
async def test_a_broken_codex_config_is_named(caller, tmp_path):
    write(tmp_path / ".codex/config.toml", "model = ")
    with pytest.raises(AnalystUnavailable, match=r"config\.toml") as refused:
        await caller.model()
    assert "WARNING" not in refused.value.message
