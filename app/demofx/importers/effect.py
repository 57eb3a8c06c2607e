"""Runs a user's shader."""

from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import moderngl
import numpy as np

from demofx.core import limits
from demofx.core.clock import SECOND, TICK, TICK_SECONDS
from demofx.core.errors import InputError, located
from demofx.core.events import Pointer
from demofx.core.look import Look
from demofx.core.params import OWN_FRAME, Image, Trigger, Values
from demofx.core.sizes import Size, check_size
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Alpha, Picture
from demofx.gl.context import longest_side
from demofx.gl.passes import Destination, Pass
from demofx.gl.program import Program
from demofx.gl.source import load_source
from demofx.gl.targets import PingPong, Target
from demofx.importers.dialect import safe_name
from demofx.importers.expressions import side_length
from demofx.importers.inputs import Mouse, Triggers, date_at
from demofx.importers.shader import START_DATE, Moment, Step, UserShader
from demofx.sources.clip import Pixels
from demofx.sources.media import open_clip

_OWN_FRAME_STEP = Step("previous frame", persistent=True, floating=True)


def _own_frame_channels(values: Values) -> set[str]:
    return {name for name, value in values.items() if isinstance(value, str) and value == OWN_FRAME}


def look_of(shader: UserShader) -> Look:
    files = shader.fragment(0).files | shader.vertex(0).files
    return Look(
        str(shader.path), shader.summary, shader.params, partial(ShaderEffect, shader), files=frozenset(files)
    )


