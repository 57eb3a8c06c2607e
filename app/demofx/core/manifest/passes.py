"""Reads a manifest's [[passes]], and checks that their shaders fit them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import moderngl

from .. import limits
from ..effect.bindings import HOST_VALUES
from ..effect.params import Choice, Image, Integer, Number, Palette, Param, Switch
from ..effect.pass_list import PICTURE, BufferSpec, ListedPass, PassList, ShapesOfPass
from ..errors import InputError, located, quoted, unknown
from ..gl.passes import ADD, OVER, PassSource
from ..gl.source import SAMPLER_2D, ShaderError
from ..sizes import Size
from ..toml import check_table
from .parameters import Declarations, check_name

_DTYPES = {"half": "f2", "float": "f4", "bytes": "f1"}  # by `format`
_BLENDS = {"add": ADD, "over": OVER}
_PRIMITIVES = {"points": moderngl.POINTS, "lines": moderngl.LINES, "triangles": moderngl.TRIANGLES}
_BUFFER_SETTINGS: tuple[Param, ...] = (
    Switch("persistent", False, ""),
    Number("scale", 1, "", 0.001, 4),
    Integer("rows", 0, "", 0, limits.PICTURE_SIDE),
    Integer("most_rows", 0, "", 0, limits.PICTURE_SIDE),
    Choice("format", "half", "", tuple(_DTYPES)),
    Choice("edges", "clamp", "", ("clamp", "repeat")),
    Choice("filter", "linear", "", ("linear", "nearest", "mipmaps")),
)
_BUFFER_KEYS = ("size", *(setting.name for setting in _BUFFER_SETTINGS))
_RELATIVE_SIZES = ("scale", "rows", "most_rows")
_KEYS = ("shader", "target", "steps", "vertex", "blend", *_PRIMITIVES, *_BUFFER_KEYS)
_STEPS = Integer("steps", 1, "", 1, limits.SHADER_PASSES)
_BLEND = Choice("blend", "add", "", tuple(_BLENDS))
_COUNT = Integer("count", 0, "", 0, limits.PASS_SHAPES)
_SIDE = Integer("side", 1, "", 1, limits.PICTURE_SIDE)


def read_passes(given: object, manifest: Path, tone_map: bool, follows_a_driver: bool) -> PassList:
    """`given` is the manifest's `passes` list. Any pass that draws a buffer may describe it."""
    if not isinstance(given, list) or not 1 <= len(given) <= limits.SHADER_PASSES:
        raise InputError(
            f"it needs a driver, or 1 to {limits.SHADER_PASSES} passes, each under [[passes]] with its shader"
        )
    passes: list[ListedPass] = []
    described: dict[str, dict[str, Any]] = {}  # by buffer, the settings that passes have given it
    for number, entry in enumerate(given, 1):
        with located(f"pass {number}"):
            passes.append(listed := _read_pass(number, table := check_table(entry, _KEYS, "of a pass")))
            _describe(listed.targets, table, described)
            if sum(other.steps for other in passes) > limits.SHADER_PASSES:
                raise InputError(
                    f"steps: the passes and their steps are past the limit of {limits.SHADER_PASSES}"
                )
    buffers = {name: _buffer_of(settings) for name, settings in described.items()}
    for listed, following in zip(passes, [*passes[1:], None], strict=True):
        with located(f"pass {listed.number}: target"):
            if not listed.targets and following and (following.targets or not following.keeps_pixels):
                raise InputError(
                    'it needs a buffer, as in target = "trail". Once a pass has drawn the picture, '
                    "later ones can only add shapes to it, or blend with it"
                )
            if (
                len(
                    {
                        tuple(described[name].get(key) for key in ("size", *_RELATIVE_SIZES))
                        for name in listed.targets
                    }
                )
                > 1
            ):
                raise InputError("buffers that are drawn at once must be given the same size")
            if follows_a_driver and PICTURE in listed.targets:
                raise InputError(f"{PICTURE} is the driver's; to draw the picture, leave the target out")
    return PassList(manifest, tuple(passes), buffers, tone_map, follows_a_driver)


def _parsed(param: Param, table: Mapping[str, Any]) -> Any:
    with located(param.name):
        return param.parse(table.get(param.name, param.default))


def _file(table: Mapping[str, Any], key: str, example: str) -> str:
    if not isinstance(file := table.get(key), str):
        raise InputError(f'{key}: it needs a file, as in {key} = "{example}", not {quoted(file)}')
    return file.replace("\\", "/")


def _read_pass(number: int, table: Mapping[str, Any]) -> ListedPass:
    shader, target = _file(table, "shader", "draw.frag"), table.get("target", [])
    with located("target"):
        targets = tuple(map(check_name, target if isinstance(target, list) else [target]))
        if len(set(targets)) < len(targets):
            raise InputError("it names one buffer twice")
        if len(targets) > limits.PASS_TARGETS:
            raise InputError(f"{len(targets)} buffers are past the limit of {limits.PASS_TARGETS}")
    for key in () if targets else (key for key in _BUFFER_KEYS if key in table):
        raise InputError(f'{key}: that describes a buffer, so it needs a buffer, as in target = "trail"')
    steps = _parsed(_STEPS, table) if targets else 1
    blend = _BLENDS[_parsed(_BLEND, table)] if "blend" in table else None
    return ListedPass(number, shader, targets, steps, _read_shapes(table), blend)


