"""Runs a manifest's [[passes]] from top to bottom: by themselves, or after a driver's own."""

from collections.abc import Callable, Container, Hashable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, cast

import moderngl

from ..errors import InputError
from ..gl.buffers import PingPong, Target, release_framebuffer
from ..gl.passes import PassSource
from ..gl.source import SAMPLER_2D
from ..sizes import Size
from .bindings import Bindings
from .driver import HDR_PASSES, Driver
from .effect import Environment
from .frames import Alpha, DisplayFrame, Frame, HdrFrame
from .loading import Assets, Request
from .maps import BUFFER_PREFIX, Map
from .pass_list import (
    CORNERS,
    PICTURE,
    BufferSpec,
    BufferUse,
    ListedPass,
    PassList,
    buffer_named,
    check_buffers,
    ticking_buffers,
)

_COPY, _AVERAGE = "picture/copy.frag", "picture/average.frag"
_MINIFYING = {
    "linear": moderngl.LINEAR,
    "nearest": moderngl.NEAREST,
    "mipmaps": moderngl.LINEAR_MIPMAP_LINEAR,
}


class _Loaded(NamedTuple):
    listed: PassList
    driver: type[Driver] | None  # whose passes come first


def load_list(
    listed: PassList,
    sources: Mapping[int, PassSource],
    driver: Callable[[Request], Assets] | None,
    request: Request,
) -> Assets:
    """`sources` are by the pass's number. `driver` loads the assets of the driver that the list follows."""
    first = driver(request) if driver else Assets(None, library_passes=HDR_PASSES)
    passes: dict[Hashable, PassSource] = dict(first.passes)
    passes.update(sources.items())
    effect_class = _followed_by_a_list(first.effect_class) if driver else PassListDriver
    return replace(first, effect_class=effect_class, passes=passes, data=_Loaded(listed, first.effect_class))


@cache
def _followed_by_a_list(driver: type[Driver]) -> type[Driver]:
    """A class in which each `super()` of PassListDriver is this driver."""
    return type(driver.__name__, (PassListDriver, driver), {"__module__": driver.__module__})


def _check_sizes(listed: PassList, env: Environment) -> None:
    picture = env.conditions.size
    layouts = {buffer_named(name): (spec.size(picture), spec.dtype) for name, spec in listed.buffers.items()}
    check_buffers(listed.manifest, layouts, env.resources.request.longest_side)


def _set_sampling(texture: moderngl.Texture, spec: BufferSpec) -> None:
    if texture.repeat_x != spec.repeats:
        texture.repeat_x = texture.repeat_y = spec.repeats
    if texture.filter[0] != _MINIFYING[spec.filter]:
        if spec.filter == "mipmaps":
            texture.build_mipmaps()
        texture.filter = (
            _MINIFYING[spec.filter],
            moderngl.NEAREST if spec.filter == "nearest" else moderngl.LINEAR,
        )


