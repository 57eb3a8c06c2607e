"""What has been heard, in the forms that shaders read."""

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.inputs import AudioFeatures
from demofx.studio.importers.passes.steps import IsfAudio

_QUIETEST, _LOUDEST = -100, -30  # decibels at 0 and at 1, as in Web Audio's AnalyserNode
_SHADERTOY_WIDTH = 512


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
