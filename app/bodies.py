"""Reading a request's query string or JSON body, within limits."""

import asyncio
from typing import Any
from urllib.parse import unquote_to_bytes

import orjson
from starlette.types import Receive

from wordwell.app.errors import BodyTooLargeError, ClientGoneError, OverloadedError, SlowBodyError
from wordwell.models.errors import InputError

MAX_BRACKETS = 500_000
"""Parsing holds the interpreter lock, and millions of empty lists would hold it for over a second."""
UPLOAD_SECONDS = 60
BODIES_IN_TRANSIT = 16
"""All unfinished uploads together may hold this many times the limit for one body."""


class BodyReader:
    def __init__(self, megabytes: float) -> None:
        self._limit = int(megabytes * 2**20)
        self._too_large = f"The body is larger than the limit of {megabytes:g} MB. Send smaller batches."
        self._in_transit = 0

    async def read(self, receive: Receive, declared: bytes) -> bytes:
        """`declared` is the Content-Length header, by which a large body is refused before it is sent."""
        if declared.isdigit() and int(declared[:20]) > self._limit:
            raise BodyTooLargeError(self._too_large)
        body = bytearray()
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                while await self._extend(body, receive):
                    if self._in_transit > BODIES_IN_TRANSIT * self._limit:
                        raise OverloadedError("The server is receiving too much at once. Try again shortly.")
            return bytes(body)
        except TimeoutError:
            raise SlowBodyError(f"The body did not arrive within {UPLOAD_SECONDS} seconds.") from None
        finally:
            self._in_transit -= len(body)

    async def _extend(self, body: bytearray, receive: Receive) -> bool:
        """Add the next piece, and say whether more will come."""
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientGoneError("The client left before it had sent the body.")
        piece = message.get("body", b"")
        body += piece
        self._in_transit += len(piece)
        if len(body) > self._limit:
            raise BodyTooLargeError(self._too_large)
        return bool(message.get("more_body"))


def parse_json(body: bytes) -> Any:
    """orjson refuses NaN, lone surrogates, invalid UTF-8 and deep nesting. The content type is not asked."""
    if body.count(b"[") + body.count(b"{") > MAX_BRACKETS:
        raise BodyTooLargeError(f"The body has more than {MAX_BRACKETS:,} brackets. Send smaller batches.")
    try:
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON in UTF-8: {error}.") from None


def parse_query(query: bytes) -> dict[str, str]:
    """A third of the time of `parse_qsl`. Names that start with _, as cache busters do, are passed over."""
    pairs = (pair.partition(b"=") for pair in query.replace(b"+", b" ").split(b"&") if pair[:1] not in b"_")
    try:
        return {name.decode(): unquote_to_bytes(value).decode() for name, _, value in pairs}
    except UnicodeDecodeError:
        raise InputError("The query string is not valid UTF-8.") from None
