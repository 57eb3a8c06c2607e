"""A shader program, and one call that runs it."""

from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx.gl import relay
from demofx.gl.source import Source
from demofx.gl.targets import Frame, PingPong, Target, texture_of

Destination = Target | PingPong | moderngl.Framebuffer
_BUFFERS = {Target, Frame, PingPong, moderngl.Texture}


class Program:
    """A compiled pair of shaders that remembers its uniforms and sends only those that change."""

    def __init__(self, ctx: moderngl.Context, vertex: Source, fragment: Source) -> None:
        try:
            self.gl = ctx.program(vertex_shader=vertex.text, fragment_shader=fragment.text)
        except moderngl.Error as error:
            log = str(error)
            raise (vertex if "vertex_shader" in log else fragment).explain(log) from None
        self.files = vertex.files | fragment.files
        members = {name.removeprefix(relay.PREFIX): self.gl[name] for name in self.gl}
        self._uniforms = {name: one for name, one in members.items() if isinstance(one, moderngl.Uniform)}
        self._sent: dict[str, object] = {}

    def uses(self, uniform: str) -> bool:
        return uniform in self._uniforms

    def send(self, values: dict[str, Any]) -> None:
        sent, unit = self._sent, 0
        for name, value in values.items():
            if name not in self._uniforms:  # the compiler drops uniforms that are not used
                continue
            if type(value) in _BUFFERS:
                texture_of(value).use(unit)
                value, unit = unit, unit + 1
            elif type(value) is np.ndarray:
                value = value.tobytes()
            if sent.get(name) != value:
                sent[name] = value
                _write(self._uniforms[name], value)


def _write(uniform: Any, value: object) -> None:
    if isinstance(value, bytes):  # the compiler cuts an array after the last member that is used
        uniform.write(value[: uniform.array_length * uniform.element_size])
    else:
        uniform.value = value


class Pass:
    """Draws a triangle strip: by default the one triangle that covers the target.

    `attributes` names the vec4s that make up one instance of `add`.
    """

    def __init__(
        self, ctx: moderngl.Context, program: Program, vertices: int = 3, attributes: str = ""
    ) -> None:
        self._ctx = ctx
        self._vertices = vertices
        self._attributes = attributes.split()
        self._instances = ctx.buffer(reserve=16, dynamic=True) if attributes else None
        self._attach(program)

    def _attach(self, program: Program) -> None:
        self.program = program
        layout = " ".join("4f" for _ in self._attributes) + "/i"
        content = [(self._instances, layout, *self._attributes)] if self._instances else []
        self._array = self._ctx.vertex_array(program.gl, content, skip_errors=True)

    def replace(self, program: Program) -> None:
        self._array.release()
        self.program.gl.release()
        self._attach(program)

    def __call__(self, destination: Destination, /, **uniforms: Any) -> None:
        """Replaces what the destination holds. A ping-pong buffer is swapped afterwards."""
        self.program.send(uniforms)
        if isinstance(destination, PingPong):
            destination.swap()
            destination = destination.front
        (destination.framebuffer if isinstance(destination, Target) else destination).use()
        self._ctx.enable_only(moderngl.NOTHING)
        self._array.render(moderngl.TRIANGLE_STRIP, self._vertices)

    def add(self, buffer: PingPong, instances: NDArray[Any], /, **uniforms: Any) -> None:
        """Adds one shape for each row of `instances` to what the buffer holds, in a single draw."""
        assert self._instances is not None
        if not len(instances):
            return
        data = np.ascontiguousarray(instances, "f4")
        self._instances.orphan(data.nbytes)
        self._instances.write(data)
        self.program.send(uniforms)
        buffer.front.framebuffer.use()
        self._ctx.enable_only(moderngl.BLEND)
        self._ctx.blend_func = moderngl.ONE, moderngl.ONE
        self._array.render(moderngl.TRIANGLE_STRIP, self._vertices, instances=len(data))

    def release(self) -> None:
        self._array.release()
        self.program.gl.release()
        if self._instances:
            self._instances.release()
