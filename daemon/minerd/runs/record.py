"""`run.json`. It stays small: what there is one of for each file or task lies elsewhere."""

from datetime import datetime
from pathlib import Path

import orjson
from pydantic import ValidationError

from minerd import disk
from minerd_protocol.base import Analyst, Detail, Model, State
from minerd_protocol.errors import NewerFormat, RunDamaged
from minerd_protocol.lease import Lease
from minerd_protocol.run import CutTotals, Failure, RunInfo, TaskCounts
from minerd_protocol.selection import Coverage, Selection

FORMAT_VERSION = 1
RECORD = "run.json"


class Options(Model):
    workers: int
    concurrency: int
    delegates: bool = False
    detail: Detail
    task_tokens: int
    redact: bool = True


class RunRecord(Model):
    format_version: int = FORMAT_VERSION
    run_id: str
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
    digests: dict[str, str] = {}  # noqa: RUF012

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
