"""The published algorithms, in their own 8-bit arithmetic and on their own canvases."""

from demofx.params import Image


def classic_image(name: str, default: str, help: str) -> Image:
    """The articles' images are all 256×256, and wrap."""
    return Image(name, default, help, side=256)
