"""The OpenRPC document, made from the models."""

from typing import Any

from pydantic.json_schema import models_json_schema

from minerd_protocol import PROTOCOL_VERSION
from minerd_protocol.base import Model, Progress
from minerd_protocol.errors import error_classes
from minerd_protocol.methods import METHODS
from minerd_protocol.research import Activity


def document() -> dict[str, Any]:
    models: list[type[Model]] = [Progress, Activity]
    for method in METHODS.values():
        models += [method.params, method.result]
    references, definitions = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(models)],
        ref_template="#/components/schemas/{model}",
    )
    schemas = definitions["$defs"]

    def describe(model: type[Model]) -> list[dict[str, Any]]:
        schema = schemas[references[model, "validation"]["$ref"].rpartition("/")[2]]
        return [
            {"name": name, "required": name in schema.get("required", ()), "schema": field}
            for name, field in schema["properties"].items()
        ]

    return {
        "openrpc": "1.3.2",
        "info": {"title": "minerd", "version": str(PROTOCOL_VERSION)},
        "methods": [
            {
                "name": method.name,
                "summary": method.summary,
                "paramStructure": "by-name",
                "params": sorted(describe(method.params), key=lambda p: not p["required"]),
                "result": {"name": "result", "schema": references[method.result, "validation"]},
            }
            for method in METHODS.values()
        ],
        "components": {
            "schemas": schemas,
            "errors": {
                error.kind: {"code": error.code, "message": error.__doc__}
                for error in error_classes()
            },
        },
    }
