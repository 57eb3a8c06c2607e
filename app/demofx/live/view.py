"""The picture in the window: where it lies, and at what scale it is drawn."""

from collections.abc import Callable

from demofx.core.errors import DemofxError, log
from demofx.core.sizes import Box, fit
from demofx.gl.context import is_software, renderer_name
from demofx.gl.timer import FrameTimer
from demofx.live.display import Display
from demofx.live.governor import Governor
from demofx.live.messages import LASTING
from demofx.live.mouse import Place
from demofx.live.session import Session
from demofx.loading import SCALE


class View:
    def __init__(
        self,
        display: Display,
        session: Session,
        auto_scale: bool,
        quality: str | None,
        notify: Callable[[str], None],
    ) -> None:
        self._display, self._session, self._notify = display, session, notify
        self._scale, self._auto_scale = session.renderer.scale, auto_scale
        if quality is None and is_software(renderer_name(display.ctx)):
            quality = "draft"
        session.renderer.quality = quality or "full"
        self._governor, self._timer = Governor(quality and session.renderer.quality), FrameTimer(display.ctx)
        self.frame_seconds = 0.0
        self.error: str | None = None

    @property
    def _box(self) -> Box:
        """All of the window, unless a take fixes the aspect."""
        pixels, session = self._display.pixels, self._session
        if session.recorder:
            return fit(session.renderer.size, pixels)
        if session.opened.events and session.opened.size:
            return fit(session.opened.size, pixels)
        return Box(0, 0, *pixels)

    def fractions(self, place: Place) -> Place:
        """From window units to fractions of the picture."""
        box, ratio = self._box, self._display.pixels_per_unit
        x, y = ((place[axis] + 0.5) * ratio - box[axis] for axis in (0, 1))
        return round(x / max(box.width, 1), 5), round(y / max(box.height, 1), 5)

    @property
    def _governed(self) -> bool:
        """A take must replay to the pixel, and a paused picture has all the time it needs."""
        session = self._session
        return self._auto_scale and not (session.recorder or session.paused or session.scene.look.canvas)

    @property
    def lowered(self) -> bool:
        return self._session.renderer.scale < self._scale

    def fit_renderer(self, factor: float = 1) -> None:
        """To the window, at `factor` of the scale that was asked for."""
        renderer, scale = self._session.renderer, max(self._scale * factor, SCALE.low)
        size = renderer.size if self._session.recorder else self._box[2:]
        if (size, scale) != (renderer.size, renderer.scale):
            renderer.resize(size, scale)

    def draw(self, elapsed: float) -> None:
        ctx, session, box = self._display.ctx, self._session, self._box
        if box[2:] != self._display.pixels or self.error:
            ctx.screen.viewport = (0, 0, *self._display.pixels)
            ctx.screen.clear()
        try:
            self.fit_renderer(self._governor.setting.factor if self._governed else 1)
            session.renderer.quality = "draft" if self._governor.setting.is_draft else "full"
            with self._timer.frame():
                if not session.paused:
                    session.advance(elapsed)
                ctx.screen.viewport = box
                session.renderer.show(ctx.screen)
            self.error = None
        except DemofxError as error:  # such as a slider that asks for too large a buffer
            if str(error) != self.error:
                log.error(error, extra=LASTING)
            self.error = str(error)
        self._observe(self._timer.seconds, elapsed)

    def _observe(self, work: float, elapsed: float) -> None:
        self.frame_seconds += 0.1 * (work - self.frame_seconds)
        if self._governed:
            before = self._governor.setting
            self._governor.observe(work, elapsed)
            if (now := self._governor.setting).factor < before.factor:
                self._notify(f"Scale lowered to {self._scale * now.factor:.0%} to keep up")
            elif now.cost < before.cost:
                self._notify("Draft quality, to keep up")
