"""The engine's public front. The window, the exporter and the tests all drive a Renderer."""

import io
from contextlib import ExitStack
from pathlib import Path
from typing import Self, Unpack

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.clock import Seconds, flicks
from demofx.core.errors import located
from demofx.core.events import Key, Pointer
from demofx.core.params import Integer, Values, finite
from demofx.core.paths import StrPath
from demofx.core.scene import Scene
from demofx.core.show import Show
from demofx.core.sizes import Size, check_size, parse_size, scaled
from demofx.effects.effect import Conditions
from demofx.effects.picture import Light, Picture
from demofx.engine import output
from demofx.engine.node import Node
from demofx.engine.player import Player
from demofx.gl.context import longest_side
from demofx.gl.gpu import Gpu
from demofx.gl.owner import Owner
from demofx.gl.shaders import Shaders
from demofx.gl.targets import Buffer
from demofx.library import LIBRARY
from demofx.loading import QUALITY, SCALE, load
from demofx.options import Options

DEFAULT_SIZE = (1920, 1080)
KEY_CODE = Integer("key", 0, "", 0, 255)


class Renderer:
    """Its picture depends on the scene, the events and the time, and on nothing else.

    `effect` is a built-in name, or the path of a preset, a take or a shader. The options are those of the
    command line. `loop` fits the motion to that many seconds where the effect can. Without `ctx` it makes a
    headless context of its own, on `device` or the best there is.
    """

    def __init__(
        self,
        effect: StrPath | Show,
        *,
        loop: Seconds | None = None,
        ctx: moderngl.Context | None = None,
        device: int | None = None,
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
            canvas = show.scene.look.canvas
            self._has_canvas = bool(canvas)
            self.resize(
                show.size or (canvas(show.scene.values) if canvas else DEFAULT_SIZE), options.get("scale", 1)
            )
            self._node = self._start(show.scene)
            owner.cleanup.callback(self._node.release)
            self._try_images(show)
            moving_parts = any(node.effect.moves for address, node in self._node.walk() if address)
            if loop and show.scene.look.fits_loops and not moving_parts and not show.events:
                self._conditions.loop = flicks(loop) or None
            self.player = Player(show.scene, LIBRARY, self._node, self._conditions)
            self.player.schedule(show.events)
            self.advance_to(0)
            undo.pop_all()

    def _start(self, scene: Scene) -> Node:
        return Node(scene, self.gpu.shader, self._conditions, 0, transparent=self.transparent)

    def _try_images(self, show: Show) -> None:
        """Opens each image that a take will ask for, so that a broken one is refused at once."""
        scene, tried = show.scene, set()
        for values in filter(None, (event.values for event in show.events)):
            scene = scene.changed(values, LIBRARY)
            for address in values:
                holder, param = scene.find(address)
                if (part := holder.parts.get(param.name)) and part.title not in tried:
                    tried.add(part.title)
                    with located(address):
                        self._start(part).release()

    @property
    def scene(self) -> Scene:
        return self.player.scene

    @property
    def time(self) -> int:
        """In flicks."""
        return self.player.time

    @property
    def values(self) -> Values:
        """By address."""
        return {address: scene.values[param.name] for address, scene, param in self.scene.walk()}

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
        """What is on screen is kept. A look with a canvas of its own is never scaled."""
        self._owner.enter()
        size = check_size(parse_size(size), longest_side(self.ctx))
        with located("scale"):
            scale = self.scale if scale is None else SCALE.parse(scale)
            drawn = size if self._has_canvas else check_size(scaled(size, scale), longest_side(self.ctx))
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

    def advance(self, seconds: Seconds) -> None:
        """Moves time on. Thirty steps of 1/30 are exactly one second."""
        self.advance_to(self.time + flicks(seconds))

    def advance_to(self, time: int) -> None:
        """To a time in flicks."""
        self._owner.enter()
        self.player.advance_to(time)

    def draw(self) -> Picture | Light:
        """The picture at the output size, left on the GPU until the next draw."""
        self._owner.enter()
        return output.resampled(self.gpu, self._node.draw(self.time), self.size)

    def read(self, bits: int = 8) -> NDArray[np.uint8] | NDArray[np.uint16]:
        """The picture as RGBA, (height, width, 4), top row first. With 10 or 16 bits it spans a uint16."""
        texture = output.for_a_file(self.gpu, self.draw(), self.transparent, output.parse_bits(bits))
        pixels = np.empty((texture.height, texture.width, 4), np.uint8 if bits == 8 else np.uint16)
        texture.read_into(pixels)
        return pixels

    def show(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draws the picture over a framebuffer's viewport."""
        self._owner.enter()
        output.present(self.gpu, self._node.draw(self.time), framebuffer, self.transparent)

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        PIL.Image.fromarray(self.read()).save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()

    @property
    def feedback(self) -> bool:
        """Whether reaching a time means running every tick before it."""
        return self._node.feedback

    @property
    def loops_exactly(self) -> bool:
        return self._conditions.loop is not None

    @property
    def buffers(self) -> dict[str, Buffer]:
        """Every image, table and buffer in use. A part's are named by its address."""
        nodes = self._node.walk()
        own = {prefix + name: one for prefix, node in nodes for name, one in node.gpu.buffers.items()}
        return own | self.gpu.buffers

    @property
    def files(self) -> frozenset[Path]:
        """The shaders, includes, images and inner presets behind the picture."""
        return self.scene.documents.union(
            self.gpu.shader.files, *(node.effect.files for _, node in self._node.walk())
        )

    def reload(self, saved: frozenset[Path]) -> None:
        """Takes up edited files, keeping time, values and feedback. A broken one changes nothing."""
        self._owner.enter()
        scene = LIBRARY.reloaded(self.scene, saved)
        if saved & self.gpu.shader.files:
            self.gpu.shader.recompile()
        self.player.take_up(scene, saved)

    def close(self) -> None:
        self._owner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
