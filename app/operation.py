"""A question that a model answers over HTTP, from the bytes of the request to those of the answer.

FastAPI routes to it and documents it. It validates its own input, since FastAPI's general machinery for
parameters takes several times as long as a lookup.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import orjson
from pydantic import BaseModel, ValidationError
from starlette.types import Receive, Scope, Send

from wordwell.app.answers import Answer
from wordwell.app.bodies import BodyReader, parse_json, parse_query
from wordwell.app.errors import VersionChangedError, invalid
from wordwell.app.gateway import Exchange
from wordwell.app.lanes import Lanes
from wordwell.app.registry import Registry
from wordwell.app.requests import Request
from wordwell.models.errors import WrongModelKindError
from wordwell.models.model import Model

INLINE_BODY = 1 << 16
"""A longer body is parsed off the event loop."""


@dataclass(frozen=True)
class Operation:
    method: Literal["GET", "POST"]
    path: str
    summary: str
    kind: Literal["vectors", "classifier"] | None
    """The kind of model that can answer; None for any."""
    request: type[Request]
    answer: Callable[..., Answer]
    """Takes the model, and the request's fields by name."""
    response: type[BaseModel]
    example: dict[str, Any]


class Handler:
    """The ASGI application of one operation."""

    def __init__(self, operation: Operation, registry: Registry, lanes: Lanes, bodies: BodyReader) -> None:
        self._operation, self._registry, self._lanes, self._bodies = operation, registry, lanes, bodies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange: Exchange = scope["wordwell"]
        if self._operation.method == "GET":
            request = self._validate(parse_query(scope["query_string"]))
        else:
            request = await self._read(exchange, receive)
        model = choose_model(
            self._registry, scope["path_params"].get("model") or vars(request)["model"], exchange
        )
        if self._operation.kind not in (None, model.kind):
            raise WrongModelKindError(
                f"{exchange.model!r} is a {model.kind} model, and this route needs a {self._operation.kind} "
                "model. /v1/models lists each model's kind.",
                param="model",
            )
        body = await self._lanes.run(partial(self._answer, model, request), request.seconds(model), receive)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _read(self, exchange: Exchange, receive: Receive) -> Request:
        body = await self._bodies.read(receive, exchange.headers.get(b"content-length", b""))
        if len(body) <= INLINE_BODY:
            return self._validate(parse_json(body))
        # Charged by size, which also bounds the bytes that can wait in the lane.
        return await self._lanes.quick.run(
            lambda: self._validate(parse_json(body)), len(body) * 1e-7, receive
        )

    def _validate(self, fields: Any) -> Request:
        try:
            return self._operation.request.model_validate(fields)
        except ValidationError as error:
            raise invalid(error, self._operation.request.model_fields) from None

    def _answer(self, model: Model, request: Request) -> bytes:
        return orjson.dumps(self._operation.answer(model, **vars(request)), option=orjson.OPT_SERIALIZE_NUMPY)


def choose_model(registry: Registry, name: str, exchange: Exchange) -> Model:
    """The model that will answer, whatever replaces it meanwhile. Its version goes on the answer."""
    served = registry.get(name)
    exchange.model, exchange.version = name, served.version
    wanted = exchange.headers.get(b"x-model-version")
    if wanted and wanted != served.version.encode():
        raise VersionChangedError(
            f"{name!r} is now at version {served.version}, not the one in X-Model-Version. Vectors of two "
            "versions cannot be mixed, so fetch them all again.",
            param="X-Model-Version",
        )
    return served.model
