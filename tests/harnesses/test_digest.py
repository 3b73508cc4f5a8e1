import random
from itertools import pairwise

import pytest

from minerd.harnesses.digest import BLOCK_BYTES, ChainedDigest

DATA = random.Random(1).randbytes(3 * BLOCK_BYTES + 100)
EDGES = [0, 1, BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1, 3 * BLOCK_BYTES, len(DATA) - 1]


def digest_of(*parts):
    digest = ChainedDigest()
    for part in parts:
        digest.update(part)
    return digest


def test_the_digest_does_not_depend_on_how_the_bytes_arrive():
    parts = [DATA[start:end] for start, end in pairwise([*EDGES, len(DATA)])]

    assert digest_of(*parts).hexdigest() == digest_of(DATA).hexdigest()


@pytest.mark.parametrize("length", EDGES)
def test_an_append_needs_only_the_last_block_of_what_came_before(length):
    before = digest_of(DATA[:length])
    resumed = ChainedDigest(before.block_start, before.chain)
    resumed.update(DATA[before.block_start :])

    assert length - before.block_start <= BLOCK_BYTES
    assert (resumed.length, resumed.hexdigest()) == (len(DATA), digest_of(DATA).hexdigest())


@pytest.mark.parametrize("position", EDGES)
def test_a_changed_bit_in_any_block_changes_the_digest(position):
    changed = bytearray(DATA)
    changed[position] ^= 1

    assert digest_of(bytes(changed)).hexdigest() != digest_of(DATA).hexdigest()
