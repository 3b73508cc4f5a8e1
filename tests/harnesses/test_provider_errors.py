import pytest

from minerd.harnesses.provider_errors import classify


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("429 Too Many Requests", "rate limit"),
        ("429 status code (no body)", "rate limit"),
        ("Request too large for m on tokens per min (TPM). See /account/billing", "rate limit"),
        ("ThrottlingException: Too many tokens, please wait", "rate limit"),
        ("You have hit your usage limit.", "rate limit"),
        ('{"type":"error","error":{"type":"overloaded_error"}}', "overloaded"),
        ("529 status code (no body)", "overloaded"),
        ("401 Who are you?", "authentication"),
        ("OAuth token has expired", "authentication"),
        ("400 invalid_request_error: prompt is too long: 210000 tokens", "context overflow"),
        ("The input token count (9) exceeds the maximum", "context overflow"),
        ("fetch failed: getaddrinfo ENOTFOUND api.example.test", "dns"),
        ("Request timed out.", "timeout"),
        ("Connection error: connect ECONNREFUSED", "connection refused"),
        ("terminated", "connection reset"),
        ("socket hang up", "connection reset"),
        ("self-signed certificate in certificate chain", "tls"),
        ("Connection error.", "other network"),
        ("WebSocket error", "other network"),
        ("429 insufficient_quota", "billing"),
        ("400 invalid_request_error: Your credit balance is too low", "billing"),
        ("404 The model `m-9` does not exist", "unknown model"),
        ("Output blocked by content filtering policy", "content filter"),
        ("400 roles must alternate", "invalid request"),
        ("502 <html>", "server error"),
        ("An unknown error occurred", "other"),
        ("", "other"),
    ],
)
def test_a_text_gets_its_cause_with_or_without_a_status(text, cause):
    assert classify(text).cause == cause


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ('429: {"message":"slow down"}', 429),
        ("API Error: 500 oops", 500),
        ('{"error":{"code":503}}', 503),
        ("unexpected status 502 Bad Gateway", 502),
        ("HTTP/1.1 401", 401),
        ("Limit 500000, used 429. Try again in 503ms", None),
        ("500000 tokens are too many", None),
        ("500,000 tokens are too many", None),
    ],
)
def test_only_a_stated_status_is_a_status(text, status):
    assert classify(text).status == status


def test_finer_causes_count_as_other():
    assert classify("402 Payment Required").category == "other"
    assert classify("500 Internal Server Error").category == "other"
    assert classify("Request timed out.").category == "timeout"
