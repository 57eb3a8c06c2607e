"""`none`, as an effect: a base for layers."""

from demofx.core.effect.definition import Definition
from demofx.core.effect.effect import Effect
from demofx.core.effect.frames import Alpha, DisplayFrame
from demofx.core.effect.loading import Assets
from demofx.core.paths import NOTHING


class Nothing(Effect):
    keeps_colours = True
    moves = False

    def draw(self, time: int) -> DisplayFrame:
        target, is_clear = self.gpu.scratch("nothing", self.conditions.size), self.env.transparent
        target.framebuffer.clear(alpha=float(not is_clear))
        return DisplayFrame(target.texture, Alpha.COVERAGE if is_clear else Alpha.OPAQUE, is_exact=True)


NOTHING_DEFINITION = Definition(
    (),
    effect=NOTHING,
    summary="Black, or transparent with --alpha",
    load=lambda _: Assets(Nothing),
    fits_loops=True,
)
