"""The types of the dictionaries that the wire carries, for code that must not load pydantic.

Type checkers read the generated `_dicts.pyi` instead of this file. It has a TypedDict for each
model, under the model's name. At run time every one of them is plain `dict`, and costs nothing.
"""


def as_dict(model):
    return model.model_dump(mode="json")


def __getattr__(name):
    if not name[0].isupper():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return dict
