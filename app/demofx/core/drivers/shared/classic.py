"""What the published algorithms share: canvases of their own, 8-bit colours and 30 ticks a second."""

from ...clock import SECOND
from ...effect.driver import Driver
from ...effect.frames import Alpha, DisplayFrame
from ...gl.buffers import Target


class ClassicDriver(Driver):
    tick_length = SECOND // 30

    def exact(self, canvas: Target, transparent: bool = False) -> DisplayFrame:
        """Wraps the canvas for `draw` to return. It gets no bloom, tone map or dither."""
        return DisplayFrame(canvas.texture, Alpha.GLOW if transparent else Alpha.OPAQUE, is_exact=True)
