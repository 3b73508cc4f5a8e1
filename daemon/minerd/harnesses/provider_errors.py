"""Tells from a provider's error text what went wrong. Nothing of the text is kept.

Words decide before the status code does: many texts have no code, and providers disagree on the
codes (an empty account is a 400 at one and a 429 at another).
"""

import re
from dataclasses import dataclass
from typing import Literal

ErrorCategory = Literal[
    "rate limit",
    "overloaded",
    "authentication",
    "context overflow",
    "dns",
    "timeout",
    "connection refused",
    "connection reset",
    "tls",
    "other network",
    "other",
]
# What statistics count as "other", told apart because each has a remedy of its own.
ErrorCause = (
    ErrorCategory
    | Literal["billing", "unknown model", "content filter", "invalid request", "server error"]
)


@dataclass(slots=True, frozen=True)
class ProviderError:
    cause: ErrorCause
    status: int | None  # The HTTP status, if the text states one.

    @property
    def category(self) -> ErrorCategory:
        match self.cause:
            case (
                "billing" | "unknown model" | "content filter" | "invalid request" | "server error"
            ):
                return "other"
            case category:
                return category


# The rest of a long text is an HTML error page or an echo of the request.
_CHARACTERS_READ = 2000

# The first match wins. Rate limits speak of tokens and of billing too, hence the order.
_WORDINGS: tuple[tuple[ErrorCause, str], ...] = (
    ("rate limit", r"(?:tokens|requests) per (?:min|hour|day)|per.?minute|throttl"),
    (
        "billing",
        r"credit balance|insufficient.(?:quota|credits?|funds|balance)|exceeded your current quota"
        r"|payment required|(?:out of|more) credits|billing.(?:error|hard.limit|not.active)"
        r"|spend(?:ing)? (?:limit|cap)",
    ),
    (
        "rate limit",
        r"rate.?limit|too many requests|resource.{0,10}exhausted|usage.limit|quota.exceeded"
        r"|hit your .{0,20}limit|(?:hour|daily|weekly|session) limit",
    ),
    (
        "context overflow",
        r"context.(?:length|window|size|limit)|(?:prompt|input) (?:is )?too long|request.too.large"
        r"|maximum prompt length|token count.{0,40}exceeds|too many (?:input )?tokens"
        r"|token limit|reduce the length of the messages",
    ),
    ("overloaded", r"overloaded|(?:at|over|no) capacity|high demand|service.?unavailable"),
    (
        "authentication",
        r"unauthori[sz]ed|unauthenticated|authentication|permission.(?:error|denied)|forbidden"
        r"|(?:invalid|incorrect|missing|no) (?:x-)?api.?key|api.?key.{0,20}(?:invalid|not valid)"
        r"|token.{0,20}(?:expired|revoked)|invalid.(?:grant|bearer)|not logged in|run /login"
        r"|tokens are not supported",
    ),
    (
        "unknown model",
        r"(?:unknown|invalid|no such) model\b|model.not.(?:found|supported)|not a valid model"
        r"|\bmodel\b(?: \S{1,80})? (?:is not (?:supported|available|found)|does not exist"
        r"|not found|has been (?:deprecated|decommissioned))|no endpoints found"
        r"|not_found_error.{0,40}\bmodel\b",
    ),
    ("content filter", r"content.(?:filter|policy|management)|usage polic|safety (?:system|filt)"),
    ("dns", r"enotfound|eai_again|getaddrinfo|name resolution|resolve host|dns error|no such host"),
    ("tls", r"\b(?:tls|ssl)\b|certificate|\bcert_|err_(?:tls|ssl)|unable_to_verify"),
    ("connection refused", r"econnrefused|connection refused"),
    ("timeout", r"timed.?out|time-?out|deadline.exceeded"),
    (
        "connection reset",
        r"econnreset|\bepipe\b|connection (?:was )?(?:reset|closed|lost)|socket hang up|broken pipe"
        r"|^(?:\w*error: )?terminated\b|other side closed|premature close",
    ),
    (
        "other network",
        r"connection error|network.?error|fetch failed|failed to fetch|websocket|unable to connect"
        r"|e(?:net|host)unreach|stream (?:ended|disconnected|closed)|error sending request",
    ),
    ("server error", r"server.(?:had an )?error|internal.error|bad gateway|\bapi_error"),
    ("invalid request", r"invalid.(?:request|argument)|bad request"),
)
_PATTERNS = [(cause, re.compile(wording)) for cause, wording in _WORDINGS]
_GENERIC: frozenset[ErrorCause] = frozenset({"server error", "invalid request"})

_CAUSE_OF_STATUS: dict[int, ErrorCause] = {
    401: "authentication",
    402: "billing",
    403: "authentication",
    408: "timeout",
    413: "context overflow",
    429: "rate limit",
    503: "overloaded",
    504: "timeout",
    529: "overloaded",
}
# A bare number elsewhere in the text is a count of tokens or milliseconds.
_STATUS = re.compile(
    r"(?:^|\b(?:http(?:/[\d.]{1,3})?|status(?:.?code)?|code|error)[\"':=( ]{1,4})([45]\d\d)"
    r"(?![\w,.]\d|\w)"
)


def classify(text: str) -> ProviderError:
    text = text[:_CHARACTERS_READ].strip().lower()
    status = int(stated[1]) if (stated := _STATUS.search(text)) else None
    worded = next((cause for cause, pattern in _PATTERNS if pattern.search(text)), None)
    if worded is not None and worded not in _GENERIC:
        return ProviderError(worded, status)
    if status is None:
        return ProviderError(worded or "other", None)
    by_class: ErrorCause = "server error" if status >= 500 else "invalid request"
    return ProviderError(_CAUSE_OF_STATUS.get(status, by_class), status)
