"""The generated files are current, and a declaration is all that a new method or command needs."""

import json
import shutil
import subprocess
import sys

import pytest

import generate
from generators import order
from generators.source import NOTICE, ROOT


@pytest.mark.parametrize("stage", generate.STAGES)
def test_each_generated_file_is_current_and_says_that_it_is_generated(stage):
    files = generate.files(stage)
    stale = [path.name for path, text in files.items() if path.read_text() != text]
    assert stale == [], "Run `make docs`."
    whole = (text for path, text in files.items() if path.suffix != ".md")
    assert all(NOTICE in text.partition("\n")[0] for text in whole)


def test_what_the_order_does_not_name_follows_its_neighbour_or_comes_last():
    declared = [("new", "x"), ("b", "y"), ("b2", "y"), ("a", "y"), ("c", "z")]
    assert [name for name, _ in order.in_order(declared, "a b c")] == ["a", "b", "b2", "c", "new"]


FAMILY = '''
from minerd_protocol._declare import Method, Tool
from minerd_protocol.base import Model
from minerd_protocol.run import Keyed

class WaveParams(Keyed):
    hand: str
    """Which one."""

class {result}(Model):
    times: int

DEMO_WAVE = Method("demo.wave", WaveParams, {result}, "Wave.")
MINER_WAVE = Tool("miner_wave", WaveParams, "Wave to the user.")
'''
COMMAND = """
import click

@click.command()
def wave_back(): print("waved")
"""
USE = """
from minerd_client import Client, _method_traits
from minerd_client.cli import main
from minerd_protocol import Waved, methods, tools
assert Client.demo_wave.method is methods.DEMO_WAVE is methods.METHODS["demo.wave"]
assert methods.DEMO_WAVE.result is Waved and "demo.wave" in _method_traits.KEYED
assert tools.TOOLS["miner_wave"] is tools.MINER_WAVE
main(["wave-back"])
"""


def test_new_declarations_are_gathered_and_a_clash_of_names_is_refused(tmp_path):
    for folder in ("protocol", "client", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def python(*arguments):
        paths = {"PYTHONPATH": f"{tmp_path}/protocol:{tmp_path}/client", "HOME": str(tmp_path)}
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=paths, capture_output=True, text=True)

    family = tmp_path / "protocol/minerd_protocol/waving.py"
    family.write_text(FAMILY.format(result="Offline"))
    assert "errors.Offline" in python("docs/generate.py", "bindings").stderr
    family.write_text(FAMILY.format(result="Waved"))
    (tmp_path / "client/minerd_client/cli/waving.py").write_text(COMMAND)
    assert python("docs/generate.py").stderr == ""
    assert python("-c", USE).stdout == "waved\n"
    manifest = json.loads((tmp_path / "client/minerd_client/pi/tools.json").read_text())
    hand = manifest["tools"][-1]["inputSchema"]["properties"]["hand"]
    assert hand == {"type": "string", "description": "Which one."}
