"""One running effect, from its start to its release. The core's Host and the studio's Node each hold one."""

from contextlib import AbstractContextManager, nullcontext

from ..errors import InputError
from ..paths import is_name
from ..sizes import fit
from .effect import Effect, Environment
from .frames import DisplayFrame, Frame
from .inputs import Pointer
from .loading import Resources
from .maps import Map
from .output import fitted
from .probes import Probes


class Instance:
    """Calls an effect's hooks at the right moments. It owns the effect and `env.resources`."""

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.definition = env.definition
        self._attach_probes()
        self.effect: Effect = env.resources.effect_class(env)

    def _attach_probes(self) -> None:
        """A built-in effect makes no NaN, so it is spared the search."""
        is_watched = any(shader.watcher for shader in self.env.resources.passes.values())
        self.env.probes = Probes(self.env.gpu) if is_watched or not is_name(self.definition.effect) else None

    def _close_probes(self) -> None:
        if self.env.probes:
            self.env.probes.close()

    def _as_a_tick(self) -> AbstractContextManager[None]:
        return self.env.probes.nan_watch.tick() if self.env.probes else nullcontext()

    def start(self) -> None:
        with self._as_a_tick():
            self.effect.start()

    def tick(self, time: int) -> bool:
        """Called every TICK. Steps the feedback if a step is due, and returns whether it did."""
        is_due = self.effect.feedback and time % self.definition.tick == 0
        if is_due:
            self.env.time = time
            with self._as_a_tick():
                self.effect.tick(time)
        return is_due

    def draw(self, time: int) -> Frame:
        """The effect's picture. A classic look's canvas is enlarged to the output size."""
        env = self.env
        env.time = time
        frame = self.effect.draw(time)
        if not isinstance(frame, Frame):
            raise InputError(
                f"{type(self.effect).__name__}.draw must return a frame, such as self.hdr(target)"
            )
        if self.definition.canvas and isinstance(frame, DisplayFrame):
            return fitted(env.gpu, frame, env.conditions.output_size, env.transparent)
        return frame

    def on_canvas(self, pointer: Pointer) -> Pointer:
        """Turns fractions of the output into fractions of the effect's canvas, if it has one."""
        if not self.definition.canvas:
            return pointer
        width, height = size = self.env.conditions.output_size
        box = fit(self.definition.canvas(self.env.values), size)
        x = pointer.x * (width / box.width) - box.x / box.width
        y = pointer.y * (height / box.height) - box.y / box.height
        return pointer._replace(x=x, y=y)

    def use(self, resources: Resources) -> None:
        """Swaps in newly loaded resources.

        The effect keeps its state and its buffers, unless an edit has given it another class.
        """
        self._close_probes()
        old, self.env.resources = self.env.resources, resources
        self.definition = self.env.definition
        self._attach_probes()
        if resources.effect_class is old.effect_class:
            self.effect.reloaded()
        else:
            self.effect.release()
            self.env.gpu.release()
            self.effect = resources.effect_class(self.env)
            self.start()
        old.close()

    @property
    def maps(self) -> dict[str, Map | None]:
        """Every map by name. A watched value has None, since it is drawn only when `map` asks for it."""
        return {**dict.fromkeys(self.env.probes.watches if self.env.probes else ()), **self.effect.maps()}

    def map(self, name: str) -> Map | None:
        """A buffer, a table or a watched value. A buffer that the user has called "watch" comes first."""
        found, probes = self.effect.maps().get(name), self.env.probes
        if not found and probes and name in probes.watches:
            return probes.map(name, is_top_first=bool(self.definition.canvas))
        return found

    def release(self) -> None:
        self._close_probes()
        self.effect.release()
        self.env.resources.close()
