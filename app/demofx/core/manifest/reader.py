"""From an effect's folder to its Definition. This makes no GL call."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..effect.bindings import CLOCKS, HOST_VALUES
from ..effect.definition import CLASSIC, HD, SHADER_SLIDERS, Definition
from ..effect.driver import Driver
from ..effect.loading import Assets, Request
from ..effect.params import Colour, Number, Param, Values, parse_switch
from ..effect.pass_runner import PassListDriver, load_list
from ..errors import InputError, located, unknown, warn_once
from ..gl.passes import PassSource
from ..gl.shaders import FULLSCREEN
from ..gl.source import ShaderError, Source, Uniform, load_source, load_stage
from ..paths import (
    MANIFEST,
    PRESETS,
    SHADERS,
    absolute,
    absolute_reference,
    check_file,
    is_effect_folder,
    is_name,
    locate,
)
from ..toml import check_table, check_version, read_toml
from .drivers import INSTALLED, check_params, driver_of
from .parameters import Declarations, read_parameters
from .passes import check_wiring, fitted_to, read_passes
from .sliders import sliders_in_comments
from .uniforms import ReadSliders, add_sliders, check_inputs, check_types

MANIFESTS = {HD: MANIFEST, CLASSIC: "classic.toml"}  # by look
FORMAT_VERSION = 1

Load = Callable[[Request], Assets]

_KEYS = ("version", "summary", "driver", "driver_version", "knee", "tone_map", "params", "passes")
_KNEE = Number("knee", Definition.knee, "", 0, 0.99)
# The host acts on these three, so an effect gets those that apply to it even if its manifest leaves them out.
_BLOOM = Number("bloom", 0.0, "Glow of the lens round bright light; 0 turns it off", 0, 4)
_BACKGROUND = Colour("background", "#000000", "Colour behind it")
_REACT = Number("react", 1.0, "How strongly it reacts to sound; 0 turns that off", 0, 3)


class Extensions(NamedTuple):
    """What the studio adds to the reading of a folder. The core runs with these defaults."""

    driver: type[Driver] | None = None  # a caller's own class; see `driver_of`
    driver_replaces: bool = False
    read_sliders: ReadSliders = sliders_in_comments
    check_formula: Callable[[str], str] = str  # for a parameter's `react`, which the core does not run


_NO_EXTENSIONS = Extensions()


class _Original(NamedTuple):
    """The built-in look that a user's folder was copied from."""

    params: Mapping[str, Param]
    sources: Mapping[str, PassSource]

    def set_by_driver(self, pass_name: str) -> set[str]:
        return _uniforms_of(self.sources[pass_name]).keys() - self.params.keys() - HOST_VALUES.keys()


def read_definition(folder: Path, look: str = HD, extensions: Extensions = _NO_EXTENSIONS) -> Definition:
    """Reads the manifest and every shader that it needs, and checks that they fit each other."""
    file, effect = folder / MANIFESTS[look], locate(folder)
    manifest = read_toml(file)
    with _in_manifest(file):
        check_version(manifest.get("version", 1), FORMAT_VERSION)
        check_table(manifest, _KEYS, "parameters go under [params.Main]")
        with located("knee"):
            knee = _KNEE.parse(manifest.get("knee", _KNEE.default))
        driver = driver_of(manifest, extensions.driver, extensions.driver_replaces)
        found = read_parameters(manifest.get("params", {}), folder, extensions.check_formula)

    sources, load = _with_driver(file, manifest, driver, found, extensions) if driver else ([], None)
    if "passes" in manifest or not load:
        listed, load = _with_pass_list(file, manifest, driver, load, found, extensions)
        sources += listed
    driver = driver or PassListDriver
    files = frozenset([file]).union(*(source.vertex.files | source.fragment.files for source in sources))
    for unused in sorted(set(folder.glob("[!.]*.vert")) - files) if look == HD else ():
        if not unused.name.startswith(CLASSIC):
            warn_once(f'{unused} is not used; give a pass vertex = "{unused.name}" and a number of points')

    uniforms = {name for source in sources for name in _uniforms_of(source)}
    reads_a_clock = bool(uniforms & (CLOCKS - found.params.keys()))
    return Definition(
        tuple(found.params.values()),
        groups=found.groups,
        reactions=found.reactions,
        keeps_orphans=not is_name(effect),
        effect=effect,
        summary=" ".join(str(manifest.get("summary", "An effect")).split()),
        load=load,
        load_key=driver.load_key,
        look=look,
        tick=driver.tick_length,
        canvas=cast(Any, driver.canvas) if driver.canvas(found.defaults) else None,
        fits_loops=driver.fits_loops and not reads_a_clock,
        files=files,
        folder=folder,
        phases=found.phases,
        knee=knee,
    )


def _with_pass_list(
    file: Path,
    manifest: Mapping[str, Any],
    driver: type[Driver] | None,
    load_driver: Load | None,
    found: Declarations,
    extensions: Extensions,
) -> tuple[list[PassSource], Load]:
    """Reads the shaders of a manifest's [[passes]], and adds their sliders to `found`."""
    with _in_manifest(file):
        if driver and driver.canvas(found.defaults):
            raise InputError("passes: a classic look draws on a canvas of its own, and takes no [[passes]]")
        tone_map = parse_switch(manifest, "tone_map", True)
        listed = read_passes(manifest.get("passes"), file, tone_map, follows_a_driver=bool(driver))
        _add_hosts_params(found, is_hdr=tone_map, has_background=tone_map and not driver)
    sources = {}
    for entry in listed.passes:
        vertex = _listed_source(file, entry.number, "vertex", entry.shapes.vertex) if entry.shapes else None
        fragment = _listed_source(file, entry.number, "shader", entry.shader)
        source = PassSource(vertex or load_source(FULLSCREEN), fragment)
        _read_uniforms(source, found, set(listed.buffers), extensions)
        sources[entry.number] = fitted_to(entry, source)
    check_wiring(listed, sources, found)
    return list(sources.values()), partial(load_list, listed, sources, load_driver)


