"""The one way to a picture. The window, the exporter and the tests all drive a Renderer."""

from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx import limits
from demofx.clock import Seconds, flicks
from demofx.effects import find_look
from demofx.effects.base import Stage
from demofx.errors import InputError, located
from demofx.feeds import Feeds
from demofx.files import StrPath
from demofx.gl import output
from demofx.gl.context import longest_side
from demofx.gl.gpu import Gpu
from demofx.gl.owner import Owner
from demofx.gl.targets import Buffer, Frame
from demofx.loading import load_scene, values_that_fit
from demofx.params import Number, Values, finite, parse_values
from demofx.scene import Event, Pointer, Scene
from demofx.sizes import Size, check_size, fit, parse_size, scaled

DEFAULT_SIZE = (1920, 1080)
SCALE = Number("scale", 1.0, "", *limits.SCALE_RANGE)


def _nest(stage: Stage, effect: str, within: tuple[str, ...]) -> "Renderer":
    scene = load_scene(effect)
    seed = scene.seed if scene.file else stage.seed
    return Renderer(scene, size=stage.size, seed=seed, ctx=stage.gpu.ctx, _within=within)


class Renderer:
    """Runs one effect. Its picture depends on the scene, the events and the time, and on nothing else.

    `effect` is a built-in name, or the path of a preset, a take or a shader. `scale` draws below or
    above the output size, `alpha` leaves the background transparent, and `loop` fits the motion to that
    many seconds where the effect can. Without `ctx` it makes a headless context of its own.
    """

    def __init__(
        self,
        effect: StrPath | Scene,
        *,
        size: Size | str | None = None,
        classic: bool | None = None,
        seed: int | None = None,
        preset: StrPath | None = None,
        params: Mapping[str, object] | None = None,
        scale: float = 1.0,
        alpha: bool = False,
        loop: Seconds | None = None,
        ctx: moderngl.Context | None = None,
        device: int | None = None,
        _within: tuple[str, ...] = (),
    ) -> None:
        self.scene = scene = load_scene(
            effect, preset=preset, classic=classic, seed=seed, size=size, params=params
        )
        self.look = look = find_look(scene.effect, scene.classic)
        self.values: Values = look.defaults() | scene.params
        self.time = 0  # flicks
        self._events = deque(scene.events)
        self._owner = owner = Owner(self, ctx, device)
        self.ctx, self._enter = owner.ctx, owner.enter
        with ExitStack() as undo:
            undo.callback(owner.close)
            self.gpu = Gpu(self.ctx)
            owner.cleanup.callback(self.gpu.release)
            stage = Stage(self.gpu, self.values, {}, scene.seed, (1, 1), 1, alpha)
            self._feeds = Feeds(self.ctx, partial(_nest, stage), (*_within, str(scene.file or scene.effect)))
            owner.cleanup.callback(self._feeds.release)
            self._stage, stage.pictures = stage, self._feeds.open
            self.resize(scene.size or (look.canvas(self.values) if look.canvas else DEFAULT_SIZE), scale)
            self._feeds.load(look.params, self.values, 0)
            self._feeds.check(look.params, scene.events)
            if loop and look.fits_loops and not self._feeds.moving and not scene.events:
                self._stage.loop = flicks(loop) or None
            self._effect = look.build(self._stage)
            owner.cleanup.callback(self._effect.release)
            self.advance_to(0)
            undo.pop_all()

    def resize(self, size: Size | str, scale: float | None = None) -> None:
        """What is on screen is kept. A classic look has its own canvas and is never scaled."""
        self._enter()
        size = check_size(parse_size(size), longest_side(self.ctx))
        with located("scale"):
            scale = self.scale if scale is None else SCALE.parse(scale)
            drawn = size if self.look.canvas else check_size(scaled(size, scale), longest_side(self.ctx))
        self.size: Size = size
        self.scale: float = scale
        self._stage.size, self._stage.aspect = drawn, size[0] / size[1]
        self._feeds.resize(drawn)

    def set(self, /, **values: object) -> None:
        """Changes parameters from now on: all of them, or none if one is wrong."""
        self._enter()
        self._set(parse_values(self.look.params, values))

    def _set(self, values: Values) -> None:
        self._feeds.load(self.look.params, values, self.time)
        self._stage.set(values, self.time)
        self._effect.change(frozenset(values), self.time)

    def pointer(self, x: float, y: float, down: bool = False) -> None:
        """Moves the pointer to fractions of the output, from its top left."""
        self._enter()
        with located("pointer"):
            self._point(Pointer(finite(x), finite(y), bool(down)))

    def _point(self, pointer: Pointer) -> None:
        x, y = min(max(pointer.x, 0), 1), min(max(pointer.y, 0), 1)
        if self.look.canvas:
            box = fit(self.look.canvas(self.values), self.size)
            x = x * (self.size[0] / box.width) - box.x / box.width
            y = y * (self.size[1] / box.height) - box.y / box.height
        self._feeds.point(Pointer(x, y, pointer.down), self.time)
        self._effect.point(x, y, pointer.down, self.time)

    def schedule(self, events: Iterable[Event]) -> None:
        """Queues checked events, in time order, after those that are waiting."""
        self._events.extend(events)

    def advance(self, seconds: Seconds) -> None:
        """Moves time on. Thirty steps of 1/30 are exactly one second."""
        self.advance_to(self.time + flicks(seconds))

    def advance_to(self, time: int) -> None:
        """Runs every tick and event up to a time in flicks."""
        self._enter()
        if time < self.time:
            raise InputError("time cannot go back")
        if time > self.time:
            self._stage.last_frame = self.time
        while self._events and self._events[0].time <= time:
            event = self._events.popleft()
            self._tick_until(event.time)
            if event.values:
                self._set({name: value for name, value in event.values.items() if name in self.look.params})
            if event.pointer:
                self._point(event.pointer)
        self._tick_until(time)

    def _tick_until(self, time: int) -> None:
        if self._effect.feedback:
            tick = self.look.tick
            for tick_time in range((self.time // tick + 1) * tick, time + 1, tick):
                self._feeds.seek(tick_time)
                self._effect.tick(tick_time)
                self.time = tick_time
        self.time = time

    def _draw(self) -> Frame:
        self._enter()
        self._feeds.seek(self.time)
        frame = self._effect.draw(self.time)
        return output.fitted(self.gpu, frame, self.size, self._stage.alpha) if self.look.canvas else frame

    def draw(self) -> Frame:
        """The picture at the output size, left on the GPU until the next draw."""
        return output.resampled(self.gpu, self._draw(), self.size)

    def read(self) -> NDArray[np.uint8]:
        """The picture as RGBA, (height, width, 4), top row first."""
        return self.draw().read()

    def show(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draws the picture over a framebuffer's viewport."""
        output.present(self.gpu, self._draw(), framebuffer)

    @property
    def feedback(self) -> bool:
        """Whether reaching a time means running every tick before it."""
        return self._effect.feedback or self._feeds.feedback

    @property
    def loops_exactly(self) -> bool:
        return self._stage.loop is not None

    @property
    def buffers(self) -> dict[str, Buffer]:
        """Every image, table and buffer in use, by name."""
        return {name: feed.texture for name, feed in self._feeds.open.items()} | self.gpu.buffers

    @property
    def files(self) -> frozenset[Path]:
        """The shaders, includes and images behind the picture."""
        return frozenset(self._effect.files | self._feeds.files)

    def reload(self, changed: frozenset[Path]) -> None:
        """Takes up edited files, keeping time, parameters and feedback. A broken one changes nothing."""
        self._enter()
        self._feeds.reload(changed, self.time)
        if not changed & self._effect.files:
            return
        look = find_look(self.scene.effect, self.scene.classic)
        values = look.defaults() | values_that_fit(look, self.look.tweaks(self.values))
        with self._feeds.loading(look.params, values, self.time, whole=True):
            self._effect.reload(look, values)
        self.look = look
        self.values.clear()
        self.values.update(values)

    def close(self) -> None:
        self._owner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
