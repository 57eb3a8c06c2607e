"""What the published algorithms share: 8-bit images, canvases of their own and 30 ticks a second."""

from collections.abc import Callable

from demofx.core.clock import SECOND
from demofx.core.look import CLASSIC, Look
from demofx.core.params import Form, Image, Param, Values
from demofx.core.sizes import Size
from demofx.effects.effect import Effect
from demofx.effects.picture import Alpha, Picture
from demofx.gl.targets import Target

CLASSIC_TICK = SECOND // 30


def classic_image(name: str, default: str, help: str) -> Image:
    """The articles' images are all 256×256, and wrap."""
    return Image(name, default, help, Form.SRGB, side=256, follows_alpha=False)


def classic_look(
    effect: str,
    summary: str,
    params: tuple[Param, ...],
    build: type[Effect],
    canvas: Callable[[Values], Size],
) -> Look:
    return Look(effect, summary, params, build, CLASSIC, CLASSIC_TICK, canvas)


def classic_picture(canvas: Target, transparent: bool = False) -> Picture:
    return Picture(canvas.texture, Alpha.GLOW if transparent else Alpha.OPAQUE, is_exact=True)
