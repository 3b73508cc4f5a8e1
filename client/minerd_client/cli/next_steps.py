"""The commands that are printed as next steps. Each must run as it stands."""

import math
import shlex

from minerd_protocol import _dicts as dicts


def owner(run: dicts.RunInfo) -> str | None:
    return run["lease"]["agent"]["id"] if run["lease"]["agent"] else None


def as_owner(run: dicts.RunInfo, command: str, *arguments: object) -> str:
    """It names the run by its id, since `last` may be another one by then."""
    words = ["miner", *command.split(), run["runId"], *map(str, arguments)]
    return shlex.join([*words, "--agent", agent] if (agent := owner(run)) else words)


def resume(run: dicts.RunInfo) -> str:
    kept, spent = run["options"], run["usage"]["cost"] if run["usage"] else 0
    limit = kept["maxCost"]
    # The same limit would stop it again at once.
    if run["usage"] and run["usage"].get("unpriced"):
        limit = None
    elif limit is not None and spent >= limit:
        limit = math.ceil(2 * spent) or 1
    values = {
        "--analyst": None if run["analyst"] == "signals" else run["analyst"],
        "--model": kept["model"],
        "--command": kept["command"],
        "--max-cost": limit,
    }
    words = [word for pair in values.items() if pair[1] is not None for word in pair]
    return as_owner(run, "resume", *words, *["--delegates"] * kept["delegates"])


def reuse(reference: str, offer: dicts.ModelOffer) -> str:
    detail = ["--detail", offer["detail"]] if offer["detail"] else []
    words = [reference, offer["goal"], *detail, "--analyst", offer["analyst"]]
    return shlex.join(["miner", "reuse", *words])