def _with_driver(
    file: Path, manifest: Mapping[str, Any], driver: type[Driver], found: Declarations, extensions: Extensions
) -> tuple[list[PassSource], Load]:
    """Reads the shaders that a driver lists, and adds their sliders to `found`."""
    original = _original_of(file.parent, manifest, driver)
    with _in_manifest(file):
        if not parse_switch(manifest, "tone_map", True):
            raise InputError("tone_map: that is up to its driver")
        check_params(driver, found.params, original.params if original else {})
        _add_hosts_params(found, is_hdr=not driver.canvas(found.defaults), has_background=False)
    sources = _drivers_sources(file.parent, driver)

    from_driver: dict[str, Uniform] = {}  # the uniforms that the driver sets in some pass
    # The uniforms that some pass finds among the parameters or the host's.
    found_by_name: dict[str, Uniform] = {}
    for pass_name, source in sources.items():
        known = original.set_by_driver(pass_name) if original else None
        set_by_driver = _read_uniforms(source, found, known, extensions)
        for name, uniform in _uniforms_of(source).items():
            (from_driver if name in set_by_driver else found_by_name).setdefault(name, uniform)
    for name in sorted(from_driver.keys() & {*found.params, *found.phases}):
        if name not in found_by_name:
            raise ShaderError(file, None, f"{name}: the driver sets the uniform of that name; choose another")
        if name in found.groups.get(SHADER_SLIDERS, ()):
            slider, other = found_by_name[name].line, from_driver[name].line
            warn_once(
                f"{slider.file}:{slider.number}: {name} is a slider, but {other.file.name} gets a uniform of "
                "that name from the driver; choose another name"
            )
    return list(sources.values()), partial(driver.load, sources)


def read_plain_preset(folder: Path, name: str, look: str = HD) -> Values:
    """The [params] of one of an effect's presets that this look has.

    Formulas and keyframes need the studio.
    """
    presets = {file.stem.lower(): file for file in sorted((folder / PRESETS).glob("*.toml"))}
    if name.lower() not in presets:
        raise unknown("preset", name, presets)
    file = presets[name.lower()]
    given, params = read_toml(file).get("params", {}), read_definition(folder, look).params
    if look == HD:  # a preset is written for the HD look, so there a name that is left over is a mistake
        with located(file):
            check_table(given, params, "under [params]")
    return {
        key: absolute_reference(value, file.parent) if params[key].names_a_file(value) else value
        for key, value in given.items()
        if key in params
    }


@contextmanager
def _in_manifest(file: Path) -> Iterator[None]:
    """Reports any InputError inside against the manifest, so that a window knows which file to watch."""
    try:
        yield
    except InputError as error:
        raise ShaderError(file, None, str(error)) from None


def _listed_source(manifest: Path, number: int, key: str, name: str) -> Source:
    with located(f"{manifest}: pass {number}: {key}"):
        check_file(file := absolute(name, manifest.parent))
    return load_stage(file)


def _drivers_sources(folder: Path, driver: type[Driver]) -> dict[str, PassSource]:
    vertex = load_source(FULLSCREEN)
    sources = {name: PassSource(vertex, load_stage(folder / f"{name}.frag")) for name in driver.passes}
    for name, shapes in driver.shapes.items():
        sources[name] = PassSource(load_stage(folder / f"{name}.vert"), sources[name].fragment, *shapes)
    return sources


def _uniforms_of(source: PassSource) -> dict[str, Uniform]:
    return source.vertex.uniforms | source.fragment.uniforms


def _original_of(folder: Path, manifest: Mapping[str, Any], driver: type[Driver]) -> _Original | None:
    """The built-in look that this folder is a copy of. A standalone copy has none: its driver is its own."""
    installed = INSTALLED.get(str(manifest.get("driver")))
    if not installed or driver is not installed.driver:
        return None
    built_in = SHADERS / installed.effect
    if folder == built_in or not is_effect_folder(built_in):
        return None
    return _Original(read_definition(built_in, installed.look).params, _drivers_sources(built_in, driver))


def _add_hosts_params(found: Declarations, is_hdr: bool, has_background: bool) -> None:
    """Adds bloom, background and react where they apply, and checks those that the manifest has itself."""
    wanted = {_BLOOM: is_hdr, _BACKGROUND: has_background, _REACT: bool(found.reactions)}
    for param, is_wanted in wanted.items():
        if is_wanted and param.name not in found.params:
            found.add("Light" if param is not _REACT else next(iter(found.groups)), param)
        own = found.params.get(param.name, param)
        if is_hdr and not isinstance(own, type(param)):
            raise InputError(f"{own.name}: the host reads it, so it must be a {param.kind}")
        if not own.help:
            found.params[own.name] = replace(own, help=param.help)
    if getattr(found.params.get("background"), "channels", 3) != 3:
        raise InputError("background: it has no alpha; --alpha leaves it out")


def _read_uniforms(
    source: PassSource, found: Declarations, set_by_driver: set[str] | None, extensions: Extensions
) -> set[str]:
    """Adds the sliders of one pass to `found`, and checks its inputs and the types of its uniforms.

    `set_by_driver` and the result are as for `add_sliders`.
    """
    check_inputs(source)
    uniforms = _uniforms_of(source)
    set_by_driver = add_sliders(found, uniforms, set_by_driver, extensions.read_sliders)
    check_types(uniforms, found, passed_over=set_by_driver)
    return set_by_driver
