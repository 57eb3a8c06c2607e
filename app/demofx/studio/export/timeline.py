"""Which pictures an export is made of, and when each is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from demofx.core.clock import SECOND, flicks
from demofx.core.effect.frames import Alpha, DisplayFrame, Frame
from demofx.core.effect.output import converted
from demofx.core.effect.params import finite
from demofx.core.errors import InputError, located, quoted
from demofx.core.gl.passes import ADD
from demofx.studio import limits
from demofx.studio.engine.compositor import cross_faded
from demofx.studio.progress import Progress
from demofx.studio.studio_renderer import StudioRenderer


def exposed(renderer: StudioRenderer, moments: Sequence[int]) -> Frame:
    """Motion blur: the mean of the pictures at several moments, in linear light."""
    if len(moments) == 1:
        renderer.advance_to(moments[0])
        return renderer.draw()
    gpu, alpha = renderer.gpu, Alpha.OPAQUE
    total = gpu.target("exposed", renderer.size, dtype="f4")  # half floats would lose the small shares
    total.framebuffer.clear()
    for moment in moments:
        renderer.advance_to(moment)
        picture = converted(gpu, "moment", renderer.draw())
        gpu.shader("picture/weighted.frag").draw(
            total, {"source": picture.texture, "weight": 1 / len(moments)}, ADD
        )
        alpha = max(alpha, picture.alpha)
    return DisplayFrame(total.texture, alpha)


Result = TypeVar("Result")
Quantity = float | Fraction | str

_NTSC = {23.976: 24, 23.98: 24, 29.97: 30, 47.952: 48, 59.94: 60, 119.88: 120}
_LONGEST_OVERLAP = 2  # seconds


def _exact(value: Quantity, what: str) -> Fraction:
    """A decimal as it is written, or a ratio such as 30000/1001."""
    if isinstance(value, Fraction):
        return value
    with suppress(InputError, ZeroDivisionError):
        top, slash, bottom = str(value).partition("/")
        return Fraction(repr(finite(top))) / Fraction(repr(finite(bottom if slash else 1)))
    raise InputError(f"{what} must be a number or a ratio, not {quoted(value)}")


def parse_seconds(value: Quantity, what: str) -> Fraction:
    seconds = _exact(value, what)
    with located(what):
        flicks(seconds)
    return seconds


def parse_rate(value: Quantity) -> Fraction:
    rate = _exact(value, "--fps")
    low, high = limits.FPS_RANGE
    if not low <= rate <= high:
        raise InputError(f"--fps must be from {float(low)} to {high}, not {quoted(value)}")
    if float(rate) in _NTSC:
        return Fraction(1000 * _NTSC[float(rate)], 1001)
    return rate.limit_denominator(10_000)


def nearest_frame(seconds: Fraction, rate: Fraction) -> int:
    """Rounded to flicks first, so that 0.1 + 0.2 in floats cuts where 0.3 does."""
    return round(round(seconds * SECOND) * rate / SECOND)


@dataclass(frozen=True)
class Timeline:
    """Frame k is the picture at origin + k / rate."""

    numbers: range
    rate: Fraction
    origin: int = 0  # flicks
    shutter: float = 0  # the share of a frame's time for which it is open, from the frame's own
    samples: int = 1

    def time(self, frame: int) -> int:
        return self.origin + round(frame * SECOND / self.rate)

    def moments(self, frame: int) -> list[int]:
        """The times that make up a frame."""
        count = self.samples if self.shutter else 1
        return [self.time(frame) + round(self.shutter * SECOND / self.rate * n / count) for n in range(count)]


def run_up(renderer: StudioRenderer, time: int, progress: Progress) -> None:
    """Advances to a time that may be a long way off."""
    renderer.player.pass_over_scenes(time)
    if renderer.feedback:
        tick, start = renderer.scene.definition.tick, renderer.time
        for step in range(0, (time - start) // tick, 10):
            renderer.advance_to(start + step * tick)
            progress("Running up", step, (time - start) // tick)
    renderer.advance_to(max(time, renderer.time))


def frames(
    renderer: StudioRenderer,
    timeline: Timeline,
    progress: Progress,
    draw: Callable[[StudioRenderer, list[int]], Result],
) -> Iterator[Result]:
    """`draw` makes a frame from its moments."""
    run_up(renderer, timeline.moments(timeline.numbers.start - 1)[-1], progress)  # the frame before
    for done, number in enumerate(timeline.numbers, 1):
        yield draw(renderer, timeline.moments(number))
        progress("Rendering", done, len(timeline.numbers))


def _overlap(timeline: Timeline) -> int:
    """The frames over which a blended loop fades into its own beginning."""
    return min(len(timeline.numbers) // 2, int(_LONGEST_OVERLAP * timeline.rate))


def blended_loop(
    renderer: StudioRenderer, twin: StudioRenderer, timeline: Timeline, progress: Progress
) -> Iterator[Frame]:
    """Ends by fading into the twin's frames that lead up to the first one. No frame is ever stored."""
    first, count, overlap = timeline.numbers.start, len(timeline.numbers), _overlap(timeline)
    run_up(twin, timeline.time(first - overlap), progress)
    for index, frame in enumerate(frames(renderer, timeline, progress, exposed)):
        left = count - index
        if left > overlap:
            yield frame
            continue
        leading_up = exposed(twin, timeline.moments(first - left))
        t = 1 - left / (overlap + 1)
        yield cross_faded(renderer.gpu, frame, leading_up, progress=t * t * (3 - 2 * t))
