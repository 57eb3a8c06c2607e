"""The thin host: it keeps the clock and the values of one effect, and shows or reads its picture.

    host = Host(ctx, Path("smoke"), size=(1280, 720), values={"swirl": 0.5})
    host.advance_to(2 * SECOND)
    host.show(ctx.screen)

`advance_to` and `show` are the whole of a frame. The rest is starting up, setting values and reloading.

The studio's Renderer runs many effects at once, with sound and keyframes. It does so with the same Instance,
drivers and output pass, and so gets the same pixels.
"""

import re
from collections.abc import Container, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from .clock import TICK
from .effect.definition import HD, Definition
from .effect.effect import Conditions, Environment
from .effect.frames import DisplayFrame
from .effect.images import file_of_still, load_still
from .effect.inputs import Pointer
from .effect.instance import Instance
from .effect.loading import Request, Resources
from .effect.output import for_a_file, present, read_pixels
from .effect.params import Image, Trigger, Values
from .effect.phase import PhaseAccumulator
from .errors import InputError, located, unknown
from .gl.buffer_pool import BufferPool
from .gl.context import longest_side
from .gl.shaders import Shaders
from .gl.source import read_shader
from .manifest.reader import read_definition
from .paths import absolute
from .sizes import Size, check_size


class _Still(NamedTuple):
    """The picture in an image parameter."""

    gpu: BufferPool  # owns its textures
    frame: DisplayFrame


