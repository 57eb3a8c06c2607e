"""The parameters that text and captions share, and a block of lines drawn with them."""

import math
from dataclasses import replace

import moderngl

from demofx.core.effect.colours import light_of
from demofx.core.effect.frames import Alpha, DisplayFrame, empty_frame
from demofx.core.effect.params import Choice, Colour, FontName, Number, Param, Values
from demofx.core.gl.buffers import Target
from demofx.studio.engine.environment import SceneEnvironment
from demofx.studio.show.layers import position_param
from demofx.studio.sources.lettering.fonts import Font
from demofx.studio.sources.lettering.layout import LEADING, MOST_OF_THE_PICTURE, Block
from demofx.studio.sources.lettering.raster import Raster, rasterised
from demofx.studio.sources.lettering.singing import TEXELS_AN_EM, Word, lighting_times

PASSES = ("picture/text.frag", "picture/outline_across.frag", "picture/outline.frag")

_ALIGNMENTS = {"left": 0.0, "centre": 0.5, "right": 1.0}
_FEWEST_PIXELS = 12  # to an em


_WEIGHTS = (
    "own",
    "thin",
    "extralight",
    "light",
    "regular",
    "medium",
    "semibold",
    "bold",
    "extrabold",
    "black",
)


def weighted(font: Font, values: Values) -> Font:
    """The font at the `weight` among these values. OpenType numbers weights from 100 to 900."""
    return font.at_weight(100 * _WEIGHTS.index(values["weight"]))


def style_params(**defaults: object) -> tuple[Param, ...]:
    params = (
        FontName("font", "default", "A .ttf or .otf file, or the name of a family that the system has"),
        Choice("weight", "own", "Of a variable font; any other font has only its own", _WEIGHTS),
        Number(
            "size", 0.3, "Height of a line, in picture heights; a long one is smaller, and wraps", 0.01, 1
        ),
        position_param(),
        Choice("align", "centre", "Where the lines lie between the picture's margins", tuple(_ALIGNMENTS)),
        Colour("colour", "#ffffff", "Colour of the letters"),
        Number("outline", 0.0, "Width of a line round the letters, as a share of their size", 0, 0.2),
        Colour("outline_colour", "#000000", "Colour of that line, and of the shadow"),
        Number("shadow", 0.0, "Strength of a soft shadow behind the letters", 0, 1),
    )
    return tuple(replace(param, default=defaults.get(param.name, param.default)) for param in params)


def _clear_and_confine(target: Target, box: tuple[float, float, float, float]) -> None:
    """Keeps the next pass to a box, given in uv, since sung words are drawn again on every frame."""
    framebuffer, (width, height) = target.framebuffer, target.size
    framebuffer.scissor = (0, 0, width, height)
    framebuffer.clear()
    left, bottom = math.floor(box[0] * width), math.floor(box[1] * height)
    framebuffer.scissor = (left, bottom, math.ceil(box[2] * width) + 1, math.ceil(box[3] * height) + 1)


class Lettering:
    """Draws one block of text on a transparent picture. Each step is done again only if it would differ."""

    def __init__(self, env: SceneEnvironment, name: str) -> None:
        self._env, self._name = env, name
        self._raster: tuple[object, Raster, moderngl.Texture, moderngl.Texture] | None = None
        self._outlined: object = None
        self._drawn: tuple[object, DisplayFrame] | None = None

    def _uploaded(
        self, block: Block, align: float
    ) -> tuple[object, Raster, moderngl.Texture, moderngl.Texture]:
        """The block as a texture.

        Its size goes up in steps, so that text which grows is seldom drawn again.
        """
        env, pixels = self._env, max(block.size * self._env.conditions.sharp_size[1], _FEWEST_PIXELS)
        key = block.lines, align, 2 ** (math.ceil(2 * math.log2(pixels)) / 2)
        if not self._raster or self._raster[0] != key:
            raster = rasterised(*key, env.request.longest_side)
            letters, emoji = (
                env.gpu.texture(f"{self._name} letters", raster.letters),
                empty_frame(env.gpu).texture,
            )
            emoji = emoji if raster.emoji is None else env.gpu.texture(f"{self._name} emoji", raster.emoji)
            self._raster = key, raster, letters, emoji
        return self._raster

    def _outline(
        self, key: object, letters: moderngl.Texture, emoji: moderngl.Texture, width: float
    ) -> moderngl.Texture:
        """The letters, grown by so many pixels."""
        gpu = self._env.gpu
        grown = gpu.target(f"{self._name} outline", letters.size, channels=1, dtype="f1")
        if self._outlined != (key, width):
            self._outlined, nearest = (key, width), gpu.target("nearest", letters.size, channels=2)
            gpu.shader(PASSES[1])(nearest, letters=letters, emoji=emoji, width=width)
            gpu.shader(PASSES[2])(grown, nearest=nearest, width=width)
            grown.texture.build_mipmaps()
            gpu.discard("nearest")
        return grown.texture

    def draw(
        self, block: Block, baseline: float, values: Values, sung: tuple[Word, ...] = (), seconds: float = 0
    ) -> DisplayFrame:
        """`baseline` is that of its last line, in picture heights from the top.

        Any words that are `sung` are dim until `seconds` reaches their time.
        """
        gpu, size, aspect = self._env.gpu, self._env.conditions.sharp_size, self._env.conditions.aspect
        if self._drawn and self._drawn[0] == (block, baseline, values, size, sung, seconds):
            return self._drawn[1]
        align, widest = _ALIGNMENTS[values["align"]], max(line.width for line in block.lines) * block.size
        key, raster, letters, emoji = self._uploaded(block, align)
        left = (values["position"][0] + (align - 0.5) * MOST_OF_THE_PICTURE) * aspect - align * widest
        corner, scale = complex(left, 1 - baseline) + raster.corner * block.size, block.size / raster.em
        is_backed, target = values["outline"] or values["shadow"], gpu.target(self._name, size)
        times = (
            gpu.texture(f"{self._name} times", lighting_times(block.lines, align, sung)) if sung else letters
        )
        box = corner.real / aspect, corner.imag, letters.width * scale / aspect, letters.height * scale
        _clear_and_confine(target, box)
        gpu.shader(PASSES[0])(
            target,
            letters=letters,
            emoji=emoji,
            grown=self._outline(key, letters, emoji, values["outline"] * raster.em) if is_backed else letters,
            box=box,
            em=raster.em,
            colour=light_of(values["colour"]),
            has_outline=values["outline"] > 0,
            outline_colour=light_of(values["outline_colour"]),
            shadow=values["shadow"],
            times=times,
            corner=(raster.corner.real, raster.corner.imag),
            times_an_em=(TEXELS_AN_EM, 1 / LEADING),
            seconds=seconds,
            unsung=values["unsung"] ** 2 if sung else 1.0,
        )
        self._drawn = (
            (block, baseline, values, size, sung, seconds),
            DisplayFrame(target.texture, Alpha.COVERAGE, is_exact=True),
        )
        return self._drawn[1]
