"""pydantic's models for validation and for /openapi.json, derived from the routes' plain annotations."""

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
import pydantic
from pydantic.alias_generators import to_pascal

from wordwell.app.routes.operations import Operation
from wordwell.app.routes.requests import Pydantic
from wordwell.models.arrays import Floats

_JSON_ORIGINS: dict[Any, Any] = {UnionType: Union, Iterator: list}


def request_model(operation: Operation) -> type[pydantic.BaseModel]:
    """Its fields are those of any `**shared: Unpack[...]`, then the parameters after the model or after `/`."""
    fields: dict[str, Any] = {}
    for p in list(inspect.signature(operation.answer, eval_str=True).parameters.values())[1:]:
        if p.kind == p.VAR_KEYWORD:
            shared = get_type_hints(get_args(p.annotation)[0], include_extras=True)
            fields = {name: (as_pydantic(hint), pydantic.Field()) for name, hint in shared.items()} | fields
        elif p.kind != p.POSITIONAL_ONLY:
            hint = as_pydantic(p.annotation)
            fields[p.name] = hint, pydantic.Field() if p.default is p.empty else p.default
    name = f"{to_pascal(operation.answer.__name__)}Request"
    return pydantic.create_model(name, __config__={"extra": operation.extra}, **fields)


def response_model(operation: Operation) -> Any:
    shape = as_pydantic(get_type_hints(operation.answer)["return"])
    name = f"{to_pascal(operation.answer.__name__)}Results"
    return pydantic.create_model(name, results=(shape, ...)) if get_origin(shape) is list else shape


def as_pydantic(hint: Any) -> Any:
    """The type as JSON holds it: named tuples and typed dictionaries are objects, and NumPy's are numbers."""
    if isinstance(hint, Pydantic):
        return getattr(pydantic, hint.name)(*hint.args, **{k: as_pydantic(v) for k, v in hint.kwargs.items()})
    if is_typeddict(hint) or hasattr(hint, "_fields"):
        return _object_model(hint)
    if hint in (Floats, np.float32):
        return float if hint is np.float32 else list[float]
    origin, parts = get_origin(hint), tuple(map(as_pydantic, get_args(hint)))
    return _JSON_ORIGINS.get(origin, origin)[parts] if origin else hint


@cache
def _object_model(shape: type) -> type[pydantic.BaseModel]:
    notes = _field_docstrings(shape.__module__)
    defaults = dict.fromkeys(getattr(shape, "__optional_keys__", ()))
    fields: dict[str, Any] = {
        name: (
            as_pydantic(hint),
            pydantic.Field(defaults.get(name, ...), description=notes.get((shape.__name__, name))),
        )
        for name, hint in get_type_hints(shape, include_extras=True).items()
    }
    return pydantic.create_model(shape.__name__, **fields)


@cache
def _field_docstrings(module: str) -> dict[tuple[str, str], str]:
    """By class and field. Python does not keep them, and pydantic does not read those of named tuples."""
    return {
        (shape.name, ast.unparse(field.target)): ast.literal_eval(note.value).replace("None", "Null")
        for shape in ast.parse(inspect.getsource(sys.modules[module])).body
        if isinstance(shape, ast.ClassDef)
        for field, note in pairwise(shape.body)
        if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr)
    }
