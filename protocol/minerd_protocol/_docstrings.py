"""The docstrings that stand below the fields of a model."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


def field_docstrings(model: type) -> dict[str, str]:
    """Those of the model's bases are included."""
    own = (base for base in reversed(model.__mro__) if base.__module__.startswith("minerd"))
    return {
        name: text
        for base in own
        for name, text in _in_module(base.__module__).get(base.__name__, {}).items()
    }


@cache
def _in_module(name: str) -> dict[str, dict[str, str]]:
    statements = ast.parse(inspect.getsource(sys.modules[name])).body
    return {each.name: _in_class(each) for each in statements if isinstance(each, ast.ClassDef)}


def _in_class(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                found[field] = inspect.cleandoc(text)
    return found
