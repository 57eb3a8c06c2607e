"""Values as they run: their bases, moved by keyframes, formulas and the look's reaction to sound."""

import math
from dataclasses import replace
from typing import Any

from demofx.core.clock import SECOND
from demofx.core.effect.inputs import BEATS_A_BAR
from demofx.core.effect.params import Param, Values
from demofx.core.effect.phase import PhaseAccumulator
from demofx.studio.show.formula import Formula, FormulaScope, parse_formula
from demofx.studio.show.scene import ValueSet, is_same
from demofx.studio.show.setting import Keyframes, value_at
from demofx.studio.show.signals import Signals

_MANY_BARS = 960  # whole periods of any usual wave


def _is_near(a: Any, b: Any) -> bool:
    return math.isclose(a, b, abs_tol=1e-6) if isinstance(a, float) else is_same(a, b)


class Modulation:
    """Rates and smoothing move on only at ticks and events, so the frames between them change nothing.

    `time` is the player's. Keyframes and `t` count from `entered`, and phases from `began`.
    """

    def __init__(
        self, value_set: ValueSet, signals: Signals, seed: int, time: int, began: int, entered: int
    ) -> None:
        self.began, self.entered = began, entered
        self.values: Values = value_set.values
        self.signals, self._inputs = signals, FormulaScope({}, {}, seed)
        self._evaluated, self._evaluated_at = value_set.values, time
        # By parameter and formula: the state of each smooth(), and the last result that was a number.
        self._smoothed: dict[tuple[str, str], dict[int, float]] = {}
        self._last_good: dict[tuple[str, str], Any] = {}
        self._accumulators: dict[str, PhaseAccumulator] = {}  # of the values that have changed
        self.rates: set[str] = set()  # the names whose accumulator the effect has asked for
        # For a loop with sound: the numbers that it begins with, and the mean of each rate that moves.
        self.first_values: dict[str, float] = {}
        self.mean_rates: dict[str, float] = {}
        self.follow(value_set, time)
        self._accumulators.clear()  # a formula's first result is where its rate starts, not a change

    def follow(self, value_set: ValueSet, time: int) -> None:
        """Goes on from `time` with a changed set of values."""
        self.value_set = value_set
        reactions = value_set.schema.reactions if self.signals.has_sound else {}
        # `react` goes first, since the other formulas read it.
        names = sorted((*value_set.motions, *reactions), key=lambda name: name != "react")
        self._formulas: dict[str, list[Formula]] = {name: [] for name in names}
        for name, motion in value_set.motions.items():
            self._formulas[name] += [motion.formula] if motion.formula else []
        for name, text in reactions.items():
            self._formulas[name].append(parse_formula(text))
        formulas = [formula for listed in self._formulas.values() for formula in listed]
        self.needs_ticks = any(motion.keyframes for motion in value_set.motions.values()) or any(
            self.signals.has_sound or formula.moves_in_silence for formula in formulas
        )
        self.evaluate(time)

    def age(self, time: int) -> int:
        """The effect's own time. It is below 0 only in the frames that lead up to a loop."""
        return time - self.began if self.signals.loop else max(time - self.began, 0)

    def signals_at(self, age: int) -> dict[str, float]:
        """The sound and the beat, at one of the effect's own times."""
        return self.signals.names(age + self.began)

    def keyframed(self, param: Param, keyframes: Keyframes, time: int) -> Any:
        """The frames that lead up to a loop repeat its end, if the keyframes end it as they began it."""
        loop = self.signals.loop
        if loop and time < loop.start:
            first, last = (value_at(param, keyframes, end - self.entered) for end in (loop.start, loop.stop))
            time = loop.start + (time - loop.start) % len(loop) if is_same(first, last) else time
        return value_at(param, keyframes, time - self.entered)

    def closes(self, loop: range) -> bool:
        """Whether all that moves ends the loop as it began it, the sound and the beat of the music aside.

        In silence a rate that moves never does. With sound, `mean_rates` can make it.
        """
        heard = None
        if self.signals.has_sound:  # a wave that follows the bars can be eased back, but not a steady climb
            heard = self.signals.names(loop.start)
            heard = heard | {
                "bar": heard["bar"] + _MANY_BARS,
                "beat": heard["beat"] + BEATS_A_BAR * _MANY_BARS,
            }
        first, last = self._at(loop.start, commits=False), self._at(loop.stop, commits=False, heard=heard)
        return not self.needs_ticks or all(
            (self.signals.has_sound or name not in self.rates)
            and name not in self.value_set.event_keyframes
            and _is_near(first[name], last[name])
            for name in self._formulas
        )

    @property
    def worked_out(self) -> dict[str, float]:
        """The present values of the numbers that keyframes or formulas move."""
        return {name: self.values[name] for name in self._formulas if type(self.values[name]) is float}

    def _worked_out(self, name: str, formula: Formula, value: Any, commits: bool) -> Any:
        inputs, key = self._inputs, (name, formula.text)
        inputs.names["value"], inputs.smoothed = value, dict(self._smoothed.get(key, ()))
        try:
            result = formula.term(inputs)
        except (ArithmeticError, ValueError):
            result = math.nan
        if not math.isfinite(result):
            return self._last_good.get(key, value)
        result = self.value_set.schema.params[name].limited(result)
        if commits:
            self._smoothed[key], self._last_good[key] = inputs.smoothed, result
        return result

    def _at(self, time: int, commits: bool, heard: dict[str, float] | None = None) -> Values:
        """The values at a time. With `commits`, smoothing moves on to that time too."""
        value_set, inputs = self.value_set, self._inputs
        if not self._formulas:
            return value_set.values
        since = time - self.entered if self.signals.loop else max(time - self.entered, 0)
        values = dict(value_set.values)
        heard = heard or self.signals.names(time)
        inputs.names = heard | {"t": since / SECOND, "react": values.get("react", 1.0)}
        inputs.controls, inputs.seconds = self.signals.show_values, max(time - self._evaluated_at, 0) / SECOND
        for name, formulas in self._formulas.items():
            param, motion = value_set.schema.params[name], value_set.motions.get(name)
            if motion and motion.keyframes and not param.needs_event:
                values[name] = self.keyframed(param, motion.keyframes, time)
            for formula in formulas:
                values[name] = self._worked_out(name, formula, values[name], commits)
            if name == "react":
                inputs.names[name] = values[name]
        if self.signals.join and (share := self.signals.join.share(time)):  # smooth() and waves would lag
            values |= {
                name: values[name] + share * (first - values[name])
                for name, first in self.first_values.items()
            }
        return values

    def evaluate(self, time: int) -> None:
        """Works out the values at a tick or an event, and notes each rate that has changed."""
        values = self._at(time, commits=True)
        for name, value in values.items():
            if (
                value is not (old := self._evaluated.get(name))
                and type(value) is type(old) is float
                and value != old
            ):
                self._accumulators[name] = self.accumulator(name, None).changed(value, self.age(time))
        self.values, self._evaluated, self._evaluated_at = values, values, time

    def preview(self, time: int) -> None:
        """Works out the values for a frame, which may lie between two ticks. It leaves no trace."""
        self.values = (
            self._at(time, commits=False)
            if self.needs_ticks and time != self._evaluated_at
            else self._evaluated
        )

    def shift(self, flicks: int) -> None:
        """Leaves out a pause of that length, as if it had not happened."""
        self.began, self._evaluated_at = self.began + flicks, self._evaluated_at + flicks

    def accumulator(self, name: str, loop: int | None, for_effect: bool = False) -> PhaseAccumulator:
        """The motion that a value drives. It fits the loop if the value is steady, or its mean is known."""
        if for_effect:
            self.rates.add(name)
        accumulator = self._accumulators.get(name) or PhaseAccumulator(self._evaluated[name], loop)
        if loop and name in self.mean_rates:
            return replace(accumulator, loop=loop, mean_rate=self.mean_rates[name])
        return accumulator
