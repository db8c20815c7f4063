"""The models in service, kept in step with the served folders by a thread that polls them.

Polling works on network volumes and through Docker's file sharing, where change notices do not arrive.
"""

import logging
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wordwell.app import snapshots
from wordwell.app.discovery import Listing, model_folders, name_of
from wordwell.app.metrics import Metrics
from wordwell.app.served import Served
from wordwell.models.errors import DamagedModelError, ModelNotFoundError, WordwellError

log = logging.getLogger(__name__)

GRACE_SECONDS = 2.0
"""A model is removed only after this long, since a swap by `mv` or `ln` leaves a short gap."""


class Registry:
    """Of two models with one name, that under the earlier root is served."""

    def __init__(self, roots: Sequence[Path], metrics: Metrics, *, in_place: bool = False) -> None:
        self.models: dict[str, Served] = {}
        """Replaced and never changed, so that requests need no lock."""
        self._roots, self._metrics = roots, metrics
        self._in_place = in_place or sys.platform == "win32"
        self._faults: dict[Path, str] = {}
        """For each path at fault, the signature that failed or the error that was reported."""
        self._missing_since: dict[str, float] = {}
        self._broken: set[str] = set()
        if not self._in_place:
            self._adopt()
        self.refresh(starting=True)

    def get(self, name: str) -> Served:
        if served := self.models.get(name):
            return served
        if name in self._broken:
            raise DamagedModelError(
                f"{name!r} cannot be served. The server's log has the cause.", param="model"
            )
        known = ", ".join(self.models) or "none"
        raise ModelNotFoundError(f"There is no model {name[:100]!r}. Those served: {known}.", param="model")

    def watch(self, interval: float) -> None:
        """Check the hashes of the first models, then poll every `interval` seconds, unless that is 0."""
        arguments = (weakref.ref(self), interval)
        threading.Thread(target=_watch, args=arguments, name="wordwell-watch", daemon=True).start()

    def refresh(self, *, starting: bool = False) -> None:
        sources = self._sources()
        for name, source in sources.items():
            self._missing_since.pop(name, None)
            if source:
                self._update(name, source, starting)
        for name in self.models.keys() - sources.keys():
            if time.monotonic() - self._missing_since.setdefault(name, time.monotonic()) >= GRACE_SECONDS:
                self._withdraw(name)
                log.info(f"{name} was removed.")
        present = {*self._roots, *sources.values()}
        self._faults = {path: fault for path, fault in self._faults.items() if path in present}
        self._broken = {name for name, source in sources.items() if source in self._faults}

    def verify(self) -> None:
        """Withdraw any model that went into service at the start and turns out to be damaged."""
        for name, served in self.models.items():
            try:
                served.verify()
            except DamagedModelError as error:
                self._broken = self._broken | {name}
                self._withdraw(name)
                self._report(served.source, served.signature, error)

    def _adopt(self) -> None:
        """Start from what other workers serve, which outlives a broken replacement or a lost volume."""
        for source, snapshot in snapshots.in_service():
            if name_of(source) not in self.models and (source in self._roots or source.parent in self._roots):
                with suppress(WordwellError):
                    self._serve(name_of(source), Served.of(source, snapshot.path.name, snapshot))

    def _sources(self) -> dict[str, Path | None]:
        """The folder of each model. None where the root cannot be read, so that the model stays."""
        sources: dict[str, Path | None] = {}
        for root in self._roots:
            try:
                folders = model_folders(root)
                if folders != [root]:
                    self._faults.pop(root, None)
            except OSError as error:
                self._report(root, str(error), error)
                kept = [name for name, s in self.models.items() if root in (s.source, s.source.parent)]
                sources = dict.fromkeys(kept) | sources
            else:
                sources = {name_of(folder): folder for folder in folders} | sources
        return sources

    def _update(self, name: str, source: Path, starting: bool) -> None:
        current, listing = self.models.get(name), None
        try:
            listing = Listing.read(source)
            if not current or current.signature != listing.signature:
                if self._faults.get(source) == listing.signature:
                    return
                served = Served.open(listing, in_place=self._in_place)
                if current or not starting:
                    served.verify()
                self._serve(name, served)
            self._faults.pop(source, None)
        except Exception as error:  # Whatever is wrong with one model, the others are still watched.
            if not (listing and _is_changing(listing)):
                # A fault of the volume may pass, and is tried again. Any other waits for the files to change.
                passing = isinstance(error, OSError) and not isinstance(error, PermissionError)
                self._report(source, listing.signature if listing and not passing else str(error), error)

    def _serve(self, name: str, served: Served) -> None:
        self.models = dict(sorted((self.models | {name: served}).items()))
        self._metrics.loads.inc()
        log.info(f"{name} is in service at version {served.version}.")

    def _withdraw(self, name: str) -> None:
        self.models = {other: served for other, served in self.models.items() if other != name}
        self._missing_since.pop(name, None)

    def _report(self, path: Path, fault: str, error: Exception) -> None:
        if self._faults.get(path) != fault:
            self._faults[path] = fault
            self._metrics.failures.inc()
            log.error(f"Cannot load from {path}: {error}")


def _is_changing(listing: Listing) -> bool:
    """A copy or save that is still under way is no fault."""
    try:
        return Listing.read(listing.source).signature != listing.signature
    except OSError:
        return True


def _watch(reference: "weakref.ref[Registry]", interval: float) -> None:
    """Holds the registry only while it polls, so that it ends when the application is dropped."""
    step = Registry.verify
    while registry := reference():
        step(registry)
        del registry
        if not interval:
            return
        step = Registry.refresh
        time.sleep(interval)
