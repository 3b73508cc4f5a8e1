from minerd.followup.gist import gists_of, says, wording_of


def is_said(sentence, quotes_share, key):
    return any(says(wording_of(sentence), each) for each in gists_of(wording_of(quotes_share), key))


def test_a_habit_goes_on_without_the_words_that_used_to_come_with_it():
    usual = "clear stale locks in the cache"
    assert is_said("look for stale locks", usual, "said:lock stale 2")
    assert not is_said("look for stale locks", usual, None)
    assert not is_said("look for stale locks", f"never {usual}", "said:not lock stale")
    assert not is_said("add a lock", usual, "said:lock")
