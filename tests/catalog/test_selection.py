from datetime import UTC, datetime

import pytest

from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.base.timeframe import resolve
from minerd.catalog.projects.atlas import Atlas
from minerd.catalog.projects.memory import Decisions, Evidence
from minerd.catalog.scan import scan
from minerd.catalog.selection import absolute, choose, places_of, problems, projects, totals
from minerd.catalog.sources import Sources
from minerd_protocol import PROMPT_MARK
from minerd_protocol.errors import BadConfig, InvalidParams
from minerd_protocol.selection import Selection
from support.history import Session


@pytest.fixture
def caller(tmp_path):
    return Caller(tmp_path / "shop", {"HOME": str(tmp_path), "TZ": "UTC"})


def atlas_of(listings):
    return Atlas(Evidence(places=list(places_of(listings).items())), Decisions(), (), "/home/dev")


def chosen(listings, live=(), where="UTC", **fields):
    selection = Selection(all_projects="projects" not in fields, **fields)
    now = datetime(2026, 12, 1, tzinfo=UTC)
    frame = resolve(selection.since, selection.until, where, now)
    return choose(listings, selection, frame, live, atlas_of(listings))


def test_the_project_is_the_headers_not_the_folders(listed):
    wanted, other = listed(Session("/dev/shop-api")), listed(Session("/dev/shop/api"))

    assert chosen([wanted, other], projects=["/dev/shop-api"]).sessions == [wanted]


@pytest.mark.parametrize(
    ("date", "where", "count"),
    [("2026-03-10", "UTC", 1), ("2026-03-11", "UTC", 0), ("2026-03-11", "Asia/Tokyo", 1)],
)
def test_a_cycle_belongs_to_the_callers_day_on_which_it_starts(listed, date, where, count):
    session = Session(start="2026-03-10T23:50Z").human("go").at("2026-03-11T00:10Z").assistant("ok")

    assert len(chosen([listed(session)], where=where, since=date, until=date).sessions) == count


def test_the_dates_are_those_of_the_selected_cycles_not_of_the_header(listed):
    session = Session(timestamp="2026-09-01T00:00:00Z").turn("March")
    listing = listed(session.at("2026-04-02T12:00Z").turn("April"))
    result = chosen([listing], since="2026-04", until="2026-05")

    found = totals(result.sessions, "UTC", result.window)

    assert (found.sessions, found.bytes) == (1, listing.length)
    assert (found.first_date, found.last_date) == ("2026-04-02", "2026-04-02")


def test_exclusions_and_minerds_own_sessions_are_counted_as_excluded(listed):
    kept = listed(Session())
    others = [Session(id="named"), Session(id="live"), Session("/x/y"), Session().turn(PROMPT_MARK)]

    result = chosen(
        [kept, *map(listed, others)],
        [("live", None), (None, None)],
        exclude_sessions=["named"],
        exclude_projects=["/x"],
    )

    assert (result.sessions, result.excluded) == ([kept], 4)


def test_a_live_session_is_known_by_its_file_since_ids_repeat(listed):
    live, namesake = listed(Session(id="same"), "a/s"), listed(Session(id="same"), "b/s")

    assert chosen([live, namesake], [("same", live.path)]).sessions == [namesake]


def test_an_unsupported_session_matters_only_inside_the_selection(listed):
    future = listed(Session("/dev/shop", version=4))

    assert chosen([future], since="2026-03").unsupported == [future]
    assert chosen([future], since="2026-04").unsupported == []
    assert chosen([future], projects=["/dev/blog"]).unsupported == []


def test_damage_is_added_up_and_reported_by_file_and_line(listed):
    headerless = Session().turn("lost")
    del headerless.records[0]
    lost, hurt = listed(headerless), listed(Session().entry("message").turn("fine"))

    result = chosen([lost, hurt], projects=["/home/dev/shop"])

    assert (result.damaged.files, result.damaged.records) == (2, 1)
    assert [(p.path, p.line) for p in problems([lost, hurt])] == [(lost.path, None), (hurt.path, 2)]


def test_projects_are_listed_with_the_most_recent_first(listed):
    old, new = Session("/a").turn("x"), Session("/b", "2026-05-01T00:00Z").turn("x")
    listings = [listed(old), listed(old.fork()), listed(new), scan(__file__, None, 1024)]

    found = projects(listings, atlas_of(listings), "UTC")

    assert [(p.path, p.sessions) for p in found] == [("/b", 1), ("/a", 2)]


def test_the_default_project_is_the_callers_folder(caller, tmp_path):
    selection = absolute(Selection(exclude_projects=["~/blog"]), caller)

    assert selection.projects == [f"{tmp_path}/shop"]
    assert selection.exclude_projects == [f"{tmp_path}/blog"]


@pytest.mark.parametrize(
    "fields", [{"all_projects": True, "projects": ["."]}, {"harnesses": ["x"]}]
)
def test_a_selection_that_makes_no_sense_is_refused(caller, fields):
    with pytest.raises(InvalidParams):
        absolute(Selection(**fields), caller)


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "config.toml").write_text('sources = ["configured"]')
    return Sources(tmp_path, SettingsFile(tmp_path / "config.toml"))


def test_sources_are_the_harnesss_the_configured_and_the_added(sources, caller, tmp_path):
    sources.add(tmp_path)
    sources.add(tmp_path)

    assert [(source.path, source.exists) for source in sources.of(caller)] == [
        (f"{tmp_path}/.pi/agent/sessions", False),
        (f"{tmp_path}/.claude/projects", False),
        (f"{tmp_path}/.codex/sessions", False),
        (f"{tmp_path}/.local/share/opencode/opencode.db", False),
        (f"{tmp_path}/.gemini/tmp", False),
        (f"{tmp_path}/.copilot/session-state", False),
        (f"{tmp_path}/configured", False),
        (str(tmp_path), True),
    ]


def test_only_a_folder_can_be_added_and_only_an_added_one_removed(sources, tmp_path):
    sources.add(tmp_path)
    sources.remove(tmp_path)

    with pytest.raises(InvalidParams, match="not among"):
        sources.remove(tmp_path)
    with pytest.raises(InvalidParams, match="not a folder"):
        sources.add(tmp_path / "config.toml")


def test_a_broken_list_of_sources_is_reported_not_ignored(sources, caller, tmp_path):
    (tmp_path / "sources.json").write_text("{")

    with pytest.raises(BadConfig, match=r"sources\.json"):
        sources.of(caller)
