"""Reads a shell command line far enough to say which programs it runs.

`shlex` will not do: the line may be shortened in the middle of a quotation or hold a here-document.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMANDS_READ = 200  # Rules search the output once for each, so their number needs a bound.
_TOKEN = re.compile(
    r"""(?P<heredoc><<-?[ ]?['"]?(?P<end>\w++)['"]?)
      | (?P<redirect>(?:\d|&)?[<>]{1,3}(?:&[\d-]|[ ]?[^\s;|&()]++))
      | (?P<continuation>\\\n)
      | (?P<operator>&&|\|\||[|;&\n()])
      | (?P<word>(?:"(?:\\[\s\S]|[^"\\])*+"?|'[^']*+'?|\$\([^()]*+\)|\\.|[^\s;|&()<>"'\\])++)""",
    re.VERBOSE,
)
_PREAMBLE = re.compile(r"\w+=.*|-.*|[\d.]+[smh]?|[{}!]")  # These precede a program.
_SUBCOMMAND = re.compile(r"[a-z][\w:-]{0,30}")
_PYTHON = re.compile(r"python[\d.]*")

_WRAPPERS = _words("sudo env time timeout nice nohup exec xargs npx bunx uvx if then else do")
_LAUNCHERS = _words("uv poetry pipenv pdm bundle")  # They `run` or `exec` a program.
_TASK_RUNNERS = _words("npm pnpm yarn bun deno make just mise task rake mvn mvnw gradle gradlew")
_WITH_SUBCOMMANDS = (
    _TASK_RUNNERS
    | _LAUNCHERS
    | _words("git gh go cargo docker kubectl pip pip3 dotnet swift mix ruff biome brew terraform")
)
_OPTIONS_WITH_VALUE = _words("-C -c -f -F -R -p -pl --prefix --filter --cwd --dir --workspace")
# Exit code 1 is these programs' way to answer "no".
_PROBES = _words("grep egrep fgrep zgrep rg ag ack diff cmp test [ [[ which type pgrep pkill lsof")
_GIT_PROBES = _words("grep diff check-ignore merge-base config show-ref")
_READERS = _PROBES | _words("cat head tail ls find fd wc sort uniq cut tr jq awk nl stat tree file")
_GIT_READERS = _GIT_PROBES | _words("status log show blame")
_SCAFFOLDING = _words("cd pushd popd echo printf pwd export set source . sleep true tee fi done")


@dataclass(slots=True, frozen=True)
class ShellCommand:
    """One program that a shell call runs."""

    program: str  # Its folder and wrappers such as `sudo` and `npx` are left off.
    arguments: tuple[str, ...]
    piped: bool  # It reads the output of the command before it.
    head: tuple[str, ...]  # All words before the arguments, as they were written.

    @property
    def subcommands(self) -> tuple[str, ...]:
        """`("run", "lint")` for `npm run lint -- src`."""
        if self.program not in _WITH_SUBCOMMANDS:
            return ()
        plain = [
            word
            for before, word in zip(("", *self.arguments), self.arguments, strict=False)
            if not word.startswith(("-", "+")) and before not in _OPTIONS_WITH_VALUE
        ]
        depth = 2 if self.program == "gh" or plain[:1] in (["run"], ["exec"], ["clean"]) else 1
        return tuple(word for word in plain[:depth] if _SUBCOMMAND.fullmatch(word))

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.head, *self.arguments)

    @property
    def name(self) -> str:
        return " ".join((self.program, *self.subcommands))

    @property
    def is_probe(self) -> bool:
        return self.program in _PROBES or self._is_git(_GIT_PROBES) or self.program == "command"

    @property
    def only_looks(self) -> bool:
        if self.program == "sed":
            return not any(word.startswith("-i") for word in self.arguments)
        return (
            self.program in _READERS or self.program in _SCAFFOLDING or self._is_git(_GIT_READERS)
        )

    @property
    def is_incidental(self) -> bool:
        """It sets the scene for another command, or trims that command's output."""
        return self.program in _SCAFFOLDING or (self.piped and self.only_looks)

    def runs(self, program: str) -> bool:
        """As itself, or to launch another: `python -m pytest` runs both."""
        return program == self.program or program in self.head

    def _is_git(self, subcommands: frozenset[str]) -> bool:
        return self.program == "git" and not subcommands.isdisjoint(self.subcommands)


@lru_cache(maxsize=1024)
def parse(line: str) -> tuple[ShellCommand, ...]:
    return tuple(
        ShellCommand(
            words[0].rpartition("/")[2] or words[0],
            tuple(words[1:]),
            piped,
            tuple(wrapped[: len(wrapped) - len(words) + 1]),
        )
        for wrapped, piped in islice(_split(line), _COMMANDS_READ)
        if (words := _unwrap(wrapped)) and not words[0].startswith("#")
    )


def _split(line: str) -> Iterator[tuple[list[str], bool]]:
    words: list[str] = []
    piped, heredoc_end, position = False, "", 0
    while token := _TOKEN.search(line, position):
        position = token.end()
        if token["word"]:
            words.append(token["word"].strip("\"'") or "''")
        elif token["heredoc"]:
            heredoc_end = "\n" + token["end"]
        elif token["operator"]:
            yield words, piped
            words, piped = [], token["operator"] == "|"
            if heredoc_end and token["operator"] == "\n":
                end = line.find(heredoc_end, token.start())
                position, heredoc_end = len(line) if end < 0 else end + len(heredoc_end), ""
    yield words, piped


def _unwrap(words: list[str]) -> list[str]:
    start = 0
    while start < len(words):
        first, following = words[start], words[start + 1 : start + 2]
        if first in _WRAPPERS or _PREAMBLE.fullmatch(first):
            start += 1
        elif (first in _LAUNCHERS and following in (["run"], ["exec"])) or (
            following == ["-m"] and _PYTHON.fullmatch(first.rpartition("/")[2])
        ):
            start += 2
        else:
            break
    return words[start:]
