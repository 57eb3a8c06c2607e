"""Reads an effect's folder with the core's reader, and keeps the result until one of its files is saved."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from demofx.core.effect.definition import HD, Definition
from demofx.core.effect.driver import Driver
from demofx.core.effect.params import Param
from demofx.core.gl.source import Uniform
from demofx.core.manifest.reader import Extensions, read_definition
from demofx.core.paths import Stamp, stamp
from demofx.studio.show.formula import parse_formula

_MOST_KEPT = 64

_kept: dict[object, tuple[Definition, dict[Path, Stamp]]] = {}  # the longest unused first


def _read_sliders(uniforms: Mapping[str, Uniform]) -> Iterator[Param]:
    from demofx.studio.importers.sliders import sliders_of_folder  # slow, and no built-in effect needs it

    return sliders_of_folder(uniforms)


def read_folder(
    folder: Path, look: str = HD, driver: type[Driver] | None = None, replaces: bool = False
) -> Definition:
    """Gives the very same object again, by which a running scene knows that it need not be loaded again.

    `driver` is the caller's own. It stands in for one that is not installed, or if it `replaces`, for any.
    """
    key = folder, look, driver, replaces
    definition, stamps = _kept.pop(key, (None, {}))
    if not definition or any(stamp(file) != old for file, old in stamps.items()):
        before = {file: stamp(file) for file in folder.glob("*.*")}  # in case one is saved while it is read
        extensions = Extensions(driver, replaces, _read_sliders, lambda text: parse_formula(text).text)
        definition = read_definition(folder, look, extensions)
        stamps = {file: before.get(file) or stamp(file) for file in definition.files}
    _kept[key] = definition, stamps
    for old_key in list(_kept)[:-_MOST_KEPT]:
        _kept.pop(old_key, None)
    return definition
