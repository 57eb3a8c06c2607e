"""Setting the beat by hand, or from MIDI clock. Each gives the values of an event."""

from collections import deque
from statistics import linear_regression

from demofx.core.effect.inputs import BEATS_A_BAR
from demofx.core.effect.params import Values
from demofx.studio.show.show_params import SHOW_SCHEMA
from demofx.studio.show.signals import Signals

_LONGEST_TAP = 2.0  # seconds; after a longer gap the tapping begins again
_LARGEST_SLIP = 0.25  # beats; a smaller error is made up smoothly, by the tempo
_STEERING_BEATS = 2  # over which that is done


class Tapper:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=12)

    def tap(self, now: float, beat: float) -> Values:
        """The values for a tap. One tap moves the beat onto it, and more set the tempo too."""
        if self._times and not 0 < now - self._times[-1] < _LONGEST_TAP:
            self._times.clear()
        self._times.append(now)
        values: Values = {"show.beat": round(beat)}
        if len(self._times) > 1:
            gap = linear_regression(range(len(self._times)), self._times).slope
            values |= {
                "show.bpm": SHOW_SCHEMA.params["bpm"].clamp(round(60 / gap, 2)),
                "show.tempo_factor": 1,
            }
        return values


def resynced(beat: float) -> Values:
    """The values that make this moment the first beat of a bar."""
    return {"show.beat": round(beat / BEATS_A_BAR) * BEATS_A_BAR}


def multiplied(signals: Signals, factor: float) -> Values:
    return {
        "show.tempo_factor": SHOW_SCHEMA.params["tempo_factor"].clamp(
            signals.show_values["tempo_factor"] * factor
        )
    }


class ClockFollower:
    """Steers once a beat, so that a take holds few events."""

    def __init__(self) -> None:
        self._steered_at: int | None = None

    def follow(self, beats: float, bpm: float, signals: Signals, time: int) -> Values:
        factor, limited = signals.show_values["tempo_factor"], SHOW_SCHEMA.params["bpm"].clamp
        error = beats - signals.beat_at(time) / factor
        if abs(error) > _LARGEST_SLIP or not signals.show_values["bpm"]:
            return {"show.beat": max(beats * factor, 0), "show.bpm": limited(round(bpm, 2))}
        if int(beats) == self._steered_at:
            return {}
        self._steered_at = int(beats)
        return {"show.bpm": limited(round(bpm * (1 + error / _STEERING_BEATS), 2))}
