"""Why a harness's own tools refuse a call. The first cause that matches is taken."""

from minerd.analysts.signals.failures.causes import FailureCause, slip

GUESSED_PATHS = slip("missing-path", "guessed paths")
BAD_ARGUMENTS = slip("invalid-arguments", "bad arguments")


def _slip(key: str, title: str, pattern: str) -> FailureCause:
    return FailureCause(key, pattern, slip=slip(key, title))


MISSING_PATH = FailureCause(
    "wrong-path",
    r"(?i)no such file or directory|\bENOENT\b|cannot find (?:the )?(?:path|file)"
    r"|\b(?:file|path|directory) (?:does not exist|not found)",
    "The agent runs `{actor}` on a path that {project} does not have",
    ("project", "actor"),
    slip=GUESSED_PATHS,
)
MISSING_FILE = FailureCause(
    "missing-path",
    MISSING_PATH.pattern,
    "The agent keeps looking for `{name}` in {project}, which is not there",
    ("project", "name"),
    sessions=3,
    slip=GUESSED_PATHS,
)
PERMISSION_DENIED = FailureCause(
    "permission-denied",
    r"(?i)permission denied|\bEACCES\b|operation not permitted|read-only file system",
    "Your system or sandbox denies `{program}` access",
    ("program",),
    sessions=2,
    condition="`{program}` is denied access",
)

EDIT_CAUSES = (
    _slip(
        "edit-not-unique",
        "ambiguous edits",
        r"(?i)found \d+ (?:occurrences|matches)|multiple (?:occurrences|matches)|must be unique",
    ),
    _slip(
        "edit-not-found",
        "stale edits",
        r"(?i)could not find (?:the exact text|edits\[|a match)|failed to find (?:expected|context)"
        r"|(?:string to replace|old.?(?:text|string)) (?:was )?not found|did not appear verbatim",
    ),
    _slip(
        "edit-unread",
        "unread files",
        r"(?i)has not been read yet|must read (?:the )?file|modified since (?:it was last )?read",
    ),
    _slip(
        "edit-malformed",
        "malformed edits",
        r"(?i)\binvalid (?:patch|hunk)\b|no changes (?:made|to make)|produced identical content"
        r"|edits.* overlap|overlapping edits",
    ),
)

# Any tool's call can be refused like this before it runs, the shell's too.
REFUSALS = (
    FailureCause(
        "hook-blocked",
        r"^PreToolUse:.{0,200}hook (?:blocking )?error|[Bb]locked by (?:a )?(?:PreToolUse )?hook",
        "One of your hooks keeps blocking calls of `{actor}`",
        ("actor",),
        sessions=2,
    ),
    FailureCause(
        "not-permitted",
        r"^Permission (?:to use|for this) .*denied|requested permissions to .* haven't granted"
        r"|^(?:This command|The following parts?) requires? approval|^approval policy is "
        r"|rejected by user approval settings",
        "Your permission settings keep refusing calls of `{actor}`",
        ("actor",),
        sessions=2,
    ),
    FailureCause(
        "invalid-arguments",
        r"(?i)validation failed for tool|InputValidationError|tool input is invalid"
        r"|invalid (?:tool )?(?:arguments|parameters)|failed to parse function arguments"
        r"|must not be empty|^tool \S+ not found|no such tool|unknown tool|unsupported call"
        r"|^write_stdin failed",
        slip=BAD_ARGUMENTS,
    ),
)

TOOL_CAUSES = (
    *REFUSALS,
    FailureCause("is-a-directory", r"(?i)\bEISDIR\b|is a directory", slip=GUESSED_PATHS),
    _slip(
        "read-too-large",
        "oversized reads",
        r"(?i)exceeds maximum allowed (?:tokens|size)|file (?:is )?too large"
        r"|beyond (?:the )?end of (?:the )?file|offset exceeds file length",
    ),
    MISSING_PATH,
    PERMISSION_DENIED,
    FailureCause(
        "tool-timeout",
        r"(?i)\btimed out\b",
        "Your `{actor}` tool keeps timing out",
        ("actor",),
        sessions=2,
    ),
)
