"""A short clip that a notebook plays."""

import base64
import io
from collections.abc import Callable
from typing import Any, NamedTuple

import PIL.Image
from numpy.typing import NDArray

from demofx.core.clock import Seconds
from demofx.core.effect.params import Number
from demofx.core.errors import located

_SECONDS, _FPS = Number("seconds", 2, "", 0.01, 20), Number("fps", 30, "", 1, 60)
_LARGEST = (960, 540)  # it is stored in the notebook


class Clip(NamedTuple):
    webp: bytes

    def __repr__(self) -> str:
        return f"<a clip of {len(self.webp):,} bytes>"

    def _repr_html_(self) -> str:
        return f'<img src="data:image/webp;base64,{base64.b64encode(self.webp).decode()}">'


def record_clip(
    read: Callable[[], NDArray[Any]], advance: Callable[[float], None], seconds: Seconds, fps: float
) -> Clip:
    with located("clip"):
        fps = _FPS.parse(fps)
        count = max(round(_SECONDS.parse(seconds) * fps), 1)
    frames = []
    for _ in range(count):
        frames.append(PIL.Image.fromarray(read()))
        frames[-1].thumbnail(_LARGEST)
        advance(1 / fps)
    lengths = [round((n + 1) * 1000 / fps) - round(n * 1000 / fps) for n in range(count)]
    frames[0].save(
        webp := io.BytesIO(), "WEBP", save_all=True, append_images=frames[1:], duration=lengths, quality=85
    )
    return Clip(webp.getvalue())
