"""A pass is a compiled pair of shaders that one call runs: `blur(target, source=texture, radius=2.0)`."""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from ..errors import quoted, unknown, warn_once
from .buffers import Mask, Masked, PingPong, Target, texture_of
from .source import ShaderError, Source
from .watching import calls_watch, showing_watched, with_watch

Destination = Target | PingPong | Masked | moderngl.Framebuffer
Blend = tuple[int, int]  # the factors of the new colour and of the old

ADD: Blend = moderngl.ONE, moderngl.ONE
OVER: Blend = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA  # for premultiplied colours

_FREED = "a buffer that has been freed, as happens when its name is asked for again with another size or type"
_SAMPLED_TYPES = {Target, PingPong, moderngl.Texture}  # the values that a sampler2D takes


class PassSource(NamedTuple):
    """The text of a pass. By default it draws one triangle over the whole target."""

    vertex: Source
    fragment: Source
    vertices: int = 3
    attributes: str = ""  # for instanced drawing: the names of the vec4 inputs, with spaces between
    primitive: int = moderngl.TRIANGLE_STRIP


class Draw(NamedTuple):
    """What a hook is told of a draw."""

    shader: "Pass"
    framebuffer: moderngl.Framebuffer
    uniforms: Mapping[str, Any]
    blend: Blend | None
    instances: NDArray[Any] | None
    render: Callable[[], None]  # does the draw; the hook must call it


Hook = Callable[[Draw], None]  # for timing and counting draws


class Program:
    """A linked GL program, which remembers its uniforms' values and sends only those that change."""

    def __init__(self, ctx: moderngl.Context, vertex: Source, fragment: Source) -> None:
        try:
            self.gl = ctx.program(vertex_shader=vertex.text, fragment_shader=fragment.text)
        except moderngl.Error as error:
            compiler_log = str(error)
            raise (vertex if "vertex_shader" in compiler_log else fragment).explain(compiler_log) from None
        self.vertex, self.fragment = vertex, fragment
        self.files = vertex.files | fragment.files
        self.declared = vertex.uniforms | fragment.uniforms
        # The uniforms that the compiler kept. Compilers differ in which unused ones they drop.
        self._active = {
            name: self.gl[name] for name in self.gl if isinstance(self.gl[name], moderngl.Uniform)
        }
        self.used = {name: uniform for name, uniform in self.declared.items() if name in self._active}
        self._checked: set[tuple[str, ...]] = set()  # lists of names that have passed `_check_names`
        self._sent: dict[str, object] = {}

    def uses(self, uniform: str) -> bool:
        return uniform in self._active or uniform in self.used

    def send(self, values: Mapping[str, Any], strict: bool = True) -> None:
        """Sets uniforms by name. Each buffer or texture among them is bound to the next texture unit."""
        if strict and (names := tuple(values)) not in self._checked:
            self._check_names(names)
        next_unit = 0
        for name, value in values.items():
            uniform: Any = self._active.get(name)
            if uniform is None:
                continue
            if type(value) in _SAMPLED_TYPES:
                texture = texture_of(value)
                if type(texture.mglo) is moderngl.InvalidObject:
                    raise self.declared[name].line.error(f"the uniform {name} is given {_FREED}")
                texture.use(next_unit)
                value, next_unit = next_unit, next_unit + 1
            elif type(value) is np.ndarray:
                value = value.tobytes()
            if self._sent.get(name) == value:
                continue
            try:
                if isinstance(value, bytes):  # the compiler cuts an array after the last member that is used
                    uniform.write(value[: uniform.array_length * uniform.element_size])
                else:
                    uniform.value = value
            except (struct.error, TypeError, moderngl.Error):
                raise self._wrong_type(name, values[name]) from None
            self._sent[name] = value

    def _check_names(self, names: tuple[str, ...]) -> None:
        """Raises for a misspelt or forgotten uniform, which GL itself would silently leave at zero."""
        file = self.fragment.lines[0].file
        if misspelt := set(names) - self.declared.keys():
            raise ShaderError(file, None, str(unknown("uniform", min(misspelt), self.declared)))
        if forgotten := self._active.keys() - names:
            raise ShaderError(file, None, f"the uniform {min(forgotten)} is given no value")
        self._checked.add(names)

    def _wrong_type(self, name: str, value: object) -> ShaderError:
        glsl_type, line = self.declared[name]
        given = "a texture" if type(value) in _SAMPLED_TYPES else quoted(value)
        return line.error(f"the uniform {name} cannot be a {glsl_type}, since it is given {given}")


