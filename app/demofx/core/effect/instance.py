"""One running effect, from its start to its release. The core's Host and the studio's Node each hold one."""

from ..errors import InputError
from ..sizes import fit
from .effect import Effect, Environment
from .frames import DisplayFrame, Frame
from .inputs import Pointer
from .loading import Resources
from .output import fitted


class Instance:
    """Calls an effect's hooks at the right moments. It owns the effect and `env.resources`."""

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.definition = env.definition
        self.effect: Effect = env.resources.effect_class(env)

    def tick(self, time: int) -> bool:
        """Called every TICK. Steps the feedback if a step is due, and returns whether it did."""
        is_due = self.effect.feedback and time % self.definition.tick == 0
        if is_due:
            self.env.time = time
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
        old, self.env.resources = self.env.resources, resources
        self.definition = self.env.definition
        if resources.effect_class is old.effect_class:
            self.effect.reloaded()
        else:
            self.effect.release()
            self.env.gpu.release()
            self.effect = resources.effect_class(self.env)
            self.effect.start()
        old.close()

    def release(self) -> None:
        self.effect.release()
        self.env.resources.close()
