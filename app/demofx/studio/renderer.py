"""`Renderer`, the class that programs use. Its public names are just those that docs/python.md describes."""

import io
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.clock import Seconds, flicks
from demofx.core.effect.driver import Driver
from demofx.core.effect.effect import Conditions
from demofx.core.effect.inputs import Key, Pointer
from demofx.core.effect.output import converted, for_a_file, present, read_pixels, resampled
from demofx.core.effect.params import Values, finite
from demofx.core.effect.probes import WATCH
from demofx.core.effect.strokes import Strokes
from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import run_to_end
from demofx.core.gl.context import longest_side
from demofx.core.gl.shaders import Shaders
from demofx.core.paths import StrPath
from demofx.core.sizes import Size, check_size, parse_size, scaled
from demofx.studio.engine.compile_ahead import layer_passes, output_passes, passes_within
from demofx.studio.engine.loader import Loader
from demofx.studio.engine.node import Node
from demofx.studio.engine.player import Player
from demofx.studio.gl_tools import HANDED_OUT
from demofx.studio.guard import ContextGuard
from demofx.studio.notebook import Clip, record_clip
from demofx.studio.opening.library import Library
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import QUALITY, SCALE, length_of_show, load_among
from demofx.studio.opening.sounds import Sounds, with_samples_in_a_file
from demofx.studio.opening.trial import Trial
from demofx.studio.show.events import KEY_CODE, POINTER_ID, Cue
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import SHOW_SCHEMA

DEFAULT_SIZE = (1920, 1080)

