"""A list of passes as an effect."""

from collections.abc import Container, Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.core import limits
from demofx.core.clock import SECOND, TICK
from demofx.core.errors import InputError, located
from demofx.core.events import Key, Pointer
from demofx.core.params import Form, Image, Param, Trigger, Values
from demofx.core.sizes import Size, check_size
from demofx.effects.assets import Assets, Request
from demofx.effects.bindings import HDR_PASSES, Bindings, hdr_frame
from demofx.effects.effect import Effect, Environment
from demofx.effects.frames import Alpha, DisplayFrame, Frame
from demofx.effects.inputs import Keyboard, Mouse, Triggers
from demofx.effects.maps import Map
from demofx.effects.passes.channels import Channels, name_of, size_of
from demofx.effects.passes.nan_watch import NanWatch
from demofx.effects.passes.pass_list import (
    KEYBOARD,
    KEYBOARD_AND_RELEASES,
    PREVIOUS_FRAME,
    Files,
    Moment,
    Parameter,
    PassList,
    Step,
    buffer_named,
)
from demofx.effects.passes.schedule import ticking_targets, wired
from demofx.effects.passes.transparency import TransparencyWatch
from demofx.gl.passes import Pass, PassSource
from demofx.gl.program import as_type
from demofx.gl.targets import FLOATS, PingPong, Table, Target

Buffers = dict[str, PingPong]

_AS_SRGB = "sRGB"  # the key of the last pass, built to leave its colours encoded


class _Loaded(NamedTuple):
    passes: PassList  # wired to what its image parameters hold
    solids: dict[str, NDArray[Any]]  # cube maps and volumes, by the names of their feeds


def keywords_held(params: tuple[Param, ...], values: Values) -> Hashable:
    """A look's `load_key`: an image parameter that holds a keyword changes how the passes are wired."""
    images = (one for one in params if isinstance(one, Image) and one.name in values)
    return tuple(None if one.has_picture(values[one.name]) else values[one.name] for one in images)


def _source(passes: PassList, step: Step, as_srgb: bool = False) -> PassSource:
    return PassSource(*passes.sources(step, as_srgb), vertices=4)


def _can_stay_srgb(passes: PassList) -> bool:
    last = passes.steps[-1]
    return passes.ignores_alpha and last.covers_frame and not last.target


def _buffer_sizes(passes: PassList, env: Environment, values: Values) -> dict[str, tuple[Size, str]]:
    """Each with its type."""
    sizes = {}
    for step in passes.steps:
        if step.target:
            with located(f"{passes.path}: {step.target}"):
                size = check_size(step.size(env.conditions.size, values), env.loader.longest_side)
            sizes[step.target] = size, step.dtype
    needed = sum(2 * 4 * int(dtype[1]) * size[0] * size[1] for size, dtype in sizes.values())
    if needed > limits.SHADER_BUFFER_BYTES:
        raise InputError(
            f"{passes.path}: its buffers are past the limit of {limits.SHADER_BUFFER_BYTES:,} bytes"
        )
    return sizes


