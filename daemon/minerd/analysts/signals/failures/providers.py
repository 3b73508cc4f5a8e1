"""The signal for failed requests to a model."""

from collections.abc import Iterable, Iterator, Sequence

from minerd.analysts.signals.failures.hits import TOO_RARE, Hit, drafts_of, sessions_of
from minerd.analysts.signals.failures.lines import first_line, name_of, quote_of, readable
from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.analysts.signals.session import SessionPart
from minerd.cut.passage import Passage
from minerd.findings.finding import Claim, Draft, Finding, Synthesis
from minerd.harnesses.provider_errors import ErrorCause, classify

KIND = "provider-error"

# It takes one of these to tell a standing problem from a passing outage.
_SESSIONS, _OCCURRENCES = 2, 3

# How the title ends after "Your requests to <provider>".
_PREDICATES: dict[ErrorCause, str] = {
    "rate limit": "hit a rate limit",
    "overloaded": "fail because it is overloaded",
    "authentication": "are refused for their credentials",
    "context overflow": "exceed the model's context window",
    "dns": "fail because its address cannot be resolved",
    "timeout": "time out",
    "connection refused": "fail because the connection is refused",
    "connection reset": "are cut off",
    "tls": "fail on TLS",
    "other network": "fail on the network",
    "billing": "fail for lack of credit or quota",
    "unknown model": "name a model that is not available",
    "content filter": "are stopped by a content filter",
    "invalid request": "are rejected as invalid",
    "server error": "fail with server errors",
    "other": "fail for no known reason",
}


def detect(session: SessionPart) -> list[Draft]:
    return drafts_of(_hits(session.passages))


def group(findings: Sequence[Finding]) -> Synthesis:
    synthesis = Synthesis()
    for alike in grouped(findings, lambda finding: finding.key).values():
        occurrences = sum(finding.occurrences for finding in alike)
        if len(sessions_of(alike)) >= _SESSIONS or occurrences >= _OCCURRENCES:
            synthesis.merges.append(merged_as(alike[0], alike))
        else:
            synthesis.dropped += ((finding.id, TOO_RARE) for finding in alike)
    return synthesis


def _hits(passages: Iterable[Passage]) -> Iterator[Hit]:
    for passage in passages:
        if passage.kind != "provider-error" or passage.continued:
            continue
        quote = first_line(readable(passage.content)) or quote_of(passage.text)
        if not quote:
            continue
        provider = name_of((passage.model or "the provider").partition("/")[0])
        cause = classify(passage.content).cause
        title = f"Your requests to {provider} {_PREDICATES[cause]}"
        yield Hit(Claim(title, KIND, key=f"provider:{provider}:{cause}"), passage, quote)
