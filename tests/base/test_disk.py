import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from minerd.base import disk
from minerd.llm.pi_child import prepare_folder


def test_writers_of_one_file_neither_fail_nor_mix_their_bytes(tmp_path):
    path, together = tmp_path / "file", Barrier(4)
    contents = [bytes([letter]) * 50_000 for letter in b"abcd"]

    def write(data):
        for _ in range(20):
            together.wait(timeout=30)
            disk.write(path, [data[:100], data[100:]])
            assert path.read_bytes() in contents

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, contents))
    assert os.listdir(tmp_path) == ["file"]


def test_two_first_uses_of_pi_at_once_both_get_their_folder(tmp_path):
    with ThreadPoolExecutor(2) as threads:
        for folder in (tmp_path / str(number) for number in range(20)):
            list(threads.map(prepare_folder, [folder] * 2, ["Be brief."] * 2))
            assert (folder / "system.md").read_text() == "Be brief."


def test_what_a_crash_left_of_a_write_is_taken_over_by_the_next(tmp_path):
    (tmp_path / ".file.tmp").write_bytes(b"half of something longer")
    disk.write(tmp_path / "file", b"whole")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"whole")]
