"""Runs one target under atheris: `python -m fuzz TARGET [libFuzzer's options] [FILE]`."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path
from random import Random

import atheris

from fuzz import TARGETS


class Steered(Random):
    """Takes its choices from the fuzzer's bytes, and zeros once those are used up."""

    def __init__(self, data):
        super().__init__(0)
        self._data = atheris.FuzzedDataProvider(data)

    def getrandbits(self, bits):
        return self._data.ConsumeUInt((bits + 7) // 8) % (1 << bits) if bits else 0

    def randbytes(self, count):
        return self._data.ConsumeBytes(count)


if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"Name a target: {', '.join(TARGETS)}.")
with atheris.instrument_imports(include=["minerd"]):
    target = import_module(f"fuzz.{sys.argv[1]}")
with tempfile.TemporaryDirectory(prefix="minerd-fuzz-") as folder:
    options = ["-len_control=0", "-max_len=512", "-timeout=10", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], *options], lambda data: target.check(Steered(data), Path(folder)))
    atheris.Fuzz()
