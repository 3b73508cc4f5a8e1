import subprocess
import sys
from datetime import UTC, datetime

import pytest

from minerd.base.prices import list_cost, list_prices


@pytest.mark.parametrize(
    "name", ["claude-haiku-4-5-20251001", "claude-haiku-4-5[1m]", "anthropic/claude-haiku-4-5"]
)
def test_each_kind_of_token_has_its_price_however_the_model_is_written(name):
    tokens = {"input": 1000, "output": 100, "cache_read": 10_000, "cache_write": 2000}
    cost = list_cost(name, "a-gateway", at=datetime(2026, 3, 1, tzinfo=UTC), **tokens)
    assert cost == pytest.approx((1000 * 1 + 100 * 5 + 10_000 * 0.1 + 2000 * 1.25) / 1e6)


def test_an_estimate_is_not_at_the_price_of_long_prompts():
    prices = list_prices("gpt-5.5")
    assert prices.of(30_000, 2000) == pytest.approx(list_cost("gpt-5.5", input=30_000, output=2000))


def test_an_unknown_price_is_none():
    assert (list_cost("home-made", input=5), list_prices("gpt-home-made")) == (None, None)


def test_the_daemon_starts_without_the_library():
    code = "import sys, minerd.app.wiring; sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
