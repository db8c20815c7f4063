"""One operation over HTTP, from the bytes of the request to those of the answer."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.types import Receive, Scope, Send

from wordwell.app.http.bodies import BodyReader, check_counts, parse_json, parse_query
from wordwell.app.http.errors import Refusal, invalid
from wordwell.app.http.lanes import Lanes
from wordwell.app.http.middleware import Exchange
from wordwell.app.http.transit import CHUNK
from wordwell.app.registry.registry import Registry
from wordwell.app.routes import openapi
from wordwell.app.routes.operations import Operation, Routes
from wordwell.app.routes.schemas import request_model, response_model
from wordwell.models.errors import InputError, WrongModelKindError
from wordwell.models.model import Model

SMALL_BODY = 1 << 12
"""A longer body waits for its turn as bytes and is parsed again, since parsed it may be 16 times as large."""
MAX_FIELDS = 100
"""More are refused before validation, which would build an error for each unknown field."""
PARSE_SECONDS_PER_BYTE = 1e-8


class ModelRoute(APIRoute):
    """It validates its own input, since FastAPI's handling of parameters takes several times as long as a lookup."""

    def __init__(
        self, routes: Routes, operation: Operation, registry: Registry, lanes: Lanes, bodies: BodyReader
    ) -> None:
        self._kind, self._operation, self._request = routes.kind, operation, request_model(operation)
        self._registry, self._lanes, self._bodies = registry, lanes, bodies
        summary, _, description = (operation.answer.__doc__ or "").partition("\n\n")
        super().__init__(
            operation.path,
            _endpoint,
            methods=[operation.method],
            operation_id=operation.answer.__name__,
            summary=summary,
            description=description.strip(),
            tags=[routes.tag],
            response_model=response_model(operation),
            responses=openapi.ERRORS,
            openapi_extra=openapi.describe_input(operation, self._request, routes.example_model),
        )

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The route's own method skips FastAPI's request and response objects. FastAPI handles HEAD and 405."""
        if scope["method"] != self._operation.method:
            return await super().handle(scope, receive, send)
        answer = await self.respond(scope, receive)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(answer))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": answer})

    async def respond(self, scope: Scope, receive: Receive) -> bytes:
        get = self._operation.method == "GET"
        body = b"" if get else await self._bodies.read(receive, scope["wordwell"].headers)
        if len(body) <= SMALL_BODY:
            request = self._validate(parse_query(scope["query_string"]) if get else parse_json(body))
            model, seconds = self._plan(request, scope)
            return await self._lanes.run(partial(self._answer, model, request), seconds, receive)
        with self._bodies.transit.holding(len(body)):
            plan = partial(self._plan_from_bytes, body, scope)
            model, seconds = plan() if len(body) <= CHUNK else await self._lanes.parse.run(plan, 0, receive)
            seconds += len(body) * PARSE_SECONDS_PER_BYTE
            return await self._lanes.run(lambda: self._answer(model, self._parse(body)), seconds, receive)

    def _plan_from_bytes(self, body: bytes, scope: Scope) -> tuple[Model, float]:
        if len(body) > CHUNK:
            check_counts(body)
        return self._plan(self._parse(body), scope)

    def _plan(self, request: BaseModel, scope: Scope) -> tuple[Model, float]:
        """The model that will answer, and the seconds of work that it should take."""
        name = scope["path_params"].get("model") or vars(request)["model"]
        model = choose_model(self._registry, name, scope["wordwell"])
        if self._kind not in (None, model.kind):
            raise WrongModelKindError(
                f"{name!r} is a {model.kind} model, and this route needs a {self._kind} "
                "model. /v1/models lists each model's kind.",
                param="model",
            )
        return model, self._operation.cost(model, request)

    def _parse(self, body: bytes) -> BaseModel:
        return self._validate(parse_json(body))

    def _validate(self, fields: Any) -> BaseModel:
        if isinstance(fields, dict) and len(fields) > MAX_FIELDS:
            known = ", ".join(sorted(self._request.model_fields))
            raise InputError(f"The request has {len(fields):,} fields. This route takes {known}.")
        try:
            return self._request.model_validate(fields)
        except ValidationError as error:
            raise invalid(error, self._request.model_fields) from None

    def _answer(self, model: Model, request: BaseModel) -> bytes:
        answer = self._operation.answer(model, **vars(request))
        answer = answer if isinstance(answer, dict) else {"results": answer}
        return _joined(answer) if "results" in answer else _json(answer)


_json = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)


def _joined(answer: dict[str, Any]) -> bytes:
    """Results are written one by one. A large `join` lets go of the interpreter lock, which orjson would hold."""
    parts = [part for result in _drained(answer.pop("results")) for part in (b",", _json(result))]
    end = b"]," + _json(answer)[1:] if answer else b"]}"
    return b"".join([b'{"results":[', *parts[1:], end])


def _drained(results: list[Any] | Iterator[Any]) -> Iterator[Any]:
    """Each is freed once it is written, so that the event loop can run in between."""
    if not isinstance(results, list):
        return results
    results.reverse()
    return (results.pop() for _ in range(len(results)))


async def _endpoint(request: Request) -> Response:
    answer = await request.scope["route"].respond(request.scope, request.receive)
    return Response(answer, media_type="application/json")


def choose_model(registry: Registry, name: str, exchange: Exchange) -> Model:
    """The model that will answer, whatever replaces it meanwhile. Its version goes on the answer."""
    served = registry.get(name)
    exchange.model, exchange.version = name, served.version
    wanted = exchange.headers.get(b"x-model-version")
    if wanted and wanted != served.version.encode():
        raise Refusal.model_version_changed.error(
            f"{name!r} is now at version {served.version}, not the one in X-Model-Version. Vectors of two "
            "versions cannot be mixed, so fetch them all again.",
            param="X-Model-Version",
        )
    return served.model
