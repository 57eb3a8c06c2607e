"""Runs one GLSL function for many rows of arguments in one draw. Each pixel of the target is a row.

Numbers travel both ways as their 32 bits, in integer textures, so that none is rounded, clamped or filtered.
"""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import count, repeat
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.colours import gradient
from demofx.core.effect.params import Palette
from demofx.core.errors import InputError, located
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import checked_table, new_texture, release_framebuffer
from demofx.core.gl.passes import Pass, PassSource
from demofx.core.gl.shaders import FULLSCREEN
from demofx.core.gl.source import SAMPLER_2D, Source, load_source
from demofx.studio import limits
from demofx.studio.glsl_calls.signatures import DTYPES, Leaf, Parameter, Signature

_WIDTH = 4096  # texels, of the arguments' textures and of the target
_FROM_BITS = {"float": "uintBitsToFloat", "int": "int", "uint": "uint", "bool": "bool"}
_TO_BITS = {"float": "floatBitsToUint", "int": "uint", "uint": "uint", "bool": "uint"}
_INPUT = re.compile(r"^\s*(?:(?:flat|smooth|noperspective)\s+)?in(?=\s[\w\s,\[\]]+;)")


def _words_in(leaves: Sequence[Leaf]) -> int:
    return sum(math.prod(leaf.shape) for leaf in leaves)


def _main_for(signature: Signature, channels: int) -> list[str]:
    """The GLSL that reads a row's arguments, calls the function, and writes what it returns."""
    head, body, results = [], [], list[str]()
    for number, parameter in enumerate((signature.result, *signature.parameters)):
        variable, words = f"fx_{number}", count()
        if parameter.type == SAMPLER_2D:
            head.append(f"uniform sampler2D {variable};")
        elif parameter.leaves:
            body.append(f"{parameter.type} {variable};")
        if parameter.is_given and parameter.leaves:  # an argument that is the same for all rows has stride 0
            head.append(f"uniform usampler2D {variable}_words; uniform int {variable}_stride;")
        for leaf in parameter.leaves:
            for scalar in leaf.scalars(variable):
                if parameter.is_given:
                    word = f"fx_word({variable}_words, fx_row * {variable}_stride + {next(words)})"
                    body.append(f"{scalar} = {_FROM_BITS[leaf.scalar]}({word});")
                if parameter.is_returned:
                    results.append(f"{_TO_BITS[leaf.scalar]}({scalar})")
    arguments = ", ".join(f"fx_{number}" for number in range(1, len(signature.parameters) + 1))
    body.append(f"{'fx_0 = ' * signature.result.is_returned}{signature.name}({arguments});")
    for place, first in enumerate(range(0, len(results), channels)):
        head.append(f"layout(location = {place}) out uvec4 fx_result{place};")
        padded = [*results[first : first + channels], "0u", "0u", "0u"][:4]
        body.append(f"fx_result{place} = uvec4({', '.join(padded)});")
    return [
        *head,
        "uniform int fx_last_row;",
        "uint fx_word(usampler2D fx_words, int fx_at) {",
        f"return texelFetch(fx_words, ivec2(uint(fx_at) % {_WIDTH}u, uint(fx_at) / {_WIDTH}u), 0).r; }}",
        "void main() {",
        f"int fx_row = min(int(gl_FragCoord.y) * {_WIDTH} + int(gl_FragCoord.x), fx_last_row);",
        *body,
        "}",
    ]


def _size_for(texels: int) -> tuple[int, int]:
    return min(texels, _WIDTH), math.ceil(texels / _WIDTH)


def _as_words(array: NDArray[Any], scalar: str) -> NDArray[np.uint32]:
    with np.errstate(over="ignore"):  # a double that is too large for a float becomes infinity, as in GLSL
        return np.ascontiguousarray(array, np.uint32 if scalar == "bool" else DTYPES[scalar]).view(np.uint32)


