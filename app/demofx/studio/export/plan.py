"""What a render's output and options ask for: a still, a sequence or a video, and of which moments."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from demofx.core.clock import SECOND, flicks
from demofx.core.effect.params import Number
from demofx.core.errors import InputError, located, quoted
from demofx.core.paths import StrPath, absolute
from demofx.studio import limits
from demofx.studio.export.formats import GIF_FPS, VIDEO_FORMATS
from demofx.studio.export.stills import STILL_FORMATS
from demofx.studio.export.timeline import Quantity, Timeline, nearest_frame, parse_rate, parse_seconds
from demofx.studio.show.show import Show
from demofx.studio.sources.sequence import FRAME_NUMBER

STILL_TIME = 4
FPS = 60
_SHUTTER = Number("shutter", 0, "Degrees", 0, 360)
_SHUTTER_SAMPLES = {"draft": 6, "full": 16}


@dataclass(frozen=True)
class Output:
    path: Path
    extension: str  # none for raw pixels on stdout

    @classmethod
    def named(cls, name: StrPath) -> "Output":
        path, known = absolute(name), STILL_FORMATS | VIDEO_FORMATS
        if str(name) != "-" and path.suffix.lower() not in known:
            raise InputError(
                f"cannot tell a format from the name {quoted(path.name)}; end it in one of {', '.join(known)}"
            )
        return cls(path, path.suffix.lower())

    @property
    def is_raw(self) -> bool:
        return not self.extension

    @property
    def is_numbered(self) -> bool:
        return self.extension in STILL_FORMATS and bool(FRAME_NUMBER.search(self.path.name))

    @property
    def is_one_file(self) -> bool:
        return not (self.is_raw or self.is_numbered)

    @property
    def may_move(self) -> bool:
        return not self.is_one_file or self.extension in VIDEO_FORMATS

    @property
    def may_be_still(self) -> bool:
        return self.is_raw or (self.extension in STILL_FORMATS and not self.is_numbered)


def refuse(reason: str, **options: object) -> None:
    """An option that would be ignored is a mistake."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} {reason}")


@dataclass(frozen=True)
class Timing:
    """The options about time, as they were given."""

    time: Quantity | None
    start: Quantity | None
    duration: Quantity | None
    fps: Quantity | None
    loop: bool
    shutter: float

    def moves(self, show: Show, output: Output) -> bool:
        asks_for_a_still = self.duration is None and (self.time is not None or not show.length)
        return output.may_move and not (output.may_be_still and asks_for_a_still)

    def from_start_of(self, show: Show, output: Output) -> "Timing":
        """A show's own `start` stands in for --start. A still with no --time is taken a little after it."""
        start = Fraction(show.start, SECOND)
        if not start or self.start is not None or self.time is not None:
            return self
        if self.moves(show, output):
            return replace(self, start=start)
        half = (show.length - show.start) / 2 / SECOND if show.length else STILL_TIME
        return replace(self, time=float(start) + min(half, STILL_TIME))

    def span(self, output: Output) -> range:
        """Flicks that take in every moment that is drawn, of a show that has a length."""
        rate = parse_rate(FPS if self.fps is None else self.fps)
        a_frame = math.ceil(SECOND / min(float(rate), GIF_FPS))  # for rounding, and for the shutter
        if not output.may_move or (output.may_be_still and self.duration is None and self.time is not None):
            time = flicks(parse_seconds(STILL_TIME if self.time is None else self.time, "--time"))
            return range(time, time + a_frame)
        start = flicks(parse_seconds(self.start or 0, "--start"))
        length = limits.SECONDS if self.duration is None else parse_seconds(self.duration, "--duration")
        return range(0 if self.loop else max(start - a_frame, 0), start + flicks(length) + 2 * a_frame)

    def timeline(self, show: Show, output: Output, quality: str) -> Timeline:
        with located("--shutter"):
            shutter = _SHUTTER.parse(self.shutter) / 360
        rate = parse_rate((GIF_FPS if output.extension == ".gif" else FPS) if self.fps is None else self.fps)
        timeline = Timeline(range(1), rate, shutter=shutter, samples=_SHUTTER_SAMPLES[quality])
        if self.moves(show, output):
            refuse("is for a still; a video begins at --start", time=self.time)
            if output.extension == ".gif" and rate > GIF_FPS:
                raise InputError(f"a GIF plays at {GIF_FPS} fps at most; give a lower --fps")
            return replace(timeline, numbers=self._frame_numbers(show, rate))
        reason = (
            "needs --duration" if output.may_move else "is for a video, or a sequence such as frames/%05d.png"
        )
        # The rate says how long the shutter is open.
        refuse(
            reason,
            duration=self.duration,
            start=self.start,
            fps=None if shutter else self.fps,
            loop=self.loop,
        )
        time = parse_seconds(STILL_TIME if self.time is None else self.time, "--time")
        return replace(timeline, origin=flicks(time))

    def _frame_numbers(self, show: Show, rate: Fraction) -> range:
        """The frames to render. Both ends go to the nearest frame of one grid, so that parts join exactly."""
        begins = parse_seconds(self.start or 0, "--start")
        if self.duration is not None:
            ends = begins + parse_seconds(self.duration, "--duration")
        elif not show.length:
            raise InputError("a video needs --duration, in seconds")
        elif (ends := Fraction(show.length, SECOND)) <= begins:
            raise InputError(f"--start is past the end at {float(ends):g} s; give a --duration")
        first = nearest_frame(begins, rate)
        return range(
            first, first + nearest_frame(ends - begins, rate) if self.loop else nearest_frame(ends, rate)
        )