class _Passes:
    """The list as it runs. Every buffer is a ping-pong pair, so that a pass may read its own target."""

    def __init__(self, env: Environment, bindings: Bindings) -> None:
        self._env, self._gpu, self._bindings = env, env.gpu, bindings
        self.listed: PassList = env.resources.data.listed
        self._shaders = {entry.number: env.resources.passes[entry.number] for entry in self.listed.passes}
        self._checked_size: Size | None = None
        self._framebuffers: dict[tuple[Target, ...], moderngl.Framebuffer] = {}  # of several targets at once
        uses = []
        for entry in self.listed.passes:
            for target in entry.targets:  # the targets of one pass tick together, as if each read the others
                reads, is_kept = self._samplers(entry) | {*entry.targets} - {target}, self._is_kept(target)
                uses += [BufferUse(target, reads, is_kept, is_kept and entry.keeps_pixels)] * entry.steps
        self.ticking = ticking_buffers(uses)
        ticking = (entry for entry in self.listed.passes if self.ticking.intersection(entry.targets))
        self.read_in_ticks = set[str]().union(*map(self._samplers, ticking))

    def _is_kept(self, name: str) -> bool:
        return self.listed.buffers[name].persistent

    def _samplers(self, entry: ListedPass) -> set[str]:
        declared = self._shaders[entry.number].program.declared
        return {name for name, uniform in declared.items() if uniform.type == SAMPLER_2D}

    def buffers(self) -> dict[str, PingPong]:
        picture = self._env.conditions.size
        if picture != self._checked_size:
            _check_sizes(self.listed, self._env)
            self.release()
            self._checked_size = picture
        buffers = {}
        for name, spec in self.listed.buffers.items():
            buffers[name] = pair = self._gpu.ping_pong(
                buffer_named(name), spec.size(picture), dtype=spec.dtype
            )
            for target in (pair.front, pair.back):
                _set_sampling(target.texture, spec)
        return buffers

    def fill(self, names: Container[str], inputs: Mapping[str, Any]) -> dict[str, PingPong]:
        """Runs the passes that draw these buffers, in the manifest's order. Returns every buffer."""
        buffers, drawn = self.buffers(), set[str]()
        for entry in self.listed.passes:
            if entry.targets and entry.targets[0] in names:
                for name in entry.targets:
                    if entry.keeps_pixels and name not in drawn and not self._is_kept(name):
                        buffers[name].front.framebuffer.clear()
                drawn.update(entry.targets)
                for self._env.step_index in range(entry.steps):
                    self._step(entry, buffers, inputs)
                self._env.step_index = 0
        return buffers

    def _step(self, entry: ListedPass, buffers: Mapping[str, PingPong], inputs: Mapping[str, Any]) -> None:
        program = self._shaders[entry.number].program
        as_they_were = {name: pair.texture for name, pair in buffers.items()}
        for name in entry.targets:
            pair = buffers[name]
            if not entry.keeps_pixels:
                if "discard" in program.fragment.words:  # the pixels that it leaves out become transparent
                    pair.back.framebuffer.clear()
                pair.swap()
            elif program.uses(name):  # it cannot read the texture that it draws on, so it draws on a copy
                self._gpu.ctx.copy_framebuffer(pair.back.framebuffer, pair.front.framebuffer)
                pair.swap()
        self._draw(entry, [buffers[name] for name in entry.targets], {**inputs, **as_they_were})
        for name in entry.targets:
            if self.listed.buffers[name].filter == "mipmaps":
                buffers[name].texture.build_mipmaps()

    def _draw(self, entry: ListedPass, written: list[Target | PingPong], given: Mapping[str, Any]) -> None:
        env, shader, vertices = self._env, self._shaders[entry.number], None
        if shapes := entry.shapes:
            count = env.values[shapes.how_many] if isinstance(shapes.how_many, str) else shapes.how_many
            vertices = max(int(count), 0) * CORNERS[shapes.primitive]
        uniforms = self._bindings.uniforms(shader.program, written[0], dict(given))
        shader.draw(self._framebuffer_of(written), uniforms, entry.blend, vertices=vertices)
        if env.probes:
            env.probes.note(entry.shader.removesuffix(".frag"), shader, written, uniforms, vertices=vertices)

    def _framebuffer_of(self, written: list[Target | PingPong]) -> moderngl.Framebuffer:
        targets = tuple(buffer.front if isinstance(buffer, PingPong) else buffer for buffer in written)
        if len(targets) > 1 and targets not in self._framebuffers:
            self._framebuffers[targets] = self._gpu.ctx.framebuffer([target.texture for target in targets])
        return self._framebuffers.get(targets) or targets[0].framebuffer

    def picture(self, inputs: Mapping[str, Any]) -> Target:
        """Draws the buffers that do not tick, and then the picture."""
        buffers = self.fill(self.listed.buffers.keys() - self.ticking, inputs)
        picture = self._gpu.scratch("final picture" if inputs else "picture", self._env.conditions.size)
        entries = [entry for entry in self.listed.passes if not entry.targets]
        if not entries:
            self._gpu.shader(_COPY)(picture, source=buffers[self.listed.passes[-1].targets[0]])
        elif inputs and entries[0].keeps_pixels:
            self._gpu.shader(_COPY)(picture, source=inputs[PICTURE])
        elif entries[0].keeps_pixels or "discard" in self._shaders[entries[0].number].source.fragment.words:
            picture.framebuffer.clear()
        for entry in entries:
            self._draw(entry, [picture], {**inputs, **buffers})
        return picture

    def release(self) -> None:
        while self._framebuffers:
            release_framebuffer(self._framebuffers.popitem()[1])


