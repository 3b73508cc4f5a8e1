"""The signal for failed requests to a model. The remedies are the user's, not rules."""

from collections.abc import Iterable, Iterator, Sequence

from minerd.analysts.signals.failures.hits import Hit, drafts_of
from minerd.analysts.signals.failures.keys import write_key
from minerd.analysts.signals.failures.lines import first_line, name_of, quote_of, readable
from minerd.analysts.signals.failures.merging import merge_by_key
from minerd.analysts.signals.session import SessionPart
from minerd.cut.passage import Passage
from minerd.findings.finding import Claim, Draft, Finding, Synthesis
from minerd.harnesses.provider_errors import ErrorCause, classify

KIND = "provider-error"

# Each cause has how the title ends after "Requests to <provider>", and the advice.
_WORDS: dict[ErrorCause, tuple[str, str]] = {
    "rate limit": (
        "hit a rate limit",
        "Every request carries the whole context, so compact earlier, run fewer sessions at "
        "once, or raise the account's limit.",
    ),
    "overloaded": (
        "fail because it is overloaded",
        "The provider had no capacity. Allow more retries, or keep a second model at hand.",
    ),
    "authentication": (
        "are refused for their credentials",
        "The key or login was missing, expired or not allowed. Renew it.",
    ),
    "context overflow": (
        "exceed the model's context window",
        "Compact earlier, start a new session for each task, and keep large outputs out.",
    ),
    "dns": ("fail because its address cannot be resolved", "Check the base URL, DNS and any VPN."),
    "timeout": ("time out", "No answer came in time. Check the network or allow more time."),
    "connection refused": (
        "fail because the connection is refused",
        "Nothing listened at that address. Start the server or proxy, or correct the base URL.",
    ),
    "connection reset": (
        "are cut off",
        "The connection closed before the answer was complete. A proxy or VPN may be the cause.",
    ),
    "tls": (
        "fail on TLS",
        "No secure connection came about. Check the certificates of any proxy in between.",
    ),
    "other network": (
        "fail on the network",
        "The connection failed or its stream broke off. Check the network and any proxy.",
    ),
    "billing": (
        "fail for lack of credit or quota",
        "Retries do not help. Check the account's plan.",
    ),
    "unknown model": (
        "name a model that is not available",
        "Correct the model's name, or choose one that the account may use.",
    ),
    "content filter": ("are stopped by a content filter", "The provider declined the content."),
    "invalid request": (
        "are rejected as invalid",
        "The harness sent something that the provider does not accept. Update the harness; if one "
        "session keeps failing, go back to an earlier point in it.",
    ),
    "server error": (
        "fail with server errors",
        "The fault was the provider's. Allow more retries, or keep a second model at hand.",
    ),
    "other": ("fail for other reasons", "These errors fit no known cause."),
}


def detect(session: SessionPart) -> list[Draft]:
    return drafts_of(_hits(session.passages))


def group(findings: Sequence[Finding]) -> Synthesis:
    return merge_by_key(findings)


def _hits(passages: Iterable[Passage]) -> Iterator[Hit]:
    for passage in passages:
        if passage.kind != "provider-error" or passage.continued:
            continue
        quote = first_line(readable(passage.content)) or quote_of(passage.text)
        if not quote:
            continue
        provider = name_of((passage.model or "the provider").partition("/")[0])
        cause = classify(passage.content).cause
        predicate, advice = _WORDS[cause]
        key = write_key("provider", provider, cause)
        claim = Claim(f"Requests to {provider} {predicate}", KIND, advice, key=key)
        yield Hit(claim, passage, quote)
