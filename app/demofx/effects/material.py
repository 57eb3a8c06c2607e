"""The surface of marble and tunnel: a texture, coloured and mipmapped once, not in every frame."""

import moderngl

from demofx.colours import gradient
from demofx.effects.base import Stage
from demofx.params import BUILT_IN_TEXTURES, Choice, Image, Palette, Param


def material_params(texture: str, palette: str) -> tuple[Param, ...]:
    return (
        Image("texture", texture, "A built-in texture, an image, a video or another effect"),
        Palette("palette", palette, "Colours for the texture's darks to its lights"),
        Choice(
            "colours",
            "auto",
            "Where colour comes from; auto is the palette for a built-in texture, and yours as it is",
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

    def _chosen(self, name: str, option: str, *, auto_if_built_in: bool) -> bool:
        values = self._stage.values
        if values[name] != "auto":
            return bool(values[name] == option)
        return self.built_in == auto_if_built_in

    @property
    def built_in(self) -> bool:
        texture = self._stage.values["texture"]
        return isinstance(texture, str) and texture in BUILT_IN_TEXTURES

    @property
    def mirrored(self) -> bool:
        return self._chosen("edges", "mirror", auto_if_built_in=False)

    def texture(self, glow: float = 0.0) -> moderngl.Texture:
        """`glow` is how much more light the brightest parts give. Multiply what is read by 1 + glow."""
        gpu, picture = self._stage.gpu, self._stage.pictures["texture"]
        palette = self._stage.values["palette"]
        use_palette = self._chosen("colours", "palette", auto_if_built_in=True)
        target = gpu.target("material", picture.texture.size, dtype="f1")
        recipe = picture.version, palette, use_palette, glow, self._paint.program
        if recipe != self._painted_from:
            self._painted_from = recipe
            table = gpu.table("palette", gradient(palette))
            self._paint(target, source=picture.texture, palette=table, use_palette=use_palette, glow=glow)
            target.texture.build_mipmaps()
        target.texture.repeat_x = target.texture.repeat_y = not self.mirrored
        return target.texture
