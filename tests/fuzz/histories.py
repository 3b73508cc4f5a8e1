"""Sessions of each harness, made well and then altered with the words that their readers know."""

import ast
import copy
import json
import re
from functools import cache
from pathlib import Path

import minerd.harnesses
from fuzz.inputs import alter
from support.harnesses import ClaudeCode, Codex
from support.history import Session
from support.tallied import usage

_SKILL = '<skill name="ship" location="/s/ship/SKILL.md">\nTag it.\n</skill>\n\nShip it'
_PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch"
_TIMES = ["2026-03-10T12:00:06.000Z", "0001-01-01T00:00:00+23:59"]


def _pi():
    session = Session(id="fuzzed").entry("model_change", provider="fake", modelId="m")
    session.entry("thinking_level_change", thinkingLevel="high").human(_SKILL)
    session.assistant("On it.", blocks=[{"type": "thinking", "thinking": "Hm."}], usage=usage())
    session.bash("make", "error: no rule", 2).edit("a.py").queued("Not that file")
    session.call("read", path="/s/ship/SKILL.md", offset=1, limit=9)
    session.call("write", path="b.py", content="b").provider_error("429 slow down").aborted()
    session.message("bashExecution", command="ls", output="a.py", exitCode=0, cancelled=False)
    session.entry("compaction", summary="So far.", firstKeptEntryId="00000003", usage=usage())
    session.message("system", content="Be brief.", toolsAdded=[{"name": "read"}])
    session.leaf = "00000004"
    session.entry("branch_summary", summary="Left.", fromId="00000009")
    return session.entry("custom_message", customType="x", content="Note.").turn("Once more")


def _claude_code():
    session = ClaudeCode(sessionId="fuzzed").human("Ship it").bash("make", "error: no rule", 2)
    session.response({"type": "thinking", "thinking": "Hm."}, session.use("Skill", skill="ship"))
    session.call("Edit", file_path="a.py", old_string="a", new_string="b")
    session.call("Read", file_path="a.py", offset=1, limit=9, beside={"toolUseResult": {}})
    session.queue("enqueue", content="Not that").queued("Not that").aborted().compacted()
    session.assistant("API Error: 529", isApiErrorMessage=True)
    session.human("<command-name>/ship</command-name><command-args>now</command-args>")
    return session.human("<bash-input>ls</bash-input>").turn("Once more")


def _codex():
    session = Codex().human("Ship it").bash("make", "error: no rule", 2).queued("Not that")
    session.item("reasoning", summary=[{"type": "summary_text", "text": "Hm."}])
    session.call("apply_patch", "Success.", _PATCH)
    session.call("exec", "Done", "ls()", ends=[{"exit_code": 1}])
    session.call(
        "shell", '{"output":"a","metadata":{"exit_code":1}}', {"command": ["sh", "-c", "ls"]}
    )
    session.aborted().add("compacted", message="So far.").event("error", message="429")
    return session.turn("Once more").event("thread_rolled_back", num_turns=1).turn("Again")


_BUILDERS = {"pi": _pi, "claude_code": _claude_code, "codex": _codex}
HARNESSES = list(_BUILDERS)


@cache
def _sound(harness):
    """The builders' random ids are numbered, so that a failure can be repeated."""
    seen = {}

    def numbered(found):
        return f"{seen.setdefault(found[0], len(seen)):0{len(found[0])}}"

    records = json.dumps(_BUILDERS[harness]().records)
    records = re.sub(r"(?<=_)\w{32}|(?<=-7)\w{3}-\w{4}-\w{12}", numbered, records)
    if harness == "claude_code":
        records = re.sub(r"\w{8}(-\w+){4}", numbered, records)
    return json.loads(records)


@cache
def words_of(harness):
    """The short strings in the reader's source, so that a new field is fuzzed once it is read."""
    files = (Path(minerd.harnesses.__file__).parent / harness).glob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text())))
    found = {node.value for node in nodes if isinstance(node, ast.Constant)}
    words = sorted(word for word in found if isinstance(word, str) and len(word) < 40)
    return [*words, "\ud83d", "00000002", *_TIMES, "\n[E1] human\n"]


def records(random, harness):
    sound, words = _sound(harness), words_of(harness)
    start = random.randrange(1, len(sound))
    chosen = copy.deepcopy([sound[0], *sound[start : start + random.randrange(1, 16)]])
    for _ in range(random.randrange(3)):
        chosen.insert(random.randrange(len(chosen)) + 1, copy.deepcopy(random.choice(sound)))
    for _ in range(random.randrange(8)):
        alter(random, random.choice(chosen[::-1]), words)
    return chosen
