from .core.effect.driver import Driver as Driver
from .core.errors import DemofxError as DemofxError
from .core.errors import InputError as InputError
from .core.gl.buffers import Table as Table
from .studio.export.render import render as render
from .studio.renderer import Renderer as Renderer
