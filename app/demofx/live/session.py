"""What is open in the window, and all that can be done to it. There is no GUI here."""

import os
import shlex
import subprocess
from collections import deque
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from pathlib import Path

import moderngl

from demofx.clock import SECOND, flicks
from demofx.effects import BUILT_IN, find_look
from demofx.effects.base import Look
from demofx.effects.user import is_shader
from demofx.effects.user.shader import START_DATE
from demofx.errors import DemofxError, InputError, log
from demofx.files import Version, check_output, version_of
from demofx.loading import SCENE_READERS, find_preset, load_scene, values_that_fit
from demofx.params import Image, Values, parse_values
from demofx.preset import write_preset
from demofx.renderer import Renderer
from demofx.scene import Event, Pointer, Scene, parse_seed
from demofx.sizes import Size
from demofx.take import TakeWriter

# A machine that cannot keep up slows down. Each tick that it tried to catch up would put it further behind.
_LONGEST_STEP_WITH_TICKS, _LONGEST_STEP = SECOND // 15, SECOND // 4


def command_line(scene: Scene, look: Look) -> str:
    """The command that opens a scene."""
    words = [
        "demofx",
        scene.effect,
        *["--classic"] * scene.classic,
        *["--seed", str(scene.seed)] * bool(scene.seed),
    ]
    for name, value in look.tweaks(values_that_fit(look, scene.params)).items():
        words += ["--set", f"{name}={look.params[name].text(value)}"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class Session:
    """A method that raises has changed nothing."""

    def __init__(
        self,
        ctx: moderngl.Context,
        scene: Scene,
        size: Size,
        scale: float,
        alpha: bool,
    ) -> None:
        self._ctx, self._alpha = ctx, alpha
        self.paused = False
        self.recorder: TakeWriter | None = None
        self._pointers: deque[Pointer] = deque(maxlen=1000)  # they pile up while minimised
        self._visited: dict[tuple[str, bool], Scene] = {}
        self._unsaved: dict[tuple[str, bool], Look] = {}  # the looks that have tweaks
        self._written: dict[tuple[str, bool], Version] = {}  # the preset that each look last saved
        self.asked_to_replace: Version | None = None
        self.renderer = self._renderer_for(scene, size, scale)
        self.scene = scene  # as opened, with the user's changes since

    def _renderer_for(self, scene: Scene, size: Size, scale: float) -> Renderer:
        if START_DATE.name in find_look(scene.effect, scene.classic).params.keys() - scene.params.keys():
            now = datetime.now()
            date = now.year, now.month, now.day, now.hour * 3600 + now.minute * 60 + now.second
            scene = replace(scene, params=scene.params | {START_DATE.name: START_DATE.parse(date)})
        return Renderer(scene, size=size, scale=scale, alpha=self._alpha, ctx=self._ctx)

    @property
    def _key(self) -> tuple[str, bool]:
        return self.scene.effect, self.scene.classic

    @property
    def snapshot(self) -> Scene:
        """The settings as they are now, with no events."""
        tweaks = self.renderer.look.tweaks(self.renderer.values)
        return Scene(self.scene.effect, self.scene.classic, self.scene.seed, params=tweaks)

    @property
    def replaying(self) -> bool:
        return self.renderer.time < self.scene.length

    def _start(self, scene: Scene) -> None:
        renderer = self._renderer_for(scene, self.renderer.size, self.renderer.scale)
        old, self.renderer = self.renderer, renderer
        self._visited[self._key], self.scene = self.scene, scene
        self.asked_to_replace = None
        self._end_take(old.time)
        old.close()

    def _resume(self, scene: Scene) -> None:
        """Starts a scene that ran before. An image that has gone since must not lock the user out of it."""
        try:
            self._start(scene)
        except InputError as error:
            params = find_look(scene.effect, scene.classic).params
            images = {
                name: value for name, value in scene.params.items() if isinstance(params.get(name), Image)
            }
            others = {name: value for name, value in scene.params.items() if name not in images}
            self._start(replace(scene, params=others, events=()))
            for name, value in images.items():
                with suppress(InputError):
                    self.set({name: value})
            log.error(f"{error}; going on without it")

    def _note_tweak(self) -> None:
        self._unsaved[self._key] = self.renderer.look

    def restart(self) -> None:
        self._resume(self.scene)

    def reseed(self, seed: object) -> None:
        self._resume(replace(self.scene, seed=parse_seed(seed)))
        self._note_tweak()

    def switch(self, effect: str, classic: bool | None = None) -> None:
        """Each look of each effect comes back as it was left."""
        if classic is None:
            classic = self.scene.classic and effect in BUILT_IN and bool(BUILT_IN[effect].classic)
        if (effect, classic) != self._key:
            self._resume(self._visited.get((effect, classic), Scene(effect, classic, self.scene.seed)))

    @property
    def effects(self) -> list[str]:
        """The built-in effects, and the shaders that have been opened."""
        return list(dict.fromkeys([*BUILT_IN, *(effect for effect, _ in self._visited), self.scene.effect]))

    def open(self, scene: Scene) -> None:
        key = scene.effect, scene.classic
        replaced = self.scene if key == self._key else self._visited.get(key)
        self._start(scene)
        self._written.pop(key, None)
        self._let_go(replaced)

    def _let_go(self, scene: Scene | None) -> None:
        """Tweaks that are being replaced are printed, so that none is ever lost."""
        if scene and (look := self._unsaved.pop((scene.effect, scene.classic), None)):
            log.info(f"Unsaved tweaks. To bring them back:\n{command_line(scene, look)}")

    def set(self, given: Values) -> None:
        values = parse_values(self.renderer.look.params, given)
        self.renderer.set(**values)
        self.scene = replace(
            self.scene, params=self.scene.params | {name: self.renderer.values[name] for name in values}
        )
        self._note_tweak()
        self._record(Event(self.renderer.time, values))

    def reset(self, to: Values | None = None) -> None:
        """Every parameter to its default, or to what `to` gives, with no restart."""
        before, was_unsaved = self.scene, self._key in self._unsaved
        wanted = self.renderer.look.defaults() | (to or {})
        self.set({name: value for name, value in wanted.items() if value != self.renderer.values[name]})
        if was_unsaved:
            self._let_go(before)
        self._written.pop(self._key, None)
        self.asked_to_replace = None
        self._unsaved.pop(self._key, None)

    def choose_preset(self, name: str) -> None:
        preset = find_preset(self.scene.effect, name)
        if preset.classic == self.scene.classic:
            self.reset(preset.params)
        else:
            self.open(replace(preset, seed=self.scene.seed))

    def drop(self, path: Path) -> None:
        """Opens a preset, a take or a shader. Anything else goes to the first image parameter."""
        if path.suffix.lower() in SCENE_READERS or is_shader(path):
            self.open(load_scene(path))
            return
        images = [param for param in self.renderer.look.declared if isinstance(param, Image)]
        if not images:
            raise InputError(f"{Path(self.scene.effect).name} takes no image; try marble (1) or tunnel (2)")
        self.set({images[0].name: path})

    def follow_preset(self, before: Scene, after: Scene) -> None:
        """Takes up an edit of the open preset. What the edit did not touch stays as it is."""
        if (before.effect, before.classic) != (after.effect, after.classic):
            self.open(after)
            return
        look, was_unsaved = self.renderer.look, self._key in self._unsaved
        old, new = (look.defaults() | values_that_fit(look, scene.params) for scene in (before, after))
        self.set({name: value for name, value in new.items() if value != old[name]})
        if before.seed != after.seed:
            self.reseed(after.seed)
        if not was_unsaved:
            del self._unsaved[self._key]

    def reload(self, changed: frozenset[Path]) -> None:
        self.renderer.reload(changed)
        self.scene = replace(self.scene, params=values_that_fit(self.renderer.look, self.scene.params))

    def save(self, path: Path) -> None:
        """Asks first, by raising, unless the file holds just what this scene last wrote there."""
        check_output(path, force=True)
        if path.exists() and (found := version_of(path)) not in (
            self._written.get(self._key),
            self.asked_to_replace,
        ):
            self.asked_to_replace = found
            raise InputError(f"{path.name} exists; press again to replace it, or change the name")
        size = self.scene.size if path == self.scene.file else None  # the open preset keeps its own
        write_preset(path, replace(self.snapshot, size=size), self.renderer.look)
        self.scene = replace(self.scene, file=path)
        self._unsaved.pop(self._key, None)
        self._written[self._key], self.asked_to_replace = version_of(path), None
        self._visited = {
            key: replace(scene, file=None) if scene.file == path else scene
            for key, scene in self._visited.items()
        }
        log.info(f"Saved {path}")

    def point(self, pointer: Pointer) -> None:
        if self.paused:
            self._pointers.clear()
        if not self.replaying:
            self._pointers.append(pointer)

    def advance(self, seconds: float) -> None:
        """The pointer's moves are spread over the step, so that a slow frame still draws a smooth stroke."""
        renderer = self.renderer
        step = min(flicks(seconds), _LONGEST_STEP_WITH_TICKS if renderer.feedback else _LONGEST_STEP)
        # A mouse can report 1,000 times a second; a tick sees only the last place, and the button.
        pointers, tick = self._pointers, renderer.look.tick
        spread = [
            Event(renderer.time + step * i // len(pointers), pointer=one) for i, one in enumerate(pointers)
        ]
        runs = groupby(spread, lambda event: (event.time // tick, event.pointer and event.pointer.down))
        events = [[*run][-1] for _, run in runs]
        pointers.clear()
        renderer.schedule(events)
        renderer.advance_to(renderer.time + step)
        for event in events:
            self._record(event)
        if self.recorder and self.recorder.is_quiet(renderer.time):
            self._record(Event(renderer.time))

    def step(self) -> None:
        self.paused = True
        self.advance(self.renderer.look.tick / SECOND)

    def _record(self, event: Event) -> None:
        if recorder := self.recorder:
            try:
                recorder.write(event, self.renderer.look)
            except DemofxError as error:  # a full disk ends the take, not the show
                self.recorder = None
                recorder.close()
                log.error(f"Recording stopped: {error}")

    def start_take(self, path: Path, force: bool = False) -> None:
        self._resume(replace(self.snapshot, file=self.scene.file))
        scene = replace(self.snapshot, size=self.renderer.size)
        self.recorder = TakeWriter(path, scene, self.renderer.look, force)

    def end_take(self) -> None:
        self._end_take(self.renderer.time)

    def _end_take(self, time: int) -> None:
        self._record(Event(time))
        if recorder := self.recorder:
            self.recorder = None
            log.info(f"Recorded {time / SECOND:.1f} s in {recorder.close()}")

    def close(self) -> None:
        for scene in (self._visited | {self._key: self.scene}).values():
            self._let_go(scene)
        self.end_take()
        self.renderer.close()