AnyRenderer = TypeVar("AnyRenderer", bound="Renderer")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def in_its_context(
    method: Callable[Concatenate[AnyRenderer, Arguments], Result],
) -> Callable[Concatenate[AnyRenderer, Arguments], Result]:
    """Runs a method with the renderer's context current, and puts a borrowed context's state back."""

    @wraps(method)
    def visit(self: AnyRenderer, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        with self._guard.visit():
            return method(self, *arguments, **named)

    return visit


class Renderer:
    """Draws an effect or a show. The picture depends on the scene, the events, the sound and the time alone.

    `effect` is a built-in name, a shader's own text, or the path of an effect's folder, a preset, a show, a
    take or a shader. The options are those of the command line. `driver` is a class of one's own, to run that
    folder. Without `ctx` it makes a headless context, on `device` or else on the best there is.
    """

    def __init__(
        self,
        effect: StrPath | Show,
        *,
        ctx: moderngl.Context | None = None,
        device: int | None = None,
        driver: type[Driver] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._open(effect, ctx, device, driver, options)

    def _open(
        self,
        effect: StrPath | Show,
        ctx: moderngl.Context | None,
        device: int | None,
        driver: type[Driver] | None,
        options: Options,
        sounds: Sounds | None = None,
        is_live: bool = False,
    ) -> Show:
        """Returns the show as it was opened, with the options laid over it."""
        library, (options, samples) = Library(driver, effect), with_samples_in_a_file(options)
        show = load_among(effect, None, options, library)
        self._transparent = options.get("alpha", False)
        self._conditions = Conditions(
            quality=str(QUALITY.parse(options.get("quality") or "full")), is_live=is_live
        )
        self._compiled_for: object = None  # see `_compile_ahead`
        self._compiled_outputs: set[tuple[Size | None, bool]] = set()
        self._guard = guard = ContextGuard(self, ctx, device, is_guest=not is_live)
        self._has_own_context = not ctx
        with guard.visit(), ExitStack() as undo:
            undo.callback(guard.close)
            guard.cleanup.enter_context(samples)
            self._check_textures(getattr(part, "pixels", None) for part in show.scene.nested())
            self._gpu = BufferPool(Shaders(guard.ctx))
            guard.cleanup.callback(self._gpu.shader.release)
            guard.cleanup.callback(self._gpu.release)
            self.resize(show.size_or(DEFAULT_SIZE), options.get("scale", 1))
            sounds = sounds or guard.cleanup.enter_context(closing(Sounds()))
            self._loader = Loader(self._gpu.shader, self._conditions, _trace_path)
            self._new_player = partial(
                Player,
                replace(show, length=length_of_show(show)),
                library,
                self._loader,
                self._conditions,
                self._transparent,
                sounds.open,
            )
            self._running = guard.cleanup.enter_context(ExitStack())
            self._start()
            Trial(self._player.mixer, library).run(show)
            self._player.advance_to(self._player.time)  # applies the events at time 0
            undo.pop_all()
        return show

    def _start(self, loop: range | None = None) -> None:
        """Starts the show from its beginning, or from before that to lead up to a `loop`."""
        self._running.close()
        self._player = self._new_player(loop)
        self._running.callback(self._player.release)

    def _check_textures(self, values: Iterable[object]) -> None:
        for value in values:
            is_foreign = isinstance(value, moderngl.Texture) and value.ctx is not self._guard.ctx
            if is_foreign and self._has_own_context:
                raise InputError("that texture belongs to another context; give the renderer that as its ctx")

    @in_its_context
    def advance(self, seconds: Seconds) -> None:
        """Moves time on. Thirty steps of 1/30 are exactly one second."""
        self._player.advance_to(self._player.time + flicks(seconds))

    @in_its_context
    def set(self, values: Values | None = None, /, **named: object) -> None:
        """Changes values by address, from now on: all of them, or none if one is wrong."""
        self._check_textures((given := {**(values or {}), **named}).values())
        self._player.send(given)

    @in_its_context
    def pointer(self, x: float, y: float, down: bool = False, id: int = 0) -> None:
        """Moves a pointer to fractions of the output, from its top left. Each hand has an `id` of its own."""
        with located("pointer"):
            self._player.send(pointer=Pointer(finite(x), finite(y), bool(down), POINTER_ID.parse(id)))

    @in_its_context
    def key(self, code: int, down: bool = True) -> None:
        """Presses or lets go of a key, by a browser's keyCode, for a shader that reads the keyboard."""
        with located("key"):
            self._player.send(key=Key(KEY_CODE.parse(code), bool(down)))

    @in_its_context
    def cue(self, number: int, fade: float | None = None) -> None:
        """Brings on one of a show's scenes, counted from 1, over `fade` seconds or the show's own."""
        with located("fade"):
            fade = None if fade is None else SHOW_SCHEMA.params["fade"].parse(fade)
        self._player.send(cue=Cue(number, fade=fade))

    @in_its_context
    def resize(self, size: Size | str, scale: float | None = None) -> None:
        """Changes the output size, and keeps what is on screen. Effects draw at `scale` times that size."""
        longest = longest_side(self._guard.ctx)
        size = check_size(parse_size(size), longest)
        with located("scale"):
            scale = self._scale if scale is None else SCALE.parse(scale)
            drawn_size = check_size(scaled(size, scale), longest)
        self._scale: float = scale
        self._conditions.size, self._conditions.output_size = drawn_size, size

    def live(self, address: str) -> Any:
        """A value as its keyframes and its formula have it now."""
        player = self._player
        holder, param = player.show.find(address)
        if param.name not in holder.values:
            raise InputError(f"{address} can only be set")
        modulation = player.show_modulation
        if holder is not player.show.parameters:
            node = player.mixer.node_at(player.show.full_address(address))
            modulation = node.modulation if isinstance(holder, Scene) else node.placement or node.modulation
        if param.name in holder.motions:
            modulation.preview(player.time)
        return modulation.values[param.name]

    @in_its_context
    def read(self, bits: int = 8) -> NDArray[np.uint8] | NDArray[np.uint16]:
        """The picture as RGBA, (height, width, 4), top row first. With 10 or 16 bits it spans a uint16."""
        if bits not in (8, 10, 16):
            raise InputError(f"a picture has 8, 10 or 16 bits a channel, not {quoted(bits)}")
        return read_pixels(self._encoded(int(bits)))

    @in_its_context
    def show(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draws the picture over a framebuffer's viewport. What is there shows through a transparent one."""
        present(self._gpu, self._player.draw(), framebuffer, self._transparent)
        self._compile_ahead(framebuffer.viewport[2:], for_file=False)

    @in_its_context
    def texture(self) -> moderngl.Texture:
        """The picture where it lies on the GPU: linear, premultiplied, and good until the next call."""
        frame = resampled(self._gpu, self._player.draw(), self._conditions.output_size)
        picture = converted(self._gpu, "texture", frame)
        picture.texture.filter, picture.texture.extra = (moderngl.LINEAR,) * 2, None  # its mipmaps may be old
        HANDED_OUT[picture.texture] = picture.alpha
        self._compile_ahead()
        return picture.texture

    def _encoded(self, bits: int) -> moderngl.Texture:
        size = self._conditions.output_size
        texture = for_a_file(
            self._gpu, resampled(self._gpu, self._player.draw(), size), self._transparent, bits
        )
        self._compile_ahead(size, for_file=True)
        return texture

    def _compile_ahead(self, size: Size | None = None, for_file: bool = False) -> None:
        """Call this after a frame. It works only when an effect, the scene, the size or the quality is new.

        `size` is that of the screen or the file, if the frame went to one.
        """
        mixer, conditions = self._player.mixer, self._conditions
        state = self._loader.taken, mixer.scenes.current, conditions.size, conditions.quality
        if state != self._compiled_for:
            self._compiled_for, self._compiled_outputs = state, set()
        if (size, for_file) not in self._compiled_outputs:  # one frame may go to a window and to a projector
            self._compiled_outputs.add((size, for_file))
            passes = [*passes_within(mixer.scenes.current), *passes_within(mixer.overlay)]
            if mixer.overlay.layers:
                passes += layer_passes(mixer.scenes.current.stages)
            if size:
                passes += output_passes(
                    mixer.scenes.current, size, TRANSPARENT=self._transparent, FILE=for_file
                )
            run_to_end(self._gpu.shader.compile_ahead(passes))

    @in_its_context
    def map(self, name: str) -> NDArray[np.float32]:
        """A copy of one of the maps inside an effect, top row first. A part's are named by its address."""
        node, own_name = self._node_with(name)
        if not ((found := node.effect.maps().get(own_name)) and found.is_state):
            if node.scene.definition.engine_inputs:  # a filter has its input only as the whole is drawn
                self._player.draw()
            node.draw(self._player.time)
        if not (found := node.instance.map(own_name)):
            if own_name == WATCH:
                raise InputError("there is no map 'watch', since no pass that has run calls watch(x)")
            nodes = self._player.mixer.walk()
            raise unknown("map", name, [prefix + own for prefix, part in nodes for own in part.instance.maps])
        return found.read()

    def _node_with(self, address: str) -> tuple[Node, str]:
        """The innermost node that an address leads into, and what is left of the address."""
        nodes = dict(self._player.mixer.walk())
        prefix = max((prefix for prefix in nodes if address.startswith(prefix)), key=len)
        return nodes[prefix], address.removeprefix(prefix)

    def clip(self, seconds: Seconds = 2, fps: float = 30) -> Clip:
        """Moves time on, and gives what happened meanwhile as something that a notebook plays."""
        return record_clip(self.read, self.advance, seconds, fps)

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        PIL.Image.fromarray(self.read()).save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()

    def close(self) -> None:
        """Frees its GL objects, and its context if it made that."""
        self._guard.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _trace_path(path: Any, font: str) -> Strokes:
    from demofx.studio.sources.strokes import trace_path  # a leaf is loaded only when it is used

    return trace_path(path, font)
