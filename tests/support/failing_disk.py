"""Fails the Nth write, flush or rename of a daemon and its workers, which share one countdown.

FAILING_DISK names a JSON file: {"left": N, "errno": E, "lasting": whether all later ones fail}.
"""

import fcntl
import json
import os

from minerd.base import disk


def count_down(path):
    with open(os.environ["FAILING_DISK"], "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        plan = json.load(file)
        plan["left"] -= 1
        file.seek(0)
        file.truncate()
        json.dump(plan, file)
    if plan["left"] == 0 or (plan["left"] < 0 and plan["lasting"]):
        raise OSError(plan["errno"], os.strerror(plan["errno"]), str(path))


def failing(operation):
    def wrapper(target, *arguments):
        count_down(target)
        return operation(target, *arguments)

    return wrapper


def write_staged(path, data, write=disk.write_staged):
    data = data if isinstance(data, bytes) else b"".join(data)
    write(path, data[: len(data) // 2])
    count_down(path)
    return write(path, data)


os.fsync, os.rename = failing(os.fsync), failing(os.rename)
disk.flush_tree, disk.write_staged = failing(disk.flush_tree), write_staged
