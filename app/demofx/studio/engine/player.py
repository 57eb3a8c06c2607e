"""The only clock, and all that ever changes the show. It applies events, and runs the ticks between them."""

from bisect import insort
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile
from operator import attrgetter
from pathlib import Path

from demofx.core.clock import SECOND, TICK, flicks
from demofx.core.effect.effect import Conditions
from demofx.core.effect.frames import DisplayFrame, Frame
from demofx.core.effect.inputs import SILENCE, Key, Pointer
from demofx.core.effect.params import Trigger, Values
from demofx.core.errors import DemofxError, InputError, located, log
from demofx.studio.engine.loader import Loader
from demofx.studio.engine.mixer import Mixer
from demofx.studio.engine.node import Inherited
from demofx.studio.engine.preparation import Preparation
from demofx.studio.engine.scenes import WARM_UP
from demofx.studio.show.events import Cue, Event, Music
from demofx.studio.show.modulation import Modulation
from demofx.studio.show.names import is_missing
from demofx.studio.show.scene import Library, Scene, ValueSet, is_same
from demofx.studio.show.setting import Setting, value_at
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import LONGEST_FADE, PREFIX
from demofx.studio.show.signals import Signals
from demofx.studio.show.sound import OpenSound, is_track

LEAD_IN = 6 * SECOND  # run before a loop, by when feedback has filled the picture


