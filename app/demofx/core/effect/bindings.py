"""Finds the value of each uniform in an effect's shaders, by its name.

This is how a slider reaches the GPU with no Python that names it: `uniform float fade;` gets
`values["fade"]`.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import moderngl

from ..clock import SECOND, TICK, TICK_SECONDS
from ..errors import likely_meant, warn_once
from ..gl.buffers import Buffer, Masked, PingPong, Target
from ..gl.passes import Program, as_type
from ..gl.source import SAMPLER_2D, Uniform
from ..sizes import Size
from .colours import Stops, derived, gradient, light_of
from .definition import SHADER_SLIDERS
from .effect import Environment
from .frames import empty_frame
from .inputs import HEARD_NAMES, Pointer, Triggers
from .params import Choice, Colour, Image, Number, Palette, Param, Trigger, Values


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
    "step_index": HostValue("int", lambda env, _: env.step_index),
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
    3. the phases: with `phase = "turn"` on a rate in the manifest, `turn` runs from 0 to 1 at that rate
    4. HOST_VALUES
    5. the effect's lookup tables
    6. the buffers in the effect's pool
    """

    def __init__(self, env: Environment) -> None:
        self._env = env
        self.triggers = Triggers()
        self._palettes: dict[str, tuple[Stops, moderngl.Texture]] = {}  # as each was last uploaded
        self.reloaded()

    def reloaded(self) -> None:
        definition = self._env.definition
        self._params: Mapping[str, Param] = {**definition.params, **definition.engine_inputs}
        self._phases = definition.phases
        self._called: set[Program] = set()  # the programs that `_warn_of_slips` has looked at
        passes = set(self._env.resources.passes.values())
        # The uniforms that any of the effect's passes declares.
        self._declared = {name for shader in passes for name in shader.program.declared}

    def uniforms(self, program: Program, target: Target | PingPong | Masked, given: Values) -> Values:
        """A value for each uniform that the program uses."""
        uniforms = dict(given)
        for name, uniform in program.used.items():
            if name not in given:
                uniforms[name] = self._find(name, uniform, target.size, given)
        if program not in self._called:
            self._called.add(program)
            self._warn_of_slips(program, target, uniforms, given)
        return uniforms

    def _find(self, name: str, uniform: Uniform, size: Size, given: Values) -> Any:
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
            env.resources.buffer_names.add(name)
            return buffer
        if name in env.resources.buffer_names:  # before the tick that makes it, or once it is discarded
            return empty_frame(env.gpu).texture
        raise uniform.line.error(
            f"the uniform {name} is given no value; {self._advice(name, uniform, given)}"
        )

    def _advice(self, name: str, uniform: Uniform, given: Iterable[str]) -> str:
        """What to tell the user of a uniform that nothing gives a value."""
        env = self._env
        known = [*given, *self._params, *self._phases, *HOST_VALUES, *env.resources.tables, *env.gpu.buffers]
        if nearest := likely_meant(name, known):
            return f"did you mean {nearest!r}?"
        if "sampler" in uniform.type:
            return (
                f"declare it in effect.toml, or have the driver pass a buffer as {name}=..., or make a table"
            )
        return "for a slider, add // 0.5 [0, 1], with the default first in the comment"

    def _warn_of_slips(
        self, program: Program, target: Buffer | Masked, uniforms: Values, given: Values
    ) -> None:
        """Looks at the first call of each pass for the mistakes that GL would pass over in silence."""
        env, file = self._env, program.fragment.file
        # A driver may give one set of keywords to several passes, so only one that no pass has can be a slip.
        for name in given.keys() - self._declared:
            if nearest := likely_meant(name, program.declared.keys() - given.keys()):
                warn_once(f"{file} has no uniform {name}, which its driver sets; did you mean {nearest!r}?")
        for name, uniform in program.used.items():
            if name in given and name in env.definition.groups.get(SHADER_SLIDERS, ()):
                warn_once(f"{uniform.line.file}: the driver sets {name}, so its slider does nothing here")
            if uniform.type == SAMPLER_2D and isinstance(uniforms[name], int | float):
                raise uniform.line.error(
                    f"the sampler {name} is given a number; give it a buffer or a texture"
                )
            is_found_by_name = name not in given and uniform.type == SAMPLER_2D
            is_a_parameter, is_a_table = name in env.definition.params, name in env.resources.tables
            if is_found_by_name and name in env.gpu.buffers and (is_a_parameter or is_a_table):
                rival = "parameter" if is_a_parameter else "table"
                warn_once(
                    f"{file}: {name} names both a buffer and a {rival}, and the shader gets the {rival}"
                )
            if isinstance(target, Target) and (uniforms[name] is target or uniforms[name] is target.texture):
                warn_once(
                    f"{file} reads {name}, the buffer that it draws into, which GL leaves undefined; "
                    "draw into another target, or use a ping_pong"
                )

    def _as_numbers(self, param: Param) -> Any:
        """The value of a parameter that is not a plain number, as GLSL takes it."""
        value = self._env.values[param.name]
        if isinstance(param, Colour):  # linear, with straight alpha; `as_type` cuts it to a vec3 or a vec4
            return *light_of(value[:3]), *value[3:], 1.0
        if isinstance(param, Trigger):
            return self.triggers.is_on(param.name, self._env.span) and not self._env.step_index
        if isinstance(param, Choice) and isinstance(value, str):  # a word becomes its place in the list
            return param.options.index(value)
        return value

    def _palette(self, name: str) -> moderngl.Texture:
        """One row of linear colours, which lib/palette.glsl reads. It is uploaded only when it changes."""
        stops = self._env.values[name]
        if name not in self._palettes or self._palettes[name][0] != stops:
            self._palettes[name] = stops, self._env.gpu.texture(f"{name} colours", derived(gradient, stops))
        return self._palettes[name][1]
