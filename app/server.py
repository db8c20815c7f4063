"""Running the application under uvicorn, in this process or in several workers."""

import gc
import logging
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from wordwell.app.http.logs import LOG_CONFIG
from wordwell.app.http.protocol import LenientProtocol
from wordwell.app.registry import snapshots
from wordwell.app.settings import Settings
from wordwell.app.supervisor import Supervisor
from wordwell.models.errors import InputError, WordwellError

log = logging.getLogger(__name__)


def run(roots: Sequence[Path], settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, and then until the requests in hand are answered."""
    _raise_file_limit()
    with _bind(settings.host, settings.http_port) as listener:
        config = uvicorn.Config(
            partial(_worker_app, roots, settings),
            factory=True,
            workers=settings.workers,
            log_config=LOG_CONFIG,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            http=LenientProtocol,
            ws="none",
            timeout_keep_alive=75,  # Longer than a proxy keeps a connection, so the proxy closes it first.
            timeout_lame_duck=settings.drain_delay,
            timeout_graceful_shutdown=settings.drain_timeout,
            timeout_worker_healthcheck=60,
        )
        (_run_here if settings.workers == 1 else _supervise)(config, listener)


def _raise_file_limit() -> None:
    """Each connection and each model takes a descriptor, and the soft limit is often 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for limit in (hard, max(soft, 10_240)):  # macOS calls the hard limit infinite, and refuses that.
            with suppress(ValueError, OSError):
                return resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))


def _announce(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    log.info(f"Serving at {address} (the playground; the API is described at {address}/docs)")


def _bind(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found)  # IPv4 where a name has both.
        listener = socket.socket(family, kind, protocol)
        if sys.platform != "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if hasattr(
            socket, "TCP_NOTSENT_LOWAT"
        ):  # Or megabytes of buffer would hide a slow reader's progress.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 1 << 17)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "not a host name")
        raise InputError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from None
    return listener


def _run_here(config: uvicorn.Config, listener: socket.socket) -> None:
    config.load()
    _announce(listener)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)  # uvicorn raises it again once drained, which is a success.
    uvicorn.Server(config).run([listener])


def _supervise(config: uvicorn.Config, listener: socket.socket) -> None:
    supervisor = Supervisor(config, listener)
    _announce(listener)
    supervisor.run()
    if sys.platform != "win32":
        snapshots.sweep()
    if supervisor.failed:
        raise WordwellError("A worker could not start. The log above has the cause.")


def _worker_app(roots: Sequence[Path], settings: Settings, is_replacement: bool = False) -> ASGIApp:
    from wordwell.app.factory import build_app  # The supervisor has no use for FastAPI.

    gc.freeze()  # A full collection holds the interpreter lock, and need not visit what the imports made.
    logging.captureWarnings(True)
    sys.setswitchinterval(0.0005)  # How long a batch may keep the event loop from the interpreter lock.
    app = build_app(roots, settings)
    if not is_replacement:
        app.state.registry.require_models(may_be_empty=settings.starter)
    gc.set_threshold(20_000)  # A large answer makes many containers and no cycles.
    return app
