"""The settings: `config.toml`, overridden by `MINERD_*` variables in the daemon's environment."""

import difflib
import os
import tomllib
from pathlib import Path

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings import SettingsError as UnreadableVariable

from minerd.base.caller import Caller
from minerd.base.price_settings import OwnPrice, OwnPrices
from minerd_protocol.base import Analyst, Count, Detail, Text
from minerd_protocol.errors import BadConfig, LimitExceeded
from minerd_protocol.run import MIN_TASK_TOKENS

_MIB = 1024 * 1024
_CORES = os.cpu_count() or 1
_PRICES_HINT = (
    f'A table [prices."MODEL"] takes {", ".join(OwnPrice.model_fields)}. A price is a number, in '
    "dollars for a million tokens. Other settings must stand above the first table."
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MINERD_", extra="forbid", frozen=True, use_attribute_docstrings=True
    )

    sources: list[Text] = []
    """More folders to search for sessions."""
    workdir: Text | None = None
    """Where runs go. By default `~/llm_session_analyze`."""
    analyst: Analyst | None = None
    """The analyst of a run that names none. By default `signals`."""
    model: Text | None = None
    """The model of `analyst` if that is `claude` or `codex`, and otherwise of `pi`. By default the
    program's own default."""
    command: Text | None = None
    """The `command` analyst's command."""
    pi_extensions: list[Text] = []
    """Pi extensions that supply a provider. Pi children load no others but llama.cpp's."""
    analyst_silence_seconds: float = Field(600, gt=0)
    """An analyst's child that prints nothing for this long is ended."""
    analyst_deadline_seconds: float = Field(3600, gt=0)
    """One that has not answered after this long is ended, whatever it prints."""
    backoff_seconds: float = Field(2, gt=0)
    """The first pause after a rate limit or an overload. It doubles, up to 32 times this."""
    detail: Detail = "standard"
    """How much of each session the cut keeps."""
    task_tokens: int = Field(32_000, ge=MIN_TASK_TOKENS)
    """The most tokens in a task, instructions included."""
    workers: Count = min(_CORES, 8)
    """Worker processes for one run or query. By default one for each core, up to 8."""
    concurrency: Count = 4
    """Analysis tasks in progress at once."""
    collect_stats: bool = True
    """Keep content-free usage statistics. Turning it off deletes none."""
    search_index: bool = True
    """Keep an index of redacted text, from the first search on. Turning it off deletes it."""
    prices: OwnPrices = {}
    """Your own prices for models, each in a table `[prices."MODEL"]` at the end of the file."""
    rules_check_seconds: float = Field(300, ge=0)
    """As history grows, applied rules are checked at most this often for `miner status`. With 0,
    only `miner rules` checks them."""
    archive_settle_seconds: float = Field(30, gt=0, le=86_400)
    """While the archive is on, a session is copied once it has not changed for this long."""
    model_confirms: list[Text] = []
    """MCP hosts, such as `claude-code` and `codex`, in which the model passes on your approval
    and no dialog is shown."""
    github_api: Text = "https://api.github.com"
    """Where shared sessions are fetched. `GITHUB_TOKEN` goes to this host alone."""
    github_timeout_seconds: float = Field(30, gt=0)
    """How long GitHub may stay silent."""
    max_workers: Count = max(4, 2 * _CORES)
    """Worker processes in the whole daemon. By default two for each core, and at least 4."""
    max_request_bytes: int = Field(16 * _MIB, ge=1024)
    """The longest request line."""
    max_request_values: int = Field(250_000, ge=1024)
    """The most JSON values on that line. Each takes far more memory than its text."""
    max_connections: Count = 256
    """Connections open at once."""
    max_requests_in_flight: Count = 64
    """Requests in progress on one connection."""
    max_session_line_bytes: int = Field(256 * _MIB, ge=1024)
    """A longer line of a session is reported as damaged; the rest of the file is read."""
    max_output_bytes: Count = _MIB
    """The longest output of an analyst."""
    max_analyst_stderr_bytes: Count = 8 * _MIB
    """The most that an analyst's child may print on stderr."""
    max_share_bytes: Count = 256 * _MIB
    """The largest shared session or HTML export."""
    max_research_stdout_bytes: Count = 16 * _MIB
    """The most that a research child may print."""
    max_research_stderr_bytes: Count = 8 * _MIB
    """The most that it may print on stderr."""
    max_research_line_bytes: Count = 8 * _MIB
    """The longest line that it may print."""
    client_stall_seconds: float = Field(30, gt=0)
    """A client that takes nothing from its socket for this long is dropped."""

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    def model_of(self, analyst: Analyst) -> str | None:
        """Each program has its own names for models, so the setting is for one of them."""
        owner = self.analyst if self.analyst in ("claude", "codex") else "pi"
        return self.model if analyst == owner else None

    def exceeded(self, setting: str, what: str) -> LimitExceeded:
        return LimitExceeded(
            f"{what} is over the limit {setting} ({getattr(self, setting)}).",
            f"Stay below it, or raise {setting} in config.toml.",
            setting=setting,
        )


class SettingsFile:
    """The settings as the file stood at the last `refresh`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: BadConfig | None = None
        self._text = self._read()
        self.current = self._parse(self._text)

    def refresh(self) -> None:
        """A bad file leaves the last good settings, so that a run can still be cancelled."""
        try:
            if (text := self._read()) != self._text:
                self.current, self._text = self._parse(text), text
            self.problem = None
        except BadConfig as error:
            self.problem = error

    def resolve(self, typed: str, caller: Caller) -> Path:
        """A path that stands in the file starts at the file's folder, or at the caller's home."""
        return Caller(self.path.parent, caller.environment).path(typed)

    def pi_extensions(self, caller: Caller) -> list[str]:
        return [
            each if each.startswith("builtin:") else str(self.resolve(each, caller))
            for each in self.current.pi_extensions
        ]

    def check(self) -> None:
        if self.problem:
            raise BadConfig(self.problem.message, self.problem.hint)

    def _read(self) -> str:
        try:
            return self.path.read_text("utf-8-sig")
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except UnicodeDecodeError:
            raise BadConfig(f"{self.path} is not UTF-8.", "Save it as UTF-8.") from None
        except OSError as error:
            message = f"{self.path} cannot be read: {error.strerror}."
            raise BadConfig(message, "Make it a file that you can read, or remove it.") from None

    def _parse(self, text: str) -> Settings:
        try:
            values = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            hint = 'Each line reads like `workers = 2` or `detail = "full"`.'
            raise BadConfig(f"{self.path} is not valid TOML: {error}.", hint) from None
        for name in (name for name in values if name not in Settings.model_fields):
            near = difflib.get_close_matches(name.lower(), Settings.model_fields, 1)
            hint = f"Did you mean {near[0]}?" if near else "docs/settings.md lists the settings."
            if isinstance(values[name], dict):
                hint = f"The file has no sections but [prices]. Remove the line [{name}]."
            raise BadConfig(f"{self.path} has an unknown setting: {name}.", hint)
        try:
            return Settings(**values)
        except UnreadableVariable as error:
            raise BadConfig(f"A MINERD_ variable is wrong: {error}.", "Write it as JSON.") from None
        except ValidationError as error:
            first = error.errors()[0]
            variable = f"MINERD_{first['loc'][0]}".upper()
            name, hint = str(first["loc"][0]), "Mend or remove that setting."
            if name == "prices":
                name, hint = ".".join(map(str, first["loc"])), _PRICES_HINT
            where = variable if variable in os.environ else f"{name} in {self.path}"
            raise BadConfig(f"{where}: {first['msg']}.", hint) from None
