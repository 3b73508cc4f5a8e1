import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price, data

from minerd.base.price_settings import OwnPrice
from minerd.base.prices import PriceList
from minerd.base.settings import SettingsFile
from minerd_protocol.errors import BadConfig

LIST = PriceList({})
TOKENS = {"input": 1000, "output": 100, "cache_read": 10_000, "cache_write": 2000}


def at(day):
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() * 1000)


def own(model, **price):
    return PriceList({model: OwnPrice(**price)})


@pytest.mark.parametrize(
    "name",
    [
        "claude-haiku-4-5-20251001",
        "claude-haiku-4-5[1m]",
        "anthropic/claude-haiku-4-5",
        "a-gateway/anthropic/Claude-Haiku-4-5",
    ],
)
def test_each_kind_of_token_has_its_price_however_the_model_is_written(name):
    expected = (1000 * 1 + 100 * 5 + 10_000 * 0.1 + 2000 * 1.25) / 1e6
    assert LIST.cost(name, **TOKENS) == pytest.approx(expected)


def test_the_rates_give_what_the_library_itself_works_out():
    chance, compared = random.Random(1), 0
    makers = [each for each in data.providers if each.id in ("anthropic", "openai", "deepseek")]
    for maker, model in [(each, one) for each in makers for one in each.models]:
        for service in ("", "fast", "priority", "flex") * 2:
            time = chance.randrange(at("2026-12-01" if service else "2025-06-01"), at("2026-12-20"))
            new, out, read, short, long = (chance.randrange(120_000) for _ in range(5))
            whole = new + read + short + long
            if rates := LIST.rates(f"{maker.id}/{model.id}", time, whole, service):
                usage = Usage(
                    input_tokens=whole,
                    output_tokens=out,
                    cache_read_tokens=read,
                    cache_write_tokens=short + long,
                    cache_write_1h_tokens=long,
                )
                theirs = calc_price(
                    usage,
                    model.id,
                    provider_id=maker.id,
                    genai_request_timestamp=datetime.fromtimestamp(time / 1000, UTC),
                    price_context={"speed": service, "service_tier": service},
                )
                ours = rates.of(new, out, read, short + long, long)
                assert ours == pytest.approx(float(theirs.total_price)), model.id
                compared += 1
    assert compared > 500


def test_a_long_context_and_the_day_decide_the_price():
    def price(day, context):
        return LIST.rates("claude-opus-4-6", at(day), context).input

    assert [price("2026-03-12", n) for n in (0, 200_000, 200_001)] == [5, 5, 10]
    assert price("2026-03-13", 200_001) == 5


def test_an_estimate_is_not_at_the_price_of_long_prompts():
    assert LIST.ordinary("gpt-5.5").of(1_000_000, 1_000_000) == 35


@pytest.mark.parametrize("name", ["home-made", "gpt-home-made", "", "/", "ollama/gpt-5.5"])
def test_an_unknown_price_is_none(name):
    assert (LIST.cost(name, **TOKENS), LIST.ordinary(name)) == (None, None)


def test_a_service_with_no_price_says_so_until_the_user_gives_a_factor():
    day = at("2026-04-01")
    listed = LIST.rates("claude-opus-4-6", day, 1, "fast")
    given = own("claude-opus-4-6", fast=6).rates("anthropic/claude-opus-4-6", day, 1, "fast")

    assert (listed.input, listed.lacks_service) == (5, True)
    assert (given.input, given.cache_read, given.lacks_service) == (30, 3, False)


def test_own_prices_fill_in_override_or_borrow():
    def rates(prices, model):
        return prices.rates(model, at("2026-04-01"), 1)[:5]

    assert rates(own("Mine", input=2, output=8), "host/mine") == (2, 8, 2, 2, 2)
    assert rates(own("claude-haiku-4-5", output=0), "claude-haiku-4-5-20251001") == (
        1,
        0,
        0.1,
        1.25,
        2,
    )
    assert rates(own("mine", like="claude-haiku-4-5"), "mine") == (1, 5, 0.1, 1.25, 2)
    assert own("mine", input=2, output=8).ordinary("not-mine") is None


def settings(tmp_path, text):
    (tmp_path / "config.toml").write_text(text)
    return SettingsFile(tmp_path / "config.toml").current


@pytest.mark.parametrize("name", ['"gpt-5.3-x"', "gpt-5.3-x"])
def test_a_name_with_a_dot_needs_no_quotes(tmp_path, name):
    text = f"[prices.gpt-5]\ninput = 1\n[prices.{name}]\ninput = 2\noutput = 0.5"

    assert settings(tmp_path, text).prices == {
        "gpt-5": OwnPrice(input=1),
        "gpt-5.3-x": OwnPrice(input=2, output=0.5),
    }


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('input = "$2"', "prices.m.input in"),
        ("input = -1", "prices.m.input in"),
        ("output = nan", "prices.m.output in"),
        ("workers = 2", "prices.m.workers in"),
    ],
)
def test_a_wrong_price_is_named(tmp_path, line, named):
    with pytest.raises(BadConfig, match=named) as raised:
        settings(tmp_path, f"[prices.m]\n{line}")
    assert "dollars for a million tokens" in raised.value.hint


def test_the_daemon_starts_without_the_library():
    code = "import sys, minerd.app.wiring; sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
