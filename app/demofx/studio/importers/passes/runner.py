"""An ISF file or a Shadertoy project as an effect."""

from collections.abc import Container, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND, TICK
from demofx.core.effect.effect import Effect, Environment
from demofx.core.effect.frames import Alpha, DisplayFrame, Frame
from demofx.core.effect.inputs import Key, Pointer, Triggers
from demofx.core.effect.loading import Assets
from demofx.core.effect.maps import BUFFER_PREFIX, Map
from demofx.core.effect.params import ColourSpace, Image, Param, Trigger, Values
from demofx.core.effect.pass_list import PICTURE, check_buffers, ticking_buffers
from demofx.core.errors import located
from demofx.core.gl.buffers import PingPong, Table, Target
from demofx.core.gl.passes import Pass, PassSource, as_type
from demofx.core.sizes import Size
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.importers.passes.channels import Channels, name_of, size_of
from demofx.studio.importers.passes.inputs import Keyboard, Mouse
from demofx.studio.importers.passes.steps import (
    KEYBOARD,
    KEYBOARD_AND_RELEASES,
    PREVIOUS_FRAME,
    Files,
    FrameInfo,
    Parameter,
    Step,
    StepList,
    wired,
)
from demofx.studio.importers.passes.transparency import TransparencyWatch

Buffers = dict[str, PingPong]

_AS_SRGB = "sRGB"  # the key of the last pass, built to leave its colours encoded


class _Loaded(NamedTuple):
    passes: StepList  # wired to what its image parameters hold
    solids: dict[str, NDArray[Any]]  # cube maps and volumes, by the names of their feeds


def keywords_held(params: tuple[Param, ...], values: Values) -> Hashable:
    """A `load_key`: an image parameter that holds a keyword changes how the passes are wired."""
    images = (param for param in params if isinstance(param, Image) and param.name in values)
    return tuple(None if image.has_picture(values[image.name]) else values[image.name] for image in images)


def _source(passes: StepList, step: Step, as_srgb: bool = False) -> PassSource:
    return PassSource(*passes.sources(step, as_srgb), vertices=4)


def _can_stay_srgb(passes: StepList) -> bool:
    last = passes.steps[-1]
    return passes.ignores_alpha and last.covers_frame and not last.target


def _buffer_layouts(passes: StepList, env: Environment, values: Values) -> dict[str, tuple[Size, str]]:
    """The size and the dtype of each buffer. A size may depend on the values."""
    layouts = {}
    for step in passes.steps:
        if step.target:
            with located(f"{passes.path}: {step.target}"):
                layouts[step.target] = step.size(env.conditions.size, values), step.dtype
    check_buffers(passes.path, layouts, env.resources.request.longest_side)
    return layouts


