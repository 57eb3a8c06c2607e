"""Finds the value of each uniform in an effect's shaders, by its name.

This is how a slider reaches the GPU with no Python that names it: `uniform float fade;` gets
`values["fade"]`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import moderngl

from ..clock import SECOND, TICK, TICK_SECONDS
from ..gl.passes import Program, as_type
from ..gl.source import Uniform
from ..sizes import Size
from .colours import Stops, derived, gradient, light_of
from .effect import Environment
from .frames import empty_frame
from .inputs import HEARD_NAMES, Pointer, Triggers
from .params import Choice, Colour, Image, Number, Palette, Param, Trigger


class HostValue(NamedTuple):
    """A uniform that any shader may declare without a parameter."""

    type: str  # in GLSL
    read: Callable[[Environment, Size], Any]  # the size is that of the pass's target


def _pointer(env: Environment, _: Size) -> tuple[float, float, float]:
    """The pointer's place in uv, from the bottom left, and whether it is down."""
    x, y, down, _id = env.pointer or Pointer(0.5, 0.5, False)
    return x, 1 - y, down


def _signal(name: str, env: Environment, _: Size) -> float:
    return env.signals(env.time)[name]


_BEAT_NAMES = ("beat", "bar", "pulse")
CLOCKS = frozenset({"time", "frame", *_BEAT_NAMES})  # a shader that reads one cannot be fitted to a loop
HOST_VALUES = {
    "time": HostValue("float", lambda env, _: env.time / SECOND),
    "time_step": HostValue("float", lambda *_: TICK_SECONDS),
    "frame": HostValue("int", lambda env, _: env.time // TICK % 2**31),
    "aspect": HostValue("float", lambda env, _: env.conditions.aspect),
    "resolution": HostValue("vec2", lambda _, size: size),
    "pointer": HostValue("vec3", _pointer),
    "seed": HostValue("int", lambda env, _: env.seed % 2**24),  # small enough to be exact as a float too
    **{name: HostValue("float", partial(_signal, name)) for name in (*HEARD_NAMES, "kick", *_BEAT_NAMES)},
}


class Bindings:
    """Binds the uniforms of one effect. A name is looked for in this order:

    1. what the driver gave to this call
    2. the parameters
    3. the phases that the manifest declares
    4. HOST_VALUES
    5. the effect's lookup tables
    6. the buffers in the effect's pool
    """

    def __init__(self, env: Environment) -> None:
        self._env = env
        self.triggers = Triggers()
        self._palettes: dict[str, tuple[Stops, moderngl.Texture]] = {}  # as each was last uploaded
        self._buffer_names: set[str] = set()  # those that a uniform has ever found in the pool
        self.reloaded()

    def reloaded(self) -> None:
        definition = self._env.definition
        self._params: Mapping[str, Param] = {**definition.params, **definition.engine_inputs}
        self._phases = definition.phases

    def uniforms(self, program: Program, size: Size, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for each uniform that the program uses. `size` is that of the target."""
        uniforms = dict(given)
        for name, uniform in program.used.items():
            if name not in given:
                uniforms[name] = self._find(name, uniform, size)
        return uniforms

    def _find(self, name: str, uniform: Uniform, size: Size) -> Any:
        env = self._env
        if param := self._params.get(name):
            if isinstance(param, Number):  # by far the most usual
                return as_type(env.values[name], uniform.type)
            if isinstance(param, Palette):
                return self._palette(name)
            if isinstance(param, Image):
                has_picture = param.has_picture(env.values.get(name))
                return (env.image(name) if has_picture else empty_frame(env.gpu)).texture
            return as_type(self._as_numbers(param), uniform.type)
        if rate := self._phases.get(name):
            return as_type(env.accumulator(rate).phase(env.time, may_stop=False), uniform.type)
        if host_value := HOST_VALUES.get(name):
            return as_type(host_value.read(env, size), uniform.type)
        if table := env.resources.tables.get(name):
            return table
        if buffer := env.gpu.buffers.get(name):
            self._buffer_names.add(name)
            return buffer
        if name in self._buffer_names:  # the driver has discarded it since, so it reads as zeros
            return empty_frame(env.gpu).texture
        is_sampler = "sampler" in uniform.type
        advice = "declare it in effect.toml" if is_sampler else "for a slider, add // 0.5 [0, 1]"
        raise uniform.line.error(f"the uniform {name} is given no value; {advice}")

    def _as_numbers(self, param: Param) -> Any:
        """The value of a parameter that is not a plain number, as GLSL takes it."""
        value = self._env.values[param.name]
        if isinstance(param, Colour):  # linear, with straight alpha
            return *light_of(value[:3]), *value[3:], 1.0
        if isinstance(param, Trigger):
            return self.triggers.is_on(param.name, self._env.span)
        if isinstance(param, Choice) and isinstance(value, str):  # a word becomes its place in the list
            return param.options.index(value)
        return value

    def _palette(self, name: str) -> moderngl.Texture:
        """One row of linear colours, which lib/palette.glsl reads. It is uploaded only when it changes."""
        stops = self._env.values[name]
        if name not in self._palettes or self._palettes[name][0] != stops:
            self._palettes[name] = stops, self._env.gpu.texture(f"{name} colours", derived(gradient, stops))
        return self._palettes[name][1]
