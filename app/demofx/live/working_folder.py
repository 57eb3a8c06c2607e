"""The folder that typed names start from. It may be deleted at any moment of a show."""

import os
from pathlib import Path

from demofx.core.errors import log


def working_folder() -> Path:
    """Moves home if it has gone, since without one no process can start and no name can be placed."""
    try:
        return Path.cwd()  # noqa: TID251
    except FileNotFoundError:
        os.chdir(home := Path.home())
        log.error(f"the working folder has gone; files will be saved in {home}")
        return home
