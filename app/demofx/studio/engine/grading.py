"""Brings an effect's picture into the colours of `show.palette`. The work is in picture/grade_table.frag."""

from dataclasses import replace

import numpy as np

from demofx.core.effect.colours import Stops, derived, light_of
from demofx.core.effect.frames import Frame, HdrFrame
from demofx.core.effect.output import reading
from demofx.core.gl.buffer_pool import BufferPool
from demofx.studio.show.artists_colours import MOST_COLOURS

_SURVEY_SIZE, _TABLE_SIZE = (16, 16), (256, 32)
_WARMTH = 0.9  # how much a pixel's warmth counts towards its rank, beside its tone
_NEARLY_BLACK, _NEARLY_WHITE = 0.16, 0.9


def _colours_of(stops: Stops) -> np.ndarray:
    """A row for each colour, the darkest first, and a last row with their count.

    Every picture keeps its own blacks and whites, so those count only in a palette that has nothing else.
    """
    own = [stop for stop in dict.fromkeys(stops) if max(stop) > _NEARLY_BLACK and min(stop) < _NEARLY_WHITE]
    roots = sorted(
        np.sqrt([light_of(stop) for stop in own or [(1.0, 1.0, 1.0)]]), key=lambda rgb: rgb @ (3, 6, 1)
    )
    return np.array([*roots, *[roots[-1]] * (MOST_COLOURS - len(roots)), [len(roots)] * 3], "f4")


def graded(gpu: BufferPool, frame: Frame, stops: Stops) -> HdrFrame:
    """The frame with a table of its new colours. Whichever pass reads the frame applies that."""
    if not isinstance(frame, HdrFrame):
        frame = HdrFrame(frame.texture, bloom=0, knee=1, alpha=frame.alpha)
    bare, survey = replace(frame, bloom=0, overlay=None), gpu.target("grade survey", _SURVEY_SIZE, dtype="f4")
    shader, uniforms = reading(gpu, "picture/grade_survey.frag", bare, bare.size, WARMTH=_WARMTH)
    shader.draw(survey, uniforms)
    survey.texture.build_mipmaps()
    table, colours = gpu.target("grade", _TABLE_SIZE), derived(_colours_of, stops)
    gpu.shader("picture/grade_table.frag", WARMTH=_WARMTH)(
        table, survey=survey, colours=colours[:-1], count=float(colours[-1, 0])
    )
    return replace(frame, grade=table.texture)
