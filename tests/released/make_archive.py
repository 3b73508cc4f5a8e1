"""Has the product write an archive, which every later version must open. Run it as `make.py`."""

import json
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from released.make import neutral_home
from support.archive import add_claude, folder_of
from support.harnesses import Codex
from support.history import Session


def main(out):
    with neutral_home() as home:
        home.add_corrections(2)
        add_claude(home, "you forgot to update the changelog again")
        Codex().turn("Tag the release").write(home.path / ".codex/sessions/rollout.jsonl")
        rewritten = home.add(Session(id="rewritten").turn("The first wording"))
        forgotten = home.add(Session(id="forgotten").turn("Forget this"))
        home.miner("archive", "on", "--yes")
        rewritten.write_bytes(rewritten.read_bytes().replace(b"first", b"second"))
        home.miner("archive", "sync")
        home.miner("archive", "forget", "--session", "forgotten", "--yes")
        status = home.json("archive", "status")
        home.miner("daemon", "stop")
        shutil.copytree(folder_of(home), out / "archive")
        shutil.copy(forgotten, out)
        originals = (path for path in home.path.glob(".*/**/*.jsonl") if path != forgotten)
        texts = {str(path): path.read_text() for path in sorted(originals)}
    kept = ("sessions", "bytes", "originalBytes", "firstDate", "lastDate", "earlierVersions")
    expected = {"status": {name: status[name] for name in kept}, "originals": texts}
    (out / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(__file__).with_name(sys.argv[1]))
