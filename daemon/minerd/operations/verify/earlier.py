"""Checks what a repeat's `findings.json` says of the earlier run against `earlier.json`."""

from minerd.base.timeframe import day, zone
from minerd.cut.finished import Cut
from minerd.followup.stored import EARLIER, EARLIER_FILE, StoredEarlierRun
from minerd.operations.verify.audit import Audit
from minerd.publish.stored import StoredEarlier, StoredGone
from minerd.runs.stored import StoredRun


def accounts_for_earlier(
    audit: Audit, run: StoredRun, cut: Cut, published: StoredEarlier | None, followed: set[str]
) -> bool:
    """Each finding of the earlier run is either followed or lapsed."""
    earlier = EARLIER_FILE.read(audit.folder / EARLIER) if EARLIER in run["digests"] else None
    if not earlier or not published:
        return not (earlier or published or followed)
    assert run["coverage"] is not None
    known = {finding["id"]: {**finding, "reason": None} for finding in earlier["findings"]}
    lapsed = {finding["id"]: {**finding, "reason": None} for finding in published["lapsed"]}
    # The first release said nothing of what is gone.
    is_recent = "gone" in published or "sessions" in earlier
    time_zone = run["coverage"]["timeframe"]["timeZone"]
    return (
        (published["runId"], published["lastDate"]) == (earlier["runId"], earlier["lastDate"])
        and sorted([*followed, *lapsed]) == sorted(known)
        and all(finding.items() <= known[id].items() for id, finding in lapsed.items())
        and set(published.get("missingFolders", ())) <= set(run["coverage"]["projects"])
        and (not is_recent or _is_what_is_gone(published.get("gone"), earlier, cut, time_zone))
        and _lapses_are_borne_out(published, earlier)
    )


def _is_what_is_gone(
    gone: StoredGone | None, earlier: StoredEarlierRun, cut: Cut, time_zone: str
) -> bool:
    """A session that is not in the cut is gone, unless one with its id is there."""
    sources = set(gone["sources"]) if gone else set()
    absent = earlier["lastLines"].keys() - {session["source"] for session in cut.sessions()}
    sessions = {session["source"]: session for session in earlier.get("sessions", ())}
    if moved := absent - sources:
        tasks = cut.wide_tasks or cut.tasks
        ids = {listed["sessionId"] for task in tasks for listed in task.labels()}
        if not all(each in sessions and sessions[each]["sessionId"] in ids for each in moved):
            return False
    starts = [at for each in sources & sessions.keys() for at, _ in sessions[each]["cycles"]]
    dates = [day(pick(starts), zone(time_zone)) if starts else None for pick in (min, max)]
    return not gone or (
        sources <= absent
        and len(sources) == len(gone["sources"])
        and [gone["firstDate"], gone["lastDate"]] == dates
    )


def _lapses_are_borne_out(published: StoredEarlier, earlier: StoredEarlierRun) -> bool:
    """A finding's absence may count as a rate of zero only if a session that showed it is gone."""
    gone = published.get("gone")
    sources = set(gone["sources"]) if gone else set()
    sessions = earlier.get("sessions", [])
    indexes = {index for index, each in enumerate(sessions) if each["source"] in sources}
    cycles = {finding["id"]: finding.get("cycles", []) for finding in earlier["findings"]}
    return all(
        any(index in indexes for index, _ in cycles[finding["id"]])
        for finding in published["lapsed"]
        if finding.get("reason") in ("not-seen-since", "no-new-sessions")
    )
