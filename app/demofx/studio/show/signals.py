"""What formulas and effects read: the sound, the beat and MIDI, as they stand at the latest tick."""

import math
from typing import NamedTuple

from demofx.core.clock import SECOND, TICK, TICK_SECONDS
from demofx.core.effect.colours import Stops
from demofx.core.effect.inputs import BEATS_A_BAR, DEFAULT_BPM, HEARD_NAMES, SILENCE, AudioFeatures, pulse_at
from demofx.core.effect.params import Values

_KICK_GAP = 21 * TICK  # so that nothing that follows `kick` can flash more than three times a second
_KICK_KEPT = math.exp(-TICK_SECONDS / 0.14)


class Join(NamedTuple):
    """The end of a loop with sound, where all that the sound moves is eased back to how the loop began."""

    end: int  # flicks
    length: int
    first_heard: dict[str, float]  # by a formula's names for the sound

    def share(self, time: int) -> float:
        """The share of the loop's first values, from 0 before the join to 1 at its end."""
        progress = min(max(1 - (self.end - time) / self.length, 0), 1)
        return progress * progress * (3 - 2 * progress)


class Signals:
    def __init__(self, show_values: Values, has_sound: bool) -> None:
        self.show_values, self.has_sound = show_values, has_sound
        self.features = SILENCE
        self.elapsed = TICK  # flicks since the frame or the tick before
        self.caption_origin: int | None = None  # the player's time at which captions were at their 0
        self.track: str | None = None  # the path of the one that is playing
        self.palette: Stops = ()  # the colours that `show.palette` stands for now
        self.loop: range | None = None  # the flicks of a loop that fades into the frames before its first
        self.join: Join | None = None  # of a loop that is fitted to its sound
        self._kick, self._kicked_at = 0.0, -_KICK_GAP
        self._time, self._beat = 0, 0.0  # at the latest tick or event
        self._heard_beat: float | None = None  # the music's own count, carried on to that time
        self._bar_shift = 0.0  # by which `bar` is ahead of a count of even bars
        self._heard_bar_shift: float | None = None  # the same, of the music's own counts
        self._names: tuple[int, dict[str, float]] | None = None

    @property
    def bpm(self) -> float:
        return float(
            (self.show_values["bpm"] or self.features.bpm or DEFAULT_BPM) * self.show_values["tempo_factor"]
        )

    @property
    def bar_seconds(self) -> float:
        return 60 * BEATS_A_BAR / self.bpm

    def beat_at(self, time: int) -> float:
        return self._beat + (time - self._time) / SECOND * self.bpm / 60

    def bar_at(self, time: int) -> float:
        return self.beat_at(time) / BEATS_A_BAR + self._bar_shift

    def _carry_on(self, time: int) -> None:
        beat = self.beat_at(time)
        if self._heard_beat is not None:
            self._heard_beat += (time - self._time) / SECOND * (self.features.bpm or DEFAULT_BPM) / 60
        self._time, self._beat, self._names = time, beat, None

    def follow(self, show_values: Values, time: int, sets_beat: bool = False) -> None:
        self._carry_on(time)
        self.show_values = show_values
        if sets_beat:
            self._beat, self._bar_shift = show_values["beat"], 0.0

    def change_track(self, has_sound: bool) -> None:
        """Call this when the track changes: its count of beats has nothing to do with the last one's."""
        self.has_sound, self._heard_beat = has_sound, None

    def forget(self, time: int) -> None:
        """Goes on as if nothing had been heard before this time."""
        self.features, self._kick, self._kicked_at = SILENCE, 0.0, time - _KICK_GAP
        self._time, self._beat, self._bar_shift, self._names = time, 0.0, 0.0, None

    def _count_with(self, beat: float, bar: float) -> None:
        factor, shift = self.show_values["tempo_factor"], bar - beat / BEATS_A_BAR
        if self._heard_beat is None or self._heard_bar_shift is None:  # fall in with it, without going back
            self._beat += (beat * factor - self._beat + 0.05) % BEATS_A_BAR - 0.05
            self._bar_shift += (shift * factor - self._bar_shift + 1e-6) % 1 - 1e-6
        else:
            self._beat += (beat - self._heard_beat) * factor
            self._bar_shift += (shift - self._heard_bar_shift) * factor
        self._heard_beat, self._heard_bar_shift = beat, shift

    def hear(self, features: AudioFeatures, time: int) -> None:
        self._carry_on(time)
        if features.beat is None or self.show_values["bpm"]:
            self._heard_beat = None
        else:
            self._count_with(
                features.beat, features.beat / BEATS_A_BAR if features.bar is None else features.bar
            )

        is_onset = features.bass_hit > max(self.features.bass_hit + 0.1, 0.3)
        is_rising = time - self._kicked_at <= 2 * TICK and features.bass_hit > self._kick
        if is_onset and time - self._kicked_at >= _KICK_GAP:
            self._kicked_at, is_rising = time, True
        self._kick = features.bass_hit if is_rising else self._kick * _KICK_KEPT * (self._kick > 1e-3)
        self.features = features

    def names(self, time: int) -> dict[str, float]:
        """A formula's names, but for those that belong to its own scene."""
        if not self._names or self._names[0] != time:
            features, beat = self.features, self.beat_at(time)
            heard = {name: float(getattr(features, name)) for name in HEARD_NAMES}
            heard |= {"kick": float(self._kick), "pulse": pulse_at(beat)}
            if self.join and (share := self.join.share(time)):
                heard = {
                    name: now + share * (self.join.first_heard[name] - now) for name, now in heard.items()
                }
            self._names = time, heard | {"beat": beat, "bar": self.bar_at(time), "bpm": self.bpm}
        return self._names[1]