def _read_shapes(table: Mapping[str, Any]) -> ShapesOfPass | None:
    kinds = [kind for kind in _PRIMITIVES if kind in table]
    if len(kinds) > 1:
        raise InputError(f"{kinds[1]}: a pass draws one kind of shape, and this one has {kinds[0]} too")
    if not kinds:
        if "vertex" in table:
            raise InputError("vertex: it needs a number of points, lines or triangles, as in points = 1000")
        return None
    with located(kind := kinds[0]):
        if "vertex" not in table:
            raise InputError('they need a vertex shader to place them, as in vertex = "place.vert"')
        is_named = isinstance(count := table[kind], str) and count.isidentifier()
        count = count if is_named else _COUNT.parse(count)
    return ShapesOfPass(_file(table, "vertex", "place.vert"), _PRIMITIVES[kind], count)


def _read_size(given: object) -> Size:
    with located("size"):
        if not isinstance(given, list) or len(given) != 2:
            raise InputError(
                f"it is a width and a height in texels, as in size = [512, 512], not {quoted(given)}"
            )
        return _SIDE.parse(given[0]), _SIDE.parse(given[1])


def _describe(
    targets: tuple[str, ...], table: Mapping[str, Any], described: dict[str, dict[str, Any]]
) -> None:
    own = {setting.name: _parsed(setting, table) for setting in _BUFFER_SETTINGS if setting.name in table}
    own |= {"size": _read_size(table["size"])} if "size" in table else {}
    for name in targets:
        settings = described.setdefault(name, {})
        for key, value in own.items():
            if settings.setdefault(key, value) != value:
                raise InputError(f"{key}: an earlier pass describes {name} in another way")
        for key in (key for key in _RELATIVE_SIZES if key in settings and "size" in settings):
            raise InputError(f"size: {name} cannot have both a size and {key}")


def _buffer_of(given: Mapping[str, Any]) -> BufferSpec:
    settings: dict[str, Any] = {setting.name: setting.default for setting in _BUFFER_SETTINGS} | dict(given)
    return BufferSpec(
        **{key: settings[key] for key in ("persistent", "filter", *_RELATIVE_SIZES)},
        dtype=_DTYPES[settings["format"]],
        repeats=settings["edges"] == "repeat",
        fixed_size=settings.get("size"),
    )


def fitted_to(listed: ListedPass, source: PassSource) -> PassSource:
    """The source, with what GL would otherwise leave undefined: the order of outputs, and a point's size."""
    vertex, fragment = source.vertex, source.fragment
    if len(listed.targets) > 1 and set(fragment.outputs) == {"out"}:
        places = range(len(fragment.outputs))
        fragment = fragment.with_outputs(f"layout(location = {place}) out" for place in places)
    if listed.shapes and listed.shapes.primitive == moderngl.POINTS:
        vertex = vertex.with_main("void main() { gl_PointSize = 1.0; fx_inner_main(); }")
    return PassSource(
        vertex, fragment, primitive=listed.shapes.primitive if listed.shapes else source.primitive
    )


def _check_fit(listed: ListedPass, source: PassSource, found: Declarations) -> None:
    """Raises unless the shader has an output for each target, and a count's parameter is a whole number."""
    outputs = len(source.fragment.outputs)
    if len(listed.targets) > max(outputs, 1):
        raise InputError(
            f"target: it names {len(listed.targets)} buffers, and {listed.shader} has outputs for {outputs}; "
            "give each its own `out vec4`"
        )
    if listed.shapes and "gl_Position" not in source.vertex.words:
        raise InputError(f"vertex: {listed.shapes.vertex} never sets gl_Position, so nothing would be drawn")
    if listed.shapes and isinstance(name := listed.shapes.how_many, str):
        counts = {name: param for name, param in found.params.items() if isinstance(param, Integer)}
        with located(next(key for key, kind in _PRIMITIVES.items() if kind == listed.shapes.primitive)):
            if name not in counts:
                raise unknown("int parameter", name, counts)
            if counts[name].high > limits.PASS_SHAPES:
                raise InputError(f"the range of {name} goes past the limit of {limits.PASS_SHAPES:,}")


def check_wiring(listed: PassList, sources: Mapping[int, PassSource], found: Declarations) -> None:
    """Raises unless every uniform of every pass names a buffer, a parameter, a phase or a host's value."""
    buffers, named, drawn = listed.buffers, {*found.params, *found.phases}, set[str]()
    for entry in listed.passes:
        source = sources[entry.number]
        try:
            _check_fit(entry, source, found)
            if clashes := named.intersection(entry.targets):
                raise InputError(f"target: {min(clashes)} names both a buffer and a parameter")
        except InputError as error:
            raise ShaderError(listed.manifest, None, f"pass {entry.number}: {error}") from None
        for name, (glsl_type, line) in (source.vertex.uniforms | source.fragment.uniforms).items():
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
                raise InputError(f"{listed.manifest}: {entry.shader} reads a palette; {advice}")
            elif glsl_type == SAMPLER_2D and listed.follows_a_driver:
                continue  # only a trial frame shows which buffers a driver has
            elif "sampler" in glsl_type:
                textures = [
                    param.name for param in found.params.values() if isinstance(param, Image | Palette)
                ]
                raise line.error(str(unknown("buffer, image or palette", name, [*buffers, *textures])))
            else:
                raise line.error(f"the uniform {name} is given no value, since no slider is a {glsl_type}")
        drawn.update(entry.targets)
