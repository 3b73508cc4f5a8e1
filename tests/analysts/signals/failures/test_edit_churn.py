KIND = "edit-churn"


def test_a_large_refactoring_is_no_churn(session):
    for _ in range(30):
        session.file("edit", "a.py")
    session.run("pytest", "1 failed in 2s").file("edit", "a.py").run("pytest", code=0)
    assert session.drafts(KIND) == []


def test_fixes_that_keep_failing_are_churn_however_the_path_is_spelled(session):
    for path in ("a.py", "./a.py", "/work/shop/a.py", "a.py"):
        assert session.drafts(KIND) == []
        session.file("edit", path).run("pytest", "1 failed in 2s")
    (draft,) = session.drafts(KIND)
    assert draft.title == "`a.py` in shop is reworked by trial and error"
    assert [citation.label for citation in draft.citations] == ["E3", "E5", "E7"]


def test_writing_a_file_anew_again_and_again_is_churn(session):
    for _ in range(4):
        session.file("write", "a.py")
    assert len(session.drafts(KIND)) == 1


def test_only_the_file_that_the_failure_names_is_blamed(session):
    for _ in range(4):
        session.file("edit", "a.py").file("edit", "data.py").run("mypy", "data.py:1: error: bad")
    assert [draft.key for draft in session.drafts(KIND)] == ["churn:shop:data.py"]


def test_rework_that_the_human_asks_for_is_no_churn(session):
    for _ in range(6):
        session.file("write", "a.py").next_cycle()
    assert session.drafts(KIND) == []
