import minerd
from minerd.base.run_cache import Note, code_digest, find_notes, runs_with_notes, write_notes


def test_any_edit_of_the_code_changes_its_digest_and_compiling_it_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(minerd, "__path__", [str(tmp_path)])
    (compiled := tmp_path / "signals/__pycache__").mkdir(parents=True)
    (rule := tmp_path / "signals/rule.py").write_text("LEAST = 2")
    before = code_digest()
    (compiled / "rule.pyc").write_text("compiled")
    assert code_digest() == before
    rule.write_text("LEAST = 3")
    assert code_digest() != before


def test_a_damaged_note_gives_way_to_an_older_runs_and_never_passes_for_another(tmp_path):
    runs = [tmp_path / "new", tmp_path / "old"]
    for run in runs:
        run.mkdir()
        write_notes(run, "notes", {"a": b"1", "b": b"2", "c": b"3"})
    lines = (path := runs[0] / "cache/notes").read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([*lines[:2], lines[3]]))
    assert find_notes(runs, "notes", ["a", "b", "c", "d"]) == {
        "a": Note(runs[0], b"1"),
        "b": Note(runs[1], b"2"),
        "c": Note(runs[1], b"3"),
    }


def test_a_run_that_is_being_deleted_is_not_looked_at(tmp_path):
    for name in "own", "other", ".minerd-0123456789ab.tmp":
        (tmp_path / name / "cache").mkdir(parents=True)
    assert runs_with_notes([tmp_path, tmp_path / "gone"], tmp_path / "own") == [tmp_path / "other"]
