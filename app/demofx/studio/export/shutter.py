"""Motion blur: a frame is the mean of several moments, in linear light."""

from collections.abc import Sequence

from demofx.core.effect.frames import Alpha, DisplayFrame, Frame
from demofx.core.effect.output import converted
from demofx.studio.studio_renderer import StudioRenderer


def exposed(renderer: StudioRenderer, moments: Sequence[int]) -> Frame:
    if len(moments) == 1:
        renderer.advance_to(moments[0])
        return renderer.draw()
    gpu, alpha = renderer.gpu, Alpha.OPAQUE
    total = gpu.target("exposed", renderer.size, dtype="f4")  # half floats would lose the small shares
    total.framebuffer.clear()
    for moment in moments:
        renderer.advance_to(moment)
        picture = converted(gpu, "moment", renderer.draw())
        gpu.shader("picture/weighted.frag").add(total, source=picture.texture, weight=1 / len(moments))
        alpha = max(alpha, picture.alpha)
    return DisplayFrame(total.texture, alpha)
