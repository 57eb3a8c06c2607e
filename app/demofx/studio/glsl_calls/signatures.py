"""The types of a GLSL function's arguments, and how NumPy arrays stand for their values."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.core.errors import InputError, quoted
from demofx.studio.importers.glsl.code import NUMERIC_TYPE, Code, Function, Variable

DTYPES = {"float": np.float32, "int": np.int32, "uint": np.uint32, "bool": np.bool_}  # by scalar type

# By NumPy's kind of number, the scalar types that can take it, the most natural first.
_TAKERS = {"f": ("float",), "i": ("int", "uint", "float"), "u": ("uint", "int", "float"), "b": ("bool",)}


class Leaf(NamedTuple):
    """A scalar, a vector, a matrix or an array of those. A struct has one for each of its fields."""

    fields: tuple[str, ...]  # the way to it through structs
    type: str  # as it was declared, without an array's length
    length: int | None = None

    @property
    def scalar(self) -> str:
        by_letter = {"i": "int", "u": "uint", "b": "bool"}
        return by_letter.get(self.type[0], "float")

    @property
    def shape(self) -> tuple[int, ...]:
        """A matrix is (rows, columns), as in NumPy, though GLSL names its columns first."""
        sides = [int(side) for side in re.findall(r"\d", self.type)]
        own = (sides[-1], sides[0]) if self.type.startswith("mat") else tuple(sides)
        return own if self.length is None else (self.length, *own)

    def scalars(self, variable: str) -> Iterator[str]:
        """The GLSL for each number of this leaf of a variable, in the order that NumPy keeps them."""
        for index in np.ndindex(self.shape):
            index = (*index[:-2], index[-1], index[-2]) if self.type.startswith("mat") else index
            yield ".".join((variable, *self.fields)) + "".join(f"[{place}]" for place in index)

    def taken_from(self, value: Any) -> NDArray[Any]:
        """This leaf of an argument. Any axes before the leaf's own are the rows."""
        for field in self.fields:
            if not isinstance(value, Mapping) or field not in value:
                raise InputError(f"it is a struct, so it needs a dict that has {field!r}")
            value = value[field]
        try:
            array = np.asarray(value)
        except ValueError:
            raise InputError("its rows are not all of one length") from None
        what = " ".join(("it is", *(f"a struct whose {field} is" for field in self.fields), f"a {self.type}"))
        if self.scalar not in _TAKERS.get(array.dtype.kind, ()) and array.size:
            raise InputError(f"{what}, which cannot take {quoted(value) if array.ndim == 0 else array.dtype}")
        if array.ndim < len(self.shape) or array.shape[array.ndim - len(self.shape) :] != self.shape:
            rows = ", ".join(map(str, ("n", *self.shape)))
            raise InputError(f"{what}, so its shape must be {self.shape} or ({rows}), not {array.shape}")
        if self.scalar in ("int", "uint") and array.size and array.dtype != DTYPES[self.scalar]:
            bounds = np.iinfo(DTYPES[self.scalar])
            if array.min() < bounds.min or array.max() > bounds.max:
                raise InputError(f"{what}, which holds only {bounds.min:,} to {bounds.max:,}")
        return array

    def rows_of(self, array: NDArray[Any]) -> tuple[int, ...]:
        return array.shape[: array.ndim - len(self.shape)]

    def misfit(self, array: NDArray[Any]) -> tuple[int, int]:
        """Among overloads the least wins: the fewest axes of rows, and then the most natural type."""
        return len(self.rows_of(array)), _TAKERS[array.dtype.kind].index(self.scalar) if array.size else 0


class Parameter(NamedTuple):
    name: str
    type: str  # as a variable for it is declared, such as "vec2" or "float[3]"
    leaves: tuple[Leaf, ...]
    is_given: bool  # `in` or `inout`
    is_returned: bool  # `out` or `inout`, and the function's result


class Signature(NamedTuple):
    name: str
    result: Parameter
    parameters: tuple[Parameter, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(parameter.type for parameter in self.parameters)})"


def _length_of(code: Code, variable: Variable) -> int | None:
    if not variable.is_array:
        return None
    opening = (
        variable.at + 1 if code.words[variable.at + 1] == "[" else variable.declaration.type_span.start + 1
    )
    length = " ".join(code.words[opening + 1 : code.partner[opening]])
    for constant in code.globals("const"):
        if constant.name == length:
            length = " ".join(code.words[at] for at in constant.initialiser)
    if not length.isdecimal():
        raise InputError(f"the length of {variable.name} must be a plain number, or a constant that is one")
    return int(length)


def _leaves_of(code: Code, variable: Variable, fields: tuple[str, ...] = ()) -> Iterator[Leaf]:
    declaration = variable.declaration
    if declaration.fields is not None and not variable.is_array:
        for field in declaration.fields:
            yield from _leaves_of(code, field, (*fields, field.name))
    elif NUMERIC_TYPE.fullmatch(declaration.type):
        yield Leaf(fields, declaration.type, _length_of(code, variable))
    elif declaration.type not in ("void", "sampler2D") or fields:
        raise InputError(
            f"{variable.name} cannot be given from Python; wrap the function in one that makes it"
        )


def _parameter_of(code: Code, variable: Variable, is_result: bool = False) -> Parameter:
    declaration, length = variable.declaration, _length_of(code, variable)
    return Parameter(
        variable.name,
        declaration.type + (f"[{length}]" if length else ""),
        tuple(_leaves_of(code, variable)),
        is_given=not is_result and "out" not in declaration.qualifiers,
        is_returned=declaration.type != "void"
        if is_result
        else bool({"out", "inout"} & declaration.qualifiers),
    )


def signature_of(code: Code, function: Function) -> Signature:
    parameters = tuple(_parameter_of(code, variable) for variable in function.parameters)
    return Signature(function.result.name, _parameter_of(code, function.result, is_result=True), parameters)
