import subprocess
import sys

from minerd.harnesses.loading import users_rule_files
from minerd.harnesses.places import harness_folders, own_session
from minerd.harnesses.table import HARNESSES


def test_importing_the_table_loads_no_reader_and_no_library():
    code = "import sys, minerd.harnesses.table; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not {"orjson", "xxhash", "pydantic", "minerd.harnesses.entry"} & set(loaded)


def test_each_variable_that_is_looked_at_is_in_the_table(tmp_path):
    asked = set()

    class Environment(dict):
        def get(self, name):
            asked.add(name)

    harness_folders(Environment(), tmp_path)
    users_rule_files(HARNESSES, Environment())
    own_session(Environment())

    assert asked - {"HOME"} == {name for harness in HARNESSES for name in harness.variables}
