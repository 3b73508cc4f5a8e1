"""`followup.json`: what the user has decided since the run was completed. All of it blocks."""

from collections.abc import Iterable
from pathlib import Path

from minerd.base import disk
from minerd.followup.stored import FOLLOW_UP_FILE
from minerd_protocol import VERSION
from minerd_protocol.base import Model
from minerd_protocol.errors import RunDamaged
from minerd_protocol.findings import FindingFacts, Mark
from minerd_protocol.followup import Split

FOLLOW_UP = "followup.json"


class FollowUp(Model):
    marks: dict[str, Mark | None] = {}
    """By finding. None takes back a mark that was carried over from an earlier run."""
    split: Split | None = None
    """Where the user asked for the comparison, which the report then shows."""

    @classmethod
    def read(cls, run: Path) -> "FollowUp":
        path = run / FOLLOW_UP
        try:
            return cls.model_validate(FOLLOW_UP_FILE.decode(path.read_bytes(), path))
        except FileNotFoundError:
            return cls()
        except ValueError:
            hint = "Mend it, or delete it to lose this run's marks."
            raise RunDamaged(f"{path} is not a record of marks.", hint) from None

    def put_on(self, findings: Iterable[FindingFacts]) -> None:
        for finding in findings:
            finding.mark = self.marks.get(finding.id, finding.mark)

    def write(self, run: Path) -> None:
        disk.write(run / FOLLOW_UP, self._encode())

    def report_origin(self, run: Path, findings_digest: str) -> str:
        """A digest that changes whenever the report would. Its commands name the run's folder."""
        origin = f"{VERSION} {str(run)!a} {findings_digest} {self.model_dump_json()}"
        return disk.digest(origin.encode())

    def _encode(self) -> bytes:
        return FOLLOW_UP_FILE.encode(FOLLOW_UP_FILE.named_fields(self.model_dump(mode="json")))
