"""`miner setup`, and what `miner doctor` says of it."""

import json
import stat
import tomllib

import pytest

from minerd_client.cli.hosts.entries import JsonEntry, TomlEntry
from support.agent_programs import write
from support.home import BIN

SERVER = {"command": '/my "bin"/münner', "args": ["mcp"], "tools": {"a.b": {"on": True}}}
OTHER = '[mcp_servers.other]\ncommand = "x" # mine\nargs = [\n  ["a"],\n]\n'
TOML = ["", "model='x'", "# only\r\nmodel = 'x'\r\n", "\ufeffa = 1\n\n\n", OTHER, f"{OTHER}\n# end"]
JSON = [
    "",
    "{}",
    '{"mcpServers":{}}',
    '{\r\n\t"n": 1.0e3,\r\n\t"é": "\\u00e9"\r\n}\r\n',
    '\ufeff{\n  "projects": {"/p": {"mcpServers": {"minerd": {}}}},\n  "mcpServers": {\n  }\n}',
    json.dumps({"a": '"mcpServers": {', "mcpServers": {"other": {"command": "x"}}}, indent=2),
]
FILES = {"claude": ".claude.json", "codex": ".codex/config.toml"}


@pytest.mark.parametrize(
    ("entry", "text"), [*((TomlEntry(), t) for t in TOML), *((JsonEntry(), t) for t in JSON)]
)
def test_adding_changing_and_removing_the_entry_gives_back_every_byte(entry, text):
    added = entry.changed(entry.changed(text, {"command": "old"}), SERVER)
    assert entry.read(added) == SERVER
    assert entry.changed(added, None) == text


def test_an_entry_that_the_host_has_moved_or_formatted_is_removed_alone():
    ours = '[mcp_servers.minerd]\ncommand = "m"\n\n[mcp_servers.minerd.env]\nA = "b"\n'
    text = f"a = 1\n\n{ours}\n# The other one\n{OTHER}"
    assert TomlEntry().changed(text, None) == f"a = 1\n\n# The other one\n{OTHER}"
    for names in ("minerd", "z"), ("a", "minerd"), ("a", "minerd", "z"):
        servers = {name: {"command": name} for name in names}
        text = json.dumps({"mcpServers": servers}, indent=2)
        del servers["minerd"]
        assert JsonEntry().changed(text, None) == json.dumps({"mcpServers": servers}, indent=2)


def check(home, host):
    return next(c for c in home.json("doctor")["checks"] if c["name"] == f"in {host}")


@pytest.mark.parametrize(("host", "text"), [("claude", JSON[-1]), ("codex", OTHER)])
def test_setup_and_removal_keep_the_files_bytes_mode_and_link(home, host, text):
    write(kept := home.path / "dotfiles/settings", text)
    kept.chmod(0o640)
    (home.path / f".{host}").mkdir()
    (home.path / FILES[host]).symlink_to(kept)
    assert check(home, host)["detail"] == "not set up"
    settings, skill = home.json("setup", host)["paths"]
    once = kept.read_text()
    assert f"{BIN}/miner" in once
    home.miner("setup", host)
    assert kept.read_text() == once
    assert " has minerd's tools" in check(home, host)["detail"]
    home.miner("setup", host, "--remove")
    assert (kept.read_text(), stat.S_IMODE(kept.stat().st_mode)) == (text, 0o640)
    assert (home.path / settings).is_symlink()
    assert not (home.path / skill).parent.exists()


def test_a_bare_entry_in_codex_is_pointed_out_and_completed_with_the_users_own_kept(home):
    bare = '[mcp_servers.minerd]\ncommand = "miner"\nargs = ["mcp"]\nenv_vars = ["MY_KEY"]\n'
    write(path := home.path / FILES["codex"], bare)
    assert check(home, "codex")["remedy"] == "Run `miner setup codex`."
    home.miner("setup", "codex")
    named = tomllib.loads(path.read_text())["mcp_servers"]["minerd"]["env_vars"]
    assert {"MY_KEY", "MINERD_HOME", "CODEX_HOME", "XDG_RUNTIME_DIR"} <= set(named)
    assert check(home, "codex")["status"] == "ok"


@pytest.mark.parametrize(
    ("host", "path", "text", "said"),
    [
        ("claude", FILES["claude"], '{"a": ', "cannot be read"),
        ("claude", FILES["claude"], '{"mcpServers": []}', "does not list servers"),
        ("claude", ".claude/skills/miner/SKILL.md", "My own.", "is not minerd's"),
        ("codex", FILES["codex"], "model = ", "cannot be read"),
        ("codex", FILES["codex"], 'mcp_servers = { a = { command = "x" } }', "unusual way"),
    ],
)
def test_what_cannot_be_changed_safely_is_refused_and_left(home, host, path, text, said):
    write(home.path / path, text)
    assert said in home.refusal("setup", host)["message"]
    assert [each.read_text() for each in home.path.rglob("*") if each.is_file()] == [text]


def test_a_bare_setup_offers_what_is_installed_and_changes_nothing_unasked(home):
    home.env["PATH"] = str(BIN)
    for folder in ".claude", ".codex":
        (home.path / folder).mkdir()

    def done():
        return {step["command"]: step["done"] for step in home.json("setup")["steps"]}

    assert not any(done().values())
    terminal = home.terminal("setup")
    for question, answer in (
        ("Claude Code", "n"),
        ("Codex", ""),
        ("service", "y"),
        ("archive on", "y"),
    ):
        terminal.expect(rf"{question}[^\n]*\[[yY]/[nN]\]: ")
        terminal.sendline(answer)
    terminal.expect_exact("Next, run `miner mine`")
    terminal.close()
    assert done() == {
        "miner setup claude": False,
        "miner setup codex": True,
        "miner service install": True,
        "miner archive on": True,
    }
