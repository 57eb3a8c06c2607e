"""The surface of marble and tunnel: a texture, in its own colours or a palette's (lib/material.glsl)."""

from collections.abc import Collection
from typing import Any

import moderngl

from demofx.core.params import Choice, Form, Image, Palette, Param
from demofx.core.paths import BUILT_IN_TEXTURES
from demofx.effects.effect import Environment
from demofx.effects.shared.palette import PaletteTexture

_TILES = BUILT_IN_TEXTURES.keys() - {"landscape"}
_GREYS = _TILES - {"clouds", "tiles", "noise"}


def material_params(texture: str, palette: str, materials: tuple[str, ...] = ()) -> tuple[Param, ...]:
    return (
        Image(
            "texture",
            texture,
            "A built-in texture, an image, a video or another effect",
            Form.OVER_BLACK,
            mipmaps=True,
            follows_alpha=False,
            keywords=materials,
        ),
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
    def __init__(self, env: Environment, materials: Collection[str] = ()) -> None:
        self._env, self._materials = env, materials
        self._palette = PaletteTexture(env)

    def _is_one_of(self, names: Collection[str]) -> bool:
        texture = self._env.values["texture"]
        return isinstance(texture, str) and texture in names

    @property
    def is_tile(self) -> bool:
        return self._is_one_of(_TILES)

    @property
    def mirrored(self) -> bool:
        edges = self._env.values["edges"]
        return not self.is_tile if edges == "auto" else edges == "mirror"

    @property
    def texture(self) -> moderngl.Texture:
        return self._env.image("texture").texture

    @property
    def colouring(self) -> dict[str, Any]:
        colours, own = (
            self._env.values["colours"],
            self._is_one_of(_GREYS) or self._is_one_of(self._materials),
        )
        return {
            "palette": self._palette.texture,
            "use_palette": own if colours == "auto" else colours == "palette",
        }

    @property
    def uniforms(self) -> dict[str, Any]:
        texture = self.texture
        texture.repeat_x = texture.repeat_y = not self.mirrored
        return self.colouring | {"material": texture, "mirrored": self.mirrored}
