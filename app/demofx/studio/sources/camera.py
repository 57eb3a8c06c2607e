"""`camera` as an image: its newest picture, which a frame never waits for."""

import threading
from functools import partial
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.definition import Definition
from demofx.core.effect.frames import DisplayFrame
from demofx.core.effect.loading import Assets, Request
from demofx.core.effect.params import Switch
from demofx.core.errors import log, quoted, warn_once
from demofx.core.references import camera_name, is_closed_camera
from demofx.studio.engine.environment import SceneEnvironment
from demofx.studio.relay import Relay, listing
from demofx.studio.sources import camera_device
from demofx.studio.sources.given import SHADER, GivenImage

_NOTHING = np.zeros((1, 1, 4), np.uint8)
_WAKING_SECONDS = 10  # that opening one may take, outside the window
_SILENT_SECONDS = 5  # after which one that sends nothing is opened again


def cameras() -> dict[str, str]:
    """The ids of the cameras, by name."""
    return listing(camera_device.list_cameras, "cameras")


class _Feed:
    """A device can be opened only once, so all that show it share one of these."""

    def __init__(self, name: str) -> None:
        self.picture: NDArray[Any] = _NOTHING
        self.has_answered = threading.Event()  # with a picture, or with a failure
        self.users = 0
        self._title, self._is_missed = f"the camera {quoted(name)}" if name else "the camera", False
        header = Struct(camera_device.HEADER)
        self.relay = Relay(camera_device.film, name, header, self._receive, self._miss, _SILENT_SECONDS)

    def _receive(self, width: int, height: int, pixels: bytes) -> None:
        self.picture = np.frombuffer(pixels, np.uint8).reshape(height, width, 3)
        if self._is_missed:
            self._is_missed = False
            log.info(f"seeing through {self._title}")
        self.has_answered.set()

    def _miss(self, cause: str) -> None:
        """Notes that the camera has gone.

        Its last picture goes too, since nobody wants to be left frozen on a wall.
        """
        self.picture = _NOTHING
        if not self._is_missed:
            self._is_missed = True
            log.warning(f"cannot see through {self._title} ({cause or 'it has stopped'}); waiting for it")
        self.has_answered.set()


_feeds: dict[str, _Feed] = {}
_lock = threading.Lock()


def _let_go(name: str) -> None:
    with _lock:
        _feeds[name].users -= 1
        unused = None if _feeds[name].users else _feeds.pop(name)
    if unused:
        unused.relay.close()


def _load(source: str, request: Request) -> Assets:
    if is_closed_camera(source):
        warn_once(
            "a file cannot open a camera, and holds none of its pictures; "
            "choose camera on the panel, or with --set"
        )
        return Assets(Camera, library_passes=(SHADER,))
    name = camera_name(source)
    with _lock:
        feed = _feeds[name] = _feeds.get(name) or _Feed(name)
        feed.users += 1
    return Assets(Camera, library_passes=(SHADER,), data=feed, close=partial(_let_go, name))


class Camera(GivenImage):
    def __init__(self, env: SceneEnvironment) -> None:
        super().__init__(env)
        if env.resources.data and not env.conditions.is_live:  # so that a still is not empty
            env.resources.data.has_answered.wait(_WAKING_SECONDS)

    def _converted(self, is_linear: bool) -> DisplayFrame:
        feed = self.env.resources.data
        self._take(feed.picture if feed else _NOTHING)
        self.moves = True
        return super()._converted(is_linear)


def camera_definition(source: str) -> Definition:
    mirror = Switch("mirror", True, "Show it as a mirror does")
    return Definition((mirror,), effect=source, summary="A camera", load=partial(_load, source))