class Host:
    """Runs the effect in `folder`, on a GL context that is current.

    `values` are by parameter name, as text or as numbers; the rest have the manifest's defaults.
    """

    def __init__(
        self,
        ctx: moderngl.Context,
        folder: Path,
        size: Size,
        values: Mapping[str, object] = {},
        seed: int = 0,
        look: str = HD,
    ) -> None:
        self.time = 0  # flicks
        self._folder, self._look, self._seed = absolute(folder), look, seed
        self._shaders = Shaders(ctx)
        self._gpu = BufferPool(self._shaders)  # the effect's buffers
        self._output_gpu = BufferPool(self._shaders)  # those of the bloom and the output pass
        self.conditions = Conditions()
        self._given = dict(values)  # all that has been set, to be set again after a reload
        self._stills: dict[str, _Still] = {}  # by parameter
        self._accumulators: dict[str, PhaseAccumulator] = {}  # by parameter, for the rates that have changed
        self.resize(size)

        definition = read_definition(self._folder, look)
        parsed = _parsed(definition, values)
        with ExitStack() as undo:  # frees all that has been made if a later step fails
            undo.callback(self._release_pools)
            self._stills = self._load_stills(definition, parsed, names=parsed.keys(), undo=undo)
            resources = self._load(definition, parsed, undo)
            self._env = Environment(
                self._gpu, self.conditions, resources, parsed, self._image, self._accumulator
            )
            resources.effect_class.try_out(self._env)
            self._instance = Instance(self._env)
            self._instance.start()
            undo.pop_all()

    def advance_to(self, time: int) -> None:
        """Moves the clock on to a time in flicks, and runs every tick of the feedback on the way."""
        if time < self.time:
            raise InputError("time cannot go back")
        if self._instance.effect.feedback:
            self._env.elapsed = TICK
            next_tick = (self.time // TICK + 1) * TICK
            for tick in range(next_tick, time + 1, TICK):
                self._instance.tick(tick)
        if time > self.time:  # a second picture of one moment keeps that moment's span, and so its triggers
            self._env.elapsed = time - self.time
        self.time = time

    def show(self, screen: moderngl.Framebuffer) -> None:
        """Draws the picture over a framebuffer's viewport."""
        present(self._output_gpu, self._instance.draw(self.time), screen, transparent=False)

    def read(self) -> NDArray[np.uint8]:
        """The picture as RGBA, (height, width, 4), top row first."""
        return read_pixels(for_a_file(self._output_gpu, self._instance.draw(self.time), transparent=False))

    def point(self, x: float, y: float, down: bool = False) -> None:
        """Moves the pointer to fractions of the picture, from its top left."""
        pointer = Pointer(min(max(x, 0), 1), min(max(y, 0), 1), down)
        self._env.pointer = self._instance.on_canvas(pointer)
        self._instance.effect.point(self._env.pointer, self.time)

    def resize(self, size: Size) -> None:
        """The effect's buffers follow on its next frame. Ping-pong buffers keep their contents, stretched."""
        self.conditions.size = self.conditions.output_size = check_size(size, longest_side(self._gpu.ctx))

    def set(self, **values: object) -> None:
        """Changes parameters from now on: all of them, or none if one is wrong."""
        definition = self._instance.definition
        self._change(definition, self._given | values, images=values)
        for name, value in values.items():
            if isinstance(param := definition.params[name], Trigger) and param.parse(value):
                self._instance.effect.fire(name, self.time)

    @property
    def files(self) -> frozenset[Path]:
        """The files behind the picture. Call `reload` when one of them is saved."""
        definition = self._instance.definition
        images = (file_of_still(self._env.values[name]) for name in self._stills)
        return definition.files.union(self._env.resources.files, self._shaders.files, images)

    def reload(self) -> None:
        """Reads every file again, and keeps the time and the feedback. A broken file changes nothing."""
        definition = read_definition(self._folder, self._look)
        self._shaders.recompile()
        given = {name: value for name, value in self._given.items() if name in definition.params}
        self._change(definition, given, images=definition.params)

    def release(self) -> None:
        self._instance.release()
        self._release_pools()

    def _change(self, definition: Definition, given: Values, images: Container[str]) -> None:
        """Goes over to new values or a new definition, and reads the named images again."""
        env, values = self._env, _parsed(definition, given)
        is_same_definition = definition is self._instance.definition
        resources = env.resources
        with ExitStack() as undo:  # all that can fail comes first
            stills = self._load_stills(definition, values, images, undo)
            if not is_same_definition or definition.load_key(values) != definition.load_key(env.values):
                resources = self._load(definition, values, undo)
                steady = partial(_steady_accumulator, values)
                resources.effect_class.try_out(
                    replace(env, resources=resources, values=values, accumulator=steady)
                )
            undo.pop_all()

        for name, still in self._stills.items():
            if stills.get(name) is not still:
                still.gpu.release()
        for name, value in values.items():  # motion goes on from where it is, at the new rate
            if isinstance(old := env.values.get(name), float) and isinstance(value, float) and value != old:
                self._accumulators[name] = self._accumulator(name).changed(value, self.time)
        self._given, self._stills, env.values = given, stills, values
        if resources is not env.resources:
            self._instance.use(resources)
        self._instance.effect.change(self.time)

    def _load(self, definition: Definition, values: Values, undo: ExitStack) -> Resources:
        """Makes and uploads the lookup tables, and compiles the passes."""
        request = Request(definition, values, self._seed, longest_side(self._gpu.ctx))
        return undo.enter_context(closing(Resources.made_now(request, self._shaders)))

    def _load_stills(
        self, definition: Definition, values: Values, names: Container[str], undo: ExitStack
    ) -> dict[str, _Still]:
        """The picture of every image parameter. Those in `names` are read now; the others are kept."""
        stills = {}
        for name, param in definition.params.items():
            if not isinstance(param, Image) or not param.has_picture(values[name]):
                continue
            if name in names:
                gpu = BufferPool(self._shaders)
                undo.callback(gpu.release)
                with located(name):
                    stills[name] = _Still(gpu, load_still(gpu, file_of_still(values[name]), param))
            else:
                stills[name] = self._stills[name]
        return stills

    def _image(self, name: str) -> DisplayFrame:
        """What the effect gets from `env.image`."""
        return self._stills[name].frame

    def _accumulator(self, rate: str) -> PhaseAccumulator:
        """What the effect gets from `env.accumulator`."""
        return self._accumulators.get(rate) or _steady_accumulator(self._env.values, rate)

    def _release_pools(self) -> None:
        for gpu in (self._gpu, self._output_gpu, *(still.gpu for still in self._stills.values())):
            gpu.release()
        self._shaders.release()


def _steady_accumulator(values: Values, rate: str) -> PhaseAccumulator:
    """The motion of a rate that has had its present value since time 0."""
    return PhaseAccumulator(values[rate], loop=None)


def _parsed(definition: Definition, given: Mapping[str, object]) -> Values:
    """The defaults, with the given values checked and laid over them."""
    values = dict(definition.defaults)
    for name, value in given.items():
        if name not in definition.params:
            raise _unknown_parameter(name, definition)
        with located(name):
            values[name] = definition.params[name].parse(value)
    return values


def _unknown_parameter(name: str, definition: Definition) -> InputError:
    """A slider that is missing may be that of a new pass, which has yet to be listed."""
    error = unknown("parameter", name, definition.params)
    for file in set(Path(definition.effect).glob("*.frag")) - definition.files:
        if re.search(rf"uniform\s+\w+\s+{re.escape(name)}\s*[;=]", read_shader(file)):
            return InputError(f"{error} ({file.name} declares it, but is not listed among the passes)")
    return error
