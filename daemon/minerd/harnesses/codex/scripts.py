"""Code mode, in which the model's only tool runs a script that calls the others.

A call that the script spells out and is certain to make is listed with the script's own, so that
no text has to be kept until it ends. The events that Codex stores, or else what the script prints,
give those their results and tell of any others. A failure belongs to one call only.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from minerd.harnesses.codex.calls import SHELL_TOOLS, call_of, ended_call, parsed
from minerd.harnesses.codex.outputs import (
    event_result,
    judged,
    printed_results,
    read_output,
)
from minerd.harnesses.codex.script_source import Computed, Site, sites_in
from minerd.harnesses.entry import Entry, ToolCall
from minerd.harnesses.fields import count, string
from minerd.harnesses.keys import key_of
from minerd.harnesses.records import Record

_Family = Literal["command", "input", "patch", "other"]
_WITHIN = " within "
_ERROR = "Script error:\n"
_OWN_ERROR = re.compile(r"(?:Syntax|Type|Reference|Range)Error\b")
_NO_SUCH_TOOL = re.compile(r"TypeError: tools\.(\w+) is not a function")
# A command that fails does not throw, unless the script or an older tool makes it.
_RAISED = re.compile(r"Error\b|Exit code: ")
_PROCESS = re.compile(r"\bsession(?:[_ ]?id)?\W{1,4}(\d{3,9})\b", re.I)
_EXIT = re.compile(r"\bexit(?:[_ ]?code)?\W{1,3}?(-?\d{1,9})\b", re.I)
_KEPT = 32


class _Listed(NamedTuple):
    id: str
    family: _Family
    key: int  # Its process, or a hash of its command, file or tool. 0 if the script computes that.


class _Script(NamedTuple):
    unanswered: tuple[_Listed, ...] = ()
    sites: int = 0
    looped: str = ""  # The tool of a command that is not listed.
    prints_codes: bool = False  # It words exit codes in its own way.
    recorded: bool = False  # An event has given a command's output.
    failed: _Family | None = None  # The last call of whose failure an event has told.


def is_inner(result: Entry) -> bool:
    return _WITHIN in result.call_id


@dataclass(slots=True)
class Scripts:
    """Holds no conversation text."""

    commands_recorded: bool = False  # The header promises an event for each command's end.
    _seen_command: bool = False
    _running: dict[str, _Script] = field(default_factory=dict)  # By a call's id, or by a cell.
    _outliving: tuple[int, ...] = ()  # The keys of commands that were answered before they ended.

    def copy(self) -> "Scripts":
        return replace(self, _running=dict(self._running))

    def begin(self, call: ToolCall) -> list[ToolCall]:
        """The calls that this one is known to make."""
        if call.name == "wait" and call.target in self._running:
            self._running[call.id] = self._running.pop(call.target)
        if call.name != "exec":
            return []
        sites = sites_in(source := string(call.arguments.get("input")))
        calls: list[ToolCall] = []
        looped, legible = "", bool(sites)
        for position, site in enumerate(sites):
            inner = _call_at(site, f"{position}{_WITHIN}{call.id}")
            recorded = self.commands_recorded and site.tool in SHELL_TOOLS
            spelt = inner.action != "other" or site.tool not in (*SHELL_TOOLS, "apply_patch")
            legible &= site.certain and spelt
            # An event tells better whether the script came that far, and what it computed.
            exact = position == 0 and spelt and "${" not in inner.target
            if site.certain and (exact or not recorded) and (spelt or site.tool in SHELL_TOOLS):
                calls.append(inner)
            elif _family(inner) in ("command", "input"):
                looped = looped or inner.name
        if legible:
            call.arguments = {}
        listed = tuple(_Listed(inner.id, _family(inner), _key(inner)) for inner in calls)
        self._running[call.id] = _Script(listed, len(sites), looped, ".exit_code" in source)
        if len(self._running) > _KEPT:
            del self._running[next(iter(self._running))]
        return calls

    def ended(self, event: Record, is_open: Callable[[str], object]) -> list[Entry]:
        """The result of a call, from the event at its end. `is_open` is asked about calls' ids."""
        id = string(event.get("call_id") or event.get("id"))
        running = [name for name in self._running if is_open(name) or name.startswith("cell ")]
        awaited = any(map(is_open, running)) and not id.startswith("call_")
        if not (awaited or id.startswith("exec-")):
            return []  # It is the late end of a command that the model ran itself.
        if not (call := ended_call(event)) or event.get("status") == "declined":
            return []  # The script's own output tells who declined it.
        result, family = event_result(event), _family(call)
        self._seen_command |= family == "command"
        wanted = [(family, key) for key in _keys(call, event)]
        outlived = family == "command" and _key(call) in self._outliving
        if outlived:
            self._outliving = tuple(key for key in self._outliving if key != _key(call))
            wanted += [("input", count(parsed(event.get("process_id")))), ("input", 0)]
        else:
            wanted.append((family, 0))
        waiting = [
            (name, listed)
            for name in running
            for listed in self._running[name].unanswered
            if is_open(listed.id)
        ]
        fits = [each for pair in wanted for each in waiting if each[1][1:] == pair]
        if not call.target and family != "other":
            fits += [each for each in waiting if each[1].family == family]
        if fits:
            name, result.call_id = fits[0][0], fits[0][1].id
        elif outlived and result.outcome == "ok":
            return []
        else:
            name = running[-1] if running else ""
            result.call_id = call.id = f"{id}{_WITHIN}a script"
            result.script_call = call
        if script := self._running.get(name):
            self._running[name] = script._replace(
                unanswered=tuple(each for each in script.unanswered if each.id != result.call_id),
                recorded=script.recorded or family != "patch",
                failed=family if result.outcome == "error" else script.failed,
            )
        return [result]

    def results(self, item: Record, is_open: Callable[[str], object]) -> list[Entry]:
        """The script's own result, then those of its calls that have none yet."""
        result, parts = read_output(item)
        script = self._running.pop(result.call_id, _Script())
        error = parts.pop().removeprefix(_ERROR) if parts and parts[-1].startswith(_ERROR) else ""
        waiting = [listed for listed in script.unanswered if is_open(listed.id)]
        printed = [each for part in parts for each in printed_results(part)]
        if self._seen_command:
            printed = [each for each in printed if each.exit_code is None]
        answers = _pair_commands(result, script, waiting, printed)
        waiting = [listed for listed in waiting if listed.id not in answers]
        texts = [] if script.recorded else [each.text for each in printed]
        if result.running_as:
            self._running[result.running_as] = script._replace(unanswered=tuple(waiting))
            result.text = "\n".join(filter(None, texts))
        elif result.outcome == "ok":
            worded = script.prints_codes and not self._seen_command
            answers |= _share_output(result, waiting, texts, worded=worded)
        elif _RAISED.match(error) and any(each.exit_code for each in answers.values()):
            result.outcome = "ok"
        else:
            answers |= _blame(result, script, waiting, texts, error)
        started = (e.key for e in script.unanswered if e.family == "command" and e.id in answers)
        self._outliving = (*self._outliving, *started)[-_KEPT:]
        order = {listed.id: position for position, listed in enumerate(script.unanswered)}
        entries = judged(result)
        for id in sorted(answers, key=lambda id: order.get(id, len(order))):
            answers[id].call_id = id
            entries += judged(answers[id])
        return entries


