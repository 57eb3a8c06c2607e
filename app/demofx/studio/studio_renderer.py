"""A Renderer with the further controls that the window, the exporter and the benchmark need."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, Unpack

import moderngl

from demofx.core.clock import TICK, Seconds, flicks
from demofx.core.effect.driver import Driver
from demofx.core.effect.frames import Frame
from demofx.core.effect.maps import Map
from demofx.core.effect.output import resampled
from demofx.core.effect.params import Values
from demofx.core.errors import located
from demofx.core.gl.buffers import Buffer
from demofx.core.paths import StrPath
from demofx.core.sizes import Size
from demofx.studio.engine.looping import rehearse
from demofx.studio.engine.mixer import Mixer
from demofx.studio.engine.player import Player
from demofx.studio.engine.preparation import Preparation
from demofx.studio.engine.scenes import WARM_UP
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import QUALITY
from demofx.studio.opening.sounds import Sounds
from demofx.studio.renderer import Renderer, in_its_context
from demofx.studio.show.modulation import Modulation
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import STILL
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import PREFIX
from demofx.studio.show.sound import Sound

__all__ = ["WARM_UP", "Preparation", "StudioRenderer"]  # the window reaches the engine only through this file


class StudioRenderer(Renderer):
    """The renderer of the window and the exporter. None of what it adds is promised to programs.

    `loop` fits the motion to that many seconds, where the effect can be fitted. Where it cannot, and a
    `loop_start` is given in flicks, the show starts before time 0, so that the loop can be cross-faded.
    `sounds` may have the show's sound open already. One that `is_live` has its context to itself, and spends
    longer on its first frames, so that no later one waits for a compiler.
    """

    def __init__(
        self,
        effect: StrPath | Show,
        *,
        ctx: moderngl.Context | None = None,
        device: int | None = None,
        driver: type[Driver] | None = None,
        loop: Seconds | None = None,
        loop_start: int | None = None,
        sounds: Sounds | None = None,
        is_live: bool = False,
        **options: Unpack[Options],
    ) -> None:
        loop_length = flicks(loop or 0)
        self.opened = self._open(effect, ctx, device, driver, options, sounds, is_live)
        self.ctx, self.gpu, self.transparent = self._guard.ctx, self._gpu, self._transparent
        if loop_length:
            with self.visit(), ExitStack() as undo:
                undo.callback(self.close)
                self._prepare_loop(loop_length, loop_start)
                self.advance_to(self.time)
                undo.pop_all()

    def enter(self) -> None:
        """Makes its context the current one, as its own methods do. Call it before using `player`."""
        self._guard.enter()

    def visit(self) -> AbstractContextManager[None]:
        """As `enter`, and puts a borrowed context's state back at the end of the block."""
        return self._guard.visit()

    @property
    def player(self) -> Player:
        return self._player

    @property
    def mixer(self) -> Mixer:
        return self._player.mixer

    def _prepare_loop(self, length: int, start: int | None) -> None:
        """Starts the show again: fitted to the loop if it can be, and otherwise led up to it."""
        span = range(start or 0, (start or 0) + length)
        fits, rehearsal = self._fits(span), None
        if fits and self.sound:
            fits = bool(rehearsal := rehearse(self.player, self._every_modulation(), span))
        self._conditions.loop = length if fits else None
        self._start(None if fits or start is None else span)
        if rehearsal:
            rehearsal.apply(self.player, self._every_modulation())

    def _fits(self, loop: range) -> bool:
        """Whether all that moves can be made to end the loop as it began it."""
        nodes = [node for _, node in self.mixer.walk()]
        is_moved_otherwise = any(node.effect.moves for node in nodes[1:]) or self.opened.events
        if (
            is_moved_otherwise
            or self.mixer.scenes.current.has_feedback
            or not self.scene.definition.fits_loops
        ):
            return False
        self.draw()  # shows which values are rates
        return all(modulation.closes(loop) for modulation in self._every_modulation().values())

    def _every_modulation(self) -> dict[str, Modulation]:
        return {PREFIX: self.player.show_modulation} | self._modulations()

    def _modulations(self) -> dict[str, Modulation]:
        """The modulations of the scene that is on and the show's layers, by the start of their addresses."""
        walk = self.mixer.walk()
        return {
            prefix + inner: modulation
            for prefix, node in walk
            for inner, modulation in node.modulations().items()
        }

    @property
    def sound(self) -> Sound | None:
        return self.player.sound

    @property
    def scene(self) -> Scene:
        return self.player.show.scene

    @property
    def time(self) -> int:
        """The player's time, in flicks."""
        return self.player.time

    @property
    def values(self) -> Values:
        """Every value by address, as keyframes and formulas have them now."""
        modulations = self._modulations().items()
        return {
            prefix + name: value
            for prefix, modulation in modulations
            for name, value in modulation.values.items()
        }

    def in_force(self, address: str) -> Any:
        """The value that a control shows: its base, unless keyframes or a formula have taken that over."""
        scene, param = self.player.show.find(address)
        keyframes, formula = scene.motions.get(param.name, STILL)
        return (
            self.live(address)
            if keyframes or (formula and "value" not in formula.words)
            else scene.values.get(param.name)
        )

    def shape_of_layer(self, address: str) -> float | None:
        """The width over the height of a layer of the scene or of the show, once it has been drawn."""
        group = self.mixer.overlay if address.startswith(PREFIX) else self.mixer.scenes.current
        return group.shapes.get(address.removeprefix(PREFIX))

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

    @property
    def scale(self) -> float:
        return self._scale

    @in_its_context
    def advance_to(self, time: int, most_ticks: int | None = None) -> None:
        """Moves on to a time in flicks. Effects are given at most the last `most_ticks` ticks."""
        self.player.advance_to(time, most_ticks)

    def skip_to(self, time: int) -> None:
        """As `advance_to`, but feedback runs only near the end."""
        self.player.pass_over_scenes(time)
        self.advance_to(time, WARM_UP // TICK)

    @in_its_context
    def draw(self) -> Frame:
        """The picture at the output size, left on the GPU until the next draw."""
        return resampled(self._gpu, self._player.draw(), self.size)

    @in_its_context
    def draw_srgb(self) -> moderngl.Texture | None:
        """The picture as opaque sRGB, if it is a lone shader whose colours come that way."""
        picture = self._player.draw_srgb() if self._conditions.size == self.size else None
        return picture.texture if picture else None

    @in_its_context
    def encoded(self, bits: int = 8) -> moderngl.Texture:
        """The picture as a file holds it, still on the GPU."""
        return self._encoded(bits)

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
    def maps(self) -> dict[str, Map | None]:
        """Every map by its address. A watched value has None, since only `map_as_drawn` draws it."""
        nodes = self.mixer.walk()
        return {prefix + name: found for prefix, node in nodes for name, found in node.instance.maps.items()}

    def map_as_drawn(self, name: str) -> Map | None:
        """A map as the last frame left it."""
        node, own_name = self._node_with(name)
        return node.instance.map(own_name)

    @property
    def reads_keys(self) -> bool:
        return any(node.effect.reads_keys for _, node in self.mixer.walk())

    @property
    def files(self) -> frozenset[Path]:
        """The shaders, includes, images and inner presets behind the picture."""
        loaded = (node.resources.files for root in self.mixer.nodes for _, node in root.walk())
        scenes = *self.player.show.scenes.values(), *(node.scene for node in self.mixer.nodes)
        shows_own = (part.file for part in self.player.show.parameters.parts.values() if part.file)
        return frozenset(
            self.gpu.shader.files.union(*loaded, *(scene.documents for scene in scenes), shows_own)
        )

    @property
    def files_version(self) -> object:
        """A value that is cheap to compare. It changes when `files` may have, and not when a slider moves."""
        return (
            [node.resources for _, node in self.mixer.walk()],
            self.mixer.nodes,
            len(self.gpu.shader.programs),
        )

    @in_its_context
    def reload(self, saved: frozenset[Path]) -> None:
        """Reads edited files again, keeping time, values and feedback. A broken one changes nothing."""
        if saved & self.gpu.shader.files:
            self.gpu.shader.recompile()
        self.player.reload(saved)
