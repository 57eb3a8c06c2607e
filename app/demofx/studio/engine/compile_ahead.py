"""No slider may compile a shader, since the frame would wait for it.

These functions list every library pass that moving a slider could call for, going by the frames that have
just been drawn. Shaders.compile_ahead compiles what they list.
"""

from collections.abc import Iterable, Iterator
from itertools import product

from demofx.core.effect.blur import SHRINK
from demofx.core.effect.frames import Alpha, Frame
from demofx.core.effect.output import CONVERT, OUTPUT, FrameKind, macros_for
from demofx.core.effect.params import ColourSpace
from demofx.core.gl.shaders import LibraryPass
from demofx.core.sizes import Size
from demofx.studio.engine.compositor import BLEND_MACROS, CROSS_FADE_PASS, LAYER, SHADOW
from demofx.studio.engine.node import Group, Node


def _kinds_near(frame: Frame) -> set[FrameKind]:
    """The frame's kind, and those that the bloom slider or a draft could make of it."""
    kind = FrameKind.of(frame)
    blooms, sums = {False, kind.is_hdr}, {False, kind.is_summed}
    return {
        kind._replace(has_bloom=has_bloom, is_summed=is_summed)
        for has_bloom, is_summed in product(blooms, sums)
    }


def _conversions(frame: Frame, space: ColourSpace) -> Iterator[LibraryPass]:
    """The passes that would bring the frame into that colour space, bare or with a layer on it."""
    is_srgb = space is ColourSpace.SRGB
    over_black = space is ColourSpace.OVER_BLACK and frame.alpha is not Alpha.OPAQUE
    for kind in {*_kinds_near(frame), FrameKind(frame.alpha)}:
        if kind.is_hdr or is_srgb or over_black:
            yield LibraryPass.of(CONVERT, **macros_for(kind), SRGB=is_srgb, OVER_BLACK=over_black)
        if kind.is_summed:
            yield LibraryPass.of(SHRINK, SUMMED=1)


def layer_passes(frames: Iterable[Frame]) -> Iterator[LibraryPass]:
    """The passes that would lay a layer on any of these frames, or on a layer that lies there already."""
    kinds = {kind for frame in frames for kind in _kinds_near(frame) if kind.is_hdr}
    kinds |= {FrameKind(Alpha.COVERAGE, is_enlarged=is_enlarged) for is_enlarged in (False, True)}
    yield LibraryPass(SHADOW)
    yield from (LibraryPass.of(LAYER, **macros_for(kind), **BLEND_MACROS) for kind in kinds)


def passes_within(group: Group) -> Iterator[LibraryPass]:
    """The passes for a scene or the show's layers, and every part in it: fades, layers and conversions."""
    yield LibraryPass(CROSS_FADE_PASS)
    if group.layers:
        yield from layer_passes(group.stages)
    param = group.param if isinstance(group, Node) else None
    spaces = {param.colour_space if param else ColourSpace.LINEAR}
    if group.layers or group.filters:
        spaces.add(ColourSpace.LINEAR)
    for node in group.filters.values():
        spaces |= {image.colour_space for image in node.scene.definition.engine_inputs.values()}
    for frame, space in product(group.stages, spaces):
        yield from _conversions(frame, space)
    for part in group.parts.values():
        yield from passes_within(part)


def output_passes(node: Node, size: Size, **macros: bool) -> Iterator[LibraryPass]:
    """The passes that would show the scene at that size: with any of its filters off, faded, or under a
    layer.
    """
    for frame in node.stages:
        for kind in _kinds_near(frame):
            yield LibraryPass.of(OUTPUT, **macros_for(kind), DITHER=not frame.is_exact, **macros)
        alphas = {frame.alpha, Alpha.GLOW if frame.alpha else Alpha.OPAQUE}
        for alpha, is_enlarged in product(alphas, {False, frame.size < size}):
            kind = FrameKind(alpha, is_enlarged=is_enlarged)
            yield LibraryPass.of(OUTPUT, **macros_for(kind), DITHER=True, **macros)
