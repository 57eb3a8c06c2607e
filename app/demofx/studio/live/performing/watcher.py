"""Tells which files have been saved."""

import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from demofx.core.paths import Stamp, stamp

_PERIOD = 0.05  # seconds


class Watcher:
    """Polls by name. The system's own notifications end when a folder is deleted, as a git checkout does."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._stamps: dict[Path, Stamp] = {}
        self._lock = threading.Lock()
        self._saved: SimpleQueue[Path] = SimpleQueue()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def follow(self, paths: frozenset[Path]) -> None:
        """These, and no others. A folder counts as saved when a file comes or goes."""
        with self._lock:
            self._stamps = {
                path: self._stamps[path] if path in self._stamps else stamp(path) for path in paths
            }

    def _watch(self) -> None:
        settling: set[Path] = set()
        while not self._stop.wait(_PERIOD):
            with self._lock:
                before, self._stamps = self._stamps, {path: stamp(path) for path in self._stamps}
                changed = {path for path, now in self._stamps.items() if now != before[path]}
            for path in settling - changed:  # quiet for a whole period, so no longer half written
                self._saved.put(path)
                self._wake()
            settling = changed

    def saved(self) -> frozenset[Path]:
        return frozenset(self._saved.get() for _ in range(self._saved.qsize()))

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
