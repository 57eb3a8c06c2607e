"""Keeps the display from sleeping while a show is on."""

import threading
from queue import SimpleQueue


class Wakefulness:
    """Keeps the screen awake.

    It has a thread of its own, since asking the desktop takes longer than a frame.
    """

    def __init__(self) -> None:
        self._is_wanted = False
        self._changes: SimpleQueue[bool | None] = SimpleQueue()  # None ends the thread
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def _follow(self) -> None:
        from wakepy import keep

        while self._changes.get():
            with keep.presenting(on_fail="pass"):  # a bare X server has no desktop to ask
                if self._changes.get() is None:
                    return

    def want(self, is_wanted: bool) -> None:
        if is_wanted != self._is_wanted:
            self._is_wanted = is_wanted
            self._changes.put(is_wanted)

    def close(self) -> None:
        self._changes.put(None)
        self._thread.join(2)
