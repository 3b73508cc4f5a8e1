"""Scores what `miner rules` counts against labelled lessons.

PYTHONPATH=tests python tests/benchmarks/rules.py "$MINERD_CORPUS"/people/*

Each folder holds one person's sessions, a `labels.json` whose lessons name their prompts as
`file:line`, and perhaps the repository's rules as `*.md.txt`.
"""

import argparse
import json
import os
from collections import Counter
from pathlib import Path

from support.home import Home, findings

LONG_AGO = 946_684_800


def place(quote):
    return f"{Path(quote['source']).name.removesuffix('.zst')}:{quote['line']}"


def said_again(home, text):
    """The rules hold for every project, since the labelled ones are not on this disk."""
    own, link = home.path / ".codex/AGENTS.md", home.path / ".claude/CLAUDE.md"
    if not own.exists():
        own.parent.mkdir()
        link.parent.mkdir()
        link.symlink_to(own)
    own.write_text(text)
    os.utime(own, (LONG_AGO, LONG_AGO))
    return home.json("rules", "--project", "/")["rules"]


def as_list(rules):
    return "".join(f"- {rule}\n" for rule in rules)


def tally(pairs):
    """Each pair is a rule and the prompts that say it."""
    score = Counter()
    for rule, wanted in pairs:
        quotes = {place(quote): quote["quote"] for quote in rule["quotes"]}
        counted = quotes.keys()
        score.update(counted=len(counted), right=len(counted & wanted))
        for wrong in sorted(counted - wanted):
            print(f"    not labelled: {quotes[wrong]!r} for {rule['text'][:100]!r}")
    return score


def own_file(home, person, lessons):
    if not (text := "\n\n".join(path.read_text() for path in sorted(person.glob("*.md.txt")))):
        return Counter()
    wanted = {prompt for each in lessons if each.get("inRules") for prompt in each["prompts"]}
    rules = said_again(home, text)
    return tally((rule, wanted) for rule in rules) + Counter(wanted=len(wanted), rules=len(rules))


def lessons_as_rules(home, _, lessons):
    rules = said_again(home, as_list(each["lesson"] for each in lessons))
    wanted = [set(each["prompts"]) for each in lessons]
    sizes = Counter(wanted=sum(map(len, wanted)), rules=len(rules))
    return tally(zip(rules, wanted, strict=True)) + sizes


def applied_findings(home, _, lessons):
    """Applies each proposed rule whose finding is mostly of one lesson. Only half of the sessions
    are mined, and only the other half is counted in."""
    ids = sorted({prompt.split(".jsonl")[0] for each in lessons for prompt in each["prompts"]})
    held_out = set(ids[::2])
    run = home.mine(*(f"--exclude={id}" for id in held_out))
    chosen = {}
    for finding in findings(run):
        cited = {place(item) for item in finding["evidence"] if not item["context"]}
        prompts = max((set(each["prompts"]) for each in lessons), key=lambda p: len(p & cited))
        is_rule = finding["proposal"] and not finding.get("skill")
        if is_rule and 2 * len(prompts & cited) > len(cited):
            home.miner("mark", run, finding["id"], "applied")
            chosen[finding["proposal"]] = {p for p in prompts if p.split(".jsonl")[0] in held_out}
    rules = said_again(home, as_list(chosen))
    for rule in rules:
        rule["quotes"] = [q for q in rule["quotes"] if place(q).split(".jsonl")[0] in held_out]
    sizes = Counter(wanted=sum(map(len, chosen.values())), rules=len(rules))
    return tally(zip(rules, chosen.values(), strict=True)) + sizes


def describe(name, score):
    return (
        f"{name}: {score['rules']} rules; {score['right']} of {score['counted']} counted are "
        f"labelled so, of {score['wanted']} labelled"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Score `miner rules` against labelled lessons.")
    parser.add_argument("people", nargs="+", type=Path)
    totals = {measure: Counter() for measure in (own_file, lessons_as_rules, applied_findings)}
    for person in parser.parse_args().people:
        lessons = json.loads((person / "labels.json").read_text())["lessons"]
        with Home() as home:
            home.miner("sources", "add", person.resolve())
            for measure, total in totals.items():
                total.update(score := measure(home, person, lessons))
                print(describe(f"  {person.name}, {measure.__name__}", score), flush=True)
    for measure, total in totals.items():
        print(describe(measure.__name__, total))
