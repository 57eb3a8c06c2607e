"""Wide-gamut and HDR colour as ordinary colour. Primaries and transfers are numbered as in ITU-T H.273."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.colours import decode_srgb

Colours = NDArray[np.float64]  # (..., 3)

LUT_SIDE = 64

BT709, BT2020, DCI_P3, DISPLAY_P3 = 1, 9, 11, 12
UNSPECIFIED = 2
SRGB, PQ, HLG = 13, 16, 18

_P3 = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)
_CHROMATICITIES = {
    BT709: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),
    BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    DCI_P3: _P3,  # with its white shown as ours
    DISPLAY_P3: _P3,
}
_D65 = 0.3127, 0.3290

_REFERENCE_WHITE = 203  # nits (ITU-R BT.2408)
_VIDEO_GAMMA = 2.4  # ITU-R BT.1886
_KNEE = 0.85  # of reference white; brighter light is compressed


def _to_xyz(primaries: int) -> NDArray[np.float64]:
    """The matrix from linear RGB (SMPTE RP 177)."""
    xyz = np.array([(x, y, 1 - x - y) for x, y in (*_CHROMATICITIES[primaries], _D65)])
    columns, white = xyz[:3].T, xyz[3] / xyz[3, 1]
    return np.asarray(columns * np.linalg.solve(columns, white))


def _pq_nits(signal: Colours) -> Colours:
    """The PQ EOTF of ITU-R BT.2100."""
    root = signal ** (1 / 78.84375)
    return 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)


def _hlg_nits(signal: Colours) -> Colours:
    """The HLG EOTF of ITU-R BT.2100, for 1000 nits. Its gamma is put on each channel, as in zimg:
    put on luminance, it makes video from that encoder look washed out.
    """
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, upper)
    return 1000 * scene**1.2


def _tone_mapped(light: Colours) -> Colours:
    """Reinhard's curve above a knee, on the brightest channel so that hue is kept."""
    peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
    excess, room = peak - _KNEE, 1 - _KNEE
    return np.asarray(light / peak * (_KNEE + room * excess / (excess + room)))


def _srgb_encoded(light: Colours) -> Colours:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def needs_lut(primaries: int, transfer: int) -> bool:
    """Standard-definition primaries are so near BT.709's that players show them as they are."""
    return primaries in (BT2020, DCI_P3, DISPLAY_P3) or transfer in (PQ, HLG)


@lru_cache(maxsize=2)
def srgb_lut(primaries: int, transfer: int) -> Colours:
    """The colour to show, 0 to 1, for each stored one; indexed by blue, green and red."""
    signal = np.moveaxis(np.indices((LUT_SIDE,) * 3)[::-1], 0, -1) / (LUT_SIDE - 1)
    if primaries not in _CHROMATICITIES:
        primaries = BT2020  # HDR's own
    to_bt709 = np.linalg.solve(_to_xyz(BT709), _to_xyz(primaries)).T
    if transfer == SRGB:
        return _srgb_encoded((decode_srgb(signal) @ to_bt709).clip(0, 1))
    if transfer in (PQ, HLG):
        nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
        light = _tone_mapped((nits / _REFERENCE_WHITE @ to_bt709).clip(0))
    else:
        light = signal**_VIDEO_GAMMA @ to_bt709
    # Ordinary video is shown with its values unchanged, so this gives the values that it would have.
    return np.asarray(light.clip(0, 1) ** (1 / _VIDEO_GAMMA))
