"""The effects by name. Each HD look is a module here, and each classic one a module in classic/."""

from pathlib import Path
from typing import NamedTuple

from demofx.effects import marble, smoke, trails, tunnel
from demofx.effects.base import Look
from demofx.effects.classic import marble as classic_marble
from demofx.effects.classic import smoke as classic_smoke
from demofx.effects.classic import trails as classic_trails
from demofx.effects.classic import tunnel as classic_tunnel
from demofx.effects.user import read_look
from demofx.errors import InputError, unknown
from demofx.files import is_name


class Looks(NamedTuple):
    hd: Look
    classic: Look | None = None


BUILT_IN = {
    "marble": Looks(marble.LOOK, classic_marble.LOOK),
    "tunnel": Looks(tunnel.LOOK, classic_tunnel.LOOK),
    "smoke": Looks(smoke.LOOK, classic_smoke.LOOK),
    "trails": Looks(trails.LOOK, classic_trails.LOOK),
}


def find_look(effect: str, classic: bool) -> Look:
    """The look of a built-in effect, or of the shader at a path."""
    if is_name(effect) and effect not in BUILT_IN:
        raise unknown("effect", effect, BUILT_IN)
    looks = BUILT_IN.get(effect) or Looks(read_look(Path(effect)))
    if not classic:
        return looks.hd
    if looks.classic is None:
        raise InputError(f"{effect} has no classic look")
    return looks.classic
