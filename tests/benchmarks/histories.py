"""Makes the histories that the benchmarks read."""

import base64
import random
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import orjson

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.history import Session

_START = datetime(2026, 1, 1, tzinfo=UTC)


def multiplied(history, out, times):
    """Copies of Pi sessions at other times and under other ids, so that none counts as a copy."""
    for path in history.rglob("*.jsonl"):
        records = [orjson.loads(line) for line in path.read_bytes().splitlines() if _parses(line)]
        for copy in range(times):
            target = out / f"copy-{copy}" / path.relative_to(history)
            target.parent.mkdir(parents=True, exist_ok=True)
            lines = (orjson.dumps(_shifted(record, copy)) + b"\n" for record in records)
            target.write_bytes(b"".join(lines))


def _parses(line):
    try:
        return isinstance(orjson.loads(line), dict)
    except orjson.JSONDecodeError:
        return False


def _shifted(record, copy):
    shift, record = timedelta(days=17, milliseconds=1) * copy, dict(record)
    if isinstance(record.get("timestamp"), str):
        moment = datetime.fromisoformat(record["timestamp"]) - shift
        record["timestamp"] = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if record.get("type") == "session":
        record["id"] = f"{record['id']}-{copy}"
    if isinstance(sent := record.get("message", {}).get("timestamp"), int):
        record["message"] = {
            **record["message"],
            "timestamp": sent - shift // timedelta(0, 0, 1000),
        }
        if "responseId" in record["message"]:
            record["message"]["responseId"] = f"{record['message']['responseId']}-{copy}"
    return record


def small_sessions(out, count):
    usage = {"input": 900, "output": 40, "cacheRead": 0, "cacheWrite": 0, "cost": {"total": 0.01}}
    for number in range(count):
        start = _START + timedelta(minutes=5 * number)
        session = Session(f"/home/dev/project-{number % 100}", start.isoformat())
        session.human(f"Why does test {number} fail?").bash(f"pytest -k {number}", "1 failed", 1)
        session.assistant("It compares a float exactly.", usage=usage)
        session.write(out / f"project-{number % 100}" / f"{number}.jsonl")


def one_long_session(out, entries):
    """Short cycles, so that there are as many of everything as there can be: 270 bytes an entry."""
    usage = {"input": 900, "output": 40, "cacheRead": 0, "cacheWrite": 0, "cost": {"total": 0.01}}
    session = Session()
    while (number := len(session.records)) < entries:
        if number % 5:
            session.human(f"Why does test {number} fail?").bash(
                f"pytest -k {number}", "1 failed", 1
            )
        else:
            session.human(f"no, you forgot the changelog for {number}").edit("CHANGELOG.md")
        session.assistant("It compares a float exactly.", usage=usage)
    session.write(out / "long.jsonl")


def one_session_of_images(out, size):
    """Each cycle has a screenshot of 4 MB."""
    data = base64.b64encode(random.Random(1).randbytes(3_000_000)).decode()
    image = {"type": "image", "mimeType": "image/png", "data": data}
    session = Session()
    out.mkdir(parents=True)
    with (out / "images.jsonl").open("wb") as file:
        while file.tell() < size:
            written = len(session.records) if file.tell() else 0
            session.human("The button is still too far left.").call("read", path="shot.png")
            session.records[-1]["message"]["content"].append(image)
            session.assistant("I moved it.")
            file.writelines(orjson.dumps(record) + b"\n" for record in session.records[written:])
