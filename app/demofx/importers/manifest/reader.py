"""From an effect's folder to its look."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

from demofx.core.errors import InputError, located, unknown, warn_once
from demofx.core.look import CLASSIC, HD, Look
from demofx.core.params import Colour, Number, Numbers
from demofx.core.paths import MANIFEST, SHADERS, Stamp, is_name, locate, stamp
from demofx.drivers.installed import INSTALLED
from demofx.effects.bindings import CLOCKS, HOST_VALUES
from demofx.effects.driver import Driver
from demofx.effects.passes.runner import Runner
from demofx.files.toml import check_table, check_version, read_toml
from demofx.files.values import parse_switch
from demofx.gl.passes import PassSource
from demofx.gl.shaders import FULLSCREEN
from demofx.gl.source import VERSION, ShaderError, Source, Uniform, load_source
from demofx.importers.manifest import fitting
from demofx.importers.manifest.parameters import Declarations, read_parameters
from demofx.importers.manifest.passes import pass_list, read_passes
from demofx.importers.manifest.uniforms import (
    ADDED,
    check_inputs,
    check_types,
    check_undescribed,
    described,
    sliders_for,
)

MANIFESTS = {HD: MANIFEST, CLASSIC: "classic.toml"}
FORMAT_VERSION = 1

_KEYS = ("version", "summary", "driver", "driver_version", "knee", "tone_map", "params", "passes")
_KNEE = Number("knee", Look.knee, "", 0, 0.99)
# The host acts on these, so an HDR effect has them even if its manifest leaves them out.
_BLOOM = Number("bloom", 0.0, "Glow of the lens round bright light; 0 turns it off", 0, 4)
_BACKGROUND = Colour("background", "#000000", "Colour behind it")
_REACT = Number("react", 1.0, "How strongly it moves to sound; 0 not at all", 0, 3)
_MOST_KEPT = 64


class _Read(NamedTuple):
    look: Look
    uniforms: Mapping[str, Mapping[str, Uniform]]  # by pass
    stamps: Mapping[Path, Stamp]


_kept: dict[object, _Read] = {}


def read_folder(
    folder: Path, name: str = HD, driver: type[Driver] | None = None, replaces: bool = False
) -> Look:
    """The same look again, until one of its files is saved.

    `driver` is the caller's own. It stands in for one that is not installed, or if it `replaces`, for any.
    """
    return _read_once(folder, name, driver, replaces).look


def _read_once(folder: Path, name: str, driver: type[Driver] | None = None, replaces: bool = False) -> _Read:
    key = folder, name, driver, replaces
    read = _kept.pop(key, None)
    if not read or any(stamp(file) != old for file, old in read.stamps.items()):
        read = _read(*key)
    _kept[key] = read
    for old in list(_kept)[:-_MOST_KEPT]:
        _kept.pop(old, None)
    return read


@contextmanager
def _in_manifest(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ShaderError(file, None, str(error)) from None


def _driver_of(table: Mapping[str, Any], own: type[Driver] | None, replaces: bool) -> type[Driver] | None:
    name = str(table.get("driver", ""))
    if name and "passes" in table:
        raise InputError(
            "it has a driver, which runs its passes in an order of its own, and so takes no [[passes]]"
        )
    if own and (replaces or (name and name not in INSTALLED)):
        driver = own
    elif name in INSTALLED:
        driver = INSTALLED[name].driver
    elif name:
        raise InputError(
            f"{unknown('driver', name, INSTALLED)}. Pass one of your own in from Python, as driver="
        )
    else:
        return None
    fitting.check_version(driver, name or driver.__name__, table.get("driver_version", 1))
    return driver


def _source(file: Path) -> Source:
    source = load_source(file)
    has_version = any(VERSION.match(line.text) for line in source.lines)
    return source if has_version else Source.written_for(file, ["#version 330 core"]) + source


def _drivers_passes(folder: Path, driver: type[Driver], fullscreen: Source) -> dict[str, PassSource]:
    sources = {name: PassSource(fullscreen, _source(folder / f"{name}.frag")) for name in driver.passes}
    for name, shapes in driver.shapes.items():
        sources[name] = PassSource(_source(folder / f"{name}.vert"), sources[name].fragment, *shapes)
    return sources


def _add_hosts_params(found: Declarations, is_hdr: bool, has_background: bool) -> None:
    wanted = {_BLOOM: is_hdr, _BACKGROUND: has_background, _REACT: bool(found.reactions)}
    for param, is_wanted in wanted.items():
        if is_wanted and param.name not in found.params:
            found.add("Light" if param is not _REACT else next(iter(found.groups)), param)
        elif is_hdr and not isinstance(own := found.params.get(param.name, param), type(param)):
            raise InputError(f"{own.name}: the host reads it, so it must be a {param.kind}")
        if (own := found.params.get(param.name, param)).help == own.name:
            found.params[own.name] = replace(own, help=param.help)
    if getattr(found.params.get("background"), "channels", 3) != 3:
        raise InputError("background: it has no alpha; --alpha leaves it out")


def _add_sliders(
    found: Declarations, uniforms: Mapping[str, Uniform], drivers_own: set[str] | None
) -> set[str]:
    """Gives the uniforms of this pass that are left to the driver.

    Where it is not known which those are, a uniform is a slider only if it says what its default is.
    """
    free = {
        name: one for name, one in uniforms.items() if name not in found.params and name not in found.phases
    }
    with_default = described(free)
    if drivers_own is None:
        drivers_own = free.keys() - with_default - HOST_VALUES.keys()
    not_sliders = drivers_own | (HOST_VALUES.keys() - with_default)
    for param in sliders_for({name: one for name, one in free.items() if name not in not_sliders}):
        if param.name not in found.params:
            if param.name not in with_default and not isinstance(param, Numbers):
                check_undescribed(param.name, uniforms[param.name], found)
            if param.name in HOST_VALUES:
                _, file, number = uniforms[param.name].line
                warn_once(
                    f"{file}:{number}: {param.name} has a default and a range, so it is a slider, "
                    "and does not get the host's value of that name"
                )
            with located(uniforms[param.name].line.file):
                found.add(ADDED, param)
    return drivers_own


def _read(folder: Path, name: str, own_driver: type[Driver] | None, replaces: bool) -> _Read:
    file, effect = folder / MANIFESTS[name], locate(folder)
    stamps = {one: stamp(one) for one in folder.glob("*.*")}  # first, in case one is saved while it is read
    table = read_toml(file)
    with _in_manifest(file):
        check_version(table.get("version", 1), FORMAT_VERSION)
        check_table(table, _KEYS, "parameters go under [params.Main]")
        with located("knee"):
            knee = _KNEE.parse(table.get("knee", _KNEE.default))
        driver, found = (
            _driver_of(table, own_driver, replaces),
            read_parameters(table.get("params", {}), folder),
        )
        if (is_finished := not parse_switch(table, "tone_map", True)) and driver:
            raise InputError("tone_map: that is up to its driver")
        listed = [] if driver else read_passes(table.get("passes"))
    installed = INSTALLED.get(str(table.get("driver")))
    is_a_copy = installed and driver is installed.driver and folder != SHADERS / installed.effect
    original = _read_once(SHADERS / installed.effect, installed.look) if installed and is_a_copy else None
    with _in_manifest(file):
        if driver:
            fitting.check_params(driver, found.params, original.look.params if original else {})
        defaults = {one.name: one.parse(one.default) for one in found.params.values()}
        has_canvas = bool(driver and driver.canvas(defaults))

    fullscreen = load_source(FULLSCREEN)
    sources = _drivers_passes(folder, driver, fullscreen) if driver else {}
    sources |= {one.shader: PassSource(fullscreen, _source(folder / one.shader)) for one in listed}
    uniforms = {name: one.vertex.uniforms | one.fragment.uniforms for name, one in sources.items()}
    with _in_manifest(file):
        _add_hosts_params(found, not (has_canvas or is_finished), not (driver or is_finished))
    free, taken = set[str](), set[str]()
    for pass_name, declared in uniforms.items():
        check_inputs(sources[pass_name])
        drivers_own = None if driver else {one.target for one in listed if one.target}
        if original:
            drivers_own = (
                original.uniforms[pass_name].keys() - original.look.params.keys() - HOST_VALUES.keys()
            )
        drivers_own = _add_sliders(found, declared, drivers_own)
        check_types(declared, found, passed_over=drivers_own)
        free, taken = free | declared.keys() - drivers_own, taken | declared.keys() & drivers_own
    for name_taken in (taken - free) & {*found.params, *found.phases} if driver else ():
        raise ShaderError(
            file, None, f"{name_taken}: the driver sets the uniform of that name; choose another"
        )

    files = frozenset([file]).union(*(one.vertex.files | one.fragment.files for one in sources.values()))
    reads_the_clock = any(one.keys() & CLOCKS - found.params.keys() for one in uniforms.values())
    look = Look(
        tuple(found.params.values()),
        groups=found.groups,
        reactions=found.reactions,
        keeps_strays=not is_name(effect),
        effect=effect,
        summary=" ".join(str(table.get("summary", "An effect")).split()),
        load=partial(driver.load, sources)
        if driver
        else partial(Runner.load, pass_list(file, listed, sources, found, is_finished)),
        load_key=driver.load_key if driver else Look.load_key,
        name=name,
        tick=driver.tick_length if driver else Look.tick,
        canvas=cast(Any, driver.canvas) if driver and has_canvas else None,
        fits_loops=(not driver or driver.fits_loops) and not reads_the_clock,
        files=files,
        folder=folder,
        phases=found.phases,
        knee=knee,
    )
    return _Read(look, uniforms, {one: stamps.get(one) or stamp(one) for one in files})
