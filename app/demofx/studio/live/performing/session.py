"""What is open in the window: starting it, cueing its scenes, and moving it on. There is no GUI here."""

import logging
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import moderngl

from demofx.core.clock import SECOND, TICK
from demofx.core.effect.inputs import Pointer
from demofx.core.effect.params import Values
from demofx.core.errors import InputError, log
from demofx.core.paths import StrPath
from demofx.core.sizes import Size
from demofx.studio.files.saving import check_output
from demofx.studio.live.background.workers import WarmCache
from demofx.studio.live.performing.bank import Bank, dated
from demofx.studio.live.performing.changes import Change, Changes
from demofx.studio.live.performing.cueing import Cueing, Otherwise
from demofx.studio.live.performing.edits import Edits, SceneKey
from demofx.studio.live.performing.gone_files import files_gone_from, without_what_has_gone
from demofx.studio.live.performing.pace import Pace, Step, spread_over
from demofx.studio.live.performing.recorder import Recorder
from demofx.studio.live.performing.snapshot import Snapshot
from demofx.studio.live.performing.starts import following, from_here, from_the_top, without_gone_files
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.sounds import Sounds
from demofx.studio.show import show_params
from demofx.studio.show.events import Cue, Music
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.show.signals import Signals
from demofx.studio.show.sound import is_track
from demofx.studio.sound.capture import Capture
from demofx.studio.sound.track import Track
from demofx.studio.studio_renderer import WARM_UP, StudioRenderer

_ANSWER_SECONDS = 15
_SHARE_OF_FEEDBACK = 0.4  # of the wait for a late start, roughly