def _pair_commands(
    result: Entry, script: _Script, waiting: list[_Listed], printed: list[Entry]
) -> dict[str, Entry]:
    """Takes from `printed` the results that say how a command stands, if it is clear whose."""
    whole = [each for each in printed if each.exit_code is not None or each.running_as]
    ids = [listed.id for listed in waiting if listed.family in ("command", "input")]
    if len(whole) < len(ids) and result.outcome == "ok" and not result.running_as:
        result.exit_code = next((each.exit_code for each in whole if each.exit_code), None)
        return {}
    answers = dict(zip(ids, whole, strict=False))
    for position, extra in enumerate(whole[len(ids) :]):
        if extra.exit_code is not None and script.looped:
            id = f"result {position}{_WITHIN}{result.call_id}"
            extra.script_call, answers[id] = ToolCall(id, script.looped, "other", {}), extra
        else:
            result.exit_code = result.exit_code or extra.exit_code
    printed[:] = [each for each in printed if all(each is not taken for taken in answers.values())]
    return answers


def _share_output(
    result: Entry, waiting: list[_Listed], texts: list[str], *, worded: bool = False
) -> dict[str, Entry]:
    """Each call gets what was printed of it. If that is unclear, the script keeps it all."""
    answers = {listed.id: Entry("result", outcome="ok") for listed in waiting}
    commands = [listed for listed in waiting if listed.family in ("command", "input")]
    speakers, said = commands or waiting, list(filter(None, texts))
    if len(speakers) == 1:
        said = ["\n".join(said)]
    if len(said) != len(speakers) or result.exit_code:
        result.text = "\n".join(said)
        return answers
    for listed, text in zip(speakers, said, strict=True):
        answer = answers[listed.id]
        answer.text = text
        if commands and worded and (codes := _EXIT.findall(f"{text[:80]}\n{text[-80:]}")):
            answer.exit_code = int(codes[-1])
        elif commands:
            answer.exit_code = 0  # It ran, so a word in its output is no refusal.
            if listed.family == "input":
                answer.running_as = f"process {listed.key}"  # Nothing says that it has ended.
            elif process := _PROCESS.search(text[-200:]):
                answer.running_as = f"process {process[1]}"
    if len(answers) == 1:
        answer.images, result.images = result.images, 0
    return answers


