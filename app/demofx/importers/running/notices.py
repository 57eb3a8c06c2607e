"""What the user should know about a shader that runs, but perhaps not as its author saw it."""

from functools import cache
from pathlib import Path

import numpy as np

from demofx.core.errors import log
from demofx.core.params import Values
from demofx.core.scene import is_same
from demofx.effects.picture import Picture
from demofx.importers.shader import UserShader

_PATIENCE = 60  # transparent pictures, before the notice; a shader may fade in


@cache
def _say_once(path: Path, notice: str) -> None:
    """However often the file is reloaded."""
    log.warning(f"{path}: {notice}")


def give_notices(shader: UserShader, values: Values) -> None:
    """Of what was left out, and of the channels that the user has not filled either."""
    chosen = {one.name for one in shader.params if not is_same(values.get(one.name), one.default)}
    for notice in shader.notices:
        _say_once(shader.path, notice)
    if unset := [name for name in shader.unset if name not in chosen]:
        said = "is unset and shows" if len(unset) == 1 else "are unset and show"
        advice = f"choose with --set {unset[0]}=noise, or a file"
        _say_once(shader.path, f"{', '.join(unset)} {said} the landscape; {advice}")
    if missing := dict.fromkeys(what for name, what in shader.stand_ins.items() if name not in chosen):
        _say_once(shader.path, f"stand-ins take the place of missing media: {', '.join(missing)}")


class TransparencyWatch:
    """Tells of a shader that shows nothing. It reads pictures back only until it has seen something."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._blanks = 0
        self._is_over = False

    def see(self, picture: Picture) -> None:
        if self._is_over:
            return
        alpha = np.frombuffer(picture.texture.read(), np.float16)[3::4]
        self._is_over = bool(alpha.any())
        self._blanks += 1
        if self._blanks == _PATIENCE:
            self.end()

    def end(self) -> None:
        if self._blanks and not self._is_over:
            _say_once(
                self._path, "the picture is wholly transparent, since the shader's alpha is 0 everywhere"
            )
        self._is_over = True
