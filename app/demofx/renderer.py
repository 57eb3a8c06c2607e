"""The engine's public front. The window, the exporter and the tests all drive a Renderer."""

import io
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from functools import partial, reduce, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.clock import TICK, Seconds, flicks
from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.events import KEY_CODE, POINTER_ID, Cue, Key, Pointer
from demofx.core.modulation import Modulation
from demofx.core.params import Values, finite
from demofx.core.paths import StrPath
from demofx.core.scene import Scene
from demofx.core.setting import STILL
from demofx.core.show import Show
from demofx.core.show_params import PREFIX, SHOW_SCHEMA
from demofx.core.sizes import Size, check_size, parse_size, scaled
from demofx.core.sound import Sound
from demofx.effects.driver import Driver
from demofx.effects.effect import Conditions
from demofx.effects.frames import HANDED_OUT, Frame
from demofx.effects.loader import Loader
from demofx.engine import output
from demofx.engine.engine import Engine
from demofx.engine.looping import rehearse
from demofx.engine.preparation import Preparation
from demofx.engine.scenes import WARM_UP
from demofx.gl.context import longest_side
from demofx.gl.gpu import Gpu
from demofx.gl.guard import ContextGuard
from demofx.gl.shaders import Shaders
from demofx.gl.targets import Buffer
from demofx.notebook import Clip, record_clip
from demofx.opening.library import Library
from demofx.opening.options import Options
from demofx.opening.overrides import QUALITY, SCALE, length_of_show, load_among
from demofx.opening.samples import with_samples_in_a_file
from demofx.opening.sounds import Sounds
from demofx.opening.trial import Trial

__all__ = ["DEFAULT_SIZE", "WARM_UP", "Preparation", "Renderer"]

DEFAULT_SIZE = (1920, 1080)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _parse_bits(bits: object) -> int:
    if bits not in (8, 10, 16):
        raise InputError(f"a picture has 8, 10 or 16 bits a channel, not {quoted(bits)}")
    return int(bits)


