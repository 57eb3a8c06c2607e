"""Reads a manifest's [[passes]], for effect/pass_list.py to run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import limits
from ..effect.bindings import HOST_VALUES
from ..effect.params import Choice, Image, Integer, Number, Palette, parse_switch
from ..effect.pass_list import BufferSpec, ListedPass, PassList
from ..errors import InputError, located, quoted, unknown
from ..gl.passes import PassSource
from ..gl.source import SAMPLER_2D
from ..toml import check_table
from .parameters import Declarations, check_name

_DTYPES = {"half": "f2", "float": "f4", "bytes": "f1"}  # by `format`
_BUFFER_SETTINGS = (
    Number("scale", 1, "", 0.001, 4),
    Integer("rows", 0, "", 0, limits.PICTURE_SIDE),
    Integer("most_rows", 0, "", 0, limits.PICTURE_SIDE),
    Choice("format", "half", "", tuple(_DTYPES)),
    Choice("edges", "clamp", "", ("clamp", "repeat")),
)
_STEPS = Integer("steps", 1, "", 1, limits.SHADER_PASSES)
_BUFFER_KEYS = ("persistent", *(setting.name for setting in _BUFFER_SETTINGS))


def read_passes(given: object, manifest: Path, tone_map: bool) -> PassList:
    """`given` is the manifest's `passes` list. A pass with `steps` is listed that many times."""
    if not isinstance(given, list) or not 1 <= len(given) <= limits.SHADER_PASSES:
        raise InputError(
            f"it needs a driver, or 1 to {limits.SHADER_PASSES} passes, each under [[passes]] with its shader"
        )
    passes: list[ListedPass] = []
    buffers: dict[str, BufferSpec] = {}
    for number, entry in enumerate(given, 1):
        with located(f"pass {number}"):
            table = check_table(entry, ("shader", "target", "steps", *_BUFFER_KEYS), "of a pass")
            if not isinstance(shader := table.get("shader"), str):
                raise InputError(f'it needs a file, as in shader = "draw.frag", not {quoted(shader)}')
            target = check_name(table["target"]) if "target" in table else None
            describes_buffer = bool(table.keys() & _BUFFER_KEYS)
            if not target and (number < len(given) or describes_buffer):
                raise InputError(
                    'it needs a buffer, as in target = "trail"; only the last pass draws the picture'
                )
            if target:
                buffer = _read_buffer(table)
                if buffers.setdefault(target, buffer) != buffer and describes_buffer:
                    raise InputError(f"an earlier pass describes {target} in another way")
            with located("steps"):
                steps = _STEPS.parse(table.get("steps", 1)) if target else 1
            passes += [ListedPass(shader.replace("\\", "/"), target)] * steps
            if len(passes) > limits.SHADER_PASSES:
                raise InputError(f"the passes and their steps are past the limit of {limits.SHADER_PASSES}")
    return PassList(manifest, tuple(passes), buffers, tone_map)


def _read_buffer(table: Mapping[str, Any]) -> BufferSpec:
    settings = {}
    for setting in _BUFFER_SETTINGS:
        with located(setting.name):
            settings[setting.name] = setting.parse(table.get(setting.name, setting.default))
    dtype, repeats = _DTYPES[str(settings["format"])], settings["edges"] == "repeat"
    scale, rows, most_rows = float(settings["scale"]), int(settings["rows"]), int(settings["most_rows"])
    return BufferSpec(parse_switch(table, "persistent", False), scale, rows, most_rows, dtype, repeats)


def check_wiring(listed: PassList, sources: Mapping[str, PassSource], found: Declarations) -> None:
    """Raises unless every uniform of every pass names a buffer, a parameter, a phase or a host's value."""
    buffers, named = listed.buffers, {*found.params, *found.phases}
    if clashes := buffers.keys() & named:
        raise InputError(f"{listed.manifest}: {min(clashes)} names both a buffer and a parameter")
    drawn = set[str | None]()
    for shader, target in listed.passes:
        for name, (glsl_type, line) in sources[shader].fragment.uniforms.items():
            if name in buffers:
                if glsl_type != SAMPLER_2D:
                    raise line.error(
                        f"the uniform {name} is the buffer of that name, so declare it as sampler2D"
                    )
                if name not in drawn and not buffers[name].persistent:
                    raise line.error(
                        f"{name} is read before it is drawn; for feedback, give it persistent = true"
                    )
            elif name in named or name in HOST_VALUES:
                continue
            elif name == "palette":
                advice = 'declare it as palette = { type = "palette" }'
                raise InputError(f"{listed.manifest}: {shader} reads a palette; {advice}")
            elif "sampler" in glsl_type:
                textures = [
                    param.name for param in found.params.values() if isinstance(param, Image | Palette)
                ]
                raise line.error(str(unknown("buffer, image or palette", name, [*buffers, *textures])))
            else:
                raise line.error(f"the uniform {name} is given no value, since no slider is a {glsl_type}")
        drawn.add(target)
