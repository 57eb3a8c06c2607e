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

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import DemofxError, InputError, log
from demofx.core.events import Event, Pointer
from demofx.core.look import HD
from demofx.core.params import Image, Values
from demofx.core.scene import Scene, in_order, parse_seed
from demofx.core.show import Show
from demofx.core.sizes import Size
from demofx.effects.built_in import BUILT_IN
from demofx.files.preset import write_preset
from demofx.files.saving import Version, check_output, version_of
from demofx.files.take import TakeWriter
from demofx.importers.shader import START_DATE
from demofx.library import LIBRARY, is_document
from demofx.loading import load
from demofx.renderer import Renderer

# A machine that cannot keep up slows down. Each tick that it tried to catch up would put it further behind.
_LONGEST_STEP_WITH_TICKS, _LONGEST_STEP = SECOND // 15, SECOND // 4

_Key = tuple[str, str]  # an effect, and the name of one of its looks


def _key_of(scene: Scene) -> _Key:
    return scene.look.effect, scene.look.name


def command_line(scene: Scene) -> str:
    """The command that opens a scene."""
    look = scene.look
    words = ["demofx", look.effect, *[f"--{look.name}"] * (look.name != HD)]
    words += ["--seed", str(scene.seed)] * bool(scene.seed)
    for address, value in scene.tweaks.items():
        words += ["--set", f"{address}={scene.find(address)[1].text(value)}"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _dated(scene: Scene) -> Scene:
    """A shader that reads the date starts now, unless it was told when."""
    if START_DATE.name not in scene.values.keys() - scene.tweaks.keys():
        return scene
    now = datetime.now()
    date = now.year, now.month, now.day, now.hour * 3600 + now.minute * 60 + now.second
    return scene.changed({START_DATE.name: date}, LIBRARY)


class Session:
    """A method that raises has changed nothing."""

    def __init__(self, ctx: moderngl.Context, show: Show, size: Size, scale: float, alpha: bool) -> None:
        self.paused = False
        self.recorder: TakeWriter | None = None
        self.asked_to_replace: Version | None = None
        self._pointers: deque[Pointer] = deque(maxlen=1000)  # they pile up while minimised
        self._visited: dict[_Key, Show] = {}
        self._unsaved: dict[_Key, Scene] = {}  # as the user's last tweak left each
        self._written: dict[_Key, Version] = {}  # the preset that each last saved
        self.opened = show
        self.renderer = Renderer(
            replace(show, scene=_dated(show.scene)), size=size, scale=scale, alpha=alpha, ctx=ctx
        )
        self.renderer.player.listeners.append(self._record)

    @property
    def scene(self) -> Scene:
        return self.renderer.scene

    @property
    def _key(self) -> _Key:
        return _key_of(self.scene)

    @property
    def _as_it_stands(self) -> Show:
        """A take starts from its beginning again, and anything else as it is now."""
        return (
            self.opened if self.opened.events else replace(self.opened, scene=self.scene.changed({}, LIBRARY))
        )

    @property
    def replaying(self) -> bool:
        return self.renderer.time < self.opened.length

    def _start(self, show: Show) -> None:
        old, dated = self.renderer, replace(show, scene=_dated(show.scene))
        renderer = Renderer(
            dated, size=old.size, scale=old.scale, quality=old.quality, alpha=old.transparent, ctx=old.ctx
        )
        renderer.player.listeners.append(self._record)
        self.end_take()
        if self.opened.events:
            self._let_go(self._key)
        self._visited[self._key] = self._as_it_stands
        self.renderer, self.opened, self.asked_to_replace = renderer, show, None
        old.close()

    def _resume(self, show: Show) -> None:
        """Starts a scene that ran before. An image that has gone since must not lock the user out of it."""
        try:
            self._start(replace(show, scene=LIBRARY.reloaded(show.scene, show.scene.documents)))
        except InputError as error:
            blank = LIBRARY.open_effect(*_key_of(show.scene))
            self._start(replace(show, scene=replace(blank, seed=show.scene.seed), events=()))
            for address, value in in_order(show.scene.tweaks):
                with suppress(InputError):
                    self.set({address: value})
            log.error(f"{error}; going on without it")

    def restart(self) -> None:
        self._resume(self._as_it_stands)

    def reseed(self, seed: object) -> None:
        show = self._as_it_stands
        self._resume(replace(show, scene=replace(show.scene, seed=parse_seed(seed))))
        self._unsaved[self._key] = self.scene

    def switch(self, effect: str, look: str | None = None) -> None:
        """Each look of each effect comes back as it was left."""
        look = look or (self.scene.look.name if self.scene.look.name in BUILT_IN.get(effect, ()) else HD)
        if (effect, look) in self._visited.keys() - {self._key}:
            self._resume(self._visited[effect, look])
        elif (effect, look) != self._key:
            self._start(Show(replace(LIBRARY.open_effect(effect, look), seed=self.scene.seed)))

    def next_look(self) -> None:
        effect, look = self._key
        if not (others := [name for name in BUILT_IN.get(effect, ()) if name != look]):
            raise InputError(f"{Path(effect).name} has only one look")
        self.switch(effect, others[0])

    @property
    def effects(self) -> list[str]:
        """The built-in effects, and the shaders that have been opened."""
        return list(dict.fromkeys([*BUILT_IN, *(effect for effect, _ in (*self._visited, self._key))]))

    def open(self, show: Show) -> None:
        self._start(show)
        self._let_go(self._key)

    def _let_go(self, key: _Key) -> None:
        """Tweaks that are being replaced are printed, so that none is ever lost."""
        self._written.pop(key, None)
        if scene := self._unsaved.pop(key, None):
            log.info(f"Unsaved tweaks. To bring them back:\n{command_line(scene)}")

    def set(self, values: Values) -> None:
        self.renderer.set(values)
        self._unsaved[self._key] = self.scene

    def _become(self, scene: Scene) -> None:
        """Takes all of its values, with no restart."""
        self.renderer.set(scene.changes_from(self.scene))
        self._let_go(self._key)
        self.asked_to_replace = None

    def reset(self) -> None:
        self._become(Scene.of(self.scene.look, LIBRARY))

    def choose_preset(self, name: str) -> None:
        preset = LIBRARY.find_preset(self.scene.look.effect, name).scene
        if preset.look is self.scene.look:
            self._become(preset)
        else:
            self.open(Show(replace(preset, seed=self.scene.seed, file=None)))

    def drop(self, path: Path) -> None:
        """Opens a preset, a take or a shader. Anything else goes to the first image parameter."""
        if is_document(path):
            self.open(load(path))
            return
        look = self.scene.look
        if not (images := [param for param in look.declared if isinstance(param, Image)]):
            raise InputError(
                f"{Path(look.effect).name} takes no image; try marble (1), tunnel (2) or smoke (3)"
            )
        self.set({images[0].name: path})

    def follow_preset(self, before: Show, after: Show) -> None:
        """Takes up an edit of the open preset. What the edit did not touch stays as it is."""
        if _key_of(before.scene) != _key_of(after.scene):
            self.open(after)
            return
        self.renderer.set(after.scene.changes_from(before.scene))
        if before.scene.seed != after.scene.seed:
            self._resume(replace(self.opened, scene=replace(self.scene, seed=after.scene.seed)))

    def save(self, path: Path) -> None:
        """Asks first, by raising, unless the file holds just what this scene last wrote there."""
        check_output(path, force=True)
        known = self._written.get(self._key), self.asked_to_replace
        if path.exists() and (found := version_of(path)) not in known:
            self.asked_to_replace = found
            raise InputError(f"{path.name} exists; press again to replace it, or change the name")
        size = self.opened.size if path == self.opened.file else None  # the open preset keeps its own
        write_preset(path, Show(self.scene, size))
        self._unsaved.pop(self._key, None)
        self._written[self._key], self.asked_to_replace = version_of(path), None
        self._visited = {
            key: replace(show, file=None) if show.file == path else show
            for key, show in self._visited.items()
        }
        self.opened = replace(self.opened, file=path)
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
        pointers, tick = self._pointers, self.scene.look.tick
        spread = [
            Event(renderer.time + step * i // len(pointers), pointer=one) for i, one in enumerate(pointers)
        ]
        runs = groupby(spread, lambda event: (event.time // tick, event.pointer and event.pointer.down))
        renderer.player.schedule([*run][-1] for _, run in runs)
        pointers.clear()
        renderer.advance_to(renderer.time + step)
        if self.recorder and self.recorder.is_quiet(renderer.time):
            renderer.player.send()

    def step(self) -> None:
        self.paused = True
        self.advance(self.scene.look.tick / SECOND)

    def _record(self, event: Event) -> None:
        if recorder := self.recorder:
            try:
                recorder.write(event, self.scene)
            except DemofxError as error:  # a full disk ends the take, not the show
                self.recorder = None
                recorder.close()
                log.error(f"Recording stopped: {error}")

    def start_take(self, path: Path, force: bool = False) -> None:
        self._resume(replace(self.opened, scene=self.scene.changed({}, LIBRARY), events=()))
        self.recorder = TakeWriter(path, Show(self.scene, self.renderer.size), force)

    def end_take(self) -> None:
        self._record(Event(self.renderer.time))
        if recorder := self.recorder:
            self.recorder = None
            log.info(f"Recorded {self.renderer.time / SECOND:.1f} s in {recorder.close()}")

    def close(self) -> None:
        for key in list(self._unsaved):
            self._let_go(key)
        self.end_take()
        self.renderer.close()
