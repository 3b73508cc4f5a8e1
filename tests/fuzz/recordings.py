"""What OpenCode, Gemini CLI or Copilot CLI wrote, altered or torn, is read like any other file."""

import json
import tempfile
from functools import cache
from pathlib import Path

from fuzz.inputs import alter, places_in, sometimes, tear
from fuzz.sessions import MAX_LINE_BYTES, entries_of, follow
from minerd.harnesses.opencode.database import Database
from support.recordings import logs_of, restore


def check(random, folder):
    lay_out, read = random.choice(_FORMS)
    text = random.choice(read())
    records, words = json.loads(text), words_in(text)
    for _ in range(random.randrange(12)):
        alter(random, random.choice([records, *filter(_is_object, records)]), words)
    data, torn = lay_out(records).encode(), sometimes(random, 4)
    path = folder / "session.json"
    path.write_bytes(tear(random, data) if torn else data)
    if (entries := follow(random, path)) is None or torn:
        return
    path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert entries_of(path) == entries


@cache
def words_in(text):
    """The keys and the short values of a recording, which are what its reader looks for."""
    found = (each for holder, key in places_in(json.loads(text)) for each in (key, holder[key]))
    return sorted({each for each in found if isinstance(each, str) and len(each) < 200})


def _is_object(record):
    return isinstance(record, dict)


def _logs(name):
    @cache
    def read():
        return [f"[{','.join(path.read_text().splitlines())}]" for path in logs_of(name)]

    return read


@cache
def _exports():
    """Each as its header followed by its messages."""
    found = []
    for name in ("opencode-1", "opencode-2"):
        with tempfile.TemporaryDirectory(prefix="minerd-test-") as home:
            path = str(restore(name, Path(home)))
            for key in sorted(Database().keys(path)):
                export = json.loads(b"".join(Database().export(path, key, MAX_LINE_BYTES)))
                found.append(json.dumps([export["info"], *export["messages"]]))
    return found


def _as_log(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def _as_gemini_document(records):
    header, *rest = records
    messages = [each for each in rest if not _is_object(each) or "$set" not in each]
    return json.dumps({**(header if _is_object(header) else {}), "messages": messages}, indent=2)


def _as_export(records):
    return json.dumps({"info": records[:1] and records[0], "messages": records[1:]}, indent=2)


_FORMS = [
    (_as_log, _logs("copilot-cli")),
    (_as_log, _logs("gemini-cli")),
    (_as_gemini_document, _logs("gemini-cli")),
    (_as_export, _exports),
]
