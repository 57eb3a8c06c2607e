"""Cloud marble, tunnel, smoke and Bézier trails as GLSL shaders."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["DemofxError", "Driver", "InputError", "Renderer", "Table", "render"]

if TYPE_CHECKING:
    from .core.effect.driver import Driver
    from .core.errors import DemofxError, InputError
    from .core.gl.buffers import Table
    from .studio.export.render import render
    from .studio.renderer import Renderer
else:
    # Each name loads on first use, so that `demofx --help` does not wait for NumPy.
    _MODULES = {
        "DemofxError": ".core.errors",
        "Driver": ".core.effect.driver",
        "InputError": ".core.errors",
        "Renderer": ".studio.renderer",
        "Table": ".core.gl.buffers",
        "render": ".studio.export.render",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)

    def __dir__():
        return __all__
