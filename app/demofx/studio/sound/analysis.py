"""Loudness and onsets for each tick, from the sound up to that tick alone."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.inputs import BANDS, SILENCE, AudioFeatures
from demofx.studio.sound.spectra import FREQUENCIES, HOP, TICK_RATE, Bands, Floats

Numbers = NDArray[np.floating]

_BASS_TO, _HIGH_FROM = 150, 3000  # Hz
_BANDS = Bands(BANDS, 40, 16_000)
_LEVEL, _BASS, _HIGH = 0, 1, 3  # columns, in the order of AudioFeatures; the bands follow

_GAIN_SECONDS = 8.0  # for the memory of a peak to fall to 1/e, and so on
_RELEASE_SECONDS = 0.1
_HIT_SECONDS = 0.08  # a hit is down to a tenth in 0.18 s
_GATE = (10 ** (-58 / 20), 10 ** (-48 / 20))  # RMS at which the gate starts to open, and is open
_GATE_SECONDS = 0.5  # it shuts long before the gain has risen to the hiss
_SILENT = 1e-4  # RMS; dither is under this
_FAINTEST = 1e-3  # a value that has fallen to this is 0
# The most gain that a band gets, as the least of the whole sound that it takes to fill it.
_LEAST_SHARE = np.array([1, 0.25, 0.12, 0.04, *np.geomspace(0.08, 0.02, BANDS)])
_LEAST_HIT_SHARE = np.array([0.25, 0.15, 0.05])
_RISE = 1.15  # an onset passes the peak before it by more than this


def _butterworth(s: NDArray[np.complexfloating]) -> NDArray[np.complexfloating]:
    """The fourth-order low pass. Its delay is 3 ms for the bass, where a spectrum's is 23."""
    return np.asarray(1 / ((s**2 + 0.7654 * s + 1) * (s**2 + 1.8478 * s + 1)))


_S = 1j * np.maximum(FREQUENCIES, 1e-3)
_CROSSOVER = np.array(
    [
        _butterworth(_S / _BASS_TO),
        _butterworth(2 * _BASS_TO / _S) * _butterworth(_S / _HIGH_FROM),
        _butterworth(_HIGH_FROM / _S),
    ],
    "c8",
)


def _ramp(values: Numbers, low: float, high: float) -> Numbers:
    return np.minimum(np.maximum((values - low) / (high - low), 0), 1)


class _PeakFollower:
    """Rises at once and falls exponentially, down each column."""

    def __init__(self, seconds: float) -> None:
        self._fall = np.exp(-1 / (seconds * TICK_RATE))
        self._held: Numbers = np.zeros(1)

    def __call__(self, rows: Numbers) -> Numbers:
        peaks = np.empty(rows.shape)
        for row, peak in zip(rows, peaks, strict=True):
            self._held = np.maximum(row, self._held * self._fall, out=peak)
        return peaks


class _Average:
    """A running mean down each column, which keeps a share of the last."""

    def __init__(self, kept: float) -> None:
        self._kept = kept
        self._held: Floats = np.zeros(1, "f4")

    def __call__(self, rows: Floats) -> Floats:
        means = rows * np.float32(1 - self._kept)
        for mean in means:
            mean += self._kept * self._held
            self._held = mean
        return means


class Analyser:
    def __init__(self) -> None:
        self._offset, self._spectrum = _Average(0.9), _Average(0.8)
        self._loudest, self._release = _PeakFollower(_GAIN_SECONDS), _PeakFollower(_RELEASE_SECONDS)
        self._tallest, self._steepest = _PeakFollower(_GAIN_SECONDS), _PeakFollower(_GAIN_SECONDS / 2)
        self._lately = _PeakFollower(_GATE_SECONDS)
        self._decay = _PeakFollower(_HIT_SECONDS)
        self._earlier_peaks: Numbers = np.zeros((4, 3))

    def analyse(self, frames: Floats, spectra: Floats) -> Iterator[AudioFeatures]:
        """The features of each row, with no beat. The rows follow those of the last call."""
        centred = frames - self._offset(frames.mean(axis=1, keepdims=True))
        # A filter settles from the frame's wrapping round well before the frame's last tick.
        split = np.fft.irfft(np.fft.rfft(centred)[:, None] * _CROSSOVER)[..., -HOP * 3 // 2 :]
        power = np.einsum("ijk,ijk->ij", split, split) / split.shape[2]
        rms = np.sqrt(np.concatenate([power.sum(axis=1, keepdims=True), power], axis=1))
        amplitudes = np.concatenate([rms, _BANDS.amplitudes(spectra)], axis=1)
        loudest = self._loudest(amplitudes)
        whole = loudest[:, _LEVEL, None]
        # Hiss is mostly treble, so treble counts for less.
        lately = self._lately(np.maximum(rms[:, _BASS:_HIGH].max(axis=1), 0.3 * rms[:, _LEVEL])[:, None])
        gate = _ramp(lately, *_GATE)
        gate = gate * (np.ptp(frames[:, -HOP:], axis=1, keepdims=True) > 2 * _SILENT)
        levels = self._release(gate * amplitudes / np.maximum(loudest, _LEAST_SHARE * whole + _SILENT))
        hits = self._decay(gate * self._onsets(np.abs(split[..., -HOP:]).max(axis=2)))
        values = np.concatenate([levels[:, :4], hits, levels[:, 4:]], axis=1).astype("f4")
        values[values < _FAINTEST] = 0
        smoothed = self._spectrum(spectra[:, : len(SILENCE.spectrum)])
        smoothed[smoothed < 1e-10] = 0  # 100 dB under what the texture can show
        return (
            AudioFeatures(*row[:7].tolist())._replace(bands=row[7:], wave=wave, spectrum=spectrum)
            for row, wave, spectrum in zip(values, frames.clip(-1, 1), smoothed, strict=True)
        )

    def _onsets(self, peaks: Numbers) -> Numbers:
        """How far each band's peak passes those just before, against the steepest such rise of late.

        A tick holds half a cycle of 30 Hz, so a held note's peak is level. The tick just before is left out,
        since an attack may have begun in it.
        """
        joined = np.concatenate([self._earlier_peaks, peaks])
        self._earlier_peaks = joined[-4:]
        before = np.maximum(np.maximum(joined[:-4], joined[1:-3]), joined[2:-2])
        rises = np.maximum(peaks - _RISE * before, 0)
        tallest = self._tallest(peaks)
        least = np.maximum(0.5 * tallest, _LEAST_HIT_SHARE * tallest.max(axis=1, keepdims=True) + _SILENT)
        return _ramp(rises / np.maximum(self._steepest(rises), least), 0.3, 0.75)
