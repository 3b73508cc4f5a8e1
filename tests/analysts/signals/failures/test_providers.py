KIND = "provider-error"


def fails(text):
    return lambda session: session.provider_error(text)


def test_errors_that_recur_are_grouped_by_cause_and_come_without_advice(mine, sessions):
    [found] = mine(
        *sessions(fails("429 slow down"), count=1),
        *sessions(fails("Rate limit reached.\nTry again in 2s."), fails("terminated"), count=1),
        kind=KIND,
    )
    assert found.title.startswith("Your requests to ")
    assert found.title.endswith(" hit a rate limit")
    assert (found.quotes, found.prose, found.proposal) == (
        ["429 slow down", "Rate limit reached."],
        "",
        None,
    )


def test_one_session_is_enough_once_three_of_its_requests_were_held_up(mine, sessions):
    steps = fails("429 slow down"), lambda session: session.human("Try again, please.")
    assert mine(*sessions(*steps * 2, count=1), kind=KIND) == []
    assert len(mine(*sessions(*steps * 3, count=1), kind=KIND)) == 1
