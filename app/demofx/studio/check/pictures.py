"""The graphics driver: what it is, whether it draws each look rightly, and how fast."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.gl.context import Device, create_headless, renderer_name
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.check.finding import Finding
from demofx.studio.gl_tools import discrete_card_advice
from demofx.studio.studio_renderer import StudioRenderer

REFERENCES = Path(__file__).parent / "references"
REFERENCE_SIZE, REFERENCE_TIME = (256, 144), 1.5
# Of the reference's own contrast. Drivers differ in filtering and rounding: Mesa's software GL by up to 0.08.
_MOST_ERROR = 0.15
_WRONG_PICTURE = (
    "Update the graphics driver, and undo any edit to shaders/. If it still fails, send us this report."
)

_Y, _X = np.indices((256, 256))
_TEXTURE = np.dstack([_X, _Y, _X ^ _Y]).astype(np.uint8)
_MAPS = {"xmap": (3 * _X + 5 * _Y).astype(np.uint8), "ymap": (_X * _Y >> 4).astype(np.uint8)}
_STROKE = [(100 + 5 * k, 400 - k * k % 97, k < 40) for k in range(60)]  # x, y and the button, at each tick

# The hash of a classic look's pixels, with the parameters and the ticks that give it. Trails has none, since
# each driver rasterises its lines a little differently.
KNOWN_ANSWERS: dict[str, tuple[str, dict[str, Any], Iterable[tuple[int, int, bool] | None]]] = {
    "marble": ("a1487df9788a3c63", {"texture": _TEXTURE, **_MAPS}, [None] * 100),
    "tunnel": ("7c8c719b4a58e8a1", {"texture": _TEXTURE}, [None] * 30),
    "smoke": ("5aad23508cbbfd93", {"autopilot": False}, _STROKE),
}

context = cache(create_headless)


def _device_of(ctx: moderngl.Context) -> Device:
    return Device(1, renderer_name(ctx))


def driver(device: int | None) -> Finding:
    ctx = context(device)
    found, seen = _device_of(ctx), f"{renderer_name(ctx)}, OpenGL {ctx.info['GL_VERSION']}"
    if found.kind == "software":
        return Finding(
            "note", seen, "This is software, and very slow. If there is a card, install its driver."
        )
    return Finding("ok", seen, discrete_card_advice(found))


def classic_hash(device: int | None, effect: str) -> Finding:
    known, params, ticks = KNOWN_ANSWERS[effect]
    with StudioRenderer(effect, classic=True, seed=1, params=params, ctx=context(device)) as renderer:
        for pointer in ticks:
            if pointer:
                renderer.pointer(pointer[0] / renderer.size[0], pointer[1] / renderer.size[1], pointer[2])
            renderer.advance(1 / 30)
        digest = hashlib.sha256(renderer.read()[..., :3].tobytes()).hexdigest()[:16]
    if digest == known:
        return Finding("ok", "every pixel is right")
    return Finding("FAIL", f"its hash is {digest}, and should be {known}", _WRONG_PICTURE)


def reference_options(effect: str) -> dict[str, Any]:
    """Supersampled, since each driver takes its own derivatives. The tunnel's glints need the most."""
    return {"size": "768x432" if effect == "tunnel" else "256x144", "scale": 4, "seed": 1}


def reduced_picture(ctx: moderngl.Context, effect: str, classic: bool) -> PIL.Image.Image:
    options = {"seed": 1} if classic else reference_options(effect)
    with StudioRenderer(effect, classic=classic, ctx=ctx, **options) as renderer:
        renderer.advance(REFERENCE_TIME)
        picture = PIL.Image.fromarray(renderer.read()).convert("RGB")
    return picture.resize(REFERENCE_SIZE, PIL.Image.Resampling.BOX)


def error_between(drawn: NDArray[Any], expected: NDArray[Any]) -> float:
    """The error between two pictures, as a share of the expected picture's contrast, so that a dark one is
    held as strictly.
    """
    expected = expected.astype(float)
    return float(np.abs(drawn - expected).mean() / np.abs(expected - expected.mean(axis=(0, 1))).mean())


def likeness(device: int | None, effect: str, classic: bool) -> Finding:
    with PIL.Image.open(REFERENCES / f"{effect}{'-classic' if classic else ''}.png") as reference:
        error = error_between(
            np.asarray(reduced_picture(context(device), effect, classic)), np.asarray(reference)
        )
    seen = f"{error:.1%} from its reference; drivers differ, so {_MOST_ERROR:.0%} is allowed"
    return Finding("ok", seen) if error <= _MOST_ERROR else Finding("FAIL", seen, _WRONG_PICTURE)


def _frame_times(renderer: StudioRenderer) -> Iterator[float]:
    screen = renderer.gpu.target("screen", renderer.size, dtype="f1").framebuffer
    for _ in range(12):
        began = time.perf_counter()
        renderer.advance(1 / 60)
        renderer.show(screen)
        renderer.ctx.finish()
        yield time.perf_counter() - began


def speed(device: int | None) -> Finding:
    ctx = context(device)
    size, milliseconds = "320x180" if _device_of(ctx).kind == "software" else "1920x1080", {}
    for effect in BUILT_IN_EFFECTS:
        with StudioRenderer(effect, size=size, ctx=ctx) as renderer:
            milliseconds[effect] = 1000 * median(_frame_times(renderer))
    seen = f"at {size}: " + ", ".join(f"{effect} {ms:.1f} ms" for effect, ms in milliseconds.items())
    if max(milliseconds.values()) <= 1000 / 60:
        return Finding("ok", seen)
    return Finding("note", seen, "Past 16.7 ms the window lowers its quality to keep up.")
