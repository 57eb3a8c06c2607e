"""The buffers and tables inside an effect, as users read them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..gl.buffers import Buffer, texture_of

BUFFER_PREFIX = "buffer "  # keeps the names that users give apart from a pool's others, such as "picture"

# By moderngl's name for a texture's type: NumPy's, and the number that stands for 1.
_STORED = {"f1": ("u1", 255), "nu2": ("u2", 65535), "f2": ("f2", 1), "f4": ("f4", 1), "i4": ("i4", 1)}


class Map(NamedTuple):
    """A view of one buffer, for Renderer.map and the panel's inspector."""

    buffer: Buffer
    # For each channel of the map, the share of each of the buffer's. Empty leaves them as they are.
    weights: tuple[tuple[float, ...], ...] = ()
    is_top_first: bool = False
    is_state: bool = False  # whether only ticks change it, so that it is up to date with no picture drawn
    channels: int = 4  # any further ones that the buffer has are left out

    def read(self) -> NDArray[np.float32]:
        """Copies it to an array of (rows, columns, channels), or (rows, columns). The top row is first."""
        texture = texture_of(self.buffer)
        dtype, full_scale = _STORED[texture.dtype]
        texels = np.frombuffer(texture.read(), dtype).reshape(texture.height, texture.width, -1) / np.float32(
            full_scale
        )
        texels = texels @ np.transpose(self.weights) if self.weights else texels[..., : self.channels]
        texels = texels if self.is_top_first else texels[::-1]
        return np.array(texels[..., 0] if texels.shape[2] == 1 else texels, "f4")
