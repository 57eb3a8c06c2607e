"""Reads a manifest's [params]. Each is declared once, with its group, its reaction to sound and its phase."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import limits
from ..effect.bindings import HOST_VALUES
from ..effect.params import (
    Choice,
    Colour,
    ColourSpace,
    FontName,
    Image,
    Integer,
    Number,
    Palette,
    Param,
    Route,
    Switch,
    Trigger,
    Values,
    Vector,
    finite,
)
from ..errors import InputError, located, quoted, unknown
from ..paths import absolute_reference
from ..toml import check_table

MAIN = "Main"  # the group of a parameter that is given none

_NAME = re.compile(r"[A-Za-z]\w{0,59}", re.ASCII)
_RESERVED = ("preset", "scene", "show", "layer")  # the studio has its own meanings for these names
_NUMBER_KEYS = ("range", "slider", "react")
_KEYS = {  # by type, the keys that a declaration may have beside type, default and help
    "float": (*_NUMBER_KEYS, "phase"),
    "int": _NUMBER_KEYS,
    "vector": ("range", "slider"),
    "choice": ("choices",),
    "image": ("form", "keywords"),
    **dict.fromkeys(("bool", "event", "colour", "palette", "path", "font"), ()),
}
_IMAGE_FORMS: dict[str, dict[str, Any]] = {  # by an image's `form`, the fields of its Image
    "picture": {"mipmaps": True},
    "surface": {"colour_space": ColourSpace.OVER_BLACK, "mipmaps": True, "follows_alpha": False},
    "mask": {"repeats": False, "mipmaps": True, "is_mask": True},
    "data": {
        "colour_space": ColourSpace.SRGB,
        "repeats": False,
        "mipmaps": True,
        "follows_alpha": False,
        "reserves_name": False,
    },
    "bytes": {"colour_space": ColourSpace.SRGB, "side": 256, "follows_alpha": False},  # for the classic looks
}


def check_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(f"{quoted(name)} cannot name a uniform; use letters, digits and _")
    return name


def _type_of(table: Mapping[str, Any]) -> str:
    """The type of a declaration: its `type`, or else the one that its default implies."""
    default = table.get("default")
    if "type" in table:
        if (kind := str(table["type"]).lower().replace("color", "colour")) not in _KEYS:
            raise unknown("type", kind, _KEYS)
        return kind
    if "choices" in table:
        return "choice"
    if isinstance(default, str) and default.startswith("#"):
        return "colour"
    for python_type, kind in ((bool, "bool"), (int, "float"), (float, "float"), (list, "vector")):
        if isinstance(default, python_type):
            return kind
    wanted = (
        "a default, or a type" if default is None else f"a type, since {quoted(default)} does not tell it"
    )
    raise InputError(f'it needs {wanted}: such as type = "palette" or type = "image"')


def _ends(table: Mapping[str, Any], key: str) -> tuple[float, float] | None:
    """Reads a `range` or a `slider`."""
    if (ends := table.get(key)) is None:
        return None
    with located(key):
        if not isinstance(ends, list) or len(ends) != 2 or finite(ends[0]) >= finite(ends[1]):
            raise InputError(f"it is the lowest and then the highest, as [0, 2], not {quoted(ends)}")
        low, high = (end if isinstance(end, int) else finite(end) for end in ends)
    return max(low, Number.low), min(high, Number.high)


def _words(table: Mapping[str, Any], key: str) -> tuple[Any, ...]:
    listed = table.get(key, [])
    if not isinstance(listed, list) or not all(
        type(word) is str or (type(word) is int and abs(word) <= Number.high) for word in listed
    ):
        raise InputError(f"{key}: it is a list of words, not {quoted(listed)}")
    return tuple(listed)


def _param(name: str, table: Mapping[str, Any], kind: str, folder: Path) -> Param:
    default, help = table.get("default"), str(table.get("help", ""))
    (low, high), slider = _ends(table, "range") or (Number.low, Number.high), _ends(table, "slider")
    if kind in ("float", "int"):
        default = min(max(0, low), high) if default is None else default
        return (Number if kind == "float" else Integer)(name, default, help, low, high, slider)
    if kind in ("bool", "event"):
        return (Switch if kind == "bool" else Trigger)(name, default or False, help)
    if kind == "vector":
        if not isinstance(default, list) or not 2 <= len(default) <= 4:
            raise InputError(f"a vector's default is 2 to 4 numbers, not {quoted(default)}")
        return Vector(name, tuple(default), help, (low,) * len(default), (high,) * len(default), slider)
    if kind == "colour":
        has_alpha = len(default) in (4, 9) if isinstance(default, list) else len(str(default)) in (5, 9)
        return Colour(name, default or "#ffffff", help, 4 if has_alpha and str(default)[0] in "#[" else 3)
    if kind == "palette":
        return Palette(name, default or "aurora", help)
    if kind in ("path", "font"):  # only a driver has a use for these
        param = (
            Route(name, default or "none", help)
            if kind == "path"
            else FontName(name, default or "default", help)
        )
        return (
            replace(param, default=absolute_reference(default, folder))
            if param.names_a_file(default)
            else param
        )
    if kind == "choice":
        if not (options := _words(table, "choices")):
            raise InputError('it needs its choices, as choices = ["round", "square"]')
        return Choice(name, options[0] if default is None else default, help, options)
    if (form := str(table.get("form", "picture"))) not in _IMAGE_FORMS:
        raise unknown("form", form, _IMAGE_FORMS)
    keywords = tuple(str(keyword).lower() for keyword in _words(table, "keywords"))
    default = default or "clouds"
    keywords = ("none",) if default == "none" and not keywords else keywords
    default = default if default in keywords else absolute_reference(default, folder)
    return Image(name, default, help, keywords=keywords, **_IMAGE_FORMS[form])


def _by_group(given: object) -> Iterator[tuple[str, str, Any]]:
    """Yields the group, the name and the declaration of each parameter.

    A table is a group if its members are tables, or if it has none of a parameter's own keys.
    """
    if not isinstance(given, dict):
        raise InputError(
            f"params: expected groups of parameters, as under [params.Main], not {quoted(given)}"
        )
    for key, value in given.items():
        is_group = isinstance(value, dict) and (
            any(isinstance(member, dict) for member in value.values())
            or value.keys().isdisjoint(["default", "type", "choices", "range"])
        )
        for name, declaration in value.items() if is_group else [(key, value)]:
            yield key if is_group else MAIN, name, declaration


@dataclass
class Declarations:
    """The parameters that have been found so far. The fields are as in Definition."""

    params: dict[str, Param] = field(default_factory=dict)
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    reactions: dict[str, str] = field(default_factory=dict)
    phases: dict[str, str] = field(default_factory=dict)

    @property
    def defaults(self) -> Values:
        return {name: param.parse(param.default) for name, param in self.params.items()}

    def add(self, group: str, param: Param) -> None:
        if param.name in _RESERVED:
            raise InputError(f"{param.name} cannot name a parameter, since it is a reserved name")
        if param.name in self.params or param.name in self.phases:
            raise InputError(f"{param.name} is declared twice")
        if len(self.params) >= limits.PARAMETERS:
            raise InputError(f"the parameters are past the limit of {limits.PARAMETERS}")
        with located("default"):
            default = param.parse(param.default)
        self.params[param.name] = replace(param, default=default) if isinstance(param, Number) else param
        self.groups[group] = *self.groups.get(group, ()), param.name


def read_parameters(given: object, folder: Path, check_formula: Callable[[str], str]) -> Declarations:
    """`given` is the manifest's `params` table. Paths in it are relative to `folder`."""
    found = Declarations()
    for group, name, declaration in _by_group(given):
        with located(check_name(name)):
            table = declaration if isinstance(declaration, dict) else {"default": declaration}
            kind = _type_of(table)
            check_table(table, ("type", "default", "help", *_KEYS[kind]), f"it is of the type {kind}")
            found.add(group, _param(name, table, kind, folder))
            if "react" in table:
                with located("react"):
                    found.reactions[name] = check_formula(str(table["react"]))
            if "phase" in table:
                if (phase := check_name(table["phase"])) in found.params or phase in found.phases:
                    raise InputError(f"{phase} is declared twice")
                if phase in HOST_VALUES:
                    raise InputError(f"phase: {phase} is one of the host's values; choose another name")
                found.phases[phase] = name
    return found
