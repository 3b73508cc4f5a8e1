"""Rewrites every generated file and the generated parts of the docs: `make docs`."""

import subprocess
import sys
from importlib import import_module

# These are the modules of `generators`. Each imports what those before it wrote, so each runs in
# a process of its own.
STAGES = ("tables", "bindings", "pages")


def files(stage):
    """Maps each path to the text that it should have."""
    return import_module(f"generators.{stage}").files()


if __name__ == "__main__":
    if sys.argv[1:]:
        for path, text in files(sys.argv[1]).items():
            if not path.exists() or path.read_text() != text:
                path.write_text(text)
    else:
        sys.exit(any(subprocess.call([sys.executable, __file__, stage]) for stage in STAGES))
