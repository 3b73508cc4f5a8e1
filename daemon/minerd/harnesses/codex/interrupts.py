"""Commands that the agent ends with Ctrl-C. It asked for their exit, which is no failure."""

from dataclasses import dataclass

from minerd.harnesses.entry import Entry, ToolCall

_KEYS = ("\x03", "\\u0003", "\\x03")  # A model may escape it once too often.
_KEPT = 32


@dataclass(slots=True)
class Interrupts:
    processes: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()  # These will tell how one of those ended.

    def ask(self, call: ToolCall) -> None:
        if call.name != "write_stdin":
            return
        process, typed = str(call.arguments.get("session_id")), call.arguments.get("chars")
        if isinstance(typed, str) and typed.rstrip("\r\n").endswith(_KEYS):
            self.processes = (*self.processes, process)[-_KEPT:]
        if process in self.processes:  # It may take a while to end.
            self.calls = (*self.calls, call.id)[-_KEPT:]

    def excuse(self, result: Entry) -> None:
        if result.exit_code and result.call_id in self.calls:
            result.outcome, result.exit_code = "ok", None
