"""Why a harness's own tools refuse a call. The first cause that matches is taken."""

from minerd.analysts.signals.failures.causes import FailureCause

MISSING_PATH = FailureCause(
    "missing-path",
    r"(?i)no such file or directory|\bENOENT\b|cannot find (?:the )?(?:path|file)"
    r"|\b(?:file|path|directory) (?:does not exist|not found)",
    "The agent uses paths that do not exist",
    "A file or folder was not where the call looked for it.",
    "Do not guess paths: find a file with `ls` or `git ls-files` before you read or use it.",
)
MISSING_FILE = FailureCause(
    "missing-path",
    MISSING_PATH.pattern,
    "The agent looks for `{name}` in {project}, which is not there",
    "If instructions or docs point to this file, create it or correct them.",
    "In {project}, `{name}` may not exist; check before you read it.",
)
PERMISSION_DENIED = FailureCause(
    "permission-denied",
    r"(?i)permission denied|\bEACCES\b|operation not permitted|read-only file system",
    "`{actor}` is denied permission",
    "The system or a sandbox refused access. Grant it, or tell the agent what is off limits.",
)

EDIT_CAUSES = (
    FailureCause(
        "edit-not-unique",
        r"(?i)found \d+ (?:occurrences|matches)|multiple (?:occurrences|matches)|must be unique",
        "Edits fail because the text to replace occurs more than once",
        "The edit gave too little context to single out one place in the file.",
        "In each edit, include enough surrounding lines for the old text to occur only once.",
    ),
    FailureCause(
        "edit-not-found",
        r"(?i)could not find (?:the exact text|edits\[|a match)|failed to find (?:expected|context)"
        r"|(?:string to replace|old.?(?:text|string)) (?:was )?not found|did not appear verbatim",
        "Edits fail because the text to replace is not in the file",
        "The agent's idea of the file was out of date or inexact, as it is after an earlier edit "
        "or a formatter's run.",
        "Before an edit, read the lines you will replace and copy the old text from that read; "
        "read them again after any edit or formatter has changed the file.",
    ),
    FailureCause(
        "edit-malformed",
        r"(?i)\binvalid (?:patch|hunk)\b",
        "Edits fail because the patch is malformed",
        "The patch did not follow the format that the tool expects.",
    ),
    FailureCause(
        "edit-unread",
        r"(?i)has not been read yet|must read (?:the )?file|modified since (?:it was last )?read",
        "Changes are refused because the file's current content was not read",
        "The harness changes only files that the agent has read since they last changed.",
        "Read a file before you change it, and again after anything else has changed it.",
    ),
    FailureCause(
        "edit-no-change",
        r"(?i)no changes (?:made|to make)|produced identical content",
        "Edits fail because they would change nothing",
        "The new text was the same as the old.",
    ),
    FailureCause(
        "edit-overlap",
        r"(?i)edits.* overlap|overlapping edits",
        "Edits fail because their replacements overlap",
        "Two replacements in one call covered the same lines.",
        "Merge changes to neighbouring lines into one replacement.",
    ),
)

# Any tool's call can be refused like this before it runs, the shell's too.
REFUSALS = (
    FailureCause(
        "hook-blocked",
        r"^PreToolUse:.{0,200}hook (?:blocking )?error|[Bb]locked by (?:a )?(?:PreToolUse )?hook",
        "A hook blocks calls of `{actor}`",
        "The agent learns the hook's rule only by breaking it. State the rule in its instructions.",
    ),
    FailureCause(
        "not-permitted",
        r"^Permission (?:to use|for this) .*denied|requested permissions to .* haven't granted"
        r"|^(?:This command|The following parts?) requires? approval|^approval policy is "
        r"|rejected by user approval settings",
        "The permission settings refuse calls of `{actor}`",
        "Allow these calls in the harness's settings, or tell the agent not to make them.",
    ),
    FailureCause(
        "invalid-arguments",
        r"(?i)validation failed for tool|InputValidationError|tool input is invalid"
        r"|invalid (?:tool )?(?:arguments|parameters)|failed to parse function arguments"
        r"|must not be empty",
        "The `{actor}` tool is called with invalid arguments",
        "The call did not fit the tool's schema. If one model does this often, try another.",
    ),
)

TOOL_CAUSES = (
    *REFUSALS,
    FailureCause(
        "unknown-tool",
        r"(?i)^tool \S+ not found|no such tool|unknown tool|unsupported call",
        "The agent calls a tool `{actor}` that does not exist",
        "The harness offered no tool of this name.",
        "There is no `{actor}` tool; use only the tools that you are offered.",
    ),
    FailureCause(
        "is-a-directory",
        r"(?i)\bEISDIR\b|is a directory",
        "The agent opens folders as if they were files",
        "A file tool was given the path of a folder.",
        "List a folder with `ls`; give file tools only the paths of files.",
    ),
    FailureCause(
        "read-too-large",
        r"(?i)exceeds maximum allowed (?:tokens|size)|file (?:is )?too large",
        "Reads fail because the file is too large",
        "The agent asked for more of a file than the tool returns at once.",
        "Search a large file first, then read only the range of lines that you need.",
    ),
    FailureCause(
        "read-past-end",
        r"(?i)beyond (?:the )?end of (?:the )?file|offset exceeds file length",
        "Reads start beyond the end of the file",
        "The agent took the file to be longer than it is.",
    ),
    MISSING_PATH,
    PERMISSION_DENIED,
    FailureCause(
        "tool-timeout",
        r"(?i)\btimed out\b",
        "The `{actor}` tool times out",
        "The tool gave no answer in the time allowed.",
    ),
)
