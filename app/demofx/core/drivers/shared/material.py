"""The surface of marble and tunnel: a texture, in its own colours or a palette's (lib/material.glsl)."""

from collections.abc import Collection
from typing import Any

from ...effect.effect import Environment
from ...effect.params import Values
from ...paths import BUILT_IN_TEXTURES

MATERIAL_NEEDS = ("texture", "colours", "edges")

_TILES = BUILT_IN_TEXTURES.keys() - {"landscape"}  # the textures that repeat with no seam
_GREYS = _TILES - {"clouds", "tiles", "noise"}  # the textures that take the palette's colours by default


def texture_among(values: Values, names: Collection[str]) -> str | None:
    texture = values["texture"]
    return texture if isinstance(texture, str) and texture in names else None


def is_tile(values: Values) -> bool:
    return bool(texture_among(values, _TILES))


def material_uniforms(env: Environment) -> dict[str, Any]:
    """The uniforms of lib/material.glsl. `texture` is a GLSL function, so that image is called `material`."""
    values, texture = env.values, env.image("texture").texture
    colours, edges = values["colours"], values["edges"]
    mirrored = not is_tile(values) if edges == "auto" else edges == "mirror"
    texture.repeat_x = texture.repeat_y = not mirrored
    use_palette = bool(texture_among(values, _GREYS)) if colours == "auto" else colours == "palette"
    return {"material": texture, "mirrored": mirrored, "use_palette": use_palette}
