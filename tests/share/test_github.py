"""The download, against a stand-in for the gist API."""

import gzip
import time

import pytest

from minerd.base.caller import Caller
from minerd.base.settings import Settings
from minerd.share.access import Access
from minerd.share.github import fetch
from minerd_protocol import errors
from support.gists import INLINE_BYTES, SILENCE, Answer, Host, closed_port

LARGE = b"x" * (INLINE_BYTES + 1)
TOKEN = {"GITHUB_TOKEN": "secret-token\n"}


@pytest.fixture
def get(github, tmp_path):
    def get(id, environment=None, **settings):
        variables = {"MINERD_GITHUB_API": f"{github.api.url}/"} | (environment or {})
        return fetch(id, Access.of(Caller(tmp_path, variables), Settings(**settings)))

    github.api.requests.clear()
    github.raw.requests.clear()
    return get


def test_a_small_file_takes_one_request_and_no_token(get, github, page):
    id = github.publish(page)
    assert get(id) == page
    assert (github.api.requests, github.raw.requests) == ([(f"/gists/{id}", None)], [])


def test_a_truncated_file_comes_from_its_raw_url_which_gets_no_token(get, github):
    id = github.publish(LARGE)
    assert get(id, TOKEN) == LARGE
    assert github.api.requests == [(f"/gists/{id}", "Bearer secret-token")]
    assert github.raw.requests == [(f"/{id}", None)]


def test_a_redirect_takes_the_token_along_only_within_the_api(get, github):
    github.raw.answers["/moved"] = github.api.answers[f"/gists/{github.publish(b'page')}"]
    second = github.answer(Answer(302, headers={"Location": f"{github.raw.url}/moved"}))
    first = github.answer(Answer(301, headers={"Location": f"/gists/{second}"}))
    assert get(first, TOKEN) == b"page"
    assert [token for _, token in github.api.requests] == ["Bearer secret-token"] * 2
    assert github.raw.requests == [("/moved", None)]


def test_the_callers_proxy_gets_a_tunnel_request_and_never_the_token(get, github, monkeypatch):
    id = github.publish(b"page")
    with Host() as proxy, Host() as daemons_proxy, closed_port() as nowhere:
        monkeypatch.setenv("https_proxy", daemons_proxy.url)
        proxied = TOKEN | dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), proxy.url)
        assert get(id, proxied) == b"page"
        secure = {"MINERD_GITHUB_API": nowhere.replace("http:", "https:")}
        for environment in (proxied, proxied | {"NO_PROXY": "127.0.0.1"}, TOKEN):
            with pytest.raises(errors.Offline):
                get(id, environment | secure)
        assert proxy.requests == [(nowhere.removeprefix("http://"), None)]
        assert daemons_proxy.requests == []


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (Answer(404, {"message": "Not Found"}), errors.ShareNotFound, "has no gist"),
        (Answer(429, headers={"Retry-After": 90}), errors.RateLimited, "in 2 minutes"),
        (Answer(403, {"message": "a secondary rate limit"}), errors.RateLimited, "in 1 minute"),
        (Answer(403, {"message": "Access blocked"}), errors.GitHubRefused, "403 Access blocked"),
        (Answer(502, b"<html>"), errors.GitHubRefused, "502 Bad Gateway"),
        (Answer(200, b"<html>Sign in to the Wi-Fi"), errors.GitHubRefused, "is not a gist"),
        (Answer(200, {"files": {"a.md": {}}}), errors.NoSharedSession, "no session.html"),
        (Answer(200, b"{", {"Content-Length": 99}), errors.Offline, "broke off"),
        (Answer(200, b"{}", {"Content-Encoding": "gzip"}), errors.GitHubRefused, "cannot be used"),
    ],
)
def test_each_failure_has_its_own_error(get, github, answer, error, words):
    with pytest.raises(error) as raised:
        get(github.answer(answer))
    assert words in f"{raised.value.message} {raised.value.hint}"


def test_a_spent_rate_limit_says_when_it_ends_and_that_a_token_helps(get, github):
    headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 1790}
    with pytest.raises(errors.RateLimited) as raised:
        get(github.answer(Answer(403, headers=headers)))
    assert "30 minutes, or set GITHUB_TOKEN" in raised.value.hint
    assert 1700 < raised.value.details["retryAfterSeconds"] <= 1790


def test_a_refused_token_is_named_but_never_shown(get, github):
    id = github.answer(Answer(401, {"message": "Bad credentials: secret-token"}))
    with pytest.raises(errors.GitHubRefused, match="refused GITHUB_TOKEN") as raised:
        get(id, TOKEN)
    assert "secret-token" not in str(raised.value.to_wire())


def test_no_connection_and_no_answer_are_told_apart(get, github):
    with closed_port() as nowhere, pytest.raises(errors.Offline, match="Cannot reach"):
        get("abcd", {"MINERD_GITHUB_API": nowhere})
    with pytest.raises(errors.Offline, match=r"silent for 0\.05 seconds"):
        get(github.answer(SILENCE), github_timeout_seconds=0.05)


@pytest.mark.parametrize(
    "wrong", [{"MINERD_GITHUB_API": "127.0.0.1/api"}, {"GITHUB_TOKEN": "“pasted”"}]
)
def test_a_wrong_variable_is_refused_before_any_request(get, github, wrong):
    with pytest.raises(errors.BadConfig) as raised:
        get("abcd", wrong)
    assert next(iter(wrong)) in raised.value.message + raised.value.hint
    assert github.api.requests == []


def test_a_file_over_the_limit_is_refused_by_its_stated_size_or_else_as_it_arrives(get, github):
    id = github.publish(LARGE)
    with pytest.raises(errors.LimitExceeded, match="max_share_bytes"):
        get(id, max_share_bytes=INLINE_BYTES)
    assert github.raw.requests == []
    github.file(id)["size"] = 5
    github.raw.answers[f"/{id}"] = Answer(200, gzip.compress(LARGE), {"Content-Encoding": "gzip"})
    with pytest.raises(errors.LimitExceeded, match="max_share_bytes"):
        get(id, max_share_bytes=INLINE_BYTES)


@pytest.mark.parametrize("answer", [Answer(404), Answer(200, b"the start")])
def test_a_raw_file_that_is_withheld_or_short_points_to_git(get, github, answer):
    id = github.publish(LARGE)
    github.raw.answers[f"/{id}"] = answer
    with pytest.raises(errors.GitHubRefused) as raised:
        get(id)
    assert "Clone the gist" in raised.value.hint