class Session:
    """A method that raises has changed nothing."""

    renderer: StudioRenderer
    cueing: Cueing
    changes: Changes

    def __init__(
        self,
        ctx: moderngl.Context,
        starts: Iterable[tuple[Bank, Show]],
        size: Size,
        scale: float,
        alpha: bool,
        warm_cache: WarmCache | None = None,
        sounds: Sounds | None = None,
    ) -> None:
        """With `warm_cache` it is a window's, whose frames nothing may hold up."""
        self.edits = Edits()
        self.last_take: Path | None = None
        self._ctx, self._size, self._scale, self._alpha = ctx, size, scale, alpha
        self._warm_cache, self._start_time = warm_cache, 0
        self._paused, self._pace = False, Pace()
        self.delay = 0  # milliseconds by which the picture follows the sound; it belongs to the room
        self._recorder: Recorder | None = None
        self._sounds = sounds or Sounds()  # they outlast a restart
        self.volume = 1.0  # of a track, in the room; the picture hears all of it
        self.progress: Callable[[float], None] = lambda _: None  # is told how far a wait has got, from 0
        self.has_a_playlist = False
        self._may_drop_until = 0.0
        self.is_rearranged = False  # since the show was opened or saved
        self.is_touched = False  # whether anything has been changed since the window opened
        self._pointers: deque[Pointer] = deque(maxlen=1000)  # they pile up while minimised
        self.other_looks: dict[SceneKey, Scene] = {}  # each as it was left
        with ExitStack() as undo:
            undo.callback(self._close_sound)
            self._start_first(starts)
            undo.pop_all()

    @property
    def show(self) -> Show:
        return self.renderer.player.show

    @property
    def scene(self) -> Scene:
        return self.show.scene

    @property
    def signals(self) -> Signals:
        return self.renderer.player.signals

    @property
    def beat(self) -> float:
        return self.renderer.player.beat

    @property
    def position(self) -> int:
        """The time on the show's own clock, in flicks."""
        return self.renderer.player.position

    @property
    def is_loading(self) -> bool:
        return bool(self.changes or self.cueing.chosen)

    @property
    def scene_key(self) -> SceneKey:
        return self.show.current, self.scene.definition.look

    @property
    def replaying(self) -> bool:
        return self.opened.is_take and self.renderer.time < self.opened.length

    @property
    def has_ended(self) -> bool:
        """Whether a show that does not loop has reached its end."""
        opened, has_an_end = self.opened, bool(self.opened.cues or self.opened.length)
        goes_on = opened.is_take or opened.loops or self.has_a_playlist
        return has_an_end and not goes_on and 0 < self.show.length <= self.position

    @property
    def recorder(self) -> Recorder | None:
        return self._recorder if self._recorder and self._recorder.is_on else None

    @property
    def is_in_real_time(self) -> bool:
        return bool(self.recorder or self.renderer.sound)

    @property
    def paused(self) -> bool:
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if paused and self.recorder and self.recorder.sound_file:
            raise InputError("a take with live sound cannot pause, since the sound does not")
        self._paused = paused
        if paused:
            self._hold()

    def _follow_sound(self) -> None:
        audio = self.show.audio
        self._pace.play(Path(str(audio)) if is_track(audio) else None)
        self._sounds.close(but=self.renderer.sound)

    def _hold(self) -> None:
        self._follow_sound()
        self._pace.hold(self.renderer.player.track_time)

    def _start_first(self, starts: Iterable[tuple[Bank, Show]]) -> None:
        for bank, show in starts:
            if not is_track(show.audio):  # no scene is to blame if an input fails
                self._sounds.open(show.audio)
            try:
                self._start(bank, show)
            except InputError as error:
                if bank.is_default or len(show.scenes) > 1 or not bank.slots[show.current].source:
                    raise
                bank.mark(show.current, error)
                log.error(error)
            else:
                return
        raise InputError("none of those scenes can be opened")

    def _start(self, bank: Bank, show: Show) -> None:
        old: StudioRenderer | None = getattr(self, "renderer", None)
        renderer = StudioRenderer(
            show.with_scene(dated(show.scene)),
            size=old.size if old else self._size,
            scale=old.scale if old else self._scale,
            quality=old.quality if old else None,
            alpha=self._alpha,
            ctx=self._ctx,
            sounds=self._sounds,
            is_live=bool(self._warm_cache),
        )
        renderer.player.on_failed_keyframe = log.error
        if old:
            self.end_take()
            self._cancel_work()
            old.close()
        self.renderer, self.bank, self.opened = renderer, bank, show
        self._hold()
        self.cue_afresh()
        self.changes = Changes(renderer, self._warm_cache, lambda: self.paused)
        self.edits.asked_to_replace, self.started_at = None, perf_counter()

    def cue_afresh(self) -> None:
        """Starts preparing scenes anew, for a new renderer or scenes with new numbers."""
        self.cueing = Cueing(self.renderer, self.bank, self._warm_cache, lambda: self.paused, self.take_over)

    def beside(self, bank: Bank, show: Show, sounds: Sounds) -> "Session":
        """Another in the same window."""
        return Session(
            self._ctx, [(bank, show)], self.renderer.size, 1, self._alpha, self._warm_cache, sounds
        )

    @property
    def snapshot(self) -> Snapshot:
        bank, show = replace(self.bank, slots=dict(self.bank.slots)), from_here(self.opened, self.renderer)
        show = replace(show, file=None) if show.is_take else show
        return Snapshot(
            bank, show, dict(self.other_looks), self.edits.unsaved, self.paused, self.is_rearranged
        )

    def resume(self, snapshot: Snapshot) -> None:
        """Opens a snapshot in the place of all that is open, unless the session opened with it already."""
        if self.bank is not snapshot.bank:
            self._start(snapshot.bank, snapshot.show)
        self.edits.print_and_forget_all()
        self.other_looks, self.paused = dict(snapshot.other_looks), snapshot.paused
        self.is_touched, self.is_rearranged = True, snapshot.is_rearranged
        on = {(number, scene.definition.look): scene for number, scene in self.show.scenes.items()}
        for key, scene in (self.other_looks | on).items():
            if key in snapshot.unsaved:
                self.edits.tweaked(key, scene)

    def _start_again(self, show: Show) -> None:
        try:
            self._start(self.bank, show.with_scene(LIBRARY.reloaded(show.scene, show.scene.documents)))
        except InputError as error:
            self._start(self.bank, without_gone_files(show))
            log.error(f"{error}; going on without it")

    def _skip_to(self, time: int) -> None:
        """Feedback runs only near the end."""

        def report(tick: int) -> None:
            feedback = max(1 - (time - tick) / min(WARM_UP, time), 0)
            self.progress((1 - _SHARE_OF_FEEDBACK) * tick / time + _SHARE_OF_FEEDBACK * feedback)

        self.progress(0)
        self.renderer.player.on_tick = report
        try:
            self.renderer.skip_to(time)
        finally:
            self.renderer.player.on_tick = None
        self._hold()
        self.started_at = perf_counter()

    def seek(self, time: int, is_timed: bool) -> None:
        """A show that `is_timed` goes there. In any other only the track does, and the scene plays on."""
        if not is_timed and isinstance(track := self.renderer.sound, Track):
            self._hold()
            self.progress(0)
            for tick in range(track.next_tick if track.next_tick * TICK < time else 0, time // TICK, 60):
                track.features_at(tick)
                self.progress((tick + 1) * TICK / time)
            player, lead = self.renderer.player, self.opened.track_lead
            # A show's clock that ran with the track goes with it, so that keyframes keep to their song.
            position = max(time - lead, 0) if player.track_time - player.position == lead else None
            player.send(music=Music(self.show.audio, time), position=position)
            self._hold()
            self.started_at = perf_counter()
        elif self.recorder:
            raise InputError("seeking starts the show again, which would end the take; stop that first")
        else:
            self.changes.finish()
            self._start_again(from_the_top(self.opened, self.show))
            self._skip_to(time)

    def start_at(self, time: int) -> None:
        """Skips to a time in flicks, as every restart then will."""
        self._start_time, sound = time, self.renderer.sound
        if time:
            self._skip_to(time)
            if 0 < (sound.length if isinstance(sound, Track) else self.opened.length) <= time:
                log.warning("--start is past the end")

    def restart(self) -> None:
        self.changes.finish()
        self._start_again(from_the_top(self.opened, self.show))
        if self.opened.is_take:
            self.edits.print_and_forget_all()
        self.start_at(self._start_time)

    def open(self, starts: Iterable[tuple[Bank, Show]]) -> None:
        """Opens these in the place of all that is open."""
        if self.is_rearranged and perf_counter() > self._may_drop_until:
            self._may_drop_until = perf_counter() + _ANSWER_SECONDS
            raise InputError(
                "the set has changes that are not saved; save the show, or do that again to drop them"
            )
        file = self.opened.file
        self._start_first((bank, following(show, self.show, self.opened.audio)) for bank, show in starts)
        self.start_at(self._start_time if file and self.opened.file == file else 0)
        self.edits.print_and_forget_all()
        self.other_looks.clear()
        self.is_touched, self.is_rearranged = True, False

    def take_over(self) -> None:
        """The user takes over, from the scene as the take has left it."""
        if self.opened.is_take:
            self.renderer.player.cancel_all()
            self.opened = replace(
                self.opened, events=(), length=0, is_take=False, file=None, audio=self.show.audio
            )

    def cue(
        self,
        number: int,
        scene: Scene | None = None,
        otherwise: Otherwise | None = None,
        toward: int | None = None,
    ) -> None:
        """Brings a scene on.

        With `otherwise` it is built a little on each frame, and that is told if it cannot be.
        """
        if self.paused:
            self.changes.finish()
        old = self.show.scenes.get(number)
        known = scene or old
        is_built = self.cueing.is_ready(Cue(number, scene))
        if known and known.definition.folder and not is_built and (gone := files_gone_from(known)):
            log.error(f"there is no file {gone[0]}; going on without it")
            scene = without_what_has_gone(known)
        self.cueing.choose(Cue(number, scene, toward=toward), otherwise, must_wait=bool(self.changes))
        if scene and old and old.definition.look != scene.definition.look:
            self.other_looks[number, old.definition.look] = old
        self.edits.asked_to_replace, self.is_touched = None, True

    def set(self, values: Values) -> None:
        """Sets values.

        While a window is playing, an image, a layer or a preset among them comes when it is ready.
        """
        self.changes.ask(Change(lambda _: values, self.note_edit))

    def note_edit(self, before: Show, values: Values) -> None:
        self.is_touched = True
        if self.scene is not before.scene:
            self.edits.remember(self.scene_key, before.scene, gesture=tuple(values))
            self.edits.tweaked(self.scene_key, self.scene)
        elif self.show.parameters.parts != before.parameters.parts or show_params.SHOW_LAYERS in values:
            self.edits.remember(self.scene_key, before.parameters, gesture=tuple(values))

    def expect_track(self, track: Path) -> None:
        self._pace.expect(track)

    def play_track(self, track: StrPath | None, opened: Track | None = None) -> None:
        """Plays a track, or hears an input.

        Only the music changes: the scene, the time and a take all go on.
        """
        if self.recorder and (self.recorder.sound_file or (track and not is_track(str(track)))):
            raise InputError("a take cannot change to or from live sound; stop it first")
        if opened:
            self._sounds.offer(str(track), opened)
        self.renderer.player.send(music=Music(str(track) if track else None))
        self.opened = replace(self.opened, audio=self.show.audio, audio_start=0)
        self._hold()

    def work_ahead(self, has_time_to_spare: bool) -> None:
        """Call this after each frame. It does one step of what is waited for, or else of what may be."""
        if self.changes:
            self.changes.work_ahead()
        else:
            self.cueing.work_ahead(has_time_to_spare)

    def _cancel_work(self) -> None:
        self.changes.cancel_work()
        self.cueing.cancel_work()

    def reload(self, saved: frozenset[Path]) -> None:
        self._cancel_work()
        self.cueing.reload(saved)

    def point(self, pointer: Pointer) -> None:
        if self.paused:
            others = [other for other in self._pointers if other.id != pointer.id]
            self._pointers = deque(others, self._pointers.maxlen)
        if not self.replaying:
            self._pointers.append(pointer)

    def advance(self, seconds: float) -> None:
        renderer = self.renderer
        self._pace.delay, self._pace.volume = self.delay * SECOND // 1000, self.volume
        if isinstance(renderer.sound, Capture):
            renderer.sound.delay = self.delay / 1000
        self._run(
            self._pace.step(renderer.player.track_time, seconds, self.is_in_real_time, renderer.feedback)
        )

    def step(self) -> None:
        self.paused = True
        self._run(Step(self.scene.definition.tick))

    def _run(self, step: Step) -> None:
        renderer = self.renderer
        renderer.player.schedule(spread_over(self._pointers, renderer.time, step, self.scene.definition.tick))
        self._pointers.clear()
        before, renderer.player.loops_its_track = renderer.player.track_time, not self.has_a_playlist
        renderer.advance_to(renderer.time + step.flicks, step.most_ticks)
        self._follow_sound()
        if isinstance(renderer.sound, Track) and before < renderer.sound.length <= renderer.player.track_time:
            log.log(
                logging.DEBUG if self.has_a_playlist else logging.INFO,
                "The track has ended; Restart plays it again",
            )
        if self.recorder:
            self.recorder.keep_up()

    def start_take(self, path: Path, force: bool = False) -> None:
        """Effects start afresh, for an exact replay. A track plays on, and the show keeps its place."""
        check_output(path, force)
        self.changes.finish()
        self.take_over()
        self._start_again(
            from_here(self.opened, self.renderer)
            if is_track(self.show.audio)
            else from_the_top(self.opened, self.show)
        )
        self._recorder, self.last_take = Recorder(self.renderer, path, force), path
        self._paused &= not self._recorder.sound_file
        self.started_at = perf_counter()

    def end_take(self) -> None:
        if self.recorder:
            self.recorder.stop()

    def _close_sound(self) -> None:
        self._pace.close()
        self._sounds.close()

    def close(self) -> None:
        with closing(self.renderer):
            self._cancel_work()
            self.edits.print_and_forget_all()
            if self.is_rearranged:
                log.info("The set was not saved as a show; demofx --resume brings it back")
            self.end_take()
            self._close_sound()