class PassListDriver(Driver):
    """The driver of a folder with [[passes]]. If that names a driver too, `super()` is that one here."""

    fits_loops = True  # unless a shader reads a clock, which the manifest's reader looks for

    @classmethod
    def try_out(cls, env: Environment) -> None:
        listed, driver = cast(_Loaded, env.resources.data)
        _check_sizes(listed, env)
        if driver:  # a listed pass may read one of its buffers before the first tick has made that
            env.resources.buffer_names |= (names := driver.draw_a_trial(env))
            if clashes := listed.buffers.keys() & {*names, *env.resources.tables}:
                name = min(clashes)
                number = next(entry.number for entry in listed.passes if name in entry.targets)
                raise InputError(
                    f"{listed.manifest}: pass {number}: target: {name} is the driver's; choose another name"
                )
        super().try_out(env)

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._driver_ticks = self.feedback
        self._take_the_list()

    def _take_the_list(self) -> None:
        self._listed_passes = _Passes(self.env, self._bindings)
        self.feedback = self._driver_ticks or bool(self._listed_passes.ticking)

    def reloaded(self) -> None:
        super().reloaded()
        self._listed_passes.release()
        self._take_the_list()
        listed = set(map(buffer_named, self._listed_passes.listed.buffers))
        for name in self.gpu.buffers.keys() - listed:  # an edit may have taken a buffer out of the manifest
            if name.startswith(BUFFER_PREFIX):
                self.gpu.discard(name)

    def start(self) -> None:
        super().start()
        self._tick_the_list(0)  # so that a shader can fill its buffers when `frame` is 0

    def tick(self, time: int) -> None:
        if self._driver_ticks:
            super().tick(time)
        self._tick_the_list(time)

    def _tick_the_list(self, time: int) -> None:
        passes, inputs = self._listed_passes, {}
        if passes.listed.follows_a_driver:
            ready = {name for name, buffer in self.gpu.buffers.items() if isinstance(buffer, PingPong)}
            if passes.read_in_ticks - ready - {*passes.listed.buffers, *self.tables, *self.values}:
                inputs = {PICTURE: self._drivers_frame(time).texture}
        if passes.ticking:
            passes.fill(passes.ticking, inputs)

    def _drivers_frame(self, time: int) -> Frame:
        frame = super().draw(time)
        if not (isinstance(frame, HdrFrame) and frame.is_summed):
            return frame
        light = self.gpu.scratch(PICTURE, frame.texture.size)
        self.gpu.shader(_AVERAGE)(light, source=frame.texture, knee=frame.knee)
        return replace(frame, texture=light.texture, is_summed=False)

    def draw(self, time: int) -> Frame:
        passes = self._listed_passes
        if passes.listed.follows_a_driver:
            frame = self._drivers_frame(time)
            return replace(frame, texture=passes.picture({PICTURE: frame.texture}).texture)
        picture = passes.picture({})
        if passes.listed.tone_map:
            return self.hdr(picture)
        glows = any(self.env.image(name).alpha is Alpha.GLOW for name in self.env.definition.engine_inputs)
        return DisplayFrame(picture.texture, Alpha.GLOW if glows else Alpha.COVERAGE)

    def maps(self) -> dict[str, Map]:
        passes = self._listed_passes
        own = {name: Map(pair, is_state=name in passes.ticking) for name, pair in passes.buffers().items()}
        return own | super().maps() | own  # the list's own come first, and keep their names

    def release(self) -> None:
        super().release()
        self._listed_passes.release()
