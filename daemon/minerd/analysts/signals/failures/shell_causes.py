"""Why shell commands fail, apart from what a project's checks find. The first match is taken."""

from minerd.analysts.signals.failures.causes import FailureCause
from minerd.analysts.signals.failures.tool_causes import (
    BAD_ARGUMENTS,
    GUESSED_PATHS,
    MISSING_PATH,
    PERMISSION_DENIED,
)

TIMEOUT = FailureCause(
    "timeout",
    r"(?i)^(?:error: )?command timed out",
    "`{actor}` keeps timing out",
    ("actor",),
    sessions=2,
    condition="`{actor}` times out",
)
NOT_INSTALLED = FailureCause(
    "not-installed",
    r"command not found: ([\w.+-]+)$|(?:^|: )([\w.+-]+): command not found$"
    r"|sh: \d+: ([\w.+-]+): not found|^env: .?([\w.+-]+?)['’]?: No such file"
    r"|'([\w.+-]+)' is not recognized as",
    "The agent keeps running `{name}`, which is not on your PATH",
    ("name",),
    sessions=2,
    condition="`{name}` is not found",
)
UNKNOWN_TASK = FailureCause(
    "unknown-task",
    r"""(?i)(?:missing script:|no rule to make target|no such command:) ["'`]?([\w:.-]+)"""
    r"""|(?:command|script|task) ["']([\w:.-]+)["'] not found""",
    "The agent keeps running a task `{name}` that is not found in {project}",
    ("project", "name"),
    sessions=2,
    condition="`{name}` is not found",
)
GIT_HOOK = FailureCause(
    "git-hook",
    r"(?i)(pre-commit|pre-push|commit-msg) (?:script|hook) (?:failed|exited)",
    "Your {name} hook keeps rejecting the agent's work in {project}",
    ("project", "name"),
    sessions=2,
)
# Its `{name}` is the option that the error names, if it names one.
WRONG_USAGE = FailureCause(
    "wrong-usage",
    r"(?i)\b(?:unknown|unrecognized|invalid|illegal|unexpected|no such) (?:\w+ )?"
    r"(?:option|flag|argument|subcommand|command)s?\b|^unknown (?:\w+ )?field"
    r"|flag provided but not defined|^accepts at most \d+ arg|too many arguments",
    "The agent keeps calling `{actor}` with arguments that it rejects",
    ("actor", "name"),
    slip=BAD_ARGUMENTS,
)
# Its `{name}` is the error line without its particulars.
OTHER_ERROR = FailureCause(
    "error", "", "`{actor}` keeps failing with “{name}”", ("actor", "name"), sessions=3
)

# These say why a command did not get to do its work, so they outrank what else it printed.
OBSTACLES = (
    TIMEOUT,
    NOT_INSTALLED,
    UNKNOWN_TASK,
    GIT_HOOK,
    FailureCause(
        "missing-module",
        r"""No module named '?([\w-]+)|Error.*Cannot find (?:module|package) '(@?\w[\w./-]*)'"""
        r"|no required module provides package ([\w./-]+)|cannot load such file -- ([\w/-]+)",
        "The agent keeps importing `{name}`, which is not found in {project}",
        ("project", "name"),
        sessions=3,
        condition="`{name}` cannot be imported",
    ),
)

SHELL_CAUSES = (
    # Git reports the state of a working tree by failing. That state is gone by the next session.
    FailureCause(
        "git-state",
        r"^CONFLICT \(|^error: could not apply|you have unmerged (?:paths|files)"
        r"|\[rejected\].*(?:fetch first|non-fast-forward)|Updates were rejected because the "
        r"|no tracking information for the current branch|no upstream (?:branch|configured)"
        r"|would be overwritten by|You have unstaged changes|index contains uncommitted changes"
        r"|is already (?:used by worktree|checked out) at|^nothing (?:added )?to commit.*\s*\z"
        r"|^no changes added to commit|Unable to create .*\.lock': File exists",
    ),
    FailureCause(
        "git-unknown-name",
        r"pathspec .* did not match|unknown revision or path|fatal: (?:bad revision|invalid refer)"
        r"|couldn't find remote ref|fatal: not a git repository",
        slip=GUESSED_PATHS,
    ),
    FailureCause(
        "shell-syntax",
        r"sh: .*(?:[Ss]yntax error|unexpected EOF while looking|bad substitution)"
        r"|^(?:zsh|\(eval\)):(?:\d+:)? (?:parse error|unmatched|no matches found)|regex parse error"
        r"|not allowed in a regex"
        r"|^[ef]?grep: .*(?:[Uu]nmatched|not balanced|[Ii]nvalid reg|repetition)",
        slip=BAD_ARGUMENTS,
    ),
    FailureCause(
        "not-logged-in",
        r"(?i)authentication (?:failed|required)|permission denied \(publickey|not logged in"
        r"|bad credentials|\bHTTP 401\b|401 unauthorized|could not read username|\bENEEDAUTH\b",
        "`{actor}` keeps finding that you are not logged in",
        ("actor",),
        sessions=2,
        condition="`{actor}` is not logged in",
    ),
    FailureCause(
        "unreachable",
        r"(?i)could not resolve host|connection refused|\bE(?:CONNREFUSED|NOTFOUND|AI_AGAIN)\b"
        r"|network is unreachable|failed to connect to|cannot connect to the docker daemon"
        r"|temporary failure in name resolution",
        "`{actor}` keeps failing to reach a server",
        ("actor",),
        sessions=3,
        condition="`{actor}` cannot reach its server",
    ),
    WRONG_USAGE,
    PERMISSION_DENIED,
    MISSING_PATH,
    FailureCause(
        "exception",
        r"""^(?:Exception in thread "[^"]*" )?(?:[\w$]+\.)*([A-Z]\w*(?:Error|Exception))(?::|$)""",
        "Code run with `{actor}` keeps raising {name}",
        ("actor", "name"),
        condition="code run with `{actor}` raises `{name}`",
    ),
)
