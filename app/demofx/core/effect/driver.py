"""A driver is the Python half of an effect's folder: it makes the lookup tables and runs the passes in order.

The smallest one is:

    class Plain(Driver):
        passes = ("draw",)  # draw.frag, in the effect's folder

        def draw(self, time):
            light = self.gpu.scratch("light", self.conditions.size)
            self.run("draw", light)
            return self.hdr(light)

To add a pass, write NAME.frag in the folder, list NAME in `passes`, and call `self.run(NAME, target)`.
Effect, its base class, has `self.gpu`, `self.values`, `self.conditions` and the hooks such as `tick`.
"""

import inspect
from collections.abc import Hashable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import moderngl
from numpy.typing import NDArray

from ..clock import TICK
from ..errors import InputError, unknown
from ..gl.buffers import Masked, PingPong, Table, Target, checked_table
from ..gl.passes import ADD, Pass, PassSource
from ..gl.source import Source
from ..sizes import Size
from .bindings import Bindings
from .blur import BLUR_PASSES
from .colours import light_of
from .effect import QUALITIES, Effect, Environment
from .frames import Alpha, HdrFrame
from .loading import Assets, Request
from .params import Values

# An effect that draws HDR light needs these for its bloom, and to stretch feedback when the size changes.
HDR_PASSES = (*BLUR_PASSES, "picture/copy.frag")


class Shapes(NamedTuple):
    """Describes a pass that draws instances. Its vertex shader is NAME.vert."""

    vertices: int  # of the triangle strip that one instance is
    attributes: str  # the names of the vertex shader's vec4 inputs, with spaces between


