"""Draws the picture on every output, at the size and the scale that suit them."""

from collections.abc import Callable
from contextlib import nullcontext

import moderngl

from demofx.core.errors import DemofxError, log
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import Target
from demofx.core.gl.context import is_software, renderer_name
from demofx.core.gl.shaders import Shaders
from demofx.core.sizes import Box, Size, fit
from demofx.studio.live.messages import LASTING
from demofx.studio.live.performing.bus import Bus
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.window.frame_timing import FrameTimer
from demofx.studio.live.window.governor import Governor
from demofx.studio.live.window.main_window import Display
from demofx.studio.live.window.mouse import Point
from demofx.studio.live.window.ndi import NdiSender
from demofx.studio.live.window.projector import Projector
from demofx.studio.opening.overrides import SCALE

_INSET = 0.24  # of the preview's width, for the picture that is on the air
_EASY_FRAME = 1 / 120  # seconds; a quicker frame leaves time to warm up other scenes


class View:
    def __init__(
        self,
        display: Display,
        performance: Performance,
        auto_scale: bool,
        quality: str | None,
        notify: Callable[[str], None],
    ) -> None:
        session, self._performance, self._preview = performance.session, performance, performance.preview
        self._display, self._session, self._notify = display, session, notify
        self._scale, self._auto_scale = session.renderer.scale, auto_scale
        self._is_software = is_software(renderer_name(display.ctx))
        if quality is None and self._is_software:
            quality = "draft"
        session.renderer.quality = quality or "full"
        self._governor, self._timer = Governor(quality and session.renderer.quality), FrameTimer(display.ctx)
        self._gpu = BufferPool(Shaders(display.ctx))
        self.projector: Projector | None = None
        self.ndi: NdiSender | None = None
        self.margins = (0.0, 0.0)  # window units that the panel takes, on the left and at the bottom
        self.frame_seconds = 0.0
        self._observed_scene: object = None
        self.error: str | None = None

    @property
    def has_an_audience(self) -> bool:
        return bool(self.projector or self.ndi)

    @property
    def previewed(self) -> Bus | None:
        """The preview, if the window shows it in place of the air."""
        return self._session.preview if self._performance.shows_preview else None

    @property
    def rate(self) -> int:
        """The refresh rate, in Hz, of the monitor that frames wait for."""
        window = self.projector if self.projector and self.projector.is_seen else self._display
        return self._display.rate_at(window.handle)

    @property
    def _picture_size(self) -> Size:
        """The size of the projector or else the window, unless a take or NDI fixes it."""
        session, projector = self._session, self.projector
        if self.ndi:
            return self.ndi.size
        if session.recorder or not (projector.is_seen if projector else not self._display.minimised):
            return session.renderer.size
        pixels = (projector or self._display).pixels
        return (
            fit(session.opened.size, pixels)[2:] if session.opened.is_take and session.opened.size else pixels
        )

    @property
    def _box(self) -> Box:
        """Where the picture lies in the window, in pixels from its top left."""
        (width, height), ratio = self._display.pixels, self._display.pixels_per_unit
        left, bottom = (round(margin * ratio) for margin in self.margins)
        box = fit(self._picture_size, (max(width - left, 1), max(height - bottom, 1)))
        return box._replace(x=box.x + left)

    @property
    def _inset(self) -> Box:
        """The box of the picture that is on the air, beside a preview."""
        x, y, width, height = self._box
        small, margin = (max(round(_INSET * width), 1), max(round(_INSET * height), 1)), height // 50
        return Box(x + width - small[0] - margin, y + height - small[1] - margin, *small)

    def corners(self, of_the_inset: bool = False) -> tuple[Point, Point]:
        """The corners of the picture, in window units."""
        (x, y, width, height), ratio = (
            self._inset if of_the_inset else self._box,
            self._display.pixels_per_unit or 1,
        )
        return (x / ratio, y / ratio), ((x + width) / ratio, (y + height) / ratio)

    def fractions(self, place: Point) -> Point:
        """Converts window units to fractions of the picture."""
        box, ratio = self._box, self._display.pixels_per_unit
        x, y = ((place[axis] + 0.5) * ratio - box[axis] for axis in (0, 1))
        return round(x / max(box.width, 1), 5), round(y / max(box.height, 1), 5)

    @property
    def _governed(self) -> bool:
        """A take must replay to the pixel, and a paused picture has all the time it needs."""
        session = self._session
        return self._auto_scale and not (
            session.recorder or session.paused or session.scene.definition.canvas
        )

    @property
    def lowered(self) -> bool:
        return self._session.renderer.scale < self._scale

    def _scale_at(self, factor: float) -> float:
        return max(self._scale * factor, SCALE.low)

    def fit_renderer(self, factor: float = 1) -> None:
        """Resizes the renderer to the output, at `factor` of the scale that was asked for."""
        renderer, scale = self._session.renderer, self._scale_at(factor)
        if (self._picture_size, scale) != (renderer.size, renderer.scale):
            renderer.resize(self._picture_size, scale)

    def draw(self, elapsed: float, is_measured: bool = True) -> None:
        """A frame that is slow on purpose is not measured, or the scale would be lowered for it."""
        session, screen, pixels = self._session, self._display.ctx.screen, self._display.pixels
        if self._box[2:] != pixels or self.error or session.renderer.transparent:
            screen.viewport = (0, 0, *pixels)
            screen.clear()
        try:
            self.fit_renderer(self._governor.level.factor if self._governed else 1)
            session.renderer.quality = "draft" if self._governor.level.is_draft else "full"
            with self._timer.frame() if is_measured else nullcontext():
                if not session.paused:
                    session.advance(elapsed)
                self._show()
            if self.projector and self.projector.is_seen:
                self.projector.show(self._staged.texture)
            self.error = None
        except DemofxError as error:  # such as a slider that asks for too large a buffer
            if str(error) != self.error:
                log.error(error, extra=LASTING)
            self.error = str(error)
        try:  # apart from the air, which must neither stop for it nor be judged slow by it
            self._show_preview(elapsed)
        except DemofxError as error:
            log.error(error)
            self._preview.close()
        is_easy = self._governor.is_keeping_up and 0 < self.frame_seconds < _EASY_FRAME
        session.work_ahead(is_easy and not self._is_software)
        self._preview.work_ahead()
        if is_measured:
            self._observe(elapsed)

    def _show_preview(self, elapsed: float) -> None:
        if not (preview := self._session.preview):
            return
        on_air = self._session.renderer
        size = min(fit(on_air.size, self._box[2:])[2:], on_air.size)
        if (size, min(on_air.scale, 1)) != (preview.renderer.size, preview.renderer.scale):
            preview.renderer.resize(size, min(on_air.scale, 1))
        preview.renderer.quality = on_air.quality
        if self.previewed:
            self._preview.advance(elapsed)
            preview.renderer.show(self._screen_within(self._box))
            self._show_staged(self._inset)

    def _screen_within(self, box: Box) -> moderngl.Framebuffer:
        screen = self._display.ctx.screen
        screen.viewport = box._replace(y=self._display.pixels[1] - box.y - box.height)
        return screen

    @property
    def _staged(self) -> Target:
        """The picture on the air, for when it goes to more than one place."""
        return self._gpu.target("staged", self._session.renderer.size, dtype="f1")

    def _show_staged(self, box: Box) -> None:
        footprint = (max(self._staged.size[1] / box.height, 1),) * 2
        self._gpu.shader("picture/resample.frag")(
            self._screen_within(box), source=self._staged, footprint=footprint
        )

    def _show(self) -> None:
        renderer = self._session.renderer
        if self.projector or self.previewed:
            if renderer.transparent:
                self._staged.framebuffer.clear()
            renderer.show(self._staged.framebuffer)
            if not self.previewed:
                self._show_staged(self._box)
        else:
            renderer.show(self._screen_within(self._box))
        if self.ndi:
            self.ndi.send(renderer.encoded())

    def _observe(self, elapsed: float) -> None:
        timer, identity = self._timer, self._session.scene.identity
        self.frame_seconds += 0.1 * (max(timer.gpu_seconds, timer.host_seconds) - self.frame_seconds)
        if identity is not self._observed_scene:
            self._observed_scene = identity
            self._governor.forget_trials()
        if self._governed:
            before = self._governor.level
            self._governor.observe(elapsed, timer.gpu_seconds, self.rate)
            if (now := self._governor.level).factor < before.factor:
                self._notify(f"Scale lowered to {self._scale_at(now.factor):.0%} to keep up")
            elif now.cost < before.cost:
                self._notify("Draft quality, to keep up")

    def close_projector(self) -> None:
        if self.projector:
            self.projector.close()
        self.projector = None
        self._gpu.release()

    def close(self) -> None:
        self.close_projector()
        self._gpu.shader.release()
        if self.ndi:
            self.ndi.close()
