"""Takes the user through proposed changes on a terminal."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click

from minerd_client._connection import Connection
from minerd_client.cli import finding_text
from minerd_client.cli.options import lasting
from minerd_client.cli.output import complain, tell, wants_json
from minerd_client.cli.questions import ask
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import change_text
from minerd_protocol._wording.formats import Heading
from minerd_protocol._wording.run_text import finding_counts, rule_in_force
from minerd_protocol.errors import StaleChange

_QUOTE_CHARACTERS = 300
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_SKILL_PARTS = "Name", "When to use it"


def show(change: dicts.ProposedChange) -> None:
    finding = change["finding"]
    tell(["", Heading(f"{finding['number']}. {' '.join(finding['title'].split())}")])
    tell(f"    {line}" for line in (finding_counts(finding), rule_in_force(finding)) if line)
    for item in finding["evidence"]:
        quote = finding_text.clipped(item["quote"], _QUOTE_CHARACTERS)
        said = "pasted" if item["pasted"] else item["speaker"]
        tell(finding_text.wrapped(f'"{quote}" ({said}, {item["timestamp"][:10]})', 4))
    tell([""])
    for line in change_text.diff_lines(change):
        click.secho(line, fg=_COLOURS.get(line[:1]), err=True)
    if change["refusal"] and change["text"]:
        tell(f"    {change_text.spelt_out(line)}" for line in change["text"].split("\n"))
    tell(outcome(change))


def outcome(change: dicts.ProposedChange, prefix: str = "") -> Iterator[str]:
    refusal = change["refusal"]
    lines = [f"{refusal['message']} {refusal['hint']}"] if refusal else change["notes"]
    for line in (*change_text.costs(change, os.path.expanduser("~")), *lines):
        yield prefix + line


@dataclass
class Review:
    connection: Connection
    reference: str
    form: dicts.ChangeForm | None
    to: str | None

    def of(self, proposed: Sequence[dicts.ProposedChange]) -> list[dicts.Change]:
        changes: list[dicts.Change] = []
        for place, change in enumerate(proposed, 1):
            decided = self._decide(change, f"{place} of {len(proposed)}")
            if decided is None:
                break
            changes.append(decided)
        return changes

    def accept(
        self, change: dicts.ProposedChange, wishes: dicts.ChangeOptions | None = None
    ) -> dicts.Change:
        request: dicts.ApplyParams = {
            **(wishes or self._wishes(change)),
            "finding": change["findingId"],
            "changeId": change["changeId"],
        }
        made = self.connection.call("change.apply", request)
        tell(note for note in made["notes"] if note not in change["notes"])
        said = f"Written. To take it back: miner undo {made['changeId']}"
        click.echo(said if made["applied"] else "Nothing to write.", err=wants_json())
        return made

    def _wishes(self, change: dicts.ProposedChange) -> dicts.ChangeOptions:
        return {"run": lasting(self.reference, change["runId"]), "form": self.form, "to": self.to}

    def _decide(self, change: dicts.ProposedChange, place: str) -> dicts.Change | None:
        """None to quit."""
        wishes, id = self._wishes(change), change["findingId"]
        while True:
            # It is made anew, since those before it may have been skipped.
            request: dicts.ProposeParams = {**wishes, "findings": [id]}
            (change,) = self.connection.call("change.propose", request)["changes"]
            show(change)
            match _choice(change, place):
                case "accept":
                    try:
                        return self.accept(change, wishes)
                    except StaleChange as error:
                        complain(error.message, "Here is the diff as it is now.")
                case "edit":
                    wishes["text"] = _edited(change)
                case "to":
                    wishes["to"] = ask("A project's folder, a file, or ~ for your own files", None)
                case "dismiss":
                    mark: dicts.MarkParams = {
                        "run": wishes["run"],
                        "finding": id,
                        "status": "dismissed",
                    }
                    tell(["Dismissed.", *self.connection.call("run.mark", mark)["warnings"]])
                    return change
                case "skip":
                    return change
                case _:
                    return None


def _choice(change: dicts.ProposedChange, place: str) -> str:
    words = ["accept"] * (not change["refusal"]) + ["edit", "to", "skip", "dismiss", "quit"]
    answers = {word[0]: word for word in words} | {word: word for word in words}
    if "accept" in words:
        answers |= {"y": "accept", "yes": "accept"}
    answers |= {"n": "skip", "no": "skip"}
    offered = ", ".join(f"[{word[0]}]{word[1:]}" for word in words)
    question = f"({place}) {offered.replace('[t]o', '[t]o another place')}"
    choices = click.Choice(answers, case_sensitive=False)
    return answers[ask(question, "skip", type=choices, show_choices=False)]


def _edited(change: dicts.ProposedChange) -> str:
    text = change["text"]
    if os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        edited = click.edit(f"{text}\n", extension=".md", require_save=False)
        return text if edited is None else edited.replace("\0", "")
    tell(["Enter keeps a line. With EDITOR set, you would edit it there."])
    if change["form"] == "rule":
        return str(ask("Rule", text))
    lines = [*text.split("\n"), "", ""][: max(text.count("\n") + 1, 3)]
    labels = [*_SKILL_PARTS, *["Step"] * len(lines)]
    return "\n".join(ask(label, line) for label, line in zip(labels, lines, strict=False))