class Driver(Effect):
    """A subclass writes `draw`. For feedback it also sets `feedback = True` and writes `tick`."""

    passes: ClassVar[tuple[str, ...]] = ("draw",)  # each is the .frag of that name in the folder
    shapes: ClassVar[Mapping[str, Shapes]] = {}  # by name, the passes that `add` draws
    needs: ClassVar[tuple[str, ...]] = ()  # the parameters that its Python reads; the manifest must have them
    # By parameter, the widest range that the driver can work with.
    limits: ClassVar[Mapping[str, tuple[float, float]]] = {}
    # Builds of the shaders that leave costly code out. Each lists the macros that are 1 in it; the others
    # are 0. The leanest comes first, and the last has them all. `switches` picks one for each draw, and all
    # are compiled as the effect loads, so that moving a slider never compiles a shader.
    variants: ClassVar[tuple[tuple[str, ...], ...]] = ((),)
    tick_length: ClassVar = TICK  # flicks between two calls of `tick`
    # Whether the studio can make a seamless video of it, by rounding each rate to whole cycles. For that,
    # all its motion must come from `self.accumulator(name)`, which integrates a parameter over time.
    fits_loops: ClassVar = False
    version: ClassVar = 1  # raised when older copies of its folder would no longer draw rightly

    # A subclass may override these. All but `switches` are called as the effect loads, perhaps on a thread.

    @staticmethod
    def macros(values: Values, quality: str) -> Mapping[str, float]:
        """Constants that the shaders share with the Python, as #defines. None may depend on a slider."""
        return {}

    @staticmethod
    def make_tables(values: Values, seed: int) -> Mapping[str, Table]:
        """Lookup tables by name. Each is uploaded as the effect loads, for the sampler2D of that name.

        If a table depends on `values`, override `load_key` too, or it will not follow a change.
        """
        return {}

    @classmethod
    def load_key(cls, values: Values) -> Hashable:
        """The effect is loaded again when this changes. By default it covers the macros, and no table."""
        return tuple(cls.macros(values, "full").values())

    @staticmethod
    def files(values: Values) -> frozenset[Path]:
        """The files that its tables are made from. It is loaded again when one is saved."""
        return frozenset()

    @staticmethod
    def canvas(values: Values) -> Size | None:
        """A fixed size to draw at, top row first, as the classic looks have. None follows the picture."""
        return None

    def switches(self) -> set[str]:
        """The macros of `variants` that the present values need."""
        return set()

    # A subclass calls these from `tick` and `draw`.

    @property
    def tables(self) -> Mapping[str, moderngl.Texture]:
        """What `make_tables` returned, now on the GPU."""
        return self.env.resources.tables

    def run(self, name: str, target: Target | PingPong, /, **given: Any) -> None:
        """Draws a pass over the whole target.

        Keywords set uniforms, and a buffer can be one. Bindings finds every other uniform by its name.
        """
        for shader in self._builds(name, target):
            shader.draw(target, uniforms := self._bindings.uniforms(shader.program, target, given))
            if self.env.probes:
                self.env.probes.note(name, shader, [target], uniforms)

    def add(
        self, name: str, target: Target | PingPong | Masked, instances: NDArray[Any], /, **given: Any
    ) -> None:
        """Draws one of the pass's `shapes` for each row of `instances`, adding to what the target holds."""
        for shader in self._builds(name, target):
            uniforms = self._bindings.uniforms(shader.program, target, given)
            shader.draw(target, uniforms, ADD, instances)
            if self.env.probes:
                self.env.probes.note(name, shader, [target], uniforms, instances=instances)

    def hdr(self, light: Target, overlay: moderngl.Texture | None = None) -> HdrFrame:
        """Wraps linear light for `draw` to return. Bloom, the tone map and the background come later.

        They follow the parameters `bloom` and `background`. An effect with no background is always opaque.
        """
        env = self.env
        bloom, background, knee = (
            env.values["bloom"],
            env.values.get("background"),
            env.resources.request.definition.knee,
        )
        if background and env.transparent:
            return HdrFrame(light.texture, bloom, knee, Alpha.GLOW, None, overlay)
        return HdrFrame(
            light.texture, bloom, knee, Alpha.OPAQUE, background and light_of(background), overlay
        )

    # The rest is the machinery behind those.

    @classmethod
    def load(cls, sources: Mapping[str, PassSource], request: Request) -> Assets:
        """Makes the tables, and the text of every pass for each quality and variant."""
        passes: dict[Hashable, PassSource] = {}
        for quality, variant in product(QUALITIES, cls.variants):
            macros = {"KNEE": request.definition.knee, **cls.macros(request.values, quality)}
            macros |= {name: name in variant for name in cls.variants[-1]}
            for name, source in sources.items():
                passes[name, quality, variant] = source._replace(
                    vertex=_with_macros(source.vertex, macros), fragment=_with_macros(source.fragment, macros)
                )
        return Assets(
            cls,
            {
                name: checked_table(name, table)
                for name, table in cls.make_tables(request.values, request.seed).items()
            },
            passes,
            library_passes=() if request.definition.canvas else HDR_PASSES,
            files=cls.files(request.values),
        )

    @classmethod
    def try_out(cls, env: Environment) -> None:
        """Only running a shader shows whether its uniforms fit what the driver gives."""
        cls.draw_a_trial(env)

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._bindings = Bindings(env)
        self._primed: set[tuple[str, str]] = set()  # by pass and quality; see `_builds`

    def reloaded(self) -> None:
        self._bindings.reloaded()
        self._primed.clear()

    def fire(self, trigger: str, time: int) -> None:
        self._bindings.triggers.fire(trigger, time)

    def _builds(self, name: str, target: Target | PingPong | Masked) -> Iterator[Pass]:
        """Yields the leanest build of a pass that has all of `switches`, for the caller to draw with.

        Some GL drivers finish compiling a program only at its first draw. So in a window, the first time,
        every other build is yielded too, under an empty scissor box, where it changes no pixel.
        """
        passes, quality = self.env.resources.passes, self.conditions.quality
        leanest = passes.get((name, quality, self.variants[0]))
        if leanest is None:
            error = unknown("pass", name, self.passes)
            raise InputError(
                f"{inspect.getfile(type(self))}: {error} (a new pass must be listed in `passes`)"
            )
        if leanest is passes[name, quality, self.variants[-1]]:  # the shader names none of the macros
            yield leanest
            return
        if (
            self.conditions.is_live
            and not isinstance(target, PingPong)
            and (name, quality) not in self._primed
        ):
            self._primed.add((name, quality))
            target.framebuffer.scissor = (0, 0, 0, 0)
            try:
                yield from {passes[name, quality, variant] for variant in self.variants}
            finally:
                target.framebuffer.scissor = None  # type: ignore[assignment]
        yield passes[name, quality, next(filter(self.switches().issubset, self.variants))]


def _with_macros(source: Source, macros: Mapping[str, float]) -> Source:
    """Defines only the macros that the shader names, so that most builds are one text, compiled once."""
    return source.defining((name, value) for name, value in macros.items() if name in source.words)
