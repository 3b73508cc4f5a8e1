"""`run.json`. It stays small: what there is one of for each file or task lies elsewhere."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import orjson
from pydantic import Field, ValidationError

from minerd.base import disk
from minerd_protocol.base import Analyst, Model, State
from minerd_protocol.errors import NewerFormat, RunDamaged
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

FORMAT_VERSION = 1
RECORD = "run.json"


class RunRecord(Model):
    format_version: int = FORMAT_VERSION
    run_id: Annotated[str, Field(pattern="^[0-9a-f]{12}$")]
    name: str
    goal: str | None = None
    state: State
    analyst: Analyst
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
    request_key: str | None = None  # Of the request that last opened or resumed the run.

    @property
    def marker(self) -> str:
        """What this lease's children have in their environment."""
        return f"{self.run_id}:{self.lease.epoch}"

    def answered(self, request_key: str | None) -> bool:
        return request_key is not None and request_key == self.request_key

    def info(self, folder: Path | None) -> RunInfo:
        shared = {name: value for name, value in self if name in RunInfo.model_fields}
        return RunInfo(path=str(folder) if folder else None, **shared)

    def write(self, folder: Path) -> None:
        disk.write(folder / RECORD, disk.as_json(self.model_dump(mode="json")))

    @classmethod
    def read(cls, folder: Path) -> "RunRecord":
        path = folder / RECORD
        hint = f"Restore it from a backup, or run `miner repair {folder}`."
        try:
            fields = orjson.loads(path.read_bytes().decode("utf-8-sig"))
            if fields["formatVersion"] > FORMAT_VERSION:
                raise NewerFormat(
                    f"{path} has format {fields['formatVersion']}, from a newer minerd."
                )
            return cls.model_validate(fields)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            raise RunDamaged(f"{path} is missing.", hint) from None
        except (ValidationError, ValueError, TypeError, KeyError):
            raise RunDamaged(f"{path} is not a run's record.", hint) from None
