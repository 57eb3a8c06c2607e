"""A scene is an effect and its values: the one home of every value. A change makes a new scene.

What stands in an image parameter is a scene too, called a part, so an address is a path:
`texture.waves` is the `waves` of the part in `texture`.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Protocol

from demofx.core import limits
from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.look import Look
from demofx.core.params import Image, Param, PresetName, Trigger, Values

PRESET = PresetName("preset", "default", "Sets every parameter at once")


class Library(Protocol):
    """Opens what a value names. `within` names the scenes from the outermost to the one that asks."""

    def open_effect(self, effect: str, look: str, within: tuple[str, ...]) -> "Scene": ...

    def open_part(self, source: object, within: tuple[str, ...]) -> "Scene": ...

    def open_preset(self, look: Look, name: str) -> "Scene": ...


def is_same(a: object, b: object) -> bool:
    """Arrays and Pillow images count as the same only if they are one object."""
    return a is b or (isinstance(a, str | int | float | tuple) and type(a) is type(b) and a == b)


@dataclass(frozen=True, eq=False)
class Scene:
    look: Look
    values: Values  # of its own parameters
    parts: Mapping[str, "Scene"] = field(default_factory=dict)
    seed: int | None = None  # None takes that of the scene round it
    file: Path | None = None  # the preset that it came from
    fired: frozenset[str] = frozenset()  # the triggers that the latest change set off
    origin: "Scene | None" = None  # what a saved preset would start from: itself, until it is changed
    identity: object = field(default_factory=object)  # kept through changes, so that it runs on

    @classmethod
    def of(cls, look: Look, library: Library, within: tuple[str, ...] = ()) -> "Scene":
        """With every parameter at its default."""
        images = {
            name: look.defaults[name] for name, param in look.params.items() if isinstance(param, Image)
        }
        return cls(look, look.defaults).changed(images, library, within).as_origin()

    def as_origin(self) -> "Scene":
        return replace(self, origin=None)

    @property
    def title(self) -> str:
        return str(self.file or self.look.effect)

    @property
    def documents(self) -> frozenset[Path]:
        """The shaders and inner presets that it was read from."""
        inner = (part.documents | ({part.file} if part.file else set()) for part in self.parts.values())
        return self.look.files.union(*inner)

    def find(self, address: str) -> tuple["Scene", Param]:
        """The scene that a value belongs to, and its declaration."""
        head, dot, rest = address.partition(".")
        if address in self.look.params:
            return self, self.look.params[address]
        if address == PRESET.name:
            return self, PRESET
        if dot and head in self.parts and self.parts[head].look.declared:
            with located(head):
                return self.parts[head].find(rest)
        if dot and head in self.look.params:
            raise InputError(f"{head}: {quoted(self.values[head])} has no parameters, so no {rest}")
        raise unknown("parameter", address, [known for known, _, _ in self.walk()])

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "Scene", Param]]:
        """Every address, with its scene and its declaration. A part's follow the parameter that holds it."""
        for name, param in self.look.params.items():
            yield prefix + name, self, param
            if name in self.parts:
                yield from self.parts[name].walk(f"{prefix}{name}.")

    def __getitem__(self, address: str) -> object:
        scene, param = self.find(address)
        return scene.values[param.name]

    def changed(self, given: Mapping[str, object], library: Library, within: tuple[str, ...] = ()) -> "Scene":
        """With these values, or an InputError. Their order is free: a preset comes first, and parts last."""
        within, params = (*within, self.title), self.look.params
        if PRESET.name in given.keys() - params.keys():
            with located(PRESET.name):
                preset = library.open_preset(self.look, PRESET.parse(given[PRESET.name]))
            rest = {address: value for address, value in given.items() if address != PRESET.name}
            return self.changed(preset.changes_from(self), library, within[:-1]).changed(
                rest, library, within[:-1]
            )

        values, parts, fired = dict(self.values), dict(self.parts), set()
        inner: dict[str, Values] = {}
        for address, value in given.items():
            if (param := params.get(address)) is None:
                head, _, tail = address.partition(".")
                if not tail or not isinstance(params.get(head), Image):
                    self.find(address)
                inner.setdefault(head, {})[tail] = value
                continue
            with located(address):
                value = param.parse(value)
                if isinstance(param, Trigger):
                    fired |= {address} if value else set()
                    continue
                if isinstance(param, Image) and not param.has_picture(value):
                    parts.pop(address, None)
                elif isinstance(param, Image) and not (
                    address in parts and _is_named(value, values[address])
                ):
                    parts[address] = library.open_part(value, within)
            values[address] = value
        for head, theirs in inner.items():
            with located(head):
                if head not in parts or not parts[head].look.declared:
                    raise InputError(f"{quoted(values[head])} has no parameters, so no {next(iter(theirs))}")
                parts[head] = parts[head].changed(theirs, library, within)
        return replace(self, values=values, parts=parts, fired=frozenset(fired), origin=self.origin or self)

    def changed_where_it_fits(self, given: Mapping[str, object], library: Library) -> "Scene":
        """For values that were meant for another look, or for a file that has been edited since."""
        scene = self
        for address, value in in_order(given):
            with suppress(InputError):
                scene = scene.changed({address: value}, library)
        return scene

    def changes_from(self, other: "Scene") -> Values:
        """What turns another scene of this look into this one, by address."""
        changes: Values = {}
        for name, value in self.values.items():
            is_new = not is_same(value, other.values.get(name))
            if is_new:
                changes[name] = value
            if part := self.parts.get(name):
                inner = part.tweaks if is_new else part.changes_from(other.parts[name])
                changes |= {f"{name}.{address}": value for address, value in inner.items()}
        return changes

    @property
    def tweaks(self) -> Values:
        return self.changes_from(self.origin) if self.origin else {}


def in_order(values: Mapping[str, object]) -> list[tuple[str, object]]:
    """To be set one at a time: an image before its own values, and a preset before its rivals."""
    return sorted(values.items(), key=lambda item: (item[0].count("."), not item[0].endswith(PRESET.name)))


def _is_named(source: object, before: object) -> bool:
    """An array is opened again even if it is the same one, since its pixels may have changed."""
    return isinstance(source, str) and is_same(source, before)


def parse_seed(value: object) -> int:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 30:
        value = int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= limits.SEED:
        raise InputError(f"a seed is a whole number from 0 to {limits.SEED}, not {quoted(value)}")
    return int(value)
