"""What a pool and its workers send each other: a length, then a pickle. Both ends are minerd."""

import pickle
import struct

HEADER = struct.Struct("!Q")


def encode(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(data)) + data
