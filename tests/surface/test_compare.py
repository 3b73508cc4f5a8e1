"""The comparison notices each kind of loss, and lets each kind of addition pass."""

import copy
from typing import Annotated, Literal

import click
import pytest
from pydantic import Field, create_model

from minerd_protocol._openrpc import document
from minerd_protocol.base import Model, Params
from surface import collect
from surface.compare import losses
from surface.freeze import read


def limited(kind, **limits):
    return Annotated[kind, Field(**limits)]


def model_losses(direction, before, after):
    """The fields lie in a model within a list, as those of a run's findings do."""

    def part(fields):
        base = Params if direction == "takes" else Model
        inner = create_model("Inner", __base__=base, **fields)
        schema = create_model("Outer", __base__=base, rows=list[inner] | None).model_json_schema()
        schemas = {name: collect.bare(each) for name, each in schema.pop("$defs").items()}
        return {"part": {direction: collect.bare(schema), "schemas": schemas}}

    return "\n".join(losses(part(before), part(after)))


# Before, after, and what is said of a param and of a result.
FIELD_CHANGES = [
    (Literal["a", "b", "c"], Literal["a", "b"], "c is gone", "c is gone"),
    (Literal["a", "b"], Literal["a"], "b is gone", "b is gone"),
    (Literal["a"], Literal["b", "a"], "", ""),
    (str, Literal["a", "b"], "now limited", "now limited"),
    (Literal["a", "b"], str, "", "no longer limited"),
    ((int, 1), int, "x is now required", "lost its default"),
    (int, (int, 1), "", "no longer always there"),
    ((int, 1), (int, 2), "default was 1", "default was 1"),
    (int, int | None, "", "may now be null"),
    (int | None, int, "no longer be null", "no longer be null"),
    (int | str, str | int, "", ""),
    (float, int, "no longer be number", "no longer be number"),
    (int, float, "", "may now be number"),
    (list[str], list[int], "no longer be string", "no longer be string"),
    (dict[str, int], dict[str, int | None], "", "may now be null"),
    (dict, dict[str, int], "no longer be anything", "no longer be anything"),
    (int, limited(int, ge=0), "minimum was None", "minimum was None"),
    (limited(int, ge=0), limited(int, ge=1), "minimum was 0", "minimum was 0"),
    (limited(int, ge=0), limited(int, gt=0), "exclusiveMinimum", "exclusiveMinimum"),
    (limited(int, ge=1), limited(int, ge=0), "", "minimum was 1"),
    (limited(str, max_length=9) | None, limited(str, max_length=8) | None, "was 9", "was 9"),
    (limited(str, max_length=9), str, "", "maxLength was 9"),
    (str, limited(str, pattern="^a"), "pattern", "pattern"),
    (limited(str, description="Old."), limited(str, description="New."), "", ""),
]


@pytest.mark.parametrize(("before", "after", "of_param", "of_result"), FIELD_CHANGES)
def test_a_changed_field(before, after, of_param, of_result):
    for direction, expected in (("takes", of_param), ("gives", of_result)):
        said = model_losses(direction, {"x": before}, {"x": after})
        assert expected in said if expected else said == ""


@pytest.mark.parametrize("name", ["x", "title", "description", "default", "takes"])
def test_a_removed_field_whatever_its_name(name):
    for direction in ("takes", "gives"):
        assert f"{name} is gone" in model_losses(direction, {name: (str, "")}, {})


@pytest.mark.parametrize("name", ["takes", "gives"])
def test_a_field_named_like_the_key_of_a_schema(name):
    def part(alias, default):
        model = {"fields": {name: alias}, "takes": {"default": {"inner": {name: default}}}}
        return {"python": {"models": {"M": model}}}

    assert losses(part("a", 1), part("a", 1)) == []
    assert losses(part("a", 1), part("b", 2)) == [
        f"python > models > M > fields > {name}: was a, and is now b",
        f"python > models > M > default > inner > {name}: was 1, and is now 2",
    ]


