"""Every error that crosses the socket. Callers branch on the class, `code` or `kind`, which are
stable; the message and the hint are for people. `remedy` is the hint as data."""

from collections.abc import Mapping
from typing import Any, ClassVar

from minerd_protocol._remedies import (
    THE_RUN,
    Remedy,
    RemedyPart,
    by_host,
    command,
    from_parts,
    option,
    parts_of,
    remedy,
)

_BY_CODE: dict[int, type["MinerError"]] = {}


class MinerError(Exception):
    code: int = -32000
    kind: str = "error"
    default_hint: ClassVar[str] = ""

    def __init_subclass__(cls, code: int, kind: str) -> None:
        cls.code, cls.kind = code, kind
        _BY_CODE[code] = cls

    def __init__(self, message: str, hint: str = "", **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint or self.default_hint
        self.details = details

    @property
    def remedy(self) -> list[RemedyPart]:
        """The hint's text, and the commands and options that it names."""
        return parts_of(self.hint)

    def to_wire(self) -> dict[str, Any]:
        data = {"kind": self.kind, "hint": self.hint, **self.details}
        if isinstance(self.hint, Remedy):
            data["remedy"] = self.remedy
        return {"code": self.code, "message": self.message, "data": data}

    @staticmethod
    def from_wire(wire: Mapping[str, Any]) -> "MinerError":
        """A code from a newer daemon gives a plain MinerError that carries it."""
        details = dict(wire.get("data") or {})
        kind, hint = details.pop("kind", MinerError.kind), details.pop("hint", "")
        if parts := details.pop("remedy", None):
            hint = from_parts(parts, hint)
        error = _BY_CODE.get(wire["code"], MinerError)(wire["message"], hint, **details)
        error.code, error.kind = wire["code"], kind
        return error


def error_classes() -> list[type[MinerError]]:
    return list(_BY_CODE.values())


class ParseError(MinerError, code=-32700, kind="parse-error"):
    """The line is not JSON."""

    default_hint = "Send one UTF-8 JSON document on each line."


class InvalidRequest(MinerError, code=-32600, kind="invalid-request"):
    """The document is not a JSON-RPC request."""

    default_hint = 'A request has "jsonrpc": "2.0", a "method", and optional "params" and "id".'


class MethodNotFound(MinerError, code=-32601, kind="method-not-found"):
    """There is no such method."""

    default_hint = "rpc.discover lists the methods. After an upgrade, run `miner daemon restart`."


class InvalidParams(MinerError, code=-32602, kind="invalid-params"):
    """A parameter is missing, unknown or has a value that cannot be used."""

    default_hint = remedy(
        "{}.",
        by_host(
            terminal="rpc.discover describes each method's parameters",
            tools="See the tool's schema",
        ),
    )


class InternalError(MinerError, code=-32603, kind="internal-error"):
    """A fault in minerd."""

    default_hint = "This is a bug in minerd. `miner daemon logs` shows where it happened."


class DaemonUnavailable(MinerError, code=1000, kind="no-daemon"):
    """No daemon runs, it could not be started, or the connection to it was lost."""

    default_hint = "Start it with `miner daemon start`."


class HandshakeRequired(MinerError, code=1001, kind="handshake-required"):
    """The method was called before `daemon.hello`."""

    default_hint = "Call daemon.hello with your protocolVersion first."


class VersionMismatch(MinerError, code=1002, kind="version-mismatch"):
    """The client and the daemon speak different protocol versions."""


class NotPrivate(MinerError, code=1003, kind="not-private"):
    """The peer is another user, or others can write to the socket's folder."""


class LimitExceeded(MinerError, code=1004, kind="limit-exceeded"):
    """A limit was passed. `data.setting` names it."""


class BadConfig(MinerError, code=1005, kind="bad-config"):
    """A setting or a place cannot be used."""


class AlreadyRunning(MinerError, code=1006, kind="already-running"):
    """Another daemon holds this user's lock."""

    default_hint = "`miner status` shows it and `miner daemon stop` ends it."


class SystemFailure(MinerError, code=1007, kind="system-failure"):
    """The system refused a file or a resource, or a worker was killed."""


class NoSessions(MinerError, code=2000, kind="no-sessions"):
    """There is no history, or none in the selection."""


class UnsupportedSessions(MinerError, code=2001, kind="unsupported-sessions"):
    """The selection holds a format that this version cannot read."""


class StaleCoverage(MinerError, code=2002, kind="stale-coverage"):
    """The coverage being confirmed is not that of the current selection."""

    default_hint = "Show the current coverage, and confirm that."


class SourceChanged(MinerError, code=2003, kind="source-changed"):
    """A confirmed file changed other than by appending."""


class SessionNotFound(MinerError, code=2100, kind="session-not-found"):
    """No readable session goes by that reference."""

    default_hint = remedy("{} lists the sessions.", command("sessions", "--all-projects"))


class AmbiguousSession(MinerError, code=2101, kind="ambiguous-session"):
    """Several sessions go by that reference. `data.sources` has the latest of them."""


class RunNotFound(MinerError, code=3000, kind="run-not-found"):
    """No run, or more than one, goes by that reference."""

    default_hint = remedy("{} lists the runs.", command("runs"))


class WrongState(MinerError, code=3001, kind="wrong-state"):
    """The run's state does not allow this."""

    default_hint = remedy("{} shows where the run stands.", command("show", THE_RUN))


class RunDamaged(MinerError, code=3002, kind="run-damaged"):
    """A file of the run is missing or is not as it was written."""


class NewerFormat(MinerError, code=3003, kind="newer-format"):
    """A later version of minerd wrote the run, or the archive."""

    default_hint = "Upgrade minerd. The run was left untouched."


class NotOwner(MinerError, code=3004, kind="not-owner"):
    """The run belongs to another agent."""

    default_hint = remedy(
        "{}, or end it with {}.",
        by_host(
            terminal="Act as its owner with --agent ID", tools="Go back to the session that owns it"
        ),
        command("cancel", THE_RUN),
    )


class AgentBusy(MinerError, code=3005, kind="agent-busy"):
    """The agent has an active run already. `data.runId` names it."""


class LeaseLost(MinerError, code=3006, kind="lease-lost"):
    """The run changed hands, so nothing more is written under the old epoch."""

    default_hint = remedy("{} says who holds it now.", command("show", THE_RUN))


class RuntimeAlive(MinerError, code=3007, kind="runtime-alive"):
    """The run's previous runtime is proven to be alive. No assertion overrides this."""

    default_hint = "Stop or cancel the run where it is running, or end the process that is named."


class AssertionNeeded(MinerError, code=3008, kind="assertion-needed"):
    """Something is neither proven nor asserted. `data.assertion` says what."""


class ConfirmationNeeded(MinerError, code=3009, kind="confirmation-needed"):
    """The user's explicit approval is missing."""


class RunActive(MinerError, code=3010, kind="run-active"):
    """A run that is active is in the way."""

    default_hint = remedy(
        "{} follows it, and {} ends it.", command("watch", THE_RUN), command("cancel", THE_RUN)
    )


class ReviewNeeded(MinerError, code=3011, kind="review-needed"):
    """Some outputs were edited or never reported. `data.review` lists them."""

    default_hint = remedy(
        "Read each, then resume with {} or {}.",
        option("accept", "TASK"),
        option("set-aside", "TASK"),
    )


class CutInUse(MinerError, code=3012, kind="cut-in-use"):
    """Another run refers to this run's cut."""


class FindingNotFound(MinerError, code=3013, kind="finding-not-found"):
    """The run has no finding with that id."""

    default_hint = remedy("{} lists the findings.", command("show", THE_RUN))


class NoSplit(MinerError, code=3014, kind="no-split"):
    """There is no moment at which to split the run for a comparison."""


class StaleAttempt(MinerError, code=4001, kind="stale-attempt"):
    """The attempt is not open: it was closed or replaced, or never made."""

    default_hint = remedy("{} gives a current one.", command("task next", THE_RUN))


class OutputRefused(MinerError, code=4000, kind="output-refused"):
    """An analyst's output failed its checks. `data.faults` lists each fault."""

    default_hint = "Mend the listed faults and report the same attempt again."


class AnalystUnavailable(MinerError, code=4002, kind="analyst-unavailable"):
    """The analyst can do no task: it is missing, too small, not logged in, or always refused."""


class TasksFailed(MinerError, code=4003, kind="tasks-failed"):
    """Some tasks failed on every try, and the run is blocked."""


class CostLimit(MinerError, code=4004, kind="cost-limit"):
    """The run reached its `maxCost`, and is blocked."""


class BadShareLink(MinerError, code=5000, kind="bad-share-link"):
    """The text names no gist."""


class ShareNotFound(MinerError, code=5001, kind="share-not-found"):
    """There is no such gist or file."""


class RateLimited(MinerError, code=5002, kind="rate-limited"):
    """GitHub's rate limit was reached."""


class Offline(MinerError, code=5003, kind="offline"):
    """GitHub could not be reached, or did not answer in time."""


class GitHubRefused(MinerError, code=5004, kind="github-refused"):
    """GitHub answered with another error, such as a refused token."""


class NoSharedSession(MinerError, code=5005, kind="no-shared-session"):
    """The gist has no `session.html`."""


class BadShareData(MinerError, code=5006, kind="bad-share-data"):
    """The export holds no readable session."""


class ResearchFailed(MinerError, code=6000, kind="research-failed"):
    """The research child gave no answer."""


class ResearchCancelled(MinerError, code=6001, kind="research-cancelled"):
    """The research was cancelled."""


class ResearchTimedOut(MinerError, code=6002, kind="research-timed-out"):
    """The research passed the caller's timeout."""


class StatsRefused(MinerError, code=7000, kind="stats-refused"):
    """The statistics store is a link, corrupt or newer. It was left untouched."""


class StatsOff(MinerError, code=7001, kind="stats-off"):
    """The setting `collect_stats` is off."""

    default_hint = "Set collect_stats = true in config.toml."


class SearchOff(MinerError, code=7100, kind="search-off"):
    """The setting `search_index` is off, or this Python's SQLite lacks FTS5."""


class ArchiveOff(MinerError, code=7500, kind="archive-off"):
    """The archive has not been turned on."""

    default_hint = "Turn it on with `miner archive on`."


class ChangeRefused(MinerError, code=8000, kind="change-refused"):
    """The proposal cannot be written as it is, or not there."""


class StaleChange(MinerError, code=8001, kind="stale-change"):
    """A file is no longer as it was when the diff was shown, or when the change was made."""


class ChangeNotFound(MinerError, code=8002, kind="change-not-found"):
    """No change, or more than one, goes by that reference."""