class Runner(Effect):
    """Passes that keep something run 60 times a second. The others are run for each picture."""

    @classmethod
    def load(cls, passes: PassList, request: Request) -> Assets:
        params = {**request.look.params, **request.look.fed}
        passes = replace(passes, steps=tuple(wired(passes.steps, params, request.values)))
        sources: dict[Hashable, PassSource] = dict(enumerate(_source(passes, one) for one in passes.steps))
        if request.param and request.param.form is Form.SRGB and _can_stay_srgb(passes):
            sources[_AS_SRGB] = _source(passes, passes.steps[-1], as_srgb=True)
        channels = {one.feed: one for step in passes.steps for one in step.channels.values()}
        tables, solids = {}, {}
        for feed, channel in channels.items():
            with located(passes.path):
                texels = passes.read_still(channel, request.longest_side)
            if texels is not None and texels.ndim == 3:
                tables[name_of(feed)] = Table(texels[::-1], repeats=not isinstance(feed, Files))
            elif texels is not None:
                solids[name_of(feed)] = texels
        files = frozenset(path for feed in channels if isinstance(feed, Files) for path in feed.paths)
        return Assets(
            cls, tables, sources, HDR_PASSES if passes.is_hdr else (), _Loaded(passes, solids), files
        )

    @classmethod
    def try_out(cls, env: Environment) -> None:
        _buffer_sizes(env.resources.data.passes, env, env.values)
        if env.resources.data.passes.is_hdr:
            cls.draw_a_trial(env)

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._mouse, self._keyboard, self._triggers = Mouse(), Keyboard(), Triggers()
        self._bindings = Bindings(env, self._triggers)
        self._use(*env.resources.data)

    def _use(self, passes: PassList, solids: dict[str, NDArray[Any]]) -> None:
        self._list, self._steps = passes, passes.steps
        self._channels = Channels(self.env, self._keyboard, self._bindings, solids, passes.videos)
        self._transparency = TransparencyWatch(passes.path, self.gpu)
        self._feeds = {channel.feed for step in self._steps for channel in step.channels.values()}
        self._ticking = ticking_targets(self._steps)
        self.feedback = bool(self._ticking)
        # Only a folder's buffers are watched, since a Shadertoy shader may pack bits that read as NaN.
        watched = (step for step in self._steps if step.target in self._ticking and step.dtype in FLOATS)
        shaders = {str(step.target): step.fragment.source.lines[-1].file for step in watched}
        self._nan_watch = NanWatch(self.gpu, shaders) if shaders and passes.is_hdr else None
        self.reads_keys = not self._feeds.isdisjoint([KEYBOARD, KEYBOARD_AND_RELEASES])

    def reloaded(self) -> None:
        self.release()
        self._use(*self.env.resources.data)
        for name in self.gpu.buffers.keys() - {step.target for step in self._steps}:
            if name == PREVIOUS_FRAME or name.startswith(buffer_named("")):
                self.gpu.discard(name)

    def start(self) -> None:
        if self.feedback:
            self.tick(0)

    def check(self, values: Values) -> None:
        _buffer_sizes(self._list, self.env, values)

    def fire(self, trigger: str, time: int) -> None:
        self._triggers.fire(trigger, time)

    def point(self, pointer: Pointer, time: int) -> None:
        self._mouse.point(pointer.x, pointer.y, pointer.down, time)

    def press(self, key: Key, time: int) -> None:
        self._keyboard.press(*key, time)

    def tick(self, time: int) -> None:
        self._fill(self._ticking, self._buffers(), range(time - TICK, time))
        if self._nan_watch:
            self._nan_watch.tick()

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
        elif self._list.is_hdr:
            self.gpu.shader("picture/copy.frag")(target, source=buffers[last.target])
        else:
            self.gpu.shader("user/show.frag")(target, source=buffers[last.target], fx_ignores_alpha=is_opaque)
        if self._list.is_finished:
            glows = any(self.env.image(name).alpha is Alpha.GLOW for name in self.env.look.fed)
            return DisplayFrame(target.texture, Alpha.GLOW if glows else Alpha.COVERAGE)
        if self._list.is_hdr:
            return hdr_frame(self.env, target.texture)
        images = self._images()
        is_exact = all(image.is_exact for image in images)
        frame = DisplayFrame(target.texture, Alpha.OPAQUE if is_opaque else Alpha.COVERAGE, is_exact)
        if not is_opaque and all(image.alpha is Alpha.OPAQUE for image in images):
            self._transparency.see(frame)
        return frame

    def maps(self) -> dict[str, Map]:
        return {
            name.removeprefix(buffer_named("")): Map(buffer, is_state=name in self._ticking)
            for name, buffer in self._buffers().items()
        }

    def release(self) -> None:
        self._transparency.end()
        if self._nan_watch:
            self._nan_watch.close()
        self._channels.release()

    def _buffers(self) -> Buffers:
        sizes = _buffer_sizes(self._list, self.env, self.values)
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
            name: (one, self._channels.texture(one, buffers, span)) for name, one in step.channels.items()
        }
        moment = Moment(
            destination.size,
            span.stop / SECOND,
            span.stop // TICK,
            self.values,
            self._mouse.uniform(destination.size, span),
            self._mouse.place,
            {name: size_of(*texture) for name, texture in textures.items()},
        )
        uniforms = {
            glsl_name(name): self._value(name, glsl_type, moment, span)
            for name, glsl_type in {**step.vertex.uniforms, **step.fragment.uniforms}.items()
            if name not in textures and draw.program.uses(glsl_name(name))
        }
        used = [name for name in textures if draw.program.uses(glsl_name(name))]
        uniforms |= {glsl_name(name): unit for unit, name in enumerate(used)}
        if not step.covers_frame and isinstance(destination, Target):
            self.gpu.shader("user/blank.frag")(destination, fx_ignores_alpha=is_opaque)
        elif not step.covers_frame and not step.keeps_undrawn and isinstance(destination, PingPong):
            destination.back.framebuffer.clear()
        with self._channels.bound([textures[name] for name in used]):
            draw(
                destination, **{"fx_ignores_alpha": is_opaque, "fx_aspect": self.conditions.aspect} | uniforms
            )

    def _value(self, name: str, glsl_type: str, moment: Moment, span: range) -> Any:
        if self._list.is_hdr and (getter := self._bindings.getter(name, glsl_type)):
            return getter(moment.size)
        if name not in self.values:
            value = self._list.host_uniforms[name](moment)
        elif isinstance(self.env.look.params[name], Trigger):
            value = self._triggers.is_on(name, span)
        elif name in self._list.pixel_points and max(self.values[name]) <= 1:
            # Files give such a point's default as fractions, and hosts multiply it out.
            value = np.multiply(self.values[name], self.conditions.size)
        else:
            value = self.values[name]
        return as_type(value, glsl_type)