def test_an_added_field_is_a_loss_only_if_a_caller_must_send_it():
    assert model_losses("gives", {}, {"x": int}) == ""
    assert model_losses("takes", {}, {"x": (int, 0)}) == ""
    assert "x is now required" in model_losses("takes", {}, {"x": int})


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (lambda a, b=1, c=2, *, d=3: 0, ""),
        (lambda a, b=1, *, d=3, e=4: 0, ""),
        (lambda a, b=1, d=3: 0, ""),
        (lambda a, b=2, *, d=3: 0, "default was 1"),
        (lambda a, b, *, d=3: 0, "b is now required"),
        (lambda a, c=2, b=1, *, d=3: 0, "position was 1"),
        (lambda a, *, b=1, d=3: 0, "lost its position"),
        (lambda a, /, b=1, *, d=3: 0, "lost its byName"),
        (lambda a, b=1: 0, "d is gone"),
    ],
)
def test_a_changed_signature(after, expected):
    before = collect.signature(lambda a, b=1, *, d=3: 0)
    said = "\n".join(losses({"f": before}, {"f": collect.signature(after)}))
    assert expected in said if expected else said == ""


def option(*spellings, **how):
    return click.Option(spellings or ["--x"], **how)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([option(help="Old.")], [option("--y"), option("--x", "-x", help="New.")], ""),
        ([option("--x", "-x")], [option()], "-x is gone"),
        ([option()], [option(required=True)], "--x is now required"),
        ([option(is_flag=True)], [option()], "no longer be boolean"),
        ([option(multiple=True)], [option()], "lost its repeatable"),
        ([option()], [option(multiple=True)], ""),
        ([option(envvar="X")], [option()], "lost its variable"),
        ([option(type=click.Choice("ab"))], [option(type=click.Choice("a"))], "b is gone"),
        ([option(type=click.Choice("ab"))], [option(type=click.Choice("cab"))], ""),
        ([option(type=click.IntRange(1))], [option(type=click.IntRange(2))], "minimum was 1"),
        ([click.Argument(["old"])], [click.Argument(["new"])], ""),
        ([click.Argument(["a"])], [], "argument 1 is gone"),
        ([], [click.Argument(["a"])], "argument 1 is now required"),
        ([], [click.Argument(["a"], required=False)], ""),
    ],
)
def test_a_changed_command(before, after, expected):
    old, new = (dict(collect.commands(click.Command("c", params=p), "c")) for p in (before, after))
    said = "\n".join(losses({"cli": old}, {"cli": new}))
    assert expected in said if expected else said == ""


@pytest.mark.parametrize(
    "path",
    [
        ("python", "names", "minerd_protocol.manage"),
        ("python", "calls", "AsyncClient.run_mark"),
        ("python", "models", "RunInfo", "fields", "run_id"),
        ("openrpc", "methods", "run.mark"),
        ("openrpc", "schemas", "Lease", "properties", "epoch"),
        ("tools", "tools", "miner_abort"),
        ("cli", "commands", "miner task next"),
        ("settings", "settings", "workers"),
    ],
    ids=lambda path: "-".join(path[:2]),
)
def test_a_removal_from_each_part_of_the_snapshot(path):
    holder = later = read()
    for key in path[:-1]:
        holder = holder[key]
    del holder[path[-1]]
    assert f"{path[-1]} is gone" in losses(read(), later)[0]


def test_in_the_openrpc_document_wording_may_change_but_a_code_may_not():
    changed = copy.deepcopy(before := document())
    changed["methods"][0]["summary"] = changed["components"]["errors"]["offline"]["message"] = (
        "New."
    )
    assert collect.openrpc(changed) == collect.openrpc(before)
    changed["components"]["errors"]["offline"]["code"] = 1
    assert losses({"rpc": collect.openrpc(before)}, {"rpc": collect.openrpc(changed)}) == [
        "rpc > errors > offline: was 5003, and is now 1"
    ]
