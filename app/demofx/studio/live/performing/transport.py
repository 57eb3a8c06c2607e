"""The time and the sound of the picture on the air: pausing, skipping, the track and a take."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from demofx.core.clock import SECOND, TICK, flicks
from demofx.core.effect.inputs import Pointer
from demofx.core.errors import InputError, log
from demofx.core.paths import StrPath
from demofx.studio.live.performing.bus import Bus
from demofx.studio.live.performing.pace import Pace, Stride
from demofx.studio.live.performing.recorder import Recorder
from demofx.studio.opening.sounds import Sounds
from demofx.studio.show.events import Music
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.show.signals import Signals
from demofx.studio.show.sound import is_track
from demofx.studio.sound.capture import Capture
from demofx.studio.sound.track import Track
from demofx.studio.studio_renderer import WARM_UP, StudioRenderer

_SHARE_OF_FEEDBACK = 0.4  # of the wait for a late start, roughly


class Transport:
    """The half of a Session that knows nothing of its document. The session sets the first four fields."""

    air: Bus
    renderer: StudioRenderer  # the air's
    opened: Show  # as it would start again; a take's events are here too
    started_at: float  # by perf_counter; a frame counts no time from before it

    def __init__(self) -> None:
        self.preview: Bus | None = None
        self._paused, self._pace, self._start_time = False, Pace(), 0
        self.delay = 0  # milliseconds by which the picture follows the sound; it belongs to the room
        self.volume = 1.0  # a fader's, of a track in the room; it is squared, to be even along its travel
        self._sounds = Sounds()  # they outlast a restart
        self.has_a_playlist = False
        self._recorder: Recorder | None = None
        self.last_take: Path | None = None
        self.progress: Callable[[float], None] = lambda _: None  # is told how far a wait has got, from 0

    @property
    def show(self) -> Show:
        return self.air.player.show

    @property
    def scene(self) -> Scene:
        return self.show.scene

    @property
    def signals(self) -> Signals:
        return self.air.player.signals

    @property
    def position(self) -> int:
        """The time on the show's own clock, in flicks."""
        return self.air.player.position

    @property
    def buses(self) -> list[Bus]:
        return [bus for bus in (self.preview, self.air) if bus]

    @property
    def replaying(self) -> bool:
        return self.opened.is_take and self.renderer.time < self.opened.length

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
        for bus in self.buses:
            bus.paused = paused
        if paused:
            self._hold()

    def _follow_sound(self) -> None:
        audio = self.show.audio
        self._pace.play(Path(str(audio)) if is_track(audio) else None)
        self._sounds.close(but=self.renderer.sound)

    def _hold(self) -> None:
        self._follow_sound()
        self._pace.hold(self.air.player.track_time)

    def _skip_to(self, time: int) -> None:
        """Feedback runs only near the end."""

        def report(tick: int) -> None:
            feedback = max(1 - (time - tick) / min(WARM_UP, time), 0)
            self.progress((1 - _SHARE_OF_FEEDBACK) * tick / time + _SHARE_OF_FEEDBACK * feedback)

        self.progress(0)
        self.air.player.on_tick = report
        try:
            self.renderer.skip_to(time)
        finally:
            self.air.player.on_tick = None
        self._hold()
        self.started_at = perf_counter()

    def _seek_in(self, track: Track, time: int) -> None:
        self._hold()
        self.progress(0)
        for tick in range(track.next_tick if track.next_tick * TICK < time else 0, time // TICK, 60):
            track.features_at(tick)
            self.progress((tick + 1) * TICK / time)
        player, lead = self.air.player, self.opened.track_lead
        # A show's clock that ran with the track goes with it, so that keyframes keep to their song.
        position = max(time - lead, 0) if player.track_time - player.position == lead else None
        player.send(music=Music(self.show.audio, time), position=position)
        self._hold()
        self.started_at = perf_counter()

    def start_at(self, time: int) -> None:
        """Skips to a time in flicks, as every restart then will. For 0 it goes to the show's own start."""
        self._start_time, sound = time, self.renderer.sound
        if time := time or (0 if self.position else self.opened.start):  # one that was resumed has a place
            self._skip_to(time)
            if 0 < (sound.length if isinstance(sound, Track) else self.opened.length) <= time:
                log.warning("--start is past the end")

    def expect_track(self, track: Path) -> None:
        self._pace.expect(track)

    def play_track(self, track: StrPath | None, opened: Track | None = None) -> None:
        """Plays a track, or hears an input. The scene, the time and a take all go on."""
        if self.recorder and (self.recorder.sound_file or (track and not is_track(str(track)))):
            raise InputError("a take cannot change to or from live sound; stop it first")
        if opened:
            self._sounds.offer(str(track), opened)
        self.air.player.send(music=Music(str(track) if track else None))
        self.opened = replace(self.opened, audio=self.show.audio, audio_start=0)
        self._hold()

    def point(self, pointer: Pointer) -> None:
        if not self.replaying:
            self.air.point(pointer)

    def advance(self, seconds: float) -> None:
        renderer = self.renderer
        self._pace.delay = self.delay * SECOND // 1000
        lead = self._pace.sound_lead + flicks(seconds)  # the player is still at the last frame
        self._pace.volume = self.volume**2 * renderer.player.volume(lead)
        if isinstance(renderer.sound, Capture):
            renderer.sound.delay = self.delay / 1000
        self._run(
            self._pace.step(renderer.player.track_time, seconds, self.is_in_real_time, renderer.feedback)
        )

    def step(self) -> None:
        self.paused = True
        self._run(Stride(self.scene.definition.tick))

    def _run(self, step: Stride) -> None:
        player, sound = self.air.player, self.renderer.sound
        before, player.loops_its_track = player.track_time, not self.has_a_playlist
        self.air.run(step)
        self._follow_sound()
        if isinstance(sound, Track) and before < sound.length <= player.track_time:
            level = logging.DEBUG if self.has_a_playlist else logging.INFO
            log.log(level, "The track has ended; Restart plays it again")
        if self.recorder:
            self.recorder.keep_up()

    def end_take(self) -> None:
        if self.recorder:
            self.recorder.stop()

    def _close_sound(self) -> None:
        self._pace.close()
        self._sounds.close()
