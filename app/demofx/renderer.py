"""The engine's public front. The window, the exporter and the tests all drive a Renderer."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, Self, Unpack

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.clock import Seconds, flicks
from demofx.core.desk import DESK
from demofx.core.errors import InputError, located, quoted
from demofx.core.events import KEY_CODE, Cue, Key, Pointer
from demofx.core.params import Values, finite
from demofx.core.paths import StrPath
from demofx.core.scene import Scene
from demofx.core.show import Show
from demofx.core.sizes import Size, check_size, parse_size, scaled
from demofx.core.sound import Sound
from demofx.effects.built_in import BUILT_IN
from demofx.effects.effect import Conditions
from demofx.effects.picture import Drawn
from demofx.engine import output
from demofx.engine.engine import Engine
from demofx.engine.node import Node
from demofx.gl.context import longest_side
from demofx.gl.gpu import Gpu
from demofx.gl.shaders import Shaders
from demofx.gl.targets import Buffer
from demofx.library import LIBRARY
from demofx.loading import QUALITY, SCALE, load
from demofx.options import Options
from demofx.owner import Owner

DEFAULT_SIZE = (1920, 1080)


def _parse_bits(bits: object) -> int:
    if bits not in (8, 10, 16):
        raise InputError(f"a picture has 8, 10 or 16 bits a channel, not {quoted(bits)}")
    return int(bits)


def _scenes_in(scene: Scene) -> Iterator[Scene]:
    yield scene
    for part in scene.parts.values():
        yield from _scenes_in(part)


def _scenes_to_come(show: Show) -> Iterator[Scene]:
    """As each key and each event will leave the scene that is on."""
    yield from show.scene.at_each_key(LIBRARY)
    for event in show.events:
        if event.cue or event.values:
            keys = show.scene.event_keys
            show = (show.cued(event.cue)[0] if event.cue else show).changed(event.values or {}, LIBRARY)
            yield show.scene
            if event.cue or show.scene.event_keys.keys() - keys.keys():
                yield from show.scene.at_each_key(LIBRARY)


class Renderer:
    """Its picture depends on the scene, the events and the time, and on nothing else.

    `effect` is a built-in name, or the path of a preset, a take or a shader. The options are those of the
    command line. `loop` fits the motion to that many seconds where the effect can. Without `ctx` it makes a
    headless context of its own, on `device` or the best there is. `sound` is one that is open already.
    """

    def __init__(
        self,
        effect: StrPath | Show,
        *,
        loop: Seconds | None = None,
        ctx: moderngl.Context | None = None,
        device: int | None = None,
        sound: Sound | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.opened = show = load(effect, **options)
        self.transparent = options.get("alpha", False)
        self._conditions = Conditions()
        self.quality = options.get("quality") or "full"
        self._owner = owner = Owner(self, ctx, device)
        self.ctx = owner.ctx
        with ExitStack() as undo:
            undo.callback(owner.close)
            self.gpu = Gpu(Shaders(self.ctx))
            owner.cleanup.callback(self.gpu.shader.release)
            owner.cleanup.callback(self.gpu.release)
            self.resize(show.size_or(DEFAULT_SIZE), options.get("scale", 1))
            if show.audio and not sound:
                from demofx.sound.opening import open_sound

                sound = owner.cleanup.enter_context(closing(open_sound(show.audio)))
            self.sound = sound
            self._engine = engine = Engine(show, LIBRARY, self.gpu, self._conditions, self.transparent, sound)
            owner.cleanup.callback(engine.release)
            self.player, self.mixer = engine.player, engine.mixer
            self.player.take_up(self.player.show)  # builds its transition, or refuses it
            self._try_parts(show)
            if loop and self._fits_loops:
                self._conditions.loop = flicks(loop) or None
            self.advance_to(0)
            undo.pop_all()

    @property
    def _fits_loops(self) -> bool:
        moving_parts = any(node.effect.moves for address, node in self.mixer.node.walk() if address)
        return self.scene.look.fits_loops and not (moving_parts or self.opened.events or self.feedback)

    def _try_parts(self, show: Show) -> None:
        """Builds each scene and image that will be asked for, so that a broken one is refused at once."""
        tried = {*BUILT_IN, *(part.look.effect for part in _scenes_in(show.scene))}
        for scene in _scenes_to_come(show):
            for part in _scenes_in(scene):
                if part.look.effect not in tried and not part.look.fed:
                    tried.add(part.look.effect)
                    Node(part, self.gpu.shader, self._conditions).release()
        for desk in show.desk.at_each_key(LIBRARY):
            self.mixer.follow(replace(self.player.show, desk=desk), 0)

    @property
    def scene(self) -> Scene:
        return self.player.show.scene

    @property
    def time(self) -> int:
        """In flicks."""
        return self.player.time

    @property
    def values(self) -> Values:
        """By address, as keys and formulas have them now."""
        nodes = self.mixer.node.walk()
        return {prefix + name: value for prefix, node in nodes for name, value in node.drive.values.items()}

    def live(self, address: str) -> Any:
        """One of `values`, or of the show's own."""
        scene, param = self.player.show.find(address)
        if param.name not in scene.values:
            raise InputError(f"{address} can only be set")
        if scene is self.player.show.desk:
            drive = self.player.desk_drive
        else:
            drive = reduce(
                lambda node, name: node.parts[name], address.split(".")[:-1], self.mixer.node
            ).drive
        if param.name in scene.motions:
            drive.preview(self.time)
        return drive.values[param.name]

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

    def resize(self, size: Size | str, scale: float | None = None) -> None:
        """What is on screen is kept. A look with a canvas of its own is drawn at the output size."""
        self._owner.enter()
        size = check_size(parse_size(size), longest_side(self.ctx))
        with located("scale"):
            scale = self.scale if scale is None else SCALE.parse(scale)
            drawn = check_size(scaled(size, scale), longest_side(self.ctx))
        self.scale: float = scale
        self._conditions.size, self._conditions.output_size = drawn, size

    def set(self, values: Values | None = None, /, **named: object) -> None:
        """Changes values by address, from now on: all of them, or none if one is wrong."""
        self._owner.enter()
        self.player.send({**(values or {}), **named})

    def pointer(self, x: float, y: float, down: bool = False) -> None:
        """Moves the pointer to fractions of the output, from its top left."""
        self._owner.enter()
        with located("pointer"):
            self.player.send(pointer=Pointer(finite(x), finite(y), bool(down)))

    def key(self, code: int, down: bool = True) -> None:
        """Presses or lets go of a key, by a browser's keyCode, for a shader that reads the keyboard."""
        self._owner.enter()
        with located("key"):
            self.player.send(key=Key(KEY_CODE.parse(code), bool(down)))

    def cue(self, number: int, fade: float | None = None) -> None:
        """Brings on one of a show's scenes, counted from 1, over `fade` seconds or the show's own."""
        self._owner.enter()
        with located("fade"):
            fade = None if fade is None else DESK.params["fade"].parse(fade)
        self.player.send(cue=Cue(number, fade=fade))

    def advance(self, seconds: Seconds) -> None:
        """Moves time on. Thirty steps of 1/30 are exactly one second."""
        self.advance_to(self.time + flicks(seconds))

    def advance_to(self, time: int, most_ticks: int | None = None) -> None:
        """To a time in flicks."""
        self._owner.enter()
        self.player.advance_to(time, most_ticks)

    def draw(self) -> Drawn:
        """The picture at the output size, left on the GPU until the next draw."""
        self._owner.enter()
        return output.resampled(self.gpu, self._engine.draw(), self.size)

    def draw_srgb(self) -> moderngl.Texture | None:
        """The same as opaque sRGB, for a lone shader whose colours come that way."""
        self._owner.enter()
        picture = self._engine.draw_srgb() if self._conditions.size == self.size else None
        return picture.texture if picture else None

    def read(self, bits: int = 8) -> NDArray[np.uint8] | NDArray[np.uint16]:
        """The picture as RGBA, (height, width, 4), top row first. With 10 or 16 bits it spans a uint16."""
        texture = output.for_a_file(self.gpu, self.draw(), self.transparent, _parse_bits(bits))
        pixels = np.empty((texture.height, texture.width, 4), np.uint8 if bits == 8 else np.uint16)
        texture.read_into(pixels)
        return pixels

    def show(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draws the picture over a framebuffer's viewport."""
        self._owner.enter()
        output.present(self.gpu, self._engine.draw(), framebuffer, self.transparent)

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
        nodes = self.mixer.node.walk()
        own = {prefix + name: one for prefix, node in nodes for name, one in node.gpu.buffers.items()}
        return own | self.gpu.buffers

    @property
    def files(self) -> frozenset[Path]:
        """The shaders, includes, images and inner presets behind the picture."""
        effects = (node.effect.files for root in self.mixer.nodes for _, node in root.walk())
        documents = (
            scene.documents
            for scene in (*self.player.show.scenes.values(), *(node.scene for node in self.mixer.nodes))
        )
        return frozenset(self.gpu.shader.files.union(*effects, *documents))

    def reload(self, saved: frozenset[Path]) -> None:
        """Takes up edited files, keeping time, values and feedback. A broken one changes nothing."""
        self._owner.enter()
        show = self.player.show
        scenes = {number: LIBRARY.reloaded(scene, saved) for number, scene in show.scenes.items()}
        if saved & self.gpu.shader.files:
            self.gpu.shader.recompile()
        self.player.take_up(replace(show, scenes=scenes), saved)

    def close(self) -> None:
        self._owner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
