"""Any program that reads a prompt on stdin and answers on stdout, as a model."""

import os
import shlex
from dataclasses import replace

from minerd.base.caller import Caller
from minerd.base.settings import Settings
from minerd.cut.secrets.redact import redact
from minerd.llm.child import environment_for, within_limits
from minerd.llm.failures import Program, process_failure
from minerd.llm.reply import LanguageModel, Reply
from minerd.processes.children import ChildMarker
from minerd.processes.oneshot import Launch, run_once
from minerd_protocol._remedies import by_host, remedy
from minerd_protocol.errors import AnalystUnavailable, InvalidParams


class CommandModel(LanguageModel):
    def __init__(self, command: str | None, caller: Caller, settings: Settings) -> None:
        """Blocks. The words are split as a shell would, but no shell runs."""
        try:
            words = shlex.split(command or "")
        except ValueError as error:
            raise InvalidParams(
                f"The command cannot be split: {error}.", "Mend its quotes."
            ) from None
        if not words:
            hint: str = remedy(
                "{}.",
                by_host(
                    terminal="Pass one with --command, such as 'ollama run qwen3'",
                    tools="The user can name one in config.toml",
                ),
            )
            raise InvalidParams("The command analyst needs a command.", hint)
        if (program := caller.find_program(words[0])) is None:
            hint = "Give its full path. No shell runs; for pipes or variables use sh -c '…'."
            raise AnalystUnavailable(f"{words[0]} is not a program on your PATH.", hint)
        self._command = [program, *words[1:]]
        self._launch = within_limits(Launch(environment_for(caller), caller.cwd), settings)
        self._limit = settings.max_output_bytes
        self.identity = shlex.join(words)
        self.model = redact(self.identity)

    async def ask(self, prompt: str, child_marker: ChildMarker | None) -> Reply:
        output = bytearray()

        def take(data: bytes) -> bool:
            output.extend(data)
            return len(output) <= self._limit

        result = await run_once(
            self._command, prompt, replace(self._launch, child_marker=child_marker), take
        )
        if result.status and not result.complaint:  # Some programs put their errors on stdout.
            result.stderr = bytes(output[-1000:])
        program = Program(os.path.basename(self._command[0]))
        failure = process_failure(program, result, self._launch, prompt)
        return Reply(output.decode("utf-8-sig", "replace"), failure)