class ShaderEffect(Effect):
    """Passes that keep something run 60 times a second. Otherwise all are run for each picture."""

    def __init__(self, shader: UserShader, env: Environment) -> None:
        super().__init__(env)
        self._shader, self.files = shader, frozenset(shader.imported.values())
        self._passes: list[Pass] = []
        self._mouse, self._triggers = Mouse(), Triggers()
        self._covered: dict[str, object] = {}
        textures = {name: self._imported(shader, file) for name, file in shader.imported.items()}
        textures |= {
            name: np.full((2, samples, 4), [level] * 3 + [1], "f4")
            for name, (samples, level) in shader.silent.items()
        }
        self._compile_steps()
        self._textures = {name: self.gpu.texture(f"image {name}", one) for name, one in textures.items()}

    def _compile_steps(self) -> None:
        shader, own_frame = self._shader, _own_frame_channels(self.values)
        steps = (_OWN_FRAME_STEP,) if own_frame else shader.steps
        self._buffer_sizes(steps)
        with ExitStack() as undo:
            passes = []
            for index, step in enumerate(steps):
                passes.append(self._compile(shader, index, "to_buffer" if step.target else "to_picture"))
                undo.callback(passes[-1].release)
            undo.pop_all()
        self.release()
        self._steps, self._passes, self._own_frame = steps, passes, own_frame
        self.feedback = any(step.persistent for step in steps)

    def _imported(self, shader: UserShader, file: Path) -> Pixels:
        with located(shader.path), closing(open_clip(file, longest_side=longest_side(self.gpu.ctx))) as clip:
            return clip.frame_at(0)[::-1]

    def _compile(self, shader: UserShader, index: int, entry: str) -> Pass:
        version = load_source("user/version.glsl")
        fragment = version + load_source(f"user/{entry}.glsl") + shader.fragment(index)
        return Pass(
            self.gpu.ctx,
            Program(self.gpu.ctx, version + shader.vertex(index), fragment),
            vertices=4,
            strict=False,
        )

    def _buffer_sizes(self, steps: tuple[Step, ...]) -> dict[Step, Size]:
        shader = self._shader
        variables = self.values | {"WIDTH": self.conditions.size[0], "HEIGHT": self.conditions.size[1]}
        sizes = {}
        for step in filter(lambda step: step.target, steps):
            with located(f"{shader.path}: buffer {step.target}"):
                size = side_length(step.width, variables), side_length(step.height, variables)
                sizes[step] = check_size(size, longest_side(self.gpu.ctx))
        needed = sum(
            2 * width * height * (16 if step.floating else 4) for step, (width, height) in sizes.items()
        )
        if needed > limits.SHADER_BUFFER_BYTES:
            raise InputError(
                f"{shader.path}: its buffers are past the limit of {limits.SHADER_BUFFER_BYTES:,} bytes"
            )
        return sizes

    def start(self) -> None:
        if self.feedback:
            self.tick(0)

    def change(self, time: int) -> None:
        if _own_frame_channels(self.values) != self._own_frame:
            self._compile_steps()
        for name in self.gpu.buffers.keys() - {f"buffer {step.target}" for step in self._steps}:
            if name.startswith("buffer "):
                self.gpu.discard(name)

    def fire(self, trigger: str, time: int) -> None:
        self._triggers.fire(trigger, time)

    def point(self, pointer: Pointer, time: int) -> None:
        self._mouse.point(*pointer, time)

    @property
    def _images(self) -> list[str]:
        params = self._shader.params
        return [one.name for one in params if isinstance(one, Image) and one.name not in self._own_frame]

    def _image(self, name: str) -> moderngl.Texture:
        """Filters take their input to be as large as the picture, as it is in a video mixer."""
        picture, size = self.env.image(name), self.conditions.size
        if name not in self._shader.filtered or picture.texture.size == size:
            return picture.texture
        target = self.gpu.target(f"covering {name}", size, dtype="nu2")
        if self._covered.get(name) != (picture, size):
            self._covered[name] = picture, size
            wider = picture.texture.width / picture.texture.height / self.conditions.aspect
            shown = min(1 / wider, 1), min(wider, 1)
            self.gpu.shader("user/cover.frag")(target, source=picture.texture, shown=shown)
        return target.texture

    def _buffers(self) -> dict[str | None, PingPong]:
        return {
            step.target: self.gpu.ping_pong(
                f"buffer {step.target}", size, dtype="f4" if step.floating else "f1"
            )
            for step, size in self._buffer_sizes(self._steps).items()
        }

    def _run(
        self, index: int, destination: Target | PingPong, buffers: dict[str | None, PingPong], span: range
    ) -> None:
        """`span` is the time from the frame before to this one."""
        shader, frame, seconds = self._shader, span.stop // TICK, span.stop / SECOND
        textures = {name: self._image(name) for name in self._images}
        textures |= self._textures | {name: buffer.texture for name, buffer in buffers.items() if name}
        for name in self._own_frame:
            textures[name] = buffers[_OWN_FRAME_STEP.target].texture
        triggers = {
            param.name: self._triggers.is_on(param.name, span)
            for param in shader.params
            if isinstance(param, Trigger)
        }
        moment = Moment(
            destination.size,
            seconds,
            TICK_SECONDS if frame else 0.0,
            frame,
            date_at(self.values.get(START_DATE.name, START_DATE.default), seconds),
            self._mouse.uniform(destination.size, span),
            textures,
        )
        # Files give such a point's default as fractions, and hosts multiply it out.
        points = {
            name: tuple(np.multiply(self.values[name], self.conditions.size))
            for name in shader.pixel_points
            if max(self.values[name]) <= 1
        }
        inputs = {
            safe_name(name): value for name, value in (self.values | triggers | points | textures).items()
        }
        if not shader.covers_frame:
            self._blank(destination)
        self._passes[index](
            destination, **shader.uniforms(moment) | inputs, fx_ignores_alpha=shader.ignores_alpha
        )

    def _blank(self, destination: Destination) -> None:
        if isinstance(destination, PingPong):
            destination.back.framebuffer.clear()
        else:
            self.gpu.shader("user/blank.frag")(destination, fx_ignores_alpha=self._shader.ignores_alpha)

    def tick(self, time: int) -> None:
        self._fill(self._buffers(), range(time - TICK, time))

    def _fill(self, buffers: dict[str | None, PingPong], span: range) -> None:
        # A temporary buffer that is read before it is drawn is empty, not left over.
        stale = {step.target for step in self._steps if step.target and not step.persistent}
        for index, step in enumerate(self._steps):
            if step.target:
                for name in stale:
                    if self._passes[index].program.uses(safe_name(name)):
                        buffers[name].front.framebuffer.clear()
                self._run(index, buffers[step.target], buffers, span)
                stale.discard(step.target)

    def draw(self, time: int) -> Picture:
        buffers, span = self._buffers(), range(time - self.conditions.elapsed, time)
        if not self.feedback:
            self._fill(buffers, span)
        picture, last = self.gpu.target("picture", self.conditions.size), self._steps[-1]
        if last.target:
            self.gpu.shader("user/show.frag")(
                picture, source=buffers[last.target], fx_ignores_alpha=self._shader.ignores_alpha
            )
        else:
            self._run(len(self._steps) - 1, picture, buffers, span)
        is_exact = all(self.env.image(name).is_exact for name in self._images)
        return Picture(
            picture.texture, Alpha.OPAQUE if self._shader.ignores_alpha else Alpha.COVERAGE, is_exact
        )

    def release(self) -> None:
        while self._passes:
            self._passes.pop().release()
