"""The surface of marble and tunnel: a texture, coloured and mipmapped once, not in every frame."""

from collections.abc import Collection

import moderngl

from demofx.colours import gradient
from demofx.effects.base import Stage
from demofx.params import BUILT_IN_TEXTURES, Choice, Image, Palette, Param

_TILES = BUILT_IN_TEXTURES.keys() - {"landscape"}
_GREYS = _TILES - {"clouds", "tiles", "noise"}


def material_params(texture: str, palette: str) -> tuple[Param, ...]:
    return (
        Image("texture", texture, "A built-in texture, an image, a video or another effect"),
        Palette("palette", palette, "Colours for the texture's darks to its lights"),
        Choice(
            "colours",
            "auto",
            "Where colour comes from; auto is the palette for a built-in grey texture, and yours as it is",
            ("auto", "palette", "texture"),
        ),
        Choice(
            "edges",
            "auto",
            "How the texture tiles; auto repeats a built-in one and mirrors yours, so no seam shows",
            ("auto", "repeat", "mirror"),
        ),
    )


class Material:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._paint = stage.gpu.shader("lib/paint.frag")
        self._painted_from: object = None

    def _is_one_of(self, names: Collection[str]) -> bool:
        texture = self._stage.values["texture"]
        return isinstance(texture, str) and texture in names

    @property
    def is_tile(self) -> bool:
        return self._is_one_of(_TILES)

    @property
    def mirrored(self) -> bool:
        edges = self._stage.values["edges"]
        return not self.is_tile if edges == "auto" else edges == "mirror"

    def texture(self, glow: float = 0.0) -> moderngl.Texture:
        """`glow` is how much more light the brightest parts give. Multiply what is read by 1 + glow."""
        gpu, picture = self._stage.gpu, self._stage.pictures["texture"]
        palette = self._stage.values["palette"]
        colours = self._stage.values["colours"]
        use_palette = self._is_one_of(_GREYS) if colours == "auto" else colours == "palette"
        # 16 bits, not 8: software GL darkens such mipmaps, and under x86 emulation it reads them wrong.
        target = gpu.target("material", picture.texture.size, dtype="nu2")
        recipe = picture.version, palette, use_palette, glow, self._paint.program
        if recipe != self._painted_from:
            self._painted_from = recipe
            table = gpu.table("palette", gradient(palette))
            self._paint(target, source=picture.texture, palette=table, use_palette=use_palette, glow=glow)
            target.texture.build_mipmaps()
        target.texture.repeat_x = target.texture.repeat_y = not self.mirrored
        return target.texture
