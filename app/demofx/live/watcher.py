"""Tells which files have been saved."""

import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

import watchfiles


class Watcher:
    """Watches folders, not files, since editors often save by renaming a new file over the old."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._folders: set[Path] = set()
        self._saved: SimpleQueue[Path] = SimpleQueue()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, files: frozenset[Path]) -> None:
        folders = {file.parent for file in files}
        if not folders <= self._folders:
            self.close()
            self._folders |= folders
            self._stop = threading.Event()
            present = [folder for folder in self._folders if folder.is_dir()]
            self._thread = threading.Thread(target=self._watch, args=(present, self._stop), daemon=True)
            self._thread.start()

    def _watch(self, folders: list[Path], stop: threading.Event) -> None:
        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=150,
            step=40,
            stop_event=stop,
            recursive=False,
            ignore_permission_denied=True,
        ):
            for _, name in changes:
                self._saved.put(Path(name))
            self._wake()

    def saved(self) -> frozenset[Path]:
        return frozenset(self._saved.get() for _ in range(self._saved.qsize()))

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()
