"""Measures redaction on real histories: what it hides there, what it misses, and what it costs.

python tests/benchmarks/redaction.py recall|alarms|cost FOLDER
python tests/benchmarks/redaction.py hostile

`recall` also scores Kingfisher if `kingfisher_sdk` can be imported. Its scanner uses no network.
`alarms` prints what was hidden, for you to judge, so its output may hold secrets.
"""

import argparse
import random
import re
import statistics
import string
import tempfile
import time
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path
from unittest.mock import patch

import secret_cases

from minerd.catalog.pins import pin
from minerd.catalog.scan import scan
from minerd.cut import cutter
from minerd.cut.render import scrubber
from minerd.cut.secrets.finders import find_secrets
from minerd.cut.secrets.redact import placeholders, redact
from minerd.cut.secrets.session import survey, text_of
from minerd.harnesses.entry import Entry
from minerd.harnesses.file import open_session

MAX_LINE_BYTES = 1 << 28
TRIES = 5


def made_up(chance, place):
    """A case's text and its secret."""
    if "<K>" in place:
        letters = chance.choice(["0123456789abcdef", string.ascii_letters + string.digits])
        secret = "".join(chance.choices(letters, k=chance.choice([24, 32, 40, 64])))
        return place.replace("<K>", secret), secret
    if "<W>" in place:
        words = chance.sample(["amber", "otter", "lantern", "gravel", "plum", "meadow"], 3)
        secret = chance.choice(["-", "-", "_", ".", ""]).join(words)
        return place.replace("<W>", secret), secret
    if "<U>" in place:
        word = chance.choice(["Grünkohl", "mañanita", "Źdźbło", "черника", "smörgås"])
        secret = word + chance.choice(["", "!", "_77", "2031", "#4"])
        return place.replace("<U>", secret), secret
    word = chance.choice(["marmalade", "Quokka", "velvetFjord", "Nimbostratus"])
    number = chance.randrange(10, 10_000)
    noise = "".join(chance.choices(string.ascii_letters + string.digits, k=14))
    secret = chance.choice([f"{word}{number}", f"{word}{number}!", f"{word}_{number}", noise])
    return place.replace("<P>", secret), secret


def pins_of(folder):
    listings = (scan(str(path), None, MAX_LINE_BYTES) for path in sorted(folder.rglob("*.jsonl*")))
    return pin([listing for listing in listings if listing.status == "session"])


def entries_of(session):
    with open_session(session.file, MAX_LINE_BYTES) as opened:
        return list(opened.entries())


def kingfisher():
    with suppress(ImportError):
        from kingfisher_sdk import Rules, Scanner

        return Scanner(Rules(confidence="low", cache=False))
    return None


def recall(pins):
    """Each case goes between two lines of a real tool output, and its secret into a prompt."""
    chance, peer = random.Random(1), kingfisher()
    outputs = [
        entry.text
        for session in pins[::4]
        for entry in entries_of(session)
        if entry.kind == "result" and "\n" in entry.text
    ]
    for title, cases in (("Fitted", secret_cases.FITTED), ("Held out", secret_cases.HELD_OUT)):
        print(f"{title}: {len(cases)} cases")
        score(cases, outputs, chance, peer)


def score(cases, outputs, chance, peer):
    hidden, missed = Counter(), Counter()
    for place in cases * TRIES:
        case, secret = made_up(chance, place)
        lines = chance.choice(outputs).split("\n")
        lines.insert(chance.randrange(len(lines)), case)
        output, prompt = "\n".join(lines), f"It refuses {secret} now."
        entries = [Entry("human", prompt), Entry("result", output)]
        scrub, _ = survey(entries, entries.copy)
        hidden["in its place"] += secret not in scrub(output)
        hidden["in an earlier prompt"] += secret not in scrub(prompt)
        missed[place] += secret in scrub(output)
        if peer:
            hidden["by Kingfisher"] += any(secret in found.secret for found in peer.scan(output))
    for where, count in hidden.items():
        print(f"Found {where}: {count} of {len(cases) * TRIES}")
    for place, count in (+missed).items():
        print(f"Missed {count} of {TRIES}: {place!r}")


