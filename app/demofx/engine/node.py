"""A scene as it runs: its effect, and a node for each of its parts."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from demofx.core.clock import TICK
from demofx.core.errors import located
from demofx.core.events import Key, Pointer
from demofx.core.params import File, Form, Image
from demofx.core.scene import Scene
from demofx.core.sizes import fit
from demofx.effects.effect import Conditions, Effect, Environment
from demofx.effects.picture import Light, Picture
from demofx.engine import output
from demofx.gl.gpu import Gpu
from demofx.gl.shaders import Shaders


class Node:
    """It is told the player's time, and tells its effect the time since it began."""

    def __init__(
        self,
        scene: Scene,
        shaders: Shaders,
        conditions: Conditions,
        time: int,
        *,
        seed: int = 0,
        transparent: bool = False,
        param: Image | None = None,
    ) -> None:
        """`param` is the image parameter that it stands in, if any."""
        self.scene, self.gpu, self.param = scene, Gpu(shaders), param
        self.parts: dict[str, Node] = {}
        self._conditions, self._time, self._began = conditions, time, time // TICK * TICK
        self._drawn: tuple[object, Picture | Light] | None = None
        self._image: tuple[Picture | Light, Picture] | None = None
        seed = seed if scene.seed is None else scene.seed
        self._env = Environment(
            self.gpu, conditions, scene.values, self._part_image, seed, transparent, param
        )
        with ExitStack() as undo:
            undo.callback(self.gpu.release)
            self.parts = {name: self._open(scene, name, undo) for name in scene.parts}
            self.effect: Effect = scene.look.build(self._env)
            undo.callback(self.effect.release)
            for trigger in scene.fired:
                self.effect.fire(trigger, -1)
            self.effect.start()
            undo.pop_all()

    def _open(self, scene: Scene, name: str, undo: ExitStack) -> "Node":
        param, env = scene.look.params[name], self._env
        assert isinstance(param, Image)
        transparent = param.is_mask or (param.follows_alpha and env.transparent)
        with located(name):
            part = Node(
                scene.parts[name],
                self.gpu.shader,
                self._conditions,
                self._time,
                seed=env.seed,
                transparent=transparent,
                param=param,
            )
        undo.callback(part.release)
        return part

    def follow(self, scene: Scene, time: int, saved: frozenset[Path] = frozenset()) -> None:
        """Takes up a changed scene, and files that were saved: all of it, or nothing if any of it fails."""
        with ExitStack() as undo:
            commit = self._prepare(scene, time, saved, undo)
            undo.pop_all()
        commit()

    def _prepare(
        self, scene: Scene, time: int, saved: frozenset[Path], undo: ExitStack
    ) -> Callable[[], None]:
        """Builds what is new, and gives the step that puts it in place, which cannot fail."""
        if scene is self.scene and not saved:
            return lambda: None
        self._time, parts, commits = time, {}, []
        for name, part in scene.parts.items():
            if name in self.parts and self.parts[name].scene.identity is part.identity:
                parts[name] = self.parts[name]
                commits.append(parts[name]._prepare(part, time, saved, undo))
            else:
                parts[name] = self._open(scene, name, undo)
        effect, old = self.effect, self.scene
        files = (param.name for param in scene.look.declared if isinstance(param, File))
        if (
            scene.look is not old.look
            or effect.files & saved
            or any(scene[name] != old[name] for name in files)
        ):  # its buffers stay, and so does its feedback
            effect = scene.look.build(replace(self._env, values=scene.values))
            undo.callback(effect.release)

        def commit() -> None:
            for step in commits:
                step()
            for part in set(self.parts.values()) - set(parts.values()):
                part.release()
            if effect is not self.effect:
                self.effect.release()
            fired = scene.fired if scene is not self.scene else ()
            self.scene, self.parts, self.effect, self._env, self._drawn = (
                scene,
                parts,
                effect,
                effect.env,
                None,
            )
            self._env.set(scene.values, time - self._began)
            effect.change(time - self._began)
            for trigger in fired:
                effect.fire(trigger, time - self._began)

        return commit

    def point(self, pointer: Pointer, time: int) -> None:
        if canvas := self.scene.look.canvas:
            size = self._conditions.output_size
            box = fit(canvas(self._env.values), size)
            x = pointer.x * (size[0] / box.width) - box.x / box.width
            pointer = Pointer(x, pointer.y * (size[1] / box.height) - box.y / box.height, pointer.down)
        for part in self.parts.values():
            part.point(pointer, time)
        self.effect.point(pointer, time - self._began)
        self._drawn = None

    def press(self, key: Key, time: int) -> None:
        for part in self.parts.values():
            part.press(key, time)
        self.effect.press(key, time - self._began)
        self._drawn = None

    def tick(self, time: int) -> None:
        self._time = time
        for part in self.parts.values():
            part.tick(time)
        if self.effect.feedback and not (time - self._began) % self.scene.look.tick:
            self.effect.tick(time - self._began)

    def draw(self, time: int) -> Picture | Light:
        conditions, self._time = self._conditions, time
        moment = time, conditions.elapsed, conditions.size, conditions.output_size, conditions.quality
        if not self._drawn or self._drawn[0] != moment:
            drawn = self.effect.draw(time - self._began)
            if self.scene.look.canvas and isinstance(drawn, Picture):
                drawn = output.fitted(self.gpu, drawn, conditions.output_size, self._env.transparent)
            self._drawn = moment, drawn
        return self._drawn[1]

    def _part_image(self, name: str) -> Picture:
        return self.parts[name].image(self._time)

    def image(self, time: int) -> Picture:
        """Its picture, as the parameter that it stands in wants it."""
        param = self.param
        assert param
        as_it_came = self.effect.draw_srgb(time - self._began) if param.form is Form.SRGB else None
        drawn = as_it_came or self.draw(time)
        if not self._image or self._image[0] is not drawn:
            image = as_it_came or output.converted(self.gpu, "as an image", drawn, param.form)
            image.texture.repeat_x = image.texture.repeat_y = param.repeats
            if param.mipmaps:
                image.texture.build_mipmaps()
            self._image = drawn, image
        return self._image[1]

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "Node"]]:
        """Itself and all its parts, each with the start of its addresses."""
        yield prefix, self
        for name, part in self.parts.items():
            yield from part.walk(f"{prefix}{name}.")

    @property
    def feedback(self) -> bool:
        return self.effect.feedback or any(part.feedback for part in self.parts.values())

    def release(self) -> None:
        for part in self.parts.values():
            part.release()
        self.effect.release()
        self.gpu.release()