class FunctionProgram:
    def __init__(self, gpu: BufferPool, source: Source, signature: Signature) -> None:
        self._gpu, self._signature = gpu, signature
        self._returned = [each for each in (signature.result, *signature.parameters) if each.is_returned]
        self._words = sum(_words_in(parameter.leaves) for parameter in self._returned)
        if not 0 < self._words <= limits.GLSL_RESULT_NUMBERS:
            raise InputError(f"it must return 1 to {limits.GLSL_RESULT_NUMBERS} numbers, not {self._words}")
        self._channels = self._words if self._words < 3 else 4  # a driver need not be able to draw into 3
        # A whole shader's own inputs and outputs become plain variables.
        plain = Source(tuple(line._replace(text=_INPUT.sub("", line.text)) for line in source.lines))
        fragment = plain.with_outputs(repeat("")).with_main(*_main_for(signature, self._channels))
        self._pass = Pass(gpu.ctx, PassSource(load_source(FULLSCREEN), fragment), watches=False)
        program = self._pass.program.gl
        members = ((name, program[name]) for name in program if not name.startswith("fx_"))
        self.uniforms: dict[str, Any] = {
            name: own for name, own in members if isinstance(own, moderngl.Uniform)
        }
        self._initial = {name: uniform.read() for name, uniform in self.uniforms.items()}

    def _texture(self, name: str, value: Any) -> moderngl.Texture:
        is_a_palette = isinstance(value, str)
        table = checked_table(name, gradient(Palette(name, "", "").parse(value)) if is_a_palette else value)
        return self._gpu.texture(f"{name} {table.repeats}", table.texels, table.repeats)

    def _uniform(self, name: str, value: Any) -> Any:
        uniform, declared = self.uniforms[name], self._pass.program.declared.get(name)
        if declared and "sampler" in declared.type:
            return self._texture(name, value)
        scalar = {"f": "float", "i": "int", "I": "uint"}[uniform.fmt[-1]]
        vector = "" if uniform.dimension == 1 else f"{scalar[0] * (scalar != 'float')}vec{uniform.dimension}"
        leaf = Leaf((), declared.type.removesuffix("[]") if declared else vector or scalar)
        rows = leaf.rows_of(array := leaf.taken_from(value))
        if (
            len(rows) > bool(declared and declared.type.endswith("]"))
            or math.prod(rows) < uniform.array_length
        ):
            raise InputError(
                f"a uniform has one value for all rows, so it cannot have the shape {array.shape}"
            )
        return _as_words(
            array.swapaxes(-1, -2) if leaf.type.startswith("mat") else array, leaf.scalar
        ).tobytes()

    def _upload(self, name: str, words: NDArray[np.uint32]) -> moderngl.Texture:
        texture, size = self._gpu.buffers.get(name), _size_for(words.size)
        if not isinstance(texture, moderngl.Texture) or texture.size != size:
            self._gpu.discard(name)
            texture = self._gpu.buffers[name] = new_texture(self._gpu.ctx, size, 1, "u4", repeats=False)
        flat, (full_rows, rest) = words.reshape(-1), divmod(words.size, size[0])
        texture.write(flat[: words.size - rest], (0, 0, size[0], full_rows))
        if rest:
            texture.write(flat[-rest:], (0, full_rows, rest, 1))
        return texture

    def _argument(
        self, number: int, parameter: Parameter, value: Any, rows: tuple[int, ...]
    ) -> dict[str, Any]:
        """The uniforms that carry one argument."""
        if parameter.type == SAMPLER_2D:
            return {f"fx_{number}": self._texture(f"fx_{number}", value)}
        pairs = list(zip(parameter.leaves, value, strict=True))
        varies = any(leaf.rows_of(array) for leaf, array in pairs)
        columns = [
            _as_words(np.broadcast_to(array, rows * varies + leaf.shape), leaf.scalar).reshape(
                -1, _words_in([leaf])
            )
            for leaf, array in pairs
        ]
        words = np.hstack(columns) if len(columns) > 1 else columns[0]
        return {
            f"fx_{number}_words": self._upload(f"fx_{number}", words),
            f"fx_{number}_stride": words.shape[1] * varies,
        }

    def _draw(self, uniforms: Mapping[str, Any], row_count: int) -> NDArray[np.uint32]:
        """Gives the words of all that is returned, as (rows, words)."""
        size, places = _size_for(row_count), range(math.ceil(self._words / self._channels))
        textures = [
            self._gpu.target(f"result {place}", size, self._channels, "u4").texture for place in places
        ]
        framebuffer = self._gpu.ctx.framebuffer(textures)
        try:
            self._pass.draw(framebuffer, {**uniforms, "fx_last_row": row_count - 1})
        finally:
            release_framebuffer(framebuffer)
        results = np.empty((len(textures), size[0] * size[1], self._channels), np.uint32)
        for texture, result in zip(textures, results, strict=True):
            texture.read_into(result)
        return (np.hstack(list(results)) if len(textures) > 1 else results[0])[:row_count]

    def run(self, arguments: Mapping[str, Any], rows: tuple[int, ...], uniforms: Mapping[str, Any]) -> Any:
        """`arguments` has an array for each leaf of each parameter. `rows` is the shape that they span."""
        words = np.empty((0, self._words), np.uint32)
        if row_count := math.prod(rows):
            values: dict[str, Any] = dict(self._initial)
            for name in uniforms.keys() & self.uniforms.keys():
                with located(f"the uniform {name}"):
                    values[name] = self._uniform(name, uniforms[name])
            for number, parameter in enumerate(self._signature.parameters, 1):
                if parameter.is_given:
                    values |= self._argument(number, parameter, arguments[parameter.name], rows)
            words = self._draw(values, row_count)
        results, first = [], 0
        for parameter in self._returned:
            tree: dict[str, Any] = {}
            for leaf in parameter.leaves:
                own = words[:, first : (first := first + _words_in([leaf]))]
                own = own != 0 if leaf.scalar == "bool" else own.view(DTYPES[leaf.scalar])
                *structs, last = ("", *leaf.fields)
                holder = tree
                for field in structs:
                    holder = holder.setdefault(field, {})
                holder[last] = own.reshape(rows + leaf.shape)[()]
            results.append(tree[""])
        return results[0] if len(results) == 1 else tuple(results)

    def release(self) -> None:
        self._pass.release()
