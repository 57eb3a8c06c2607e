"""Cloud marble, tunnel, smoke and Bézier trails as GLSL shaders."""

from importlib import import_module
from typing import TYPE_CHECKING

from demofx.errors import DemofxError, InputError

if TYPE_CHECKING:
    from demofx.export import render
    from demofx.renderer import Renderer

__all__ = ["DemofxError", "InputError", "Renderer", "render"]

# Loaded on first use, so that `demofx --help` does not wait for NumPy.
_HOMES = {"Renderer": "demofx.renderer", "render": "demofx.export"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'demofx' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