def _visiting(
    method: Callable[Concatenate["Renderer", Arguments], Result],
) -> Callable[Concatenate["Renderer", Arguments], Result]:
    """It runs in the renderer's context, and leaves a caller's state as it was."""

    @wraps(method)
    def visit(self: "Renderer", /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        with self.visit():
            return method(self, *arguments, **named)

    return visit


class Renderer:
    """Its picture depends on the scene, the events and the time, and on nothing else.

    `effect` is a built-in name, or the path of an effect's folder, a preset, a take or a shader,
    or a shader's own text. The options
    are those of the command line. `driver` is a class of one's own, to run that folder.
    `loop` fits the motion to that many seconds where the effect can. Without `ctx` it makes a
    headless context of its own, on `device` or the best there is. `sounds` may have its sound open already.
    With `loop_start` a loop that does not fit is led up to instead, from before time 0.
    One that `is_live` spends longer on its first frames, so that no later one waits for a compiler,
    and has its context to itself.
    """

    def __init__(
        self,
        effect: StrPath | Show,
        *,
        loop: Seconds | None = None,
        ctx: moderngl.Context | None = None,
        device: int | None = None,
        loop_start: int | None = None,
        sounds: Sounds | None = None,
        driver: type[Driver] | None = None,
        is_live: bool = False,
        **options: Unpack[Options],
    ) -> None:
        library, (options, samples) = Library(driver, effect), with_samples_in_a_file(options)
        self.opened = show = load_among(effect, None, options, library)
        self.transparent = options.get("alpha", False)
        self._conditions = Conditions(is_live=is_live)
        self.quality = options.get("quality") or "full"
        self._guard = guard = ContextGuard(self, ctx, device, is_guest=not is_live)
        self.ctx, self._has_own_context = guard.ctx, not ctx
        with guard.visit(), ExitStack() as undo:
            undo.callback(guard.close)
            guard.cleanup.enter_context(samples)
            self._check_textures(getattr(part, "pixels", None) for part in show.scene.nested())
            self.gpu = Gpu(Shaders(self.ctx))
            guard.cleanup.callback(self.gpu.shader.release)
            guard.cleanup.callback(self.gpu.release)
            self.resize(show.size_or(DEFAULT_SIZE), options.get("scale", 1))
            sounds = sounds or guard.cleanup.enter_context(closing(Sounds()))
            self._open = partial(
                Engine,
                replace(show, length=length_of_show(show)),
                library,
                Loader(self.gpu.shader, partial(getattr, self._conditions, "sharp_size")),
                self._conditions,
                self.transparent,
                sounds.open,
            )
            self._running = guard.cleanup.enter_context(ExitStack())
            self._start()
            Trial(self._engine, library).run(show)
            if loop and flicks(loop):
                self._prepare_loop(flicks(loop), loop_start)
            self.advance_to(self.time)
            undo.pop_all()

    def enter(self) -> None:
        """Makes its context the current one, as its own methods do. For a caller that uses `player`."""
        self._guard.enter()

    def visit(self) -> AbstractContextManager[None]:
        """The same, and a borrowed context's state is put back at its end."""
        return self._guard.visit()

    def _check_textures(self, values: Iterable[object]) -> None:
        for value in values:
            if isinstance(value, moderngl.Texture) and self._has_own_context and value.ctx is not self.ctx:
                raise InputError("that texture belongs to another context; give the renderer that as its ctx")

    def _start(self, led_up_to: range | None = None) -> None:
        self._running.close()
        self._engine = self._open(led_up_to)
        self._running.callback(self._engine.release)
        self.player, self.mixer = self._engine.player, self._engine.mixer

    def _prepare_loop(self, length: int, start: int | None) -> None:
        span = range(start or 0, (start or 0) + length)
        fits, rehearsal = self._fits(span), None
        if fits and self.sound:
            fits = bool(rehearsal := rehearse(self.player, self._every_modulation(), span))
        self._conditions.loop = length if fits else None
        self._start(None if fits or start is None else span)
        if rehearsal:
            rehearsal.apply(self.player, self._every_modulation())

    def _fits(self, loop: range) -> bool:
        nodes = [node for _, node in self.mixer.walk()]
        is_moved_otherwise = any(node.effect.moves for node in nodes[1:]) or self.opened.events
        if is_moved_otherwise or self.mixer.node.has_feedback or not self.scene.look.fits_loops:
            return False
        self.draw()  # shows which values are rates
        return all(modulation.closes(loop) for modulation in self._every_modulation().values())

    def _every_modulation(self) -> dict[str, Modulation]:
        return {PREFIX: self.player.show_modulation} | self._modulations()

    def _modulations(self) -> dict[str, Modulation]:
        """By the start of their addresses."""
        walk = self.mixer.walk()
        return {prefix + inner: one for prefix, node in walk for inner, one in node.modulations().items()}

    @property
    def sound(self) -> Sound | None:
        return self.player.sound

    @property
    def scene(self) -> Scene:
        return self.player.show.scene

    @property
    def time(self) -> int:
        """In flicks."""
        return self.player.time

    @property
    def values(self) -> Values:
        """By address, as keyframes and formulas have them now."""
        modulations = self._modulations().items()
        return {prefix + name: value for prefix, one in modulations for name, value in one.values.items()}

    def live(self, address: str) -> Any:
        """One of `values`, or of the show's own."""
        holder, param = self.player.show.find(address)
        if param.name not in holder.values:
            raise InputError(f"{address} can only be set")
        modulation = self.player.show_modulation
        if holder is not self.player.show.parameters:
            address = self.player.show.full_address(address)
            path = address.removeprefix(PREFIX).split(".")[:-1]
            is_placement = not isinstance(holder, Scene)
            node = self.mixer.overlay.parts[path.pop(0)] if address.startswith(PREFIX) else self.mixer.node
            node = reduce(lambda node, name: node.parts[name], path[:-1] if is_placement else path, node)
            modulation = node.placement if is_placement and node.placement else node.modulation
        if param.name in holder.motions:
            modulation.preview(self.time)
        return modulation.values[param.name]

    def in_force(self, address: str) -> Any:
        """What a control shows: its base, unless keyframes or a formula have taken that over."""
        scene, param = self.player.show.find(address)
        keyframes, formula = scene.motions.get(param.name, STILL)
        return (
            self.live(address)
            if keyframes or (formula and "value" not in formula.words)
            else scene.values.get(param.name)
        )

    def shape_of_layer(self, address: str) -> float | None:
        """Its width over its height, once it has been drawn. It is one of the scene's own, or the show's."""
        group = self.mixer.overlay if address.startswith(PREFIX) else self.mixer.node
        return group.compositor.shapes.get(address.removeprefix(PREFIX))

    @property
    def size(self) -> Size:
        return self._conditions.output_size

    @property
    def quality(self) -> str:
        return self._conditions.quality

    @quality.setter
    def quality(self, quality: str) -> None:
        with located("quality"):
            self._conditions.quality = str(QUALITY.parse(quality))

    @_visiting
    def resize(self, size: Size | str, scale: float | None = None) -> None:
        """What is on screen is kept. A look with a canvas of its own is drawn at the output size."""
        size = check_size(parse_size(size), longest_side(self.ctx))
        with located("scale"):
            scale = self.scale if scale is None else SCALE.parse(scale)
            frame = check_size(scaled(size, scale), longest_side(self.ctx))
        self.scale: float = scale
        self._conditions.size, self._conditions.output_size = frame, size

    @_visiting
    def set(self, values: Values | None = None, /, **named: object) -> None:
        """Changes values by address, from now on: all of them, or none if one is wrong."""
        self._check_textures((given := {**(values or {}), **named}).values())
        self.player.send(given)

    @_visiting
    def pointer(self, x: float, y: float, down: bool = False, id: int = 0) -> None:
        """Moves a pointer to fractions of the output, from its top left. Each hand has an `id` of its own."""
        with located("pointer"):
            self.player.send(pointer=Pointer(finite(x), finite(y), bool(down), POINTER_ID.parse(id)))

    @_visiting
    def key(self, code: int, down: bool = True) -> None:
        """Presses or lets go of a key, by a browser's keyCode, for a shader that reads the keyboard."""
        with located("key"):
            self.player.send(key=Key(KEY_CODE.parse(code), bool(down)))

    @_visiting
    def cue(self, number: int, fade: float | None = None) -> None:
        """Brings on one of a show's scenes, counted from 1, over `fade` seconds or the show's own."""
        with located("fade"):
            fade = None if fade is None else SHOW_SCHEMA.params["fade"].parse(fade)
        self.player.send(cue=Cue(number, fade=fade))

    def advance(self, seconds: Seconds) -> None:
        """Moves time on. Thirty steps of 1/30 are exactly one second."""
        self.advance_to(self.time + flicks(seconds))

    @_visiting
    def advance_to(self, time: int, most_ticks: int | None = None) -> None:
        """To a time in flicks."""
        self.player.advance_to(time, most_ticks)

    def skip_to(self, time: int) -> None:
        """As `advance_to`, but feedback runs only near the end."""
        self.player.pass_over_scenes(time)
        self.advance_to(time, WARM_UP // TICK)

    @_visiting
    def draw(self) -> Frame:
        """The picture at the output size, left on the GPU until the next draw."""
        return output.resampled(self.gpu, self._engine.draw(), self.size)

    @_visiting
    def draw_srgb(self) -> moderngl.Texture | None:
        """The same as opaque sRGB, for a lone shader whose colours come that way."""
        picture = self._engine.draw_srgb() if self._conditions.size == self.size else None
        return picture.texture if picture else None

    @_visiting
    def encoded(self, bits: int = 8) -> moderngl.Texture:
        """The picture as a file holds it, still on the GPU."""
        return output.for_a_file(self.gpu, self.draw(), self.transparent, bits, self._engine.stages)

    @_visiting
    def read(self, bits: int = 8) -> NDArray[np.uint8] | NDArray[np.uint16]:
        """The picture as RGBA, (height, width, 4), top row first. With 10 or 16 bits it spans a uint16."""
        texture = self.encoded(_parse_bits(bits))
        pixels = np.empty((texture.height, texture.width, 4), np.uint8 if bits == 8 else np.uint16)
        texture.read_into(pixels)
        return pixels

    @_visiting
    def show(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draws the picture over a framebuffer's viewport. What is there shows through a transparent one."""
        output.present(self.gpu, self._engine.draw(), framebuffer, self.transparent, self._engine.stages)

    @_visiting
    def texture(self) -> moderngl.Texture:
        """The picture where it lies on the GPU: linear, premultiplied, and good until the next call."""
        picture = output.converted(self.gpu, "texture", self.draw())
        picture.texture.filter, picture.texture.extra = (moderngl.LINEAR,) * 2, None  # its mipmaps may be old
        HANDED_OUT[picture.texture] = picture.alpha
        return picture.texture

    @_visiting
    def map(self, name: str) -> NDArray[np.float32]:
        """A copy of one of the maps inside an effect, top row first. A part's are named by its address."""
        nodes = dict(self.mixer.walk())
        prefix = max((prefix for prefix in nodes if name.startswith(prefix)), key=len)
        node, own_name = nodes[prefix], name.removeprefix(prefix)
        if not ((found := node.effect.maps().get(own_name)) and found.is_state):
            node.draw(self.time)
        if not (found := node.effect.maps().get(own_name)):
            raise unknown("map", name, [start + own for start in nodes for own in nodes[start].effect.maps()])
        return found.read()

    def clip(self, seconds: Seconds = 2, fps: float = 30) -> Clip:
        """Moves time on, and gives what happened meanwhile as something that a notebook plays."""
        return record_clip(self.read, self.advance, seconds, fps)

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        PIL.Image.fromarray(self.read()).save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()

    @property
    def feedback(self) -> bool:
        """Whether reaching a time means running every tick before it."""
        return self.player.needs_ticks

    @property
    def loops_exactly(self) -> bool:
        return self._conditions.loop is not None

    @property
    def buffers(self) -> dict[str, Buffer]:
        """Every image, table and buffer in use. A part's are named by its address."""
        own = {
            prefix + name: buffer
            for prefix, node in self.mixer.walk()
            for name, buffer in {**node.resources.tables, **node.gpu.buffers}.items()
        }
        return own | self.mixer.overlay.gpu.buffers | self.gpu.buffers

    @property
    def reads_keys(self) -> bool:
        return any(node.effect.reads_keys for _, node in self.mixer.walk())

    @property
    def files(self) -> frozenset[Path]:
        """The shaders, includes, images and inner presets behind the picture."""
        loaded = (node.resources.files for root in self.mixer.nodes for _, node in root.walk())
        scenes = *self.player.show.scenes.values(), *(node.scene for node in self.mixer.nodes)
        shows_own = (part.file for part in self.player.show.parameters.parts.values() if part.file)
        return frozenset(self.gpu.shader.files.union(*loaded, *(one.documents for one in scenes), shows_own))

    @property
    def files_version(self) -> object:
        """Cheap to compare. It changes when `files` may have, and not when a slider moves."""
        return (
            [node.resources for _, node in self.mixer.walk()],
            self.mixer.nodes,
            len(self.gpu.shader.programs),
        )

    @_visiting
    def reload(self, saved: frozenset[Path]) -> None:
        """Reads edited files again, keeping time, values and feedback. A broken one changes nothing."""
        if saved & self.gpu.shader.files:
            self.gpu.shader.recompile()
        self.player.reload(saved)

    def close(self) -> None:
        self._guard.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
