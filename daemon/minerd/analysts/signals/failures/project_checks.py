"""A project's checks: which commands test, lint or build it, and what they report."""

import re
from collections.abc import Sequence
from dataclasses import replace

from minerd.analysts.signals.failures.causes import FailureCause
from minerd.analysts.signals.failures.lines import name_of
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
_CHAIN_NAMED = 4
_NEVER_CHECKS = frozenset({"git", "gh", "test"})

# Code that does not compile fails its tests and its linter too, so the earliest stage is named.
_DIAGNOSTICS = (
    FailureCause(
        "check-types",
        r"error TS\d+:|\.pyi?:\d+(?::\d+)?:? (?:- )?error: ",
        "Type errors break `{actor}`{others} in {project}",
        "The code did not fit the project's types when the check ran.",
        "In {project}, read a type's definition and find its users before you use or change it, "
        "and get `{actor}` to pass before you report work as done.",
    ),
    FailureCause(
        "check-compile",
        r"^error\[E\d+\]|^(?:vet: )?\S+\.go:\d+:\d+: .*[^)\n]$|^(?:Syntax|Indentation)Error: "
        r"|\.(?:java|c|cc|cpp|h|hpp|m|swift):\d+(?::\d+)?: (?:fatal )?error|error CS\d+:"
        r"|^\[ERROR\] .*\.java:\[\d+|^e: .*\.kt",
        "Compile errors break `{actor}`{others} in {project}",
        "The compiler or parser rejected the code.",
    ),
    FailureCause(
        "check-tests",
        r"^ *--- FAIL: |^(?:FAILED|FAIL:|ERROR:) \S*test|^ *FAIL +\S+\.\w+\b|^ *not ok \d"
        r"|^test \S+ \.\.\. FAILED|<<< (?:FAILURE|ERROR)!|\S > .* FAILED$|^ *● .* › |^rspec \./",
        "Tests fail under `{actor}`{others} in {project}",
        "Failing tests are part of the work; look for one that fails in session after session.",
    ),
    FailureCause(
        "check-lint",
        r"\blint/\w+/\w+|^ *\d+:\d+ +error +\S|\.py:\d+:\d+: [A-Z]+\d+ |^[A-Z]{1,4}\d{3,4} \S"
        r"|\.go:\d+:\d+: .*\(\w+\)$|clippy::\w+|\bSC\d{4}\b|\d+ offenses? detected",
        "Lint errors break `{actor}`{others} in {project}",
        "The code broke the project's lint rules. Name those that recur in the agent's "
        "instructions.",
        "In {project}, follow the linter's configuration, and get `{actor}` to pass before you "
        "report work as done.",
    ),
    FailureCause(
        "check-format",
        r"(?i)^would reformat|code style issues found|formatter would have printed|^Diff in \S"
        r"|not (?:properly |correctly )?formatted",
        "Unformatted code breaks `{actor}`{others} in {project}",
        "The formatter had not been run on the changes.",
        "In {project}, run the formatter on the files you changed before you run `{actor}`.",
    ),
)
DIAGNOSTIC_OF_KEY = {cause.key: cause for cause in _DIAGNOSTICS}
DIAGNOSTICS = (
    *_DIAGNOSTICS,
    # A summary or a bare assertion will do as the quote where no line names the failing test.
    replace(
        DIAGNOSTIC_OF_KEY["check-tests"],
        pattern=r"\bAssertionError\b|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b|^FAIL\t"
        r"|^[#ℹ] fail [1-9]|^FAILED \(|Failures: [1-9]",
    ),
)
# Commands that are no checks compile code too, as `go run` and a publishing script do.
COMPILER_DIAGNOSTICS = (DIAGNOSTIC_OF_KEY["check-types"], DIAGNOSTIC_OF_KEY["check-compile"])
UNEXPLAINED = FailureCause(
    "check",
    "",
    "`{actor}` fails in {project}",
    "The output shows no type, compile, lint or test error of a known form.",
)


def check_among(commands: Sequence[ShellCommand], output: str) -> str | None:
    """The name of the check that failed, or of the whole chain if the output does not tell."""
    checks = [command for command in commands if _is_check(command)]
    if len(checks) > 1:
        words = set(re.findall(r"\w[\w:./-]*", output))
        named = [check for check in checks if (check.program, *check.subcommands)[-1] in words]
        checks = named[-1:] or checks
    return (
        " && ".join(dict.fromkeys(name_of(check.name) for check in checks[:_CHAIN_NAMED])) or None
    )


def _is_check(command: ShellCommand) -> bool:
    if command.program in _NEVER_CHECKS:
        return False
    return bool(
        command.program in _BUILDERS
        or _CHECKER.fullmatch(command.program)
        or _CHECK_WORD.search(command.name)
        or (command.program == "node" and "--test" in command.arguments)
    )