def _blame(
    result: Entry, script: _Script, waiting: list[_Listed], texts: list[str], error: str
) -> dict[str, Entry]:
    """A call that throws ends the script. Those after it never ran, and get no result."""
    suspects = [each for each in waiting if each.family == "patch" and "patch" in error[:80]]
    if result.outcome == "aborted":
        suspects = waiting
    elif missing := _NO_SUCH_TOOL.match(error):
        suspects = [each for each in waiting if each.key == _name_key(missing[1])]
    elif _OWN_ERROR.match(error):
        suspects = []
    elif not suspects and script.failed and (script.failed != "command" or _RAISED.match(error)):
        result.outcome = "ok"
        return {}
    elif not suspects and len(waiting) == 1:
        suspects = waiting if script.sites == 1 or waiting[0].family != "patch" else []
    if not suspects:
        result.text = "\n".join(filter(None, [*texts, error]))
        return {}
    culprit = printed_results(error)[0]
    culprit.outcome, culprit.rejected = result.outcome, result.rejected
    result.outcome, result.rejected = "ok", False
    earlier = waiting[: waiting.index(suspects[0])]
    return _share_output(result, earlier, texts) | {suspects[0].id: culprit}


def _call_at(site: Site, id: str) -> ToolCall:
    arguments = site.argument if isinstance(site.argument, dict) else {"input": site.argument}
    spelt = {name: value for name, value in arguments.items() if type(value) is not Computed}
    return replace(call_of(id, site.tool, spelt), arguments=arguments)


def _family(call: ToolCall) -> _Family:
    if call.action in ("edit", "write") or call.name == "apply_patch":
        return "patch"
    if call.name in SHELL_TOOLS:
        return "command"
    return "input" if call.name == "write_stdin" else "other"


def _key(call: ToolCall) -> int:
    """It is the same for a call in a script and in its event."""
    family = _family(call)
    if family == "other":
        return _name_key(call.name)
    if family == "input":
        return count(call.arguments.get("session_id"))
    name = _file_name(call.target) if family == "patch" else call.target
    return key_of(name) if name and "${" not in name else 0


def _name_key(tool: str) -> int:
    return key_of(re.sub(r"[\W_]", "", tool).lower())


def _keys(call: ToolCall, event: Record) -> list[int]:
    """An event names a patch's files in any order, and may wrap a command in an unknown shell."""
    files = [_file_name(path) for path in event.get("changes") or ()]
    words = event["command"][-1:] if isinstance(event.get("command"), list) else []
    return [_key(call), *map(key_of, [*files, *words])]


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
