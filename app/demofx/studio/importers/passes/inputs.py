"""The mouse, the keyboard and the sound, in the forms that Shadertoy and ISF give them to a shader."""

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.inputs import AudioFeatures
from demofx.core.sizes import Size
from demofx.studio.importers.passes.steps import IsfAudio

_QUIETEST, _LOUDEST = -100, -30  # decibels at 0 and at 1, as in Web Audio's AnalyserNode
_SHADERTOY_WIDTH = 512


class Mouse:
    """Shadertoy's iMouse: xy is the last place while pressed, and zw where the press began.

    z is negative once the button is up, and w is positive only on the frame of the press.
    """

    def __init__(self) -> None:
        self.place = (0.5, 0.5)  # 0 to 1 from the bottom left, pressed or not
        self._dragged = self._pressed = (0.0, 0.0)
        self._down = False
        self._press_time = -2

    def point(self, x: float, y: float, down: bool, time: int) -> None:
        self.place = x, 1 - y
        if down:
            self._dragged = self.place
            if not self._down:
                self._pressed, self._press_time = self._dragged, time
        self._down = down

    def uniform(self, size: Size, span: range) -> tuple[float, float, float, float]:
        (x, y), (z, w) = ((across * size[0], up * size[1]) for across, up in (self._dragged, self._pressed))
        return x, y, z if self._down else -z, w if self._press_time >= span.start else -w


class Keyboard:
    def __init__(self) -> None:
        self._down, self._toggled = np.zeros((2, 256), bool)
        self._changes = np.full((2, 2, 256), -(2**62))  # the last two times that each key went up, and down

    def press(self, code: int, down: bool, time: int) -> None:
        if down != self._down[code]:  # a held key repeats
            self._down[code] = down
            self._toggled[code] ^= down
            times = self._changes[int(down)]
            times[:, code] = times[1, code], time

    def texels(self, span: range) -> NDArray[np.uint8]:
        """A column a key. The rows are Shadertoy's (held, just pressed, toggled) and then just released."""
        is_recent = (span.start <= self._changes) & (self._changes < span.stop)
        released, pressed = is_recent[:, 0] | is_recent[:, 1]
        return np.array([self._down, pressed, self._toggled, released], np.uint8)[..., None] * np.uint8(255)


def _levels(features: AudioFeatures) -> NDArray[np.float64]:
    decibels: NDArray[np.float64] = 20 * np.log10(np.maximum(features.spectrum.astype(float), 1e-10))
    return np.clip((decibels - _QUIETEST) / (_LOUDEST - _QUIETEST), 0, 1)


def shadertoy_sound(features: AudioFeatures) -> NDArray[np.uint8]:
    """Row 0 is the spectrum and row 1 the wave, in a browser's bytes."""
    rows = np.array([255 * _levels(features), 128 * (1 + features.wave[:_SHADERTOY_WIDTH].astype(float))])
    return rows.clip(0, 255).astype(np.uint8)[..., None]


def isf_sound(features: AudioFeatures, audio: IsfAudio) -> NDArray[np.float32]:
    """Grey, with a row for each of two equal channels. A column is a sample, or the mean of its bins."""
    if audio.is_spectrum:
        levels = _levels(features)
        starts = np.arange(audio.width) * len(levels) // audio.width
        row = np.add.reduceat(levels, starts) / np.maximum(np.diff(starts, append=len(levels)), 1)
    else:
        latest = features.wave[-max(audio.width, _SHADERTOY_WIDTH) :]
        row = 0.5 + 0.5 * latest[np.arange(audio.width) * len(latest) // audio.width].clip(-1, 1)
    texels = np.ones((2, audio.width, 4), np.float32)
    texels[..., :3] = row[:, None]
    return texels
