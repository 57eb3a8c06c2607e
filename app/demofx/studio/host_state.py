"""The GL state of a program that lends its context: set aside for each call, and then put back.

moderngl cannot read most of it, so these are GL's own functions.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import moderngl

from demofx.studio.gl_tools import gl_function

_UNITS = 32  # the most that a fragment shader can read on today's cards
_TEXTURE0, _ACTIVE_TEXTURE, _SAMPLER_BINDING = 0x84C0, 0x84E0, 0x8919
_TEXTURE_TARGETS = {0x8069: 0x0DE1, 0x8514: 0x8513, 0x806A: 0x806F}  # by binding: 2D, cube map and 3D
_FRONT_AND_BACK, _FILL = 0x0408, 0x1B02

# moderngl keeps a copy of these five, for its scopes.
_FLAGS = {
    0x0BE2: moderngl.BLEND,
    0x0B71: moderngl.DEPTH_TEST,
    0x0B44: moderngl.CULL_FACE,
    0x8C89: moderngl.RASTERIZER_DISCARD,
    0x8642: moderngl.PROGRAM_POINT_SIZE,
}
# Scissor and stencil tests, sRGB encoding, logic ops, alpha to coverage, polygon offset and clip planes.
_SWITCHES = (0x0C11, 0x0B90, 0x8DB9, 0x0BF2, 0x809E, 0x8037, *range(0x3000, 0x3008))
# How pixels lie in memory, for uploads and for reads: the alignment, then three that must be 0.
_PIXEL_STORE = (0x0CF5, 0x0CF2, 0x0CF3, 0x0CF4), (0x0D05, 0x0D02, 0x0D03, 0x0D04)
_BUFFER_TARGETS = {0x8894: 0x8892, 0x88EF: 0x88EC, 0x88ED: 0x88EB}  # by binding: vertices, uploads and reads
_FRAMEBUFFER_TARGETS = {0x8CA6: 0x8CA9, 0x8CAA: 0x8CA8}  # by binding: to draw into, and to read
# Each function that puts state back, with the queries for its arguments and how many each gives.
_SETTERS = {
    "glUseProgram": {0x8B8D: 1},
    "glBindVertexArray": {0x85B5: 1},
    "glViewport": {0x0BA2: 4},
    "glScissor": {0x0C10: 4},
    "glColorMask": {0x0C23: 4},
    "glDepthMask": {0x0B72: 1},
    "glDepthFunc": {0x0B74: 1},
    "glBlendFuncSeparate": {0x80C9: 1, 0x80C8: 1, 0x80CB: 1, 0x80CA: 1},
    "glBlendEquationSeparate": {0x8009: 1, 0x883D: 1},
}
# What was bound may have gone meanwhile: a picture of ours, or a program that waited to be deleted.
_EXISTS = {"glUseProgram": "glIsProgram"} | {
    f"glBind{kind}": f"glIs{kind}" for kind in ("Texture", "Framebuffer", "VertexArray", "Buffer")
}
_CLEAR_COLOUR, _CLEAR_DEPTH, _POLYGON_MODE = 0x0C22, 0x0B73, 0x0B40

Call = tuple[Any, ...]  # a function's name, and its arguments


class HostState:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx, self._is_set_aside = ctx, False
        self._gl = cache(partial(gl_function, ctx))
        self._integers, self._floats = (ctypes.c_int * 4)(), (ctypes.c_float * 4)()
        # moderngl makes and fills its textures on a unit of its own.
        self._units = (*range(_UNITS), ctx.default_texture_unit)

    def _get(self, query: int, count: int = 1) -> list[int]:
        self._gl("glGetIntegerv")(query, self._integers)
        return self._integers[:count]

    def _get_floats(self, query: int, count: int) -> list[float]:
        self._gl("glGetFloatv")(query, self._floats)
        return self._floats[:count]

    def _textures(self) -> Iterator[Call]:
        """A sampler would override how our textures are filtered, so each is taken off."""
        [active] = self._get(_ACTIVE_TEXTURE)
        get, activate, found = self._gl("glGetIntegerv"), self._gl("glActiveTexture"), self._integers
        for unit in self._units:
            activate(_TEXTURE0 + unit)
            yield "glActiveTexture", _TEXTURE0 + unit
            for binding, target in _TEXTURE_TARGETS.items():
                get(binding, found)
                yield "glBindTexture", target, found[0]
            get(_SAMPLER_BINDING, found)
            if found[0]:
                yield "glBindSampler", unit, found[0]
                self._gl("glBindSampler")(unit, 0)
        yield "glActiveTexture", active

    def _saved(self) -> Iterator[Call]:
        for binding, target in _FRAMEBUFFER_TARGETS.items():
            yield "glBindFramebuffer", target, *self._get(binding)
        for setter, queries in _SETTERS.items():
            yield setter, *(number for query, count in queries.items() for number in self._get(query, count))
        for binding, target in _BUFFER_TARGETS.items():
            yield "glBindBuffer", target, *self._get(binding)
        for name in (name for names in _PIXEL_STORE for name in names):
            yield "glPixelStorei", name, *self._get(name)
        for switch in _SWITCHES:
            yield "glEnable" if self._get(switch)[0] else "glDisable", switch
        yield "glPolygonMode", _FRONT_AND_BACK, self._get(_POLYGON_MODE)[0] or _FILL
        yield "glClearColor", *map(ctypes.c_float, self._get_floats(_CLEAR_COLOUR, 4))
        yield "glClearDepth", ctypes.c_double(*self._get_floats(_CLEAR_DEPTH, 1))
        yield from self._textures()

    def _reset(self) -> None:
        """Resets all the state that demofx takes to be at GL's default. Each pass sets the rest."""
        for switch in _SWITCHES:
            self._gl("glDisable")(switch)
        for target in _BUFFER_TARGETS.values():
            self._gl("glBindBuffer")(target, 0)
        for name in (name for _, *names in _PIXEL_STORE for name in names):
            self._gl("glPixelStorei")(name, 0)
        self._gl("glPolygonMode")(_FRONT_AND_BACK, _FILL)
        self._gl("glBlendEquation")(moderngl.FUNC_ADD)
        self._ctx.enable_only(moderngl.NOTHING)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        if self._is_set_aside:
            yield
            return
        framebuffer, calls = self._ctx.fbo, list(self._saved())
        flags = sum(flag for switch, flag in _FLAGS.items() if self._get(switch)[0])
        self._reset()
        self._is_set_aside = True
        try:
            yield
        finally:
            self._is_set_aside = False
            if framebuffer and not isinstance(framebuffer.mglo, moderngl.InvalidObject):
                framebuffer.use()  # moderngl binds the one that it knows of again after each clear
            self._ctx.enable_only(flags)
            for name, *arguments in calls:
                if (
                    name in _EXISTS
                    and arguments[-1]
                    and not self._gl(_EXISTS[name], ctypes.c_bool)(arguments[-1])
                ):
                    arguments[-1] = 0
                self._gl(name)(*arguments)
