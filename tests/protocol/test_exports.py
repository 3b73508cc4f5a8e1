"""The packages' top-level names, and the types of the dictionaries."""

import subprocess
import sys

import pytest

import minerd_client
import minerd_protocol
from minerd_client.cli import main
from minerd_client.cli.options import OptionValues
from minerd_protocol._openrpc import document
from minerd_protocol.errors import error_classes


def test_every_model_on_the_wire_and_every_error_is_exported():
    expected = {*document()["components"]["schemas"], *(e.__name__ for e in error_classes())}
    assert {getattr(minerd_protocol, name).__name__ for name in expected} == expected


@pytest.mark.parametrize("package", [minerd_protocol, minerd_client])
def test_a_star_import_gives_all_the_names_and_an_unknown_name_is_refused(package):
    imported = {}
    exec(f"from {package.__name__} import *", imported)
    assert imported.keys() - {"__builtins__"} == set(package.__all__) <= set(dir(package))
    assert not hasattr(package, "Nothing")


def test_an_error_is_imported_without_the_models():
    script = "import sys; from minerd_protocol import Offline; sys.exit('pydantic' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script]) == 0


def test_the_typed_option_values_are_those_of_the_commands():
    commands = [main.get_command(None, name) for name in ("mine", "cancel")]
    names = {param.name for each in commands for param in each.params if param.expose_value}
    assert names == OptionValues.__annotations__.keys()


TYPED_USE = """\
from minerd_client import AsyncClient, AttachParams, Client
from minerd_client._connection import Connection
from minerd_protocol import Finding, RunInfo, RunNotFound, Selection
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import run_text

def use(connection: Connection, run: RunInfo, finding: Finding, error: RunNotFound) -> str:
    AttachParams(agent_id="a")
    Selection(all_project=True)  # wrong
    run_text.run_facts(as_dict(run))
    run_text.run_facts(as_dict(finding))  # wrong
    connection.call("run.mark", {"run": "r", "status": "applied"})  # wrong
    connection.call("run.mark", {"run": "r", "finding": "f", "status": "done"})  # wrong
    connection.call("run.marc")  # wrong
    marked = connection.call("run.mark", {"run": "r", "finding": "f", "status": "applied"})
    marked["run_id"]  # wrong
    marked["mark"]["status"]  # wrong
    return marked["runId"] + error.hint

async def count(client: AsyncClient) -> int:
    state: str = Client().run_show(run="last").state
    Client().run_show(rum="last")  # wrong
    return (await client.run_list()).total
"""


def test_a_type_checker_sees_the_exports_and_checks_each_key_and_keyword(tmp_path):
    (tmp_path / "use.py").write_text(TYPED_USE)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "use.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    refused = {int(line.split(":")[1]) for line in printed.splitlines() if ": error:" in line}
    assert refused == {n for n, line in enumerate(TYPED_USE.splitlines(), 1) if "# wrong" in line}
