"""How a route is declared: as a plain function of a model and the request's fields.

Its parameters are the request, its return type is the response, and its docstring is the text in /docs.
A list that it returns is sent as `{"results": [...]}`. Where results may hold very many objects, make them in an
iterator: the garbage collector stops every thread for as long as it takes to visit those that are alive.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

Answerer = TypeVar("Answerer", bound=Callable[..., Any])
Extra: TypeAlias = Literal["forbid", "ignore"]
Cost: TypeAlias = Callable[[Any, Any], float]
"""From the model and the validated request (`m` and `r` in a lambda), roughly the seconds of one core."""


class Operation(NamedTuple):
    method: str
    path: str
    example: dict[str, Any]
    cost: Cost
    answer: Callable[..., Any]
    extra: Extra


class Routes:
    """The operations of one kind of model. With `kind` None, any model answers them."""

    def __init__(self, kind: str | None, *, tag: str, example_model: str, details: str = "") -> None:
        """`tag` is their heading in /docs, and `details` says what this kind adds to a model's details."""
        self.kind, self.tag, self.example_model, self.details = kind, tag, example_model, details
        self.operations: list[Operation] = []

    def add(
        self, route: str, example: dict[str, Any], cost: Cost, *, extra: Extra = "forbid"
    ) -> Callable[[Answerer], Answerer]:
        """`route` is a method and a path, which is under the model's own unless it starts with a slash.

        With `extra="ignore"`, a request may hold fields that the function does not take.
        """
        method, path = route.split()
        path = path if path.startswith("/") else f"/v1/models/{{model}}/{path}"

        def register(answer: Answerer) -> Answerer:
            self.operations.append(Operation(method, path, example, cost, answer, extra))
            return answer

        return register

    def answerer(self, name: str) -> Callable[..., Any]:
        """The function of this name."""
        return next(each.answer for each in self.operations if each.answer.__name__ == name)


def as_objects(records: Sequence[Any]) -> list[Any]:
    """A model's named tuples, all of one type, as JSON objects."""
    if records and len(records[0]) == 2:  # The common case, written out since `_asdict` is much slower.
        first, second = records[0]._fields
        return [{first: a, second: b} for a, b in records]
    return [record._asdict() for record in records]
