"""An image parameter that holds numbers of either sign, such as a wind."""

from ...effect.effect import Environment
from ...effect.params import Values
from ...gl.buffers import FLOATS

_PICTURE = (255 / 127, -128 / 127)  # black is -1, the grey 128 is 0, and white is 1


def has_image(values: Values, name: str) -> bool:
    return not isinstance(values[name], str) or values[name] != "none"


def to_signed(env: Environment, name: str) -> tuple[float, float]:
    """The scale and the offset that bring the image's texels to -1 to 1. Floats are taken as they are."""
    is_a_picture = has_image(env.values, name) and env.image(name).texture.dtype not in FLOATS
    return _PICTURE if is_a_picture else (1.0, 0.0)
