"""The statistics' own code on a real store, without the daemon around it."""

import time
from pathlib import Path

from minerd.base.prices import PriceList
from minerd.catalog.consumer import JobSinks
from minerd.catalog.projects.known import KnownProjects
from minerd.catalog.scan import scan
from minerd.catalog.selection import places_of
from minerd.stats import live, store, views
from minerd.stats.file import StatsFile
from minerd.stats.projects import StoredProjects
from minerd.stats.scope import Scope
from minerd.stats.sink import StatsSink
from minerd_protocol._places import Places
from minerd_protocol._wording import stats_views
from minerd_protocol.selection import Timeframe
from minerd_protocol.stats import IngestParams, Stats

VIEWS = [name for name, view in stats_views.VIEWS.items() if view.part]


def usage(input=100, output=10, cost=0.25, **more):
    return {"input": input, "output": output, "cost": {"total": cost}, **more}


class Tallied:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.file = StatsFile(self.folder / "stats.sqlite")
        self.listings = {}
        self.prices = {}
        self.known = KnownProjects(Places({"MINERD_HOME": str(self.folder)}))

    def add(self, session, name="s.jsonl"):
        return self.read(session.write(self.folder / "history" / name))

    def read(self, *paths):
        """As the catalog does: of a file that has grown, only the new part."""
        sink = StatsSink("epoch", "/imports/", recounting=store.is_recounting(self.file))
        sinks = JobSinks({"stats": sink})
        for path in paths:
            earlier = self.listings.get(path)
            grown = earlier if earlier and earlier.length < path.stat().st_size else None
            self.listings[path] = scan(str(path), grown, 1 << 24, sinks)
        assert not sinks.failures
        store.add(self.file, sink.batch)
        return self

    def report(self, **params):
        store.add(self.file, live.batch_of(IngestParams(**params)))
        return self

    def view(self, view="overview", *, now=None, live=(), window=range(1 << 62), zone="UTC", by=()):
        frame = Timeframe(since=None, until=None, start=None, end=None, time_zone=zone)
        atlas = self.known.atlas(places_of(self.listings.values()))
        with self.file.open() as db:
            moment, projects = now or round(time.time() * 1000), StoredProjects(db, atlas)
            scope = Scope(db, window, zone, moment, live, [], projects, PriceList(self.prices))
            scope.by = by or ["project", "model"] * (view == "breakdown")
            figures = views.figures(scope, view)
        rest = {"stored_cycles": 0, "unmatched": [], "cleared_at": None}
        return Stats(view=view, timeframe=frame, **rest, **figures).model_dump(mode="json")

    def part(self, view, **how):
        return self.view(view, **how)[view]

    def counts(self, *names, **how):
        overview = self.view(**how)
        return tuple(overview[name] for name in names)

    def everything(self):
        with self.file.open() as db:
            facts = sorted(data for (data,) in db.execute("SELECT json FROM facts"))
        return facts, [self.view(view) for view in VIEWS]
