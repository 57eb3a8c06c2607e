"""An effect's `palette` on the GPU (lib/palette.glsl)."""

import moderngl

from demofx.core.colours import derived, gradient
from demofx.effects.effect import Environment


class PaletteTexture:
    def __init__(self, env: Environment) -> None:
        self._env = env
        self._stops: object = None

    @property
    def texture(self) -> moderngl.Texture:
        if (stops := self._env.values["palette"]) != self._stops:
            self._stops, self._texture = stops, self._env.gpu.texture("palette", derived(gradient, stops))
        return self._texture
