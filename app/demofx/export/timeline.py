"""Which pictures an export is made of, and when each is."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from demofx import limits
from demofx.clock import SECOND, flicks
from demofx.errors import InputError, located, quoted
from demofx.gl.targets import Frame
from demofx.params import finite
from demofx.renderer import Renderer

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, and out of how many
Quantity = float | Fraction | str

_NTSC = {23.976: 24, 23.98: 24, 29.97: 30, 47.952: 48, 59.94: 60, 119.88: 120}
_WARM_UP = 6 * SECOND  # by then feedback has filled the picture
_LONGEST_OVERLAP = 2  # seconds


def _exact(value: Quantity, what: str) -> Fraction:
    """A decimal as it is written, or a ratio such as 30000/1001."""
    if isinstance(value, Fraction):
        return value
    with suppress(InputError, ZeroDivisionError):
        top, slash, bottom = str(value).partition("/")
        return Fraction(repr(finite(top))) / Fraction(repr(finite(bottom if slash else 1)))
    raise InputError(f"{what} must be a number or a ratio, not {quoted(value)}")


def parse_time(value: Quantity, what: str) -> int:
    seconds = _exact(value, what)
    with located(what):
        return flicks(seconds)


def parse_rate(value: Quantity) -> Fraction:
    rate = _exact(value, "--fps")
    low, high = limits.FPS_RANGE
    if not low <= rate <= high:
        raise InputError(f"--fps must be from {low} to {high}, not {quoted(value)}")
    if float(rate) in _NTSC:
        return Fraction(1000 * _NTSC[float(rate)], 1001)
    return rate.limit_denominator(10_000)


@dataclass(frozen=True)
class Timeline:
    start: int
    rate: Fraction
    count: int

    def offset(self, frame: int) -> int:
        return round(frame * SECOND / self.rate)


def run_up(renderer: Renderer, time: int, progress: Progress) -> None:
    """Advances to a time that may be a long way off."""
    if renderer.feedback:
        tick = renderer.look.tick
        for step in range(0, time // tick, 10):
            renderer.advance_to(step * tick)
            progress("Running up", step, time // tick)
    renderer.advance_to(time)


def frames(renderer: Renderer, timeline: Timeline, progress: Progress) -> Iterator[Frame]:
    run_up(renderer, max(timeline.start - timeline.offset(1), 0), progress)  # to the frame before
    for index in range(timeline.count):
        renderer.advance_to(timeline.start + timeline.offset(index))
        yield renderer.draw()
        progress("Rendering", index + 1, timeline.count)


def blended_loop(
    renderer: Renderer, twin: Renderer, timeline: Timeline, progress: Progress
) -> Iterator[Frame]:
    """Ends by fading into the twin's frames that lead up to the first one. No frame is ever stored."""
    overlap = min(timeline.count // 2, round(_LONGEST_OVERLAP * timeline.rate))
    # A take is a performance: as little as possible of its opening is given up.
    start = max(timeline.start, timeline.offset(overlap), 0 if renderer.scene.events else _WARM_UP)
    run_up(twin, start - timeline.offset(overlap), progress)
    for index, frame in enumerate(frames(renderer, replace(timeline, start=start), progress)):
        left = timeline.count - index
        if left > overlap:
            yield frame
            continue
        twin.advance_to(start - timeline.offset(left))
        t = 1 - left / (overlap + 1)
        mixed = renderer.gpu.frame("loop", frame.size)
        crossfade = renderer.gpu.shader("frame/crossfade.frag")
        crossfade(mixed, leaving=frame, arriving=twin.draw(), progress=t * t * (3 - 2 * t))
        yield mixed
