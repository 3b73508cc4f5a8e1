"""The runs that a released version wrote."""

import shutil
from pathlib import Path

FORMAT_1 = Path(__file__).parents[1] / "released/format-1"


def released_run(home, name):
    (folder,) = (FORMAT_1 / "runs").glob(f"{name}_*")
    return shutil.copytree(folder, home.workdir / folder.name)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
