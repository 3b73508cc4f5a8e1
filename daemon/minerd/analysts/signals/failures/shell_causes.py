"""Why shell commands fail, apart from what a project's checks find. The first match is taken."""

from minerd.analysts.signals.failures.causes import FailureCause
from minerd.analysts.signals.failures.tool_causes import MISSING_PATH, PERMISSION_DENIED

TIMEOUT = FailureCause(
    "timeout",
    r"(?i)^(?:error: )?command timed out",
    "`{actor}` times out",
    "The command was still running when its time was up.",
    "`{actor}` can outlast the time limit: narrow it, allow it more time, or run it in the "
    "background with its output in a file.",
)
NOT_INSTALLED = FailureCause(
    "not-installed",
    r"command not found: ([\w.+-]+)$|(?:^|: )([\w.+-]+): command not found$"
    r"|sh: \d+: ([\w.+-]+): not found|^env: .?([\w.+-]+?)['’]?: No such file"
    r"|'([\w.+-]+)' is not recognized as",
    "`{name}` is not installed, but the agent runs it",
    "The shell found no such command. Install it or put it on the agent's PATH, or else add the "
    "rule.",
    "`{name}` is not on the PATH here, so do not call it{instead}.",
)
# Each value can stand in for a command that is missing.
SUBSTITUTES = {
    "rg": "grep -rn",
    "ag": "grep -rn",
    "fd": "find",
    "tree": "find",
    "bat": "cat",
    "python": "python3",
    "pip": "python3 -m pip",
    "wget": "curl",
    "docker-compose": "docker compose",
}

# These say why a command did not get to do its work, so they outrank what else it printed.
OBSTACLES = (
    TIMEOUT,
    NOT_INSTALLED,
    FailureCause(
        "unknown-task",
        r"""(?i)(?:missing script:|no rule to make target|no such command:) ["'`]?([\w:.-]+)"""
        r"""|(?:command|script|task) ["']([\w:.-]+)["'] not found""",
        "The agent runs a task `{name}` that is not defined in {project}",
        "The task runner did not know this name in the folder where it ran.",
        "In {project}, do not assume a `{name}` task: look up which tasks exist, and in which "
        "folder, before you run one.",
    ),
    FailureCause(
        "git-hook",
        r"(?i)(pre-commit|pre-push|commit-msg) (?:script|hook) (?:failed|exited)",
        "The {name} hook rejects the agent's work in {project}",
        "Git ran the project's checks, and they failed.",
        "In {project}, run the checks of the {name} hook and fix what they find before you commit "
        "or push; never skip the hook.",
    ),
    FailureCause(
        "missing-module",
        r"""No module named '?([\w-]+)|Error.*Cannot find (?:module|package) '(@?\w[\w./-]*)'"""
        r"|no required module provides package ([\w./-]+)|cannot load such file -- ([\w/-]+)",
        "The module `{name}` cannot be imported in {project}",
        "It is not installed, or the command ran outside the project's environment.",
        "In {project}, do not assume that `{name}` can be imported: use the project's own "
        "environment and the dependencies that it declares.",
    ),
)

_GIT = (
    FailureCause(
        "git-no-repository",
        r"fatal: not a git repository",
        "Git is run outside a repository",
        "The command ran in a folder that git does not track.",
        "Run git from the repository's folder, or name it with `git -C`.",
    ),
    FailureCause(
        "git-conflict",
        r"^CONFLICT \(|^error: could not apply|you have unmerged (?:paths|files)",
        "Merges and rebases stop at conflicts",
        "The branch and its base had changed the same lines.",
    ),
    FailureCause(
        "git-behind",
        r"\[rejected\].*(?:fetch first|non-fast-forward)|Updates were rejected because the "
        r"(?:remote|tip)",
        "Pushes are rejected because the remote branch has moved on",
        "The remote had commits that the local branch lacked.",
        "Run `git pull --rebase` before you push; never force a push to get past a rejection.",
    ),
    FailureCause(
        "git-no-upstream",
        r"no tracking information for the current branch|has no upstream branch",
        "Pulls and pushes fail because the branch has no upstream",
        "A new branch was pulled or pushed before it was linked to a remote one.",
        "Push a new branch with `git push -u origin HEAD` before you pull on it.",
    ),
    FailureCause(
        "git-dirty",
        r"would be overwritten by|You have unstaged changes|index contains uncommitted changes",
        "Uncommitted changes block git commands",
        "Git would not pull, rebase or switch over changes in the working tree.",
        "Check `git status` and commit your changes before you pull, rebase or switch branches.",
    ),
    FailureCause(
        "git-worktree",
        r"is already (?:used by worktree|checked out) at",
        "The agent switches to a branch that another worktree has checked out",
        "A branch can be checked out in only one worktree.",
        "Look at `git worktree list` before you switch branches, and work on a branch in the "
        "worktree that has it.",
    ),
    FailureCause(
        "git-nothing-to-commit",
        r"^nothing (?:added )?to commit.*\s*\z|^no changes added to commit",
        "Commits fail because nothing is staged",
        "The changes were committed already, or had not been added.",
        "Stage your changes and check `git status` before you commit.",
    ),
    FailureCause(
        "git-ignored",
        r"paths are ignored by one of your \.gitignore",
        "The agent adds files that git ignores",
        "The paths match a rule in .gitignore.",
        "Leave files that .gitignore covers out of commits.",
    ),
    FailureCause(
        "git-unknown-name",
        r"pathspec .* did not match|unknown revision or path|fatal: (?:bad revision|invalid refer)"
        r"|couldn't find remote ref",
        "Git is given branches, revisions or paths that it does not know",
        "The name was wrong, or had not been fetched or added.",
        "Look up names with `git branch -a` or `git status` before you pass them to git.",
    ),
    FailureCause(
        "git-locked",
        r"Unable to create .*\.lock': File exists",
        "Git commands fail because the repository is locked",
        "Another git process was running, or had left its lock behind.",
        "Run git commands one after another, never in parallel calls.",
    ),
    FailureCause(
        "git-no-identity",
        r"Author identity unknown|Please tell me who you are",
        "Commits fail because git has no author",
        "Set user.name and user.email where the agent runs.",
    ),
)

