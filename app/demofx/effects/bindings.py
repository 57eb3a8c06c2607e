"""How a uniform in an effect's folder finds its value: by name, among the parameters and the host's."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import moderngl

from demofx.core.clock import SECOND, TICK, TICK_SECONDS
from demofx.core.colours import derived, gradient, light_of
from demofx.core.events import Pointer
from demofx.core.formula import HEARD_NAMES
from demofx.core.params import Choice, Colour, Image, Palette, Param, Trigger
from demofx.core.sizes import Size
from demofx.effects.blur import BLUR_PASSES
from demofx.effects.effect import Environment
from demofx.effects.frames import Alpha, HdrFrame, empty_frame
from demofx.effects.inputs import Triggers
from demofx.gl.program import as_type

HDR_PASSES = (*BLUR_PASSES, "picture/copy.frag")  # for bloom, and for feedback that changes its size

Getter = Callable[[Size], Any]  # it is given the size of the pass's target


class HostValue(NamedTuple):
    type: str
    read: Callable[[Environment, Size], Any]


def _pointer(env: Environment, _: Size) -> tuple[float, float, float]:
    x, y, down, _id = env.pointer or Pointer(0.5, 0.5, False)
    return x, 1 - y, down


def _signal(name: str, env: Environment, _: Size) -> float:
    return env.modulation.signals.names(env.time + env.modulation.began)[name]


_COUNTS = ("beat", "bar", "pulse")
CLOCKS = frozenset({"time", "frame", *_COUNTS})  # they run on, whatever the length of a loop
HOST_VALUES = {
    "time": HostValue("float", lambda env, _: env.time / SECOND),
    "time_step": HostValue("float", lambda *_: TICK_SECONDS),
    "frame": HostValue("int", lambda env, _: env.time // TICK % 2**31),
    "aspect": HostValue("float", lambda env, _: env.conditions.aspect),
    "resolution": HostValue("vec2", lambda _, size: size),
    "pointer": HostValue("vec3", _pointer),
    "seed": HostValue("int", lambda env, _: env.seed % 2**24),  # exact as a float too
    **{name: HostValue("float", partial(_signal, name)) for name in (*HEARD_NAMES, "kick", *_COUNTS)},
}


def hdr_frame(env: Environment, light: moderngl.Texture, overlay: moderngl.Texture | None = None) -> HdrFrame:
    """With the look's own `bloom` and `background`. One that has no background is always opaque."""
    bloom, background = env.values["bloom"], env.values.get("background")
    if background and env.transparent:
        return HdrFrame(light, bloom, env.look.knee, Alpha.GLOW, None, overlay)
    return HdrFrame(light, bloom, env.look.knee, Alpha.OPAQUE, background and light_of(background), overlay)


class Bindings:
    def __init__(self, env: Environment, triggers: Triggers) -> None:
        self._env, self._triggers = env, triggers
        self._palettes: dict[str, tuple[object, moderngl.Texture]] = {}  # the stops, and their texture

    def getter(self, name: str, glsl_type: str) -> Getter | None:
        """None if nothing has that name."""
        env = self._env
        if param := env.look.params.get(name) or env.look.fed.get(name):
            if isinstance(param, Palette | Image):
                return lambda _: self.texture(name)
            read = self._reader(param)
            return lambda _: as_type(read(), glsl_type)
        if rate := env.look.phases.get(name):
            return lambda _: as_type(env.accumulator(rate).phase(env.time, may_stop=False), glsl_type)
        if host := HOST_VALUES.get(name):
            return lambda size: as_type(host.read(env, size), glsl_type)
        return None

    def _reader(self, param: Param) -> Callable[[], Any]:
        env, name = self._env, param.name
        if isinstance(param, Colour):  # linear, with straight alpha
            return lambda: (*light_of(env.values[name][:3]), *env.values[name][3:], 1.0)
        if isinstance(param, Trigger):
            return lambda: self._triggers.is_on(name, env.span)
        if isinstance(param, Choice):
            numbers = {one: one if isinstance(one, int) else at for at, one in enumerate(param.options)}
            return lambda: numbers[env.values[name]]
        return lambda: env.values[name]

    def texture(self, name: str) -> moderngl.Texture:
        """Of an image or a palette. A palette is one row of linear colours (lib/palette.glsl)."""
        env = self._env
        if name in env.look.fed:
            return env.image(name).texture
        param, value = env.look.params[name], env.values[name]
        if isinstance(param, Image):
            return (env.image(name) if param.has_picture(value) else empty_frame(env.gpu)).texture
        if name not in self._palettes or self._palettes[name][0] != value:
            self._palettes[name] = value, env.gpu.texture(f"{name} colours", derived(gradient, value))
        return self._palettes[name][1]
