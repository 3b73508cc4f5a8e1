"""`run.json`. It stays small: what there is one of for each file or task lies elsewhere."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from minerd.base import disk
from minerd.base.run_format import VERSION_FIELD, current_format
from minerd.runs.stored import RUN_FILE, StoredRun
from minerd_protocol._remedies import command, remedy
from minerd_protocol.base import Analyst as AnalystName
from minerd_protocol.base import Model, State
from minerd_protocol.errors import RunDamaged
from minerd_protocol.lease import Assertion, Lease, OpenAttempt, PreviousRuntime
from minerd_protocol.run import (
    CutSource,
    CutTotals,
    Estimate,
    Failure,
    Options,
    RunInfo,
    TaskCounts,
    Usage,
)
from minerd_protocol.selection import Coverage, Selection

if TYPE_CHECKING:
    from minerd.analysts.analyst import Analyst

RECORD = "run.json"


class RunRecord(Model):
    """What is known of a run as a whole. Only the fields that StoredRun names reach the disk."""

    run_id: Annotated[str, Field(pattern="^[0-9a-f]{12}$")]
    name: str
    goal: str | None = None
    state: State
    analyst: AnalystName
    created_at: datetime
    lease: Lease
    options: Options
    tasks: TaskCounts = TaskCounts()
    failure: Failure | None = None
    selection: Selection = Selection()
    coverage: Coverage | None = None
    cut: CutTotals | None = None
    # By path within the folder. Each of these files holds the digests of those below it.
    digests: dict[str, str] = {}
    sealed: list[str] = []  # Files that may be rewritten, and so hold their own digest.
    again_of: str | None = None
    cut_from: CutSource | None = None
    previous_runtime: PreviousRuntime | None = None
    assertions: list[Assertion] = []
    open_attempts: list[OpenAttempt] = []
    estimate: Estimate | None = None
    awaits_approval: bool = False
    usage: Usage | None = None
    request_key: str | None = None  # It is that of the request that last opened or resumed the run.

    @property
    def marker(self) -> str:
        """What this lease's children have in their environment."""
        return f"{self.run_id}:{self.lease.epoch}"

    def answered(self, request_key: str | None) -> bool:
        return request_key is not None and request_key == self.request_key

    def with_analyst(self, analyst: "Analyst") -> "RunRecord":
        choice, shown = analyst.choice, analyst.llm.model if analyst.llm else None
        options = {
            "delegates": bool(choice.delegates),
            "model": shown if "model" in analyst.takes else None,
            "command": shown if "command" in analyst.takes else None,
            "max_cost": choice.max_cost,
        }
        return self.model_copy(
            update={
                "analyst": analyst.name,
                "options": self.options.model_copy(update=options),
                "awaits_approval": bool(analyst.llm and choice.ask_approval),
                "estimate": None,
            }
        )

    @property
    def has_external_analyst(self) -> bool:
        from minerd.analysts.table import analyst_named  # It would double a worker's start.

        return analyst_named(self.analyst).external

    def info(self, folder: Path | None) -> RunInfo:
        shared = {name: value for name, value in self if name in RunInfo.model_fields}
        return RunInfo(path=str(folder) if folder else None, **shared)

    def stored(self) -> StoredRun:
        return RUN_FILE.named_fields(
            {VERSION_FIELD: current_format(), **self.model_dump(mode="json")}
        )

    def write(self, folder: Path) -> None:
        disk.write(folder / RECORD, RUN_FILE.encode(self.stored()))

    @classmethod
    def read(cls, folder: Path) -> "RunRecord":
        path = folder / RECORD
        hint = remedy("Restore it from a backup, or run {}.", command("repair", str(folder)))
        try:
            return cls.model_validate(RUN_FILE.decode(path.read_bytes(), path))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            raise RunDamaged(f"{path} is missing.", hint) from None
        except ValueError:
            raise RunDamaged(f"{path} is not a run's record.", hint) from None