class Player:
    """Plays a show. Its time only runs forwards; the show's `position` and the track's can be put back."""

    def __init__(
        self,
        show: Show,
        library: Library,
        loader: Loader,
        conditions: Conditions,
        transparent: bool,
        open_sound: OpenSound,
        loop: range | None = None,
    ) -> None:
        """With a `loop`, it may start before time 0, so that there are frames to lead up to that loop."""
        time = -LEAD_IN if loop and loop.start < LEAD_IN else 0
        self._library, self._open_sound, self.sound = library, open_sound, open_sound(show.audio)
        self.signals = Signals(show.parameters.values, has_sound=bool(self.sound))
        self.signals.loop, self.signals.elapsed = loop, 1
        self.mixer = Mixer(show, library, Inherited(loader, conditions, self.signals, transparent), time)
        self._show = self._opened = show
        self.time = time  # flicks
        # The player's time at which the show's clock, and the track, were at 0.
        self._origin, self._track_origin = -show.position, -show.audio_start
        self.dropped_ticks = 0
        self._is_idle = False  # true once nothing needs ticks, which only an event or a saved file can change
        self._keeps_times = True
        self.loops_its_track = True  # false while the track is one of a playlist
        self.listeners: list[Callable[[Event], None]] = []  # told of each event once it has been applied
        # If this is set, a keyframe whose file fails is passed over, until that file comes or goes.
        self.on_failed_keyframe: Callable[[DemofxError], None] | None = log.warning if show.is_take else None
        self.on_tick: Callable[[int], None] | None = None  # called with each tick's time, for a progress bar
        self._passed_over: set[tuple[str, bool]] = set()  # each file, and whether it was missing
        self._palette_for: object = None  # the value and the track that `signals.palette` is of
        self._waiting = deque(show.events if show.is_take else self._lap(show.position))
        self._note_the_track()
        self.show_modulation = Modulation(show.parameters, self.signals, 0, time, time, self._origin)
        self.signals.follow(self.show_modulation.values, 0, sets_beat=True)
        self._evaluate(time)

    @property
    def show(self) -> Show:
        return self._show

    @property
    def beat(self) -> float:
        return self.signals.beat_at(self.time)

    @property
    def scene_position(self) -> int:
        """Flicks since the present scene came on."""
        return self.time - self.mixer.scenes.current.modulation.entered

    @property
    def position(self) -> int:
        """Flicks on the show's own clock."""
        return self.time - self._origin

    @property
    def track_time(self) -> int:
        return self.time - self._track_origin

    def draw(self) -> Frame:
        """The show's picture at the present time."""
        values = self._show_values()
        return self.mixer.draw(self.time, 0 if values["blackout"] else values["master"])

    def draw_srgb(self) -> DisplayFrame | None:
        """The picture as sRGB with straight alpha, if it comes that way and nothing is done to it."""
        values = self._show_values()
        is_untouched = (
            values["master"] == 1
            and not values["blackout"]
            and not self.mixer.is_fading
            and not self.mixer.overlay.parts
        )
        return self.mixer.scenes.current.draw_srgb(self.time) if is_untouched else None

    def _show_values(self, ahead: int = 0) -> Values:
        """The show's own values. An endless show keeps those that it had as its closing fade began."""
        self.show_modulation.preview(self.time + ahead)
        show, values = self._show, self.show_modulation.values
        if values["endless"] and (end := show.goes_dark_at) is not None and self.position + ahead > end:
            values = values | {
                name: value_at(show.parameters.schema.params[name], motion.keyframes, end)
                for name, motion in show.parameters.motions.items()
                if motion.keyframes
            }
        return values

    def volume(self, ahead: int = 0) -> float:
        """The gain of the track's samples, from 0 to 1, as its keyframes have it `ahead` flicks from now."""
        volume = float(self._show_values(ahead)["volume"])
        self.show_modulation.preview(self.time)  # the panel and formulas read the present values
        return volume

    def release(self) -> None:
        self.mixer.release()

    def _note_the_track(self) -> None:
        self.signals.track = self.show.audio if is_track(self.show.audio) else None
        self.signals.caption_origin = self._track_origin if self.signals.track else self._origin

    def _lap(self, position: int) -> list[Event]:
        """The events of the timed scenes after `position`, and of the return to the start if it loops."""
        show = self._opened
        events = [event for event in show.events if event.time > position or not position]
        if show.loops and show.length > show.start:
            events = [event for event in events if event.time < show.length]
            cuts = [(event.time, event.cue.number) for event in show.events if event.cue]
            earlier = [cut for cut in cuts if show.start and cut[0] <= show.start]
            came_on, first = earlier[-1] if earlier else (0, show.first or show.current)
            back = Event(max(show.length, position), cue=Cue(first), position=show.start)
            events.append(back._replace(scene_position=show.start - came_on) if show.start else back)
        return [event._replace(time=event.time + self._origin) for event in events]

    def send(
        self,
        values: Values | None = None,
        pointer: Pointer | None = None,
        key: Key | None = None,
        cue: Cue | None = None,
        music: Music | None = None,
        library: Library | None = None,
        position: int | None = None,
    ) -> None:
        """Applies an event at the present time. If its values are wrong, none of them changes.

        `library` is the one that opened its images for `load_change`.
        """
        self._apply(Event(self.time, values, pointer, key, cue, music, position), library=library)

    def schedule(self, events: Iterable[Event]) -> None:
        for event in events:
            insort(self._waiting, event, key=attrgetter("time"))

    def is_scheduled(self, event: Event) -> bool:
        return event in self._waiting

    def cancel(self, event: Event) -> None:
        if event in self._waiting:
            self._waiting.remove(event)

    def cancel_all(self) -> None:
        self._waiting.clear()

    def keep_times(self, keeps: bool) -> None:
        """Sets whether the timed scenes and the loop that lie ahead will happen. Other cues are dropped."""
        others, self._keeps_times = [event for event in self._waiting if not event.cue], keeps
        self._waiting = deque(self._lap(self.position) if keeps else ())
        self.schedule(others)

    def cues_within(self, flicks: int) -> list[Cue]:
        soon = takewhile(lambda event: event.time < self.time + flicks, self._waiting)
        return [event.cue for event in soon if event.cue]

    # These change what the show is made of, and not what it does, so a take records none of them.

    def add_scene(self, number: int, scene: Scene) -> None:
        """Adds a scene of a set that has just been opened. A number that is taken keeps its scene."""
        self._show = replace(self.show, scenes={number: scene, **self.show.scenes})

    def replace_scene(self, number: int, scene: Scene) -> None:
        """Replaces a scene that is not on. The new one will start afresh."""
        self.mixer.scenes.forget(number, self.show.scenes.get(number))
        self._show = replace(
            self.show, scenes={**self.show.scenes, number: replace(scene, identity=object())}
        )

    def arrange(self, show: Show, numbers: Mapping[int, int]) -> None:
        """Goes on with other scenes, order or times. `numbers` maps old scene numbers to new ones."""
        self.mixer.scenes.renumber(numbers)
        self._opened = show
        self._show = replace(show, current=numbers[self.show.current], parameters=self.show.parameters)
        self.keep_times(self._keeps_times)

    @property
    def mixed_by_hand(self) -> float | None:
        """How far the crossfader has brought the scene on, while that is under way."""
        latest = self.mixer.scenes.entrances[-1]
        return latest.progress(self.time) if self.mixer.is_fading and latest.toward is not None else None

    def label_scene(self, number: int, like: Scene) -> None:
        """Notes that a scene is now on another preset: it takes the `file` and `energy` of `like`."""
        if ((scene := self.show.scenes[number]).file, scene.energy) != (like.file, like.energy):
            labelled = replace(scene, file=like.file, energy=like.energy, fired=frozenset())
            self._become(replace(self.show, scenes={**self.show.scenes, number: labelled}))

    def reload(self, saved: frozenset[Path]) -> None:
        """Reads edited files again, keeping time, values and feedback. A broken one changes nothing."""
        show, library = self.show, self._library
        scenes = {number: library.reloaded(scene, saved) for number, scene in show.scenes.items()}
        self._become(replace(show, scenes=scenes, parameters=library.reloaded(show.parameters, saved)), saved)

    # Working ahead. None of this changes the picture, or is needed for it: it only spreads the time.

    def is_ready(self, cue: Cue) -> bool:
        show, cue = self.show.cued(cue)
        return self.mixer.transitions.is_built(cue.transition) and self.mixer.scenes.is_ready(cue, show.scene)

    def is_built(self, cue: Cue) -> bool:
        """Whether the cue's scene needs no more than warming up."""
        (show, cue), scenes = self.show.cued(cue), self.mixer.scenes
        has_a_node = scenes.is_built(show.scene) or scenes.is_ready(cue, show.scene)
        return has_a_node and self.mixer.transitions.is_built(cue.transition)

    def loader_for(self, cue: Cue) -> Callable[[], Preparation]:
        """Gives the loading stage for a change of scene, as a function that a thread may call."""
        (show, cue), scenes = self.show.cued(cue), self.mixer.scenes
        new = None if scenes.is_built(show.scene) or scenes.is_ready(cue, show.scene) else show.scene
        return partial(Preparation, self.mixer, self._library, cue.transition, new_scene=new)

    def load_change(self, before: Show, after: Show) -> Preparation:
        """Does the loading stage for a change of values. A thread may call it."""
        return Preparation(
            self.mixer,
            self._library,
            after.parameters.values["transition"],
            changed=(after.scene, after.parameters),
            running=(before.scene, before.parameters),
        )

    def warm_up(self, cue: Cue, ticks: int) -> None:
        """Runs some ticks of a scene that `is_built` but not yet `is_ready`."""
        self.mixer.scenes.warm_up(self.show.cued(cue)[0].scene, ticks)

    def _become(self, show: Show, saved: frozenset[Path] = frozenset()) -> None:
        self._is_idle = False
        self.mixer.follow(show, self.time, saved)
        self._show = show

    def _apply(self, event: Event, is_skipped: bool = False, library: Library | None = None) -> None:
        self._is_idle = False
        if event.position is not None:
            event = self._rewind(event, event.position)
        if event.music:
            self._play(event.music)
        self._note_the_track()
        self._follow_palette()
        if event.cue:
            show, cue = self.show.cued(event.cue, self.show_modulation.values)
            self.mixer.cut(cue, show.scene, self.time, is_skipped)
            self._show, event = show, event._replace(cue=cue)
            if event.scene_position is not None:
                self.mixer.scenes.rewind(self.time - event.scene_position, cue.number)
                self.mixer.evaluate(self.time)
        if event.values:
            before, changed = self.show.parameters, self.show.changed(event.values, library or self._library)
            self._evaluate_now()
            self._become(changed)
            event = event._replace(
                values={changed.full_address(at): value for at, value in event.values.items()}
            )
            if self.show.parameters is not before:
                self._follow_parameters(sets_beat=f"{PREFIX}beat" in (event.values or ()))
        if pointer := event.pointer:
            x, y = min(max(pointer.x, 0), 1), min(max(pointer.y, 0), 1)
            self.mixer.point(pointer._replace(x=x, y=y), self.time)
        if event.key:
            self.mixer.press(event.key, self.time)
        for listener in list(self.listeners):
            listener(event)
        if event.cue and self.mixer.scenes.current.modulation.entered == self.time:
            self._reach_keyframes()

    def _evaluate_now(self) -> None:
        """Brings moving values up to now, so that changes at one moment are the same together as in turn."""
        if self._evaluated_at != self.time:
            self._evaluate_values(self.time)

    def _rewind(self, event: Event, position: int) -> Event:
        """Puts the show's clock back to `position`. A track that began with the show goes back with it."""
        lead = self._opened.track_lead
        is_in_step = self.show.audio and self.track_time - self.position == lead
        if self._opened.loops and self.loops_its_track and is_in_step and not event.music:
            event = event._replace(music=Music(self.show.audio, position + lead))
        self._origin = self.show_modulation.entered = self.time - position
        self.mixer.rewind(self._origin, event.cue and event.cue.number, self.time)
        self._follow_parameters(sets_beat=False)
        if self._opened.loops and self._keeps_times:
            # The event that would end the old lap goes.
            self._waiting = deque(waiting for waiting in self._waiting if waiting.position is None)
            self.schedule(self._lap(position))
        return event

    def _play(self, music: Music) -> None:
        self.sound, had_sound = self._open_sound(music.track), bool(self.sound)
        self._show, self._track_origin = replace(self.show, audio=music.track), self.time - music.start
        self.signals.change_track(bool(self.sound))
        if music.is_fresh:
            self.signals.forget(self.time)
        if not self.sound:
            self.signals.hear(SILENCE, self.time)
        if had_sound != bool(self.sound):
            self.show_modulation.follow(self.show.parameters, self.time)
            self.mixer.follow_sound()

    def _follow_parameters(self, sets_beat: bool) -> None:
        self.signals.follow(self.show.parameters.values, self.time)  # its own formulas read its MIDI controls
        self.show_modulation.follow(self.show.parameters, self.time)
        self.signals.follow(self.show_modulation.values, self.time, sets_beat)
        self._evaluate_mixer(self.time)

    def _follow_palette(self) -> None:
        if (wanted := (self.show_modulation.values["palette"], self.signals.track)) != self._palette_for:
            self._palette_for, self.signals.palette = wanted, self._library.colours_of(*wanted)

    def _evaluate_mixer(self, time: int) -> None:
        self._follow_palette()
        self.mixer.scenes.follow_crossfader(self.show_modulation.values["crossfader"])
        self.mixer.evaluate(time)

    @property
    def needs_ticks(self) -> bool:
        """Whether reaching a time means running every tick before it."""
        return bool(self.sound) or self.show_modulation.needs_ticks or self.mixer.needs_ticks

    def pass_over_scenes(self, time: int) -> None:
        """Call this before a long jump. Timed scenes that come and go before `time` are then never built.

        A scene that comes on owes nothing to those before it, so the picture is the same.
        """
        show, waiting = self.show, list(self._waiting)
        comes_back = any(queued.cue and queued.cue.number == show.current for queued in waiting)
        if comes_back or self._opened.loops or self._opened.is_take or waiting != self._lap(self.position):
            return
        usual = dict(self.show_modulation.values)
        if "fade" in show.parameters.motions:
            usual["fade"] = LONGEST_FADE
        for index, event in reversed(list(enumerate(waiting))):
            if event.cue and event.time + flicks(show.cued(event.cue, usual)[1].fade) + TICK < time:
                music, cut = (
                    [earlier for earlier in waiting[:index] if earlier.music],
                    event.cue._replace(fade=0),
                )
                self._waiting = deque([*music, event._replace(cue=cut), *waiting[index + 1 :]])
                self.mixer.is_waiting_for_a_cut = True
                return

    def advance_to(self, time: int, most_ticks: int | None = None) -> None:
        """Runs every tick and event up to a time in flicks.

        To keep up with a real clock, effects may be given only the last `most_ticks`. Values still get all.
        """
        if time < self.time:
            raise InputError("time cannot go back")
        elapsed = time - self.time or self.signals.elapsed
        self.signals.elapsed = TICK
        drop_until = self.time - 1 if most_ticks is None else time - most_ticks * TICK
        skip_until = min(drop_until, time - WARM_UP)  # a scene cued before then need not be warmed up
        while self._waiting and self._waiting[0].time <= time:
            self._tick_until(self._waiting[0].time, drop_until)
            if (event := self._waiting.popleft()).moves:
                self._put_first(event.unpacked())
            else:
                self._apply(event, is_skipped=self.time < skip_until)
        self._tick_until(time, drop_until)
        self.signals.elapsed = elapsed

    def _put_first(self, events: list[Event]) -> None:
        """Queues events that are due next, each before any other event of the same time."""
        others = []
        while self._waiting and self._waiting[0].time < events[-1].time:
            others.append(self._waiting.popleft())
        self._waiting.extendleft(sorted([*events, *others], key=attrgetter("time"))[::-1])

    def _tick_until(self, time: int, drop_until: int) -> None:
        while (tick := (self.time // TICK + 1) * TICK) <= time:
            self._is_idle = self._is_idle or not self.needs_ticks
            if self._is_idle:
                break
            self.time = tick
            self._evaluate(tick)
            if tick > drop_until:
                self.mixer.tick(tick)
            else:
                self.dropped_ticks += self.mixer.scenes.current.has_feedback
            if self.on_tick:
                self.on_tick(tick)
        self.time = max(self.time, time)

    def _evaluate(self, time: int) -> None:
        if self.sound:
            self.signals.hear(
                self.sound.features_at(self.track_time // TICK) if self.track_time >= 0 else SILENCE, time
            )
        self._reach_keyframes()
        self._evaluate_values(time)

    def _evaluate_values(self, time: int) -> None:
        self._evaluated_at = time
        if self.show_modulation.needs_ticks:
            self.show_modulation.evaluate(time)
            self.signals.follow(self.show_modulation.values, time)
        self._evaluate_mixer(time)

    def _reach_keyframes(self) -> None:
        """Applies the keyframes of images, files and triggers, which change the scene itself."""
        for node, number in self.mixer.scenes.on_screen.items():
            for address, setting in self._due(node.scene, node.modulation):
                with self._passing_over(address, setting):
                    scene = node.scene.changed({address: setting}, self._library)
                    if number:
                        self._become(replace(self.show, scenes={**self.show.scenes, number: scene}))
                    else:
                        node.apply(scene, self.time)
        for address, setting in self._due(self.show.parameters, self.show_modulation):
            with self._passing_over(address, setting):
                self._become(self.show.changed({PREFIX + address: setting}, self._library))

    def _due(self, scene: ValueSet, modulation: Modulation) -> Iterator[tuple[str, Setting]]:
        since = self.time - modulation.entered
        for address, (keyframes, _) in scene.event_keyframes.items():
            if isinstance(param := scene.find(address)[1], Trigger):
                # A keyframe at 0 has fired as the scene came on, which may have been less than a tick ago.
                after = max(since - TICK, 0) if since else -1
                value = any(keyframe.value and after < keyframe.time <= since for keyframe in keyframes)
            else:
                value = modulation.keyframed(param, keyframes, self.time)
            if (
                not is_same(value, scene[address])
                and (str(value), is_missing(value)) not in self._passed_over
            ):
                yield address, Setting(value, keyframes)

    @contextmanager
    def _passing_over(self, address: str, setting: Setting) -> Iterator[None]:
        try:
            with located(f"a keyframe of {address}"):
                yield
        except DemofxError as error:
            if not self.on_failed_keyframe:
                raise
            self._passed_over.add((str(setting.base), is_missing(setting.base)))
            self.on_failed_keyframe(error)
