"""Sends the picture over the network by NDI. It drops frames, and never waits."""

from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from typing import Any

import moderngl
from numpy.typing import NDArray

from demofx.core.errors import DemofxError, InputError, log, quoted
from demofx.core.sizes import Size
from demofx.studio.export.pipeline import GpuPlane, Transfer

NOTICE = "NDI® is a registered trademark of Vizrt NDI AB. See https://ndi.video"  # its terms ask for this
_NOMINAL_RATE = Fraction(60)


class NdiSender:
    def __init__(self, name: str, size: Size) -> None:
        try:
            from cyndilib import FourCC, Sender, VideoSendFrame
        except ImportError:
            raise InputError("--ndi needs the ndi extra: install demofx[ndi]") from None
        self.size = size[0] + size[0] % 2, size[1]  # NDI stores colour for pairs of pixels
        frame = VideoSendFrame()
        frame.set_resolution(*self.size)
        frame.set_frame_rate(_NOMINAL_RATE)
        frame.set_fourcc(FourCC.RGBA)
        try:
            self._sender = Sender(name, clock_video=False, clock_audio=False)
            self._sender.set_video_frame(frame)
            self._sender.open()
        except Exception as error:  # cyndilib raises nothing narrower
            raise DemofxError(f"cannot send NDI as {quoted(name)}: {error}") from None
        self.status = f"NDI as {name}"
        self._thread = ThreadPoolExecutor(1, "ndi")
        self._sending: Future[None] | None = None
        self._transfer: Transfer | None = None
        self._is_on_its_way = False
        log.warning(f"Sending the picture by NDI as {quoted(name)}; anyone on this network can see it")
        log.warning(NOTICE)

    def send(self, picture: moderngl.Texture) -> None:
        """Starts to read this frame back, and sends the one before."""
        self._transfer = self._transfer or Transfer(GpuPlane.of(picture))
        if self._is_on_its_way and (not self._sending or self._sending.done()):
            self._sending = self._thread.submit(self._write, self._transfer.fetch())
        self._transfer.start(GpuPlane.of(picture))
        self._is_on_its_way = True

    def _write(self, pixels: NDArray[Any]) -> None:
        self._sender.write_video(pixels.ravel().copy())  # cyndilib takes only an array that it could write to

    def close(self) -> None:
        self._thread.shutdown()
        self._sender.close()
        if self._transfer:
            self._transfer.release()
