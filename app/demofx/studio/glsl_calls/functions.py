"""A GLSL file as an object whose attributes are its functions."""

import math
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import moderngl
import numpy as np

from demofx.core.errors import InputError, located, unknown
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.shaders import Shaders
from demofx.core.gl.source import load_stage
from demofx.core.paths import SHADERS, StrPath, absolute
from demofx.studio import limits
from demofx.studio.glsl_calls.program import FunctionProgram
from demofx.studio.glsl_calls.signatures import Signature, signature_of
from demofx.studio.guard import ContextGuard
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.preprocessor import preprocessed
from demofx.studio.importers.glsl.tokens import Text


class NoSuchFunction(InputError, AttributeError):
    """It is an AttributeError too, so that `hasattr` works."""


def _bound(signature: Signature, positional: tuple[Any, ...], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """By parameter, an array for each of its leaves. A sampler's array stays as it is."""
    given = [parameter for parameter in signature.parameters if parameter.is_given]
    names = [parameter.name for parameter in given]
    values = {name: keywords[name] for name in names[len(positional) :] if name in keywords}
    if len(positional) + len(values) != len(given):
        raise InputError(
            f"it takes {len(given)} ({', '.join(names)}), and was given {len(positional) + len(values)}"
        )
    values |= zip(names, positional, strict=False)
    for parameter in given:
        if parameter.leaves:
            with located(parameter.name):
                values[parameter.name] = [
                    leaf.taken_from(values[parameter.name]) for leaf in parameter.leaves
                ]
    return values


def _leaves_and_arrays(signature: Signature, arguments: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    given = (parameter for parameter in signature.parameters if parameter.is_given and parameter.leaves)
    return [pair for each in given for pair in zip(each.leaves, arguments[each.name], strict=True)]


def _rows_of(signature: Signature, arguments: Mapping[str, Any]) -> tuple[int, ...]:
    shapes = [leaf.rows_of(array) for leaf, array in _leaves_and_arrays(signature, arguments)]
    try:
        rows = np.broadcast_shapes(*shapes)
    except ValueError:
        counts = " and ".join(" × ".join(map(str, shape)) for shape in shapes if shape)
        raise InputError(f"the arguments have {counts} rows; give each as many, or a single value") from None
    if math.prod(rows) > limits.GLSL_ROWS:
        raise InputError(f"{math.prod(rows):,} rows are past the limit of {limits.GLSL_ROWS:,}")
    return rows


class GlslFunctions:
    """Its own names all begin with an underscore, so that they hide none of the file's functions."""

    def __init__(
        self,
        file: StrPath,
        ctx: moderngl.Context | None,
        defines: Mapping[str, Any],
        uniforms: Mapping[str, Any],
    ) -> None:
        path = absolute(file)
        self._path = path if os.path.lexists(path) or not (SHADERS / file).is_file() else SHADERS / file
        self._source = load_stage(self._path).defining(defines.items())
        macros = {"__VERSION__": 330} | {name: value + 0 for name, value in defines.items()}
        self._code = Code(preprocessed([Text.read(self._path)], macros))
        self._check_names(uniforms)
        self._uniforms, self._overloads = dict(uniforms), dict[str, list[Signature]]()
        self._initialised = {
            variable.name for variable in self._code.globals("uniform") if variable.initialiser
        }
        self._programs: dict[Signature, FunctionProgram] = {}
        self._guard = ContextGuard(self, ctx, None, is_guest=True)
        self._gpu = BufferPool(Shaders(self._guard.ctx))
        self._guard.cleanup.callback(self._gpu.release)

    def _check_names(self, uniforms: Mapping[str, Any]) -> None:
        for name in uniforms:
            if name.split(".")[0].split("[")[0] not in self._source.uniforms:
                raise unknown("uniform", name, self._source.uniforms)

    def __dir__(self) -> list[str]:
        return sorted(self._code.defined - {"main"})

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__") or "_code" not in vars(self):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, wanted: str) -> Callable[..., Any]:
        """A function by its name, or one overload of it, as in `shapes["circle(vec2, float)"]`."""
        if (name := wanted.partition("(")[0].strip()) not in dir(self):
            raise NoSuchFunction(f"{self._path}: {unknown('function', name, dir(self))}")
        if name not in self._overloads:
            with located(name):
                functions = (each for each in self._code.functions if each.result.name == name and each.body)
                self._overloads[name] = [signature_of(self._code, function) for function in functions]
        overloads = {str(signature).replace(" ", ""): signature for signature in self._overloads[name]}
        if "(" not in wanted:
            return partial(self._call, self._overloads[name])
        if wanted.replace(" ", "") not in overloads:
            raise NoSuchFunction(
                f"{self._path}: {unknown('overload', wanted, map(str, self._overloads[name]))}"
            )
        return partial(self._call, [overloads[wanted.replace(" ", "")]])

    def _call(self, overloads: list[Signature], /, *positional: Any, **keywords: Any) -> Any:
        fitting, reasons = [], []
        for signature in overloads:
            try:
                rows = _rows_of(signature, arguments := _bound(signature, positional, keywords))
            except InputError as error:
                reasons.append(f"{signature}: {error}")
            else:
                misfits = [leaf.misfit(array) for leaf, array in _leaves_and_arrays(signature, arguments)]
                fitting.append(([*map(sum, zip(*misfits, strict=True))], signature, arguments, rows))
        if not fitting:
            raise InputError("\n".join(reasons))
        (best, signature, arguments, rows), *others = sorted(fitting, key=lambda fit: fit[0])
        if others and others[0][0] == best:
            raise InputError(f'both {signature} and {others[0][1]} fit; choose one, as in ["{signature}"]')
        by_keyword = [each.name for each in signature.parameters if each.is_given][len(positional) :]
        uniforms = {name: value for name, value in keywords.items() if name not in by_keyword}
        with self._guard.visit():
            with located(signature):
                self._check_names(uniforms)
            program, uniforms = self._program_for(signature), self._uniforms | uniforms
            with located(signature):
                if missing := program.uniforms.keys() - uniforms.keys() - self._initialised:
                    raise InputError(f"it reads the uniform {min(missing)}; give that, as {min(missing)}=...")
                return program.run(arguments, rows, uniforms)

    def _program_for(self, signature: Signature) -> FunctionProgram:
        if signature not in self._programs:
            self._programs[signature] = FunctionProgram(self._gpu, self._source, signature)
            self._guard.cleanup.callback(self._programs[signature].release)
        return self._programs[signature]
