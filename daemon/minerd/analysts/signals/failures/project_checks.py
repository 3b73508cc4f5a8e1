"""A project's checks: which commands test, lint or build it, and what they report."""

import re
from collections.abc import Sequence

from minerd.analysts.signals.failures.causes import FailureCause
from minerd.cut.commands import ShellCommand

_CHECKER = re.compile(
    r"pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint|black|pre-commit|tsc|tsgo|vue-tsc"
    r"|eslint|biome|prettier|jest|vitest|mocha|playwright|gofmt|golangci-lint|staticcheck|rustc"
    r"|javac|gcc|g\+\+|clang|ctest|ninja|xcodebuild|rspec|rubocop|phpunit|phpstan|shellcheck|bats"
)
_CHECK_WORD = re.compile(
    r"(?:\b|_)(?:tests?|nextest|check|typecheck|lint|clippy|vet|build|compile|verify|fmt|format"
    r"|e2e)(?:\b|_)"
)
_BUILDERS = frozenset({"make", "mvn", "mvnw", "gradle", "gradlew"})
_NEVER_CHECKS = frozenset({"git", "gh", "test"})
_FORMATS = re.compile(r"(?:\b|_)(?:go)?(?:fmt|format)\b|^black$")
_REWRITES = frozenset({"--write", "--fix", "-w"})
_ONLY_REPORTS = re.compile(r"check|diff|^-[dl]$")

TYPE_ERRORS = FailureCause(
    "check-types",
    r"error TS\d+:|\.pyi?:\d+(?::\d+)?:? (?:- )?error: ",
    "`{actor}` keeps finding type errors in the agent's work on {project}",
    ("project", "actor"),
    sessions=3,
)
LINT_ERRORS = FailureCause(
    "check-lint",
    r"\blint/\w+/\w+|^ *\d+:\d+ +error +\S|\.py:\d+:\d+: [A-Z]+\d+ |^[A-Z]{1,4}\d{3,4} \S"
    r"|\.go:\d+:\d+: .*\(\w+\)$|clippy::\w+|\bSC\d{4}\b|\d+ offenses? detected",
    "`{actor}` keeps finding lint errors in the agent's work on {project}",
    ("project", "actor"),
    sessions=3,
)
UNFORMATTED = FailureCause(
    "check-format",
    r"(?i)^would reformat|code style issues found|formatter would have printed|^Diff in \S"
    r"|not (?:properly |correctly )?formatted",
    "`{actor}` keeps finding the agent's work on {project} unformatted",
    ("project", "actor"),
    sessions=3,
)
# Code that does not yet compile or pass its tests is what work in progress looks like.
_COMPILE_ERRORS = FailureCause(
    "check-compile",
    r"^error\[E\d+\]|^(?:vet: )?\S+\.go:\d+:\d+: .*[^)\n]$|^(?:Syntax|Indentation)Error: "
    r"|\.(?:java|c|cc|cpp|h|hpp|m|swift):\d+(?::\d+)?: (?:fatal )?error|error CS\d+:"
    r"|^\[ERROR\] .*\.java:\[\d+|^e: .*\.kt|^error: could not compile",
)
_FAILING_TESTS = FailureCause(
    "check-tests",
    r"^ *--- FAIL: |^(?:FAILED|FAIL:|ERROR:) \S*test|^ *FAIL +\S+\.\w+\b|^ *not ok \d|^\(fail\) "
    r"|^test \S+ \.\.\. FAILED|<<< (?:FAILURE|ERROR)!|\S > .* FAILED$|^ *● .* › |^rspec \./",
)
_FAILED_SUMMARY = FailureCause(
    "check-tests",
    r"\bAssertionError\b|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b|^FAIL\t"
    r"|^[#ℹ] fail [1-9]|^FAILED \(|Failures: [1-9]|(?i:assertion failed)",
)
# Code that does not compile fails its tests and its linter too, so the earliest stage is named.
DIAGNOSTICS = (
    TYPE_ERRORS,
    _COMPILE_ERRORS,
    _FAILING_TESTS,
    LINT_ERRORS,
    UNFORMATTED,
    _FAILED_SUMMARY,
)
# Commands that are no checks compile code too, as `go run` and a publishing script do.
COMPILER_DIAGNOSTICS = (TYPE_ERRORS, _COMPILE_ERRORS)
FAULTS = (TYPE_ERRORS, LINT_ERRORS, UNFORMATTED)


def check_among(commands: Sequence[ShellCommand], output: str) -> ShellCommand | None:
    """The check that failed: the last that the output names, or else the first."""
    checks = [command for command in commands if is_check(command)]
    if len(checks) > 1:
        words = set(re.findall(r"\w[\w:./-]*", output))
        named = [check for check in checks if (check.program, *check.subcommands)[-1] in words]
        checks = named[-1:] or checks
    return checks[0] if checks else None


def formats(command: ShellCommand) -> bool:
    """Whether it rewrites files, and does not merely report on them."""
    if not _REWRITES.isdisjoint(command.arguments):
        return is_check(command)
    return bool(_FORMATS.search(command.name)) and not any(
        _ONLY_REPORTS.search(word) for word in command.arguments if "/" not in word
    )


def is_check(command: ShellCommand) -> bool:
    if command.program in _NEVER_CHECKS:
        return False
    return bool(
        command.program in _BUILDERS
        or _CHECKER.fullmatch(command.program)
        or _CHECK_WORD.search(command.name)
        or (command.program == "node" and "--test" in command.arguments)
    )