def alarms(pins):
    values, size, in_place, everywhere = {}, 0, 0, 0
    for session in pins:
        scrub, entries = survey(entries_of(session), lambda session=session: entries_of(session))
        for data in map(text_of, entries):
            size += len(data)
            for start, end, _ in find_secrets(data):
                values.setdefault(data[start:end], data[max(0, start - 50) : end + 10])
            text = data.decode().replace("\0", "")
            before = len(placeholders(text))
            in_place += len(placeholders(redact(text))) - before
            everywhere += len(placeholders(scrub(text))) - before
    for surroundings in values.values():
        print(surroundings)
    print(f"{size / 1e6:.0f} MB of text in {len(pins)} sessions, {len(values)} distinct values")
    print(f"Hidden in {in_place} places that tell, and {everywhere - in_place} others")


def cost(pins):
    """The two ways take turns at each job, so that a busy machine slows both alike."""
    options = cutter.CutOptions(range(1 << 62), "standard", True, 28_000, MAX_LINE_BYTES, "")
    ways = {
        "No redaction": lambda: patch.object(
            cutter, "survey", lambda entries, _: (scrubber(False), entries)
        ),
        "Each text on its own": lambda: patch.object(
            cutter, "survey", lambda entries, _: (scrubber(True), entries)
        ),
        "Whole sessions": nullcontext,
    }
    seconds = Counter()
    for job in cutter.plan_jobs(pins, options, Path()):
        for name in sorted(ways, reverse=bool(job.number % 2)):
            with tempfile.TemporaryDirectory() as stage, ways[name]():
                job.stage, start = Path(stage), time.process_time()
                cutter.cut_sessions(job)
                seconds[name] += time.process_time() - start
    for name, taken in seconds.items():
        print(f"{name}: {taken:.1f} s of CPU")


def hostile_texts():
    """Each is a start and a piece to repeat. Every case gives its own, whole and in parts."""
    yield from secret_cases.HOSTILE
    for place in secret_cases.FITTED:
        before = re.split("<[KPUW]>", place)[0]
        yield "", before
        yield "", made_up(random.Random(1), place)[0] + " "
        yield before, "token"


def growth(text, size):
    """How many times as long eight times the size takes, and the seconds per MB there."""
    start, piece = text
    seconds = []
    for length in (size // 8, size, size * 8):  # The first only compiles the patterns.
        entries = [Entry("human", start + piece * (length // len(piece.encode())))]
        began = time.process_time()
        scrub, _ = survey(entries, entries.copy)
        scrub(entries[0].text)
        seconds.append(time.process_time() - began)
    return seconds[2] / seconds[1], seconds[2] * 1e6 / (size * 8)


def hostile():
    """Linear time grows 8 times, and quadratic 64. The worst texts are tried again at 400 KB."""
    first = {text: growth(text, 2000) for text in dict.fromkeys(hostile_texts())}
    median = statistics.median(times for times, _ in first.values())
    print(f"{len(first)} texts, whose median grows {median:.1f} times")
    steepest = sorted(first, key=lambda text: first[text][0])[-8:]
    slowest = sorted(first, key=lambda text: first[text][1])[-4:]
    for text in dict.fromkeys(steepest + slowest):
        times, pace = growth(text, 50_000)
        print(f"{times:.1f} times, {pace:.2f} s of CPU per MB: {text!r}", flush=True)


if __name__ == "__main__":
    measures = {"recall": recall, "alarms": alarms, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=[*measures, "hostile"])
    parser.add_argument("folder", type=Path, nargs="?")
    given = parser.parse_args()
    if given.measure == "hostile":
        hostile()
    elif given.folder:
        measures[given.measure](pins_of(given.folder))
    else:
        parser.error(f"{given.measure} needs a folder of sessions")
