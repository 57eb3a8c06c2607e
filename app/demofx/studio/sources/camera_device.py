"""The helper process that talks to cameras, through FFmpeg's input device for the system."""

import json
import re
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from demofx.core.errors import DemofxError, unknown
from demofx.core.sizes import scaled
from demofx.studio.processes import Pipes

if TYPE_CHECKING:
    from av.container import InputContainer

HEADER = "<2HI"  # of a picture: its width and height, and how many bytes of RGB follow

_DEVICE = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")
_LARGEST = 1280, 720
_USUAL = {"video_size": "1280x720", "framerate": "30"}
# Tried in turn. Over USB most cameras reach 30 fps at that size only as JPEG. A Mac needs its rate.
_MODES = {
    "v4l2": (_USUAL | {"input_format": "mjpeg"}, {}),
    "dshow": (_USUAL, {}),
    "avfoundation": (_USUAL, {"framerate": "30"}, {"framerate": "25"}, {"framerate": "60"}, {}),
}
_PIPE = {"format_whitelist": "yuv4mpegpipe,nut,matroska,mpegts,mjpeg", "probesize": "32768"}


def named_in(listing: str) -> dict[str, str]:
    """The ids by name, from what FFmpeg logs of DirectShow's or AVFoundation's devices."""
    shown = re.findall(r'"(.+)" \([^()]*video[^()]*\)\s+Alternative name "(.+)"', listing)
    numbered = re.findall(r"\[(\d+)\] (?!Capture screen)(.+)", listing.partition("audio devices")[0])
    return _told_apart(
        [(name, f"video={path}") for name, path in shown] or [(name, f"{n}:none") for n, name in numbered]
    )


def _told_apart(found: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The second of two alike gets a number."""
    ids: dict[str, str] = {}
    for name, device in found:
        name = name.strip()
        ids[f"{name} ({len(ids) + 1})" if name in ids else name] = device
    return ids


def _cameras() -> dict[str, str]:
    if _DEVICE == "v4l2":  # a camera's other nodes give only its metadata
        nodes = sorted(Path("/sys/class/video4linux").glob("video*"))
        firsts = [node for node in nodes if (node / "index").read_bytes().strip() == b"0"]
        return _told_apart(((device / "name").read_text("utf-8"), f"/dev/{device.name}") for device in firsts)
    import av

    av.logging.set_level(av.logging.INFO)
    av.logging.set_skip_repeated(False)
    with av.logging.Capture(local=False) as lines, suppress(av.FFmpegError):  # it always fails after listing
        av.open("dummy", format=_DEVICE, options={"list_devices": "true"})
    av.logging.set_level(None)
    return named_in("".join(text for _, _, text in lines))


def list_cameras(pipes: Pipes) -> None:
    pipes.send(json.dumps(_cameras()).encode())


def _device(wanted: str) -> str:
    """A camera is known by its id, or by any part of its name. With none, it is the first."""
    if wanted.startswith("/") and _DEVICE == "v4l2":
        return wanted
    ids = _cameras()
    whole = [name for name in ids if wanted.lower() == name.lower()]
    if not (matches := whole or [name for name in ids if wanted.lower() in name.lower()]):
        raise unknown("camera", wanted, ids) if wanted else DemofxError("none is connected")
    return ids[matches[0]]


def _opened(wanted: str) -> "InputContainer":
    import av

    if wanted and Path(wanted).is_fifo():
        return av.open(f"file:{wanted}", options=_PIPE)
    device, (*preferred, last) = _device(wanted), _MODES[_DEVICE]
    for options in preferred:
        with suppress(av.FFmpegError):
            return av.open(device, format=_DEVICE, options=options)
    try:
        return av.open(device, format=_DEVICE, options=last)
    except av.FFmpegError as error:
        raise DemofxError(f"{error.strerror}: it may be in use, or the system may not allow it") from None


def film(pipes: Pipes, wanted: str) -> None:
    """Sends pictures until the parent hangs up."""
    import av

    hung_up = pipes.hang_up_event()
    with _opened(wanted) as container:
        while not hung_up.is_set():
            try:
                for frame in container.decode(video=0):
                    share = min(1, _LARGEST[0] / frame.width, _LARGEST[1] / frame.height)
                    width, height = scaled((frame.width, frame.height), share)
                    pixels = frame.to_ndarray(format="rgb24", width=width, height=height).tobytes()
                    pipes.send(struct.pack(HEADER, width, height, len(pixels)) + pixels)
                    if hung_up.is_set():
                        break
                return
            except (av.error.BlockingIOError, av.error.InvalidDataError):  # not ready yet, or one bad JPEG
                hung_up.wait(0.004)
