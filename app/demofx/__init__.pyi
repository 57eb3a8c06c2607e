from .core.errors import DemofxError as DemofxError
from .core.errors import InputError as InputError
from .export.render import render as render
from .renderer import Renderer as Renderer