SHELL_CAUSES = (
    *_GIT,
    FailureCause(
        "shell-syntax",
        r"sh: .*(?:[Ss]yntax error|unexpected EOF while looking|bad substitution)"
        r"|^(?:zsh|\(eval\)):\d+: (?:parse error|unmatched)",
        "Shell commands fail on quoting or syntax",
        "The shell could not parse the command.",
        "Pass long or quoted text to a command through a file or a quoted here-document "
        "(`<<'EOF'`), not inline.",
    ),
    FailureCause(
        "unmatched-glob",
        r"^(?:zsh|\(eval\)):(?:\d+:)? no matches found",
        "zsh rejects patterns that match no file",
        "Unlike bash, zsh stops at an unquoted pattern without a match.",
        "The shell is zsh: quote every argument that holds `*`, `?` or `[` unless the shell is to "
        "expand it.",
    ),
    FailureCause(
        "system-python",
        r"error: externally-managed-environment",
        "The agent installs packages into the system's Python",
        "The system's Python refuses installs by pip.",
        "Install Python packages only into a virtual environment.",
    ),
    FailureCause(
        "port-in-use",
        r"(?i)\bEADDRINUSE\b|address already in use|port \d+ is (?:already )?in use",
        "Servers fail to start because their port is in use",
        "Another process, perhaps an earlier copy of the server, held the port.",
        "Check whether a server is already running before you start one, and stop those you start.",
    ),
    FailureCause(
        "not-logged-in",
        r"(?i)authentication (?:failed|required)|permission denied \(publickey|not logged in"
        r"|bad credentials|\bHTTP 401\b|401 unauthorized|could not read username|\bENEEDAUTH\b",
        "`{actor}` is not logged in",
        "Its credentials were missing or were refused. Log in where the agent runs.",
    ),
    FailureCause(
        "unreachable",
        r"(?i)could not resolve host|connection refused|\bE(?:CONNREFUSED|NOTFOUND|AI_AGAIN)\b"
        r"|network is unreachable|failed to connect to|cannot connect to the docker daemon"
        r"|temporary failure in name resolution",
        "`{actor}` cannot reach a server",
        "The server was not running, or the network was closed to the agent.",
    ),
    FailureCause(
        "wrong-usage",
        r"(?i)\b(?:unknown|unrecognized|invalid|illegal|unexpected|no such) (?:\w+ )?"
        r"(?:option|flag|argument|subcommand|command)s?\b|^unknown (?:\w+ )?field"
        r"|flag provided but not defined",
        "`{actor}` is given options that it does not accept",
        "The agent assumed an interface that the installed version does not have.",
        "Check the help of `{actor}` before you use an option that you have not seen work here.",
    ),
    FailureCause(
        "bad-pattern",
        r"regex parse error|^[ef]?grep: .*(?:[Uu]nmatched|not balanced|[Ii]nvalid reg|repetition)",
        "Searches fail on malformed patterns",
        "Text with special characters was given as a regular expression.",
        "Search for literal text with `grep -F` or `rg -F`.",
    ),
    PERMISSION_DENIED,
    FailureCause(
        "missing-import",
        r"Error.*Cannot find module '[./]",
        "Scripts import files that do not exist",
        "The path was wrong for the folder that the script ran in, or the file was not built yet.",
    ),
    MISSING_PATH,
    FailureCause(
        "exception",
        r"""^(?:Exception in thread "[^"]*" )?(?:[\w$]+\.)*([A-Z]\w*(?:Error|Exception))(?::|$)""",
        "Code run with `{actor}` raises {name}",
        "A script ended with an exception that it did not catch.",
    ),
)
