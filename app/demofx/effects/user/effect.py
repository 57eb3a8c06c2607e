"""Runs a user's shader."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import moderngl
import numpy as np

from demofx import limits
from demofx.clock import SECOND
from demofx.effects.base import HD_STEP, HD_TICK, Effect, Look, Stage
from demofx.effects.user.dialect import safe_name
from demofx.effects.user.expressions import side_length
from demofx.effects.user.inputs import Mouse, Triggers, date_at
from demofx.effects.user.shader import START_DATE, Moment, Step, UserShader
from demofx.errors import InputError, located
from demofx.gl.context import longest_side
from demofx.gl.passes import Destination, Pass, Program
from demofx.gl.source import load_source
from demofx.gl.targets import Frame, PingPong
from demofx.params import OWN_FRAME, Image, Trigger, Values
from demofx.sizes import Size, check_size
from demofx.sources.clip import Pixels
from demofx.sources.media import open_clip

_OWN_FRAME_STEP = Step("previous frame", persistent=True, floating=True)


def _own_frame_channels(values: Values) -> set[str]:
    return {name for name, value in values.items() if isinstance(value, str) and value == OWN_FRAME}


@dataclass(frozen=True, kw_only=True)
class ShaderLook(Look):
    shader: UserShader

    @classmethod
    def of(cls, shader: UserShader) -> "ShaderLook":
        return cls(partial(ShaderEffect, shader), shader.summary, shader.params, shader=shader)


class ShaderEffect(Effect):
    """Passes that keep something run 60 times a second. Otherwise all are run for each picture."""

    def __init__(self, shader: UserShader, stage: Stage) -> None:
        super().__init__(stage)
        self._passes: list[Pass] = []
        self._mouse, self._triggers = Mouse(), Triggers()
        self._covered: dict[str, object] = {}
        self._take_up(shader, self.values)
        self._fire(frozenset(self.values), -1)
        if self.feedback:
            self.tick(0)

    def _take_up(self, shader: UserShader, values: Values) -> None:
        """Compiles a shader and loads its images. Nothing changes unless all of it works."""
        own_frame = _own_frame_channels(values)
        steps = (_OWN_FRAME_STEP,) if own_frame else shader.steps
        self._buffer_sizes(shader, steps, values)
        tables = {name: self._imported(shader, file) for name, file in shader.imported.items()}
        tables |= {
            name: np.full((2, samples, 4), [level] * 3 + [1], "f4")
            for name, (samples, level) in shader.silent.items()
        }
        with ExitStack() as undo:
            passes = []
            for index, step in enumerate(steps):
                passes.append(self._compile(shader, index, "to_buffer" if step.target else "to_frame"))
                undo.callback(passes[-1].release)
            undo.pop_all()
        self.release()
        self._shader, self._steps, self._passes, self._own_frame = shader, steps, passes, own_frame
        for name in self.gpu.buffers.keys() - {f"buffer {step.target}" for step in steps}:
            self.gpu.discard(name)
        self._covered.clear()
        self._tables = {name: self.gpu.table(f"image {name}", table) for name, table in tables.items()}
        self.feedback = any(step.persistent for step in steps)

    def _imported(self, shader: UserShader, file: Path) -> Pixels:
        with located(shader.path), closing(open_clip(file, longest_side=longest_side(self.gpu.ctx))) as clip:
            return clip.frame_at(0)[::-1]

    def _compile(self, shader: UserShader, index: int, entry: str) -> Pass:
        version = load_source("user/version.glsl")
        fragment = version + load_source(f"user/{entry}.glsl") + shader.fragment(index)
        return Pass(self.gpu.ctx, Program(self.gpu.ctx, version + shader.vertex(index), fragment), vertices=4)

    def _buffer_sizes(self, shader: UserShader, steps: tuple[Step, ...], values: Values) -> dict[Step, Size]:
        variables = values | {"WIDTH": self.stage.size[0], "HEIGHT": self.stage.size[1]}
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

    def reload(self, look: Look, values: Values) -> None:
        assert isinstance(look, ShaderLook)
        self._take_up(look.shader, values)

    def change(self, names: frozenset[str], time: int) -> None:
        if _own_frame_channels(self.values) != self._own_frame:
            self._take_up(self._shader, self.values)
        self._fire(names, time)

    def _fire(self, names: frozenset[str], time: int) -> None:
        for param in self._shader.params:
            if isinstance(param, Trigger) and param.name in names and self.values[param.name]:
                self._triggers.fire(param.name, time)
                self.values[param.name] = False

    def point(self, x: float, y: float, down: bool, time: int) -> None:
        self._mouse.point(x, y, down, time)

    def _image(self, param: Image) -> moderngl.Texture:
        """Filters take their input to be as large as the picture, as it is in a video mixer."""
        picture, size = self.stage.pictures[param.name], self.stage.size
        if param.name not in self._shader.filtered or picture.texture.size == size:
            return picture.texture
        target = self.gpu.target(f"image {param.name}", size, dtype="f1")
        if self._covered.get(param.name) != (picture.version, size):
            self._covered[param.name] = picture.version, size
            wider = picture.texture.width / picture.texture.height / self.stage.aspect
            shown = min(1 / wider, 1), min(wider, 1)
            self.gpu.shader("user/cover.frag")(target, source=picture.texture, shown=shown)
        return target.texture

    def _buffers(self) -> dict[str | None, PingPong]:
        return {
            step.target: self.gpu.ping_pong(
                f"buffer {step.target}", size, dtype="f4" if step.floating else "f1"
            )
            for step, size in self._buffer_sizes(self._shader, self._steps, self.values).items()
        }

    def _run(
        self, index: int, destination: Frame | PingPong, buffers: dict[str | None, PingPong], span: range
    ) -> None:
        """`span` is the time from the frame before to this one."""
        shader, frame, seconds = self._shader, span.stop // HD_TICK, span.stop / SECOND
        textures = {param.name: self._image(param) for param in shader.params if isinstance(param, Image)}
        textures |= self._tables | {name: buffer.texture for name, buffer in buffers.items() if name}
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
            HD_STEP if frame else 0.0,
            frame,
            date_at(self.values.get(START_DATE.name, START_DATE.default), seconds),
            self._mouse.uniform(destination.size, span),
            textures,
        )
        # Files give such a point's default as fractions, and hosts multiply it out.
        points = {
            name: tuple(np.multiply(self.values[name], self.stage.size))
            for name in shader.pixel_points
            if max(self.values[name]) <= 1
        }
        inputs = {
            safe_name(name): value for name, value in (self.values | triggers | points | textures).items()
        }
        if not shader.covers_frame:
            self._blank(destination)
        self._passes[index](destination, **shader.uniforms(moment) | inputs | self._finish)

    @property
    def _finish(self) -> Values:
        return {"fx_ignores_alpha": self._shader.ignores_alpha, "fx_transparent": self.stage.alpha}

    def _blank(self, destination: Destination) -> None:
        if isinstance(destination, PingPong):
            destination.back.framebuffer.clear()
        else:
            self.gpu.shader("user/blank.frag")(destination, **self._finish)

    def tick(self, time: int) -> None:
        self._fill(self._buffers(), range(time - HD_TICK, time))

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

    def draw(self, time: int) -> Frame:
        buffers, span = self._buffers(), range(self.stage.last_frame, time)
        if not self.feedback:
            self._fill(buffers, span)
        frame, last = self.gpu.frame("frame", self.stage.size), self._steps[-1]
        if last.target:
            self.gpu.shader("user/show.frag")(frame, source=buffers[last.target], **self._finish)
        else:
            self._run(len(self._steps) - 1, frame, buffers, span)
        return frame

    @property
    def files(self) -> set[Path]:
        compiled = {file for one in self._passes for file in one.program.files}
        return compiled | set(self._shader.imported.values())

    def release(self) -> None:
        while self._passes:
            self._passes.pop().release()
