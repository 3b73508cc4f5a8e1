"""A second consumer, added to the table of a real daemon."""

from support.extended import extend
from support.history import Session


def test_a_consumer_writes_from_the_worker_in_the_parse_that_feeds_the_statistics(home):
    log = extend(home)
    home.add(Session().turn("one"), "a.jsonl")

    with home.client() as client:
        assert client.stats_query(range="all").response_cycles == 1
        [read] = log.reads()
        client.stats_rebuild()
        client.run_preview(selection={"allProjects": True})

    assert read["pid"] != home.daemon().pid
    assert log.take() == [("a.jsonl", [1, 2, 3])]
