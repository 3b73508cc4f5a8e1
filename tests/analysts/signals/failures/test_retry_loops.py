KIND = "retry-loop"
ERROR = "Error: the release is locked"
NOT_FOUND = "Could not find the exact text in a.py."


def test_nearly_the_same_call_failing_three_times_is_a_loop(session):
    session.run("ship web prod", ERROR).run("ls", code=0).run("ship web prod -v", ERROR)
    assert session.drafts(KIND) == []
    (draft,) = session.run("cd app && ship web prod 2>&1", ERROR).drafts(KIND)
    assert draft.title == "The agent repeats `ship` although it keeps failing"
    assert [citation.label for citation in draft.citations] == ["E1", "E3", "E4"]


def test_retesting_after_a_change_is_no_loop(new_session):
    edits, scripts = new_session(), new_session()
    for _ in range(4):
        edits.run("pytest", "1 failed in 2s").file("edit", "a.py")
        scripts.run("pytest", "1 failed in 2s").run("echo x > a.py", code=0)
    assert edits.drafts(KIND) == scripts.drafts(KIND) == []


def test_tries_that_get_further_are_no_loop(session):
    for reason in ("locked", "unsigned", "too large"):
        session.run("ship", f"Error: the release is {reason}")
    assert session.drafts(KIND) == []


def test_waiting_parallel_calls_and_new_prompts_make_no_loop(new_session):
    waiting, parallel, prompted = new_session(), new_session(), new_session()
    for _ in range(4):
        waiting.run("sleep 30 && ship", ERROR)
        parallel.file("edit", "a.py", NOT_FOUND, call_entry=1)
        prompted.run("ship", ERROR).next_cycle()
    assert waiting.drafts(KIND) == parallel.drafts(KIND) == prompted.drafts(KIND) == []


def test_edits_of_one_file_that_keep_failing_are_a_loop(session):
    for _ in range(3):
        session.file("edit", "a.py", NOT_FOUND).file("read", "a.py")
    (draft,) = session.drafts(KIND)
    assert "edits of `a.py` in shop" in draft.title


def test_silent_failures_are_a_loop_only_if_the_command_is_the_same(new_session):
    same, varied = new_session(), new_session()
    for flag in "abc":
        same.run("./ship one two three four --try 1")
        varied.run(f"./ship one two three four --try {flag}")

    (loop,) = same.drafts("retry-loop")

    assert {cited.quote for cited in loop.citations} == {"$ ./ship one two three four --try 1"}
    assert varied.drafts("retry-loop") == []