class Pass:
    """A program and its geometry.

    A `strict` pass must be given every uniform that it uses, and none that it does not declare.
    Library passes are strict. An effect's are not, since Bindings checks their uniforms.
    """

    def __init__(
        self,
        ctx: moderngl.Context,
        source: PassSource,
        strict: bool = False,
        hooks: Sequence[Hook] = (),
        watches: bool = True,
    ) -> None:
        """While the caller keeps anything in `hooks`, every draw goes through the last of them.

        Unless it `watches`, the shader's calls of `watch` do nothing.
        """
        stages = source.vertex, source.fragment
        vertex, fragment = (with_watch(stage) if calls_watch(stage) else stage for stage in stages)
        if calls_watch(vertex):
            warn_once(f"{vertex.file}: watch shows only a fragment shader's values; hand this one on to that")
        self.source, self._ctx, self._strict, self._hooks = source, ctx, strict, hooks
        self._flags = moderngl.PROGRAM_POINT_SIZE if source.primitive == moderngl.POINTS else moderngl.NOTHING
        program, self._attributes = Program(ctx, vertex, fragment), source.attributes.split()
        self._instances = ctx.buffer(reserve=16, dynamic=True) if self._attributes else None
        self._attach(program)
        self.watcher: Pass | None = None  # the build that draws what the shader gives to `watch`
        if watches and calls_watch(fragment):
            self.watcher = Pass(ctx, source._replace(fragment=showing_watched(fragment)), watches=False)
            program.used |= self.watcher.program.used

    def _attach(self, program: Program) -> None:
        self.program = program
        layout = " ".join("4f" for _ in self._attributes) + "/i"  # vec4s that advance once an instance
        content = [(self._instances, layout, *self._attributes)] if self._instances else []
        self._array = self._ctx.vertex_array(program.gl, content, skip_errors=True)

    def replace(self, program: Program) -> None:
        """Swaps in a program that was compiled from edited files, and frees the old one."""
        self._array.release()
        self.program.gl.release()
        self._attach(program)

    def __call__(self, destination: Destination, /, **uniforms: Any) -> None:
        """Overwrites the destination."""
        self.draw(destination, uniforms)

    def draw(
        self,
        destination: Destination,
        uniforms: Mapping[str, Any],
        blend: Blend | None = None,
        instances: NDArray[Any] | None = None,
        vertices: int | None = None,
    ) -> None:
        """Draws once, or one shape for each row of `instances`. `vertices` replaces the source's count.

        A ping-pong destination may be a uniform too: the pass then reads the old contents and writes the new.
        With a `blend` it is drawn on in place, so the pass must not read it.
        """
        if instances is not None and self._instances:
            if not len(instances):
                return
            data = np.ascontiguousarray(instances, "f4")
            self._instances.orphan(data.nbytes)
            self._instances.write(data)
        self.program.send(uniforms, self._strict)  # binds a ping-pong's front, which holds the old contents
        if isinstance(destination, PingPong):
            if not blend:
                destination.swap()
            destination = destination.front
        framebuffer = destination.framebuffer if isinstance(destination, Target | Masked) else destination
        if type(framebuffer.mglo) is moderngl.InvalidObject:
            raise ShaderError(self.source.fragment.file, None, f"it draws into {_FREED}")
        framebuffer.use()
        flags = self._flags
        if blend:
            flags |= moderngl.BLEND
            self._ctx.blend_func = blend
        if isinstance(destination, Mask | Masked):
            flags |= moderngl.DEPTH_TEST
            self._ctx.depth_func = "1" if isinstance(destination, Mask) else "<="  # "1" is GL_ALWAYS
        self._ctx.enable_only(flags)
        render = partial(
            self._array.render,
            self.source.primitive,
            self.source.vertices if vertices is None else vertices,
            instances=1 if instances is None else len(instances),
        )
        if self._hooks:
            self._hooks[-1](Draw(self, framebuffer, uniforms, blend, instances, render))
        else:
            render()

    def release(self) -> None:
        for owned in (self._array, self.program.gl, self._instances, self.watcher):
            if owned:
                owned.release()


def _unsigned(value: float) -> int:
    return max(int(value), 0)


def as_type(value: Any, glsl_type: str) -> Any:
    """Converts a value to the type that a shader declared: it casts numbers, and cuts or pads vectors."""
    if glsl_type.endswith("]") or glsl_type.startswith("mat"):
        is_whole = glsl_type[0] in "iub"  # int, uint, bool, and their vectors
        return np.array(value).astype("i8").astype("i4") if is_whole else np.array(value, "f4")
    convert: Any = {"i": int, "u": _unsigned, "b": bool}.get(glsl_type[0], float)
    if "vec" not in glsl_type:
        return convert(value)
    return tuple(map(convert, (*value, 0, 0)[: int(glsl_type[-1])]))