class Runner(Effect):
    """Passes that keep something run 60 times a second. The others are run for each picture."""

    @classmethod
    def load(cls, passes: StepList, request: SceneRequest) -> Assets:
        params = {**request.definition.params, **request.definition.engine_inputs}
        passes = replace(passes, steps=tuple(wired(passes.steps, params, request.values)))
        sources: dict[Hashable, PassSource] = dict(enumerate(_source(passes, step) for step in passes.steps))
        if request.param and request.param.colour_space is ColourSpace.SRGB and _can_stay_srgb(passes):
            sources[_AS_SRGB] = _source(passes, passes.steps[-1], as_srgb=True)
        channels = {channel.feed: channel for step in passes.steps for channel in step.channels.values()}
        tables, solids = {}, {}
        for feed, channel in channels.items():
            with located(passes.path):
                texels = passes.read_still(channel, request.longest_side)
            if texels is not None and texels.ndim == 3:
                tables[name_of(feed)] = Table(texels[::-1], repeats=not isinstance(feed, Files))
            elif texels is not None:
                solids[name_of(feed)] = texels
        files = frozenset(path for feed in channels if isinstance(feed, Files) for path in feed.paths)
        return Assets(cls, tables, sources, data=_Loaded(passes, solids), files=files)

    @classmethod
    def try_out(cls, env: Environment) -> None:
        _buffer_layouts(env.resources.data.passes, env, env.values)

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._mouse, self._keyboard, self._triggers = Mouse(), Keyboard(), Triggers()
        self._use(*env.resources.data)

    def _use(self, passes: StepList, solids: dict[str, NDArray[Any]]) -> None:
        self._list, self._steps = passes, passes.steps
        self._channels = Channels(self.env, self._keyboard, solids, passes.videos)
        self._transparency = TransparencyWatch(passes.path, self.gpu)
        self._feeds = {channel.feed for step in self._steps for channel in step.channels.values()}
        self._ticking = ticking_buffers([step.buffer_use for step in self._steps if step.target])
        self.feedback = bool(self._ticking)
        self.reads_keys = not self._feeds.isdisjoint([KEYBOARD, KEYBOARD_AND_RELEASES])

    def reloaded(self) -> None:
        self.release()
        self._use(*self.env.resources.data)
        for name in self.gpu.buffers.keys() - {step.target for step in self._steps}:
            if name == PREVIOUS_FRAME or name.startswith(BUFFER_PREFIX):
                self.gpu.discard(name)

    def start(self) -> None:
        if self.feedback:
            self.tick(0)

    def check(self, values: Values) -> None:
        _buffer_layouts(self._list, self.env, values)

    def fire(self, trigger: str, time: int) -> None:
        self._triggers.fire(trigger, time)

    def point(self, pointer: Pointer, time: int) -> None:
        self._mouse.point(pointer.x, pointer.y, pointer.down, time)

    def press(self, key: Key, time: int) -> None:
        self._keyboard.press(*key, time)

    def tick(self, time: int) -> None:
        self._fill(self._ticking, self._buffers(), range(time - TICK, time))

    def _before_the_picture(self) -> tuple[Buffers, range]:
        buffers, span = self._buffers(), self.env.span
        self._fill(buffers.keys() - self._ticking, buffers, span)
        return buffers, span

    def _images(self) -> list[DisplayFrame]:
        return [self.env.image(feed.name) for feed in self._feeds if isinstance(feed, Parameter)]

    def draw_srgb(self, time: int) -> DisplayFrame | None:
        last, resources = self._steps[-1], self.env.resources
        if not (_can_stay_srgb(self._list) and all(image.is_exact for image in self._images())):
            return None
        if _AS_SRGB not in resources.passes:  # only an export asks for it unannounced
            resources.compile(_AS_SRGB, _source(self._list, last, as_srgb=True))
        target = self.gpu.scratch("sRGB picture", self.conditions.size, dtype="nu2")
        self._run(last, resources.passes[_AS_SRGB], target, *self._before_the_picture())
        return DisplayFrame(target.texture, is_exact=True)

    def draw(self, time: int) -> Frame:
        buffers, span = self._before_the_picture()
        target, last = self.gpu.scratch("picture", self.conditions.size), self._steps[-1]
        is_opaque = self._list.ignores_alpha
        if not last.target:
            self._run(last, self.env.resources.passes[len(self._steps) - 1], target, buffers, span)
        else:
            self.gpu.shader("user/show.frag")(target, source=buffers[last.target], fx_ignores_alpha=is_opaque)
        images = self._images()
        is_exact = all(image.is_exact for image in images)
        frame = DisplayFrame(target.texture, Alpha.OPAQUE if is_opaque else Alpha.COVERAGE, is_exact)
        if not is_opaque and all(image.alpha is Alpha.OPAQUE for image in images):
            self._transparency.see(frame)
        return frame

    def maps(self) -> dict[str, Map]:
        own = {
            name.removeprefix(BUFFER_PREFIX): Map(buffer, is_state=name in self._ticking)
            for name, buffer in self._buffers().items()
        }
        return own | super().maps() | own  # the shader's own come first, and keep their names

    def release(self) -> None:
        self._transparency.end()
        self._channels.release()

    def _buffers(self) -> Buffers:
        sizes = _buffer_layouts(self._list, self.env, self.values)
        return {name: self.gpu.ping_pong(name, size, dtype=dtype) for name, (size, dtype) in sizes.items()}

    def _fill(self, targets: Container[str | None], buffers: Buffers, span: range) -> None:
        steps = [(index, step) for index, step in enumerate(self._steps) if step.target in targets]
        # A temporary buffer that is read before it is drawn is empty, not left over.
        stale = {step.target for _, step in steps if not step.persistent}
        for index, step in steps:
            assert step.target
            draw = self.env.resources.passes[index]
            for name, channel in step.channels.items():
                if channel.feed in stale and draw.program.uses(self._list.glsl_name(name)):
                    buffers[str(channel.feed)].front.framebuffer.clear()
            self._run(step, draw, buffers[step.target], buffers, span)
            stale.discard(step.target)

    def _run(
        self, step: Step, draw: Pass, destination: Target | PingPong, buffers: Buffers, span: range
    ) -> None:
        """`span` is the time from the frame before to this one."""
        is_opaque, glsl_name = self._list.ignores_alpha, self._list.glsl_name
        textures = {
            name: (channel, self._channels.texture(channel, buffers, span))
            for name, channel in step.channels.items()
        }
        frame_info = FrameInfo(
            destination.size,
            span.stop / SECOND,
            span.stop // TICK,
            self.values,
            self._mouse.uniform(destination.size, span),
            self._mouse.place,
            {name: size_of(*texture) for name, texture in textures.items()},
        )
        uniforms = {
            glsl_name(name): self._value(name, glsl_type, frame_info, span)
            for name, glsl_type in {**step.vertex.uniforms, **step.fragment.uniforms}.items()
            if name not in textures and draw.program.uses(glsl_name(name))
        }
        used = [name for name in textures if draw.program.uses(glsl_name(name))]
        uniforms |= {glsl_name(name): unit for unit, name in enumerate(used)}
        if not step.covers_frame and isinstance(destination, Target):
            self.gpu.shader("user/blank.frag")(destination, fx_ignores_alpha=is_opaque)
        elif not step.covers_frame and not step.keeps_undrawn and isinstance(destination, PingPong):
            destination.back.framebuffer.clear()
        uniforms |= {"fx_ignores_alpha": is_opaque, "fx_aspect": self.conditions.aspect}
        bound = partial(self._channels.bound, [textures[name] for name in used])
        with bound():
            draw.draw(destination, uniforms)
        if self.env.probes:
            name, read = (
                (step.target or PICTURE).removeprefix(BUFFER_PREFIX),
                [textures[name][1] for name in used],
            )
            self.env.probes.note(name, draw, [destination], uniforms, read, bound)

    def _value(self, name: str, glsl_type: str, frame_info: FrameInfo, span: range) -> Any:
        if name not in self.values:
            value = self._list.host_uniforms[name](frame_info)
        elif isinstance(self.env.definition.params[name], Trigger):
            value = self._triggers.is_on(name, span)
        elif name in self._list.pixel_points and max(self.values[name]) <= 1:
            # Files give such a point's default as fractions, and hosts multiply it out.
            value = np.multiply(self.values[name], self.conditions.size)
        else:
            value = self.values[name]
        return as_type(value, glsl_type)
