"""HTTP as uvicorn speaks it, and also as curl does when a URL holds Korean."""

from string import printable
from urllib.parse import quote_from_bytes

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class LenientProtocol(HttpToolsProtocol):
    """curl sends a query string as it was typed, and the parser would refuse anything but ASCII there."""

    def data_received(self, data: bytes) -> None:
        if data.startswith(b"GET /") and not data.isascii() and not (self.cycle and self.cycle.more_body):
            line, end, rest = data.partition(b"\n")
            data = quote_from_bytes(line, printable).encode() + end + rest
        super().data_received(data)
