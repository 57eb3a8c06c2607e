"""Finds what moves in the `stir` image."""

import weakref

import moderngl

from ...clock import SECOND
from ...effect.driver import Driver
from ...effect.frames import DisplayFrame, empty_frame
from ...sizes import Size, covering_part, scaled
from ..shared.images import has_image

LONGEST_GAP = SECOND // 4  # two pictures that are further apart are not taken as one motion


class Stirring:
    def __init__(self, smoke: Driver) -> None:
        self._smoke, self._env = weakref.proxy(smoke), smoke.env
        self._seen: DisplayFrame | None = None
        self._seen_at, self._blows_until = 0, -1 << 62

    def motion(self, grid: Size, time: int) -> moderngl.Texture:
        """The image's optical flow. A video has fewer pictures than there are ticks, so each flow is held."""
        env, gpu = self._env, self._env.gpu
        if not has_image(env.values, "stir"):
            self._seen = None
            return empty_frame(gpu).texture
        picture, motion = env.image("stir"), gpu.target("motion", scaled(grid, 0.5), dtype="f4")
        if picture is not self._seen:
            follows = self._seen and self._seen.size == picture.size and time - self._seen_at <= LONGEST_GAP
            shades = gpu.ping_pong("stir shades", grid, channels=1)
            self._smoke.run("stir_shades", shades, shown=covering_part(picture.size, env.conditions.aspect))
            shades.texture.build_mipmaps()
            if follows:
                gap = time - self._seen_at
                self._smoke.run(
                    "stir_motion", motion, earlier=shades.back, later=shades.front, gap=gap / SECOND
                )
                motion.texture.build_mipmaps()
                self._blows_until = time + 2 * gap
            self._seen, self._seen_at = picture, time
        return motion.texture if time < self._blows_until else empty_frame(gpu).texture
