"""A scene is an effect and its values: the one home of every value. A change makes a new scene.

What stands in an image parameter is a scene too, called a part, and so is each layer and filter.
So an address is a path: `texture.waves` is the `waves` of the part in `texture`.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from demofx.core.effect.colours import Stops
from demofx.core.effect.definition import HD, Definition, Schema
from demofx.core.effect.params import Image, Param, Trigger, Values
from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.paths import is_name
from demofx.core.references import closed
from demofx.studio import limits
from demofx.studio.show.layers import (
    AS_A_LAYER,
    CROSS_FADE,
    FILTERS,
    LAYERS,
    PLACEMENT,
    Entry,
    Stack,
    Transition,
)
from demofx.studio.show.setting import STILL, Motion, applied, as_setting, keyframe_place, whole


@dataclass(frozen=True)
class PresetName(Param):
    """Names a preset that comes with the effect. It takes no path, so that OSC can open no other file."""

    kind = "preset"

    def parse(self, value: object) -> str:
        if not isinstance(value, str) or not is_name(value):
            raise InputError(f"expected the name of a built-in preset, not {quoted(value)}")
        return value.strip().lower()


PLAYBACK = "playback"  # the look of a take or a timed show that is used as one scene
PRESET = PresetName("preset", "default", "Sets every parameter at once")
STACKS = {
    LAYERS: Stack(LAYERS, (), "What lies over the effect", limits.LAYERS),
    FILTERS: Stack(FILTERS, (), "What comes after it", limits.FILTERS),
}


class Library(Protocol):
    """Opens what a value names; see opening/library.py."""

    def inside(self, *titles: str) -> "Library":
        """This library, for opening what lies within those scenes. It refuses a cycle, or too deep a nest."""

    def open_effect(self, effect: str, look: str) -> "Scene": ...

    def open_scene(self, effect: str) -> "Scene": ...

    def open_part(self, source: object) -> "Scene": ...

    def open_entry(self, stack: str, entry: Entry) -> "Scene": ...

    def open_preset(self, definition: Definition, name: str) -> "Scene": ...

    def in_named_look(self, scene: "Scene", name: str) -> "Scene": ...

    def open_transition(self, path: str) -> "Scene": ...

    def colours_of(self, palette: Stops | str, track: str | None = None) -> Stops: ...

    def reloaded(self, holder: "AnyValueSet", saved: frozenset[Path]) -> "AnyValueSet": ...


def is_same(a: object, b: object) -> bool:
    """Arrays and Pillow images count as the same only if they are one object."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(is_same, a, b))
    return a is b or (isinstance(a, str | int | float) and isinstance(b, str | int | float) and a == b)


class Orphan(NamedTuple):
    """A value for an input that a user's shader lacks at the moment. It is kept, in case that returns."""

    value: object
    reason: str


@dataclass(frozen=True, eq=False)
class ValueSet:
    """Values for a schema, and the scenes among them. The show's parameters are one, as is a placement."""

    schema: Schema
    values: Values  # as they were set, before keyframes and formulas move them
    motions: Mapping[str, Motion] = field(default_factory=dict)
    parts: Mapping[str, "Scene"] = field(default_factory=dict)
    stacks: Mapping[str, tuple[Entry, ...]] = field(default_factory=lambda: dict.fromkeys(STACKS, ()))
    placement: "ValueSet | None" = None  # of a layer or a filter
    fired: frozenset[str] = frozenset()  # the triggers that the latest change set off
    origin: Self | None = None  # as it was opened; None until it is changed
    orphans: Mapping[str, Orphan] = field(default_factory=dict)  # by address

    @classmethod
    def at_defaults(cls, schema: Schema) -> Self:
        return cls(schema, schema.defaults)

    def as_origin(self) -> Self:
        return replace(self, origin=None)

    @cached_property
    def children(self) -> Mapping[str, "ValueSet"]:
        """The parts and the placement: all that an address can lead into."""
        return {**self.parts, PLACEMENT: self.placement} if self.placement else self.parts

    @cached_property
    def size(self) -> int:
        """The number of effects, images and placements in it, itself too."""
        return 1 + sum(child.size for child in self.children.values())

    @cached_property
    def event_keyframes(self) -> dict[str, Motion]:
        """By address, the keyframes that must arrive as events: those of images, files and triggers."""
        own = {name: motion for name, motion in self.motions.items() if self.schema.params[name].needs_event}
        return own | {
            f"{name}.{at}": motion
            for name, part in self.children.items()
            for at, motion in part.event_keyframes.items()
        }

    @cached_property
    def reveals(self) -> dict[str, str]:
        """By address, the transitions of the layers and the captions in it, if they need a shader."""
        found = {}
        for name, child in self.children.items():
            param = child.schema.params.get("transition")
            if isinstance(param, Transition) and child.values[param.name] not in (CROSS_FADE, param.default):
                found[f"{name}.{param.name}"] = child.values[param.name]
            found |= {f"{name}.{address}": path for address, path in child.reveals.items()}
        return found

    def at_each_keyframe(self, library: Library) -> Iterator[tuple[str, Self]]:
        """For each image, file or text that a keyframe names: that keyframe's place, and the set with it."""
        for address, motion in self.event_keyframes.items():
            firsts = {
                keyframe.value: keyframe
                for keyframe in reversed(motion.keyframes)
                if isinstance(keyframe.value, str)
            }
            for keyframe in firsts.values():
                with located(place := keyframe_place(address, keyframe)):
                    changed = self.changed({address: keyframe.value}, library)
                yield place, changed

    def find(self, address: str) -> tuple["ValueSet", Param]:
        """The set that a value belongs to, and its declaration."""
        head, dot, rest = address.partition(".")
        if param := self.schema.params.get(address) or STACKS.get(address):
            return self, param
        if address == PRESET.name and isinstance(self, Scene):
            return self, PRESET
        if any(entry.name == address for entry in self.stacks[LAYERS]):
            return self, replace(AS_A_LAYER, name=address)
        if dot and (child := self.children.get(head)) and (child.schema.declared or child.children):
            with located(head):
                return child.find(rest)
        if dot and head in self.schema.params:
            raise InputError(f"{head}: {quoted(self.values[head])} has no parameters, so no {rest}")
        raise unknown("parameter", address, [known for known, _, _ in self.walk()])

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "ValueSet", Param]]:
        """Every address, with its set and its declaration."""
        for name, param in self.schema.params.items():
            yield prefix + name, self, param
        for name, child in self.children.items():
            yield from child.walk(f"{prefix}{name}.")

    def nested(self) -> Iterator["ValueSet"]:
        """Itself, and its children at every depth."""
        yield self
        for child in self.children.values():
            yield from child.nested()

    def __getitem__(self, address: str) -> object:
        holder, param = self.find(address)
        return holder.values[param.name]

    def changed(self, given: Mapping[str, object], library: Library) -> Self:
        """A copy with these values, in any order. If one is wrong, this raises InputError."""
        draft = _Draft(self, library)
        inner: dict[str, Values] = {}
        for address, value in given.items():
            if param := self.schema.params.get(address):
                with located(address):
                    draft.set(param, value)
            elif address in STACKS:
                draft.restack(address, STACKS[address].parse(value))
            else:
                head, _, tail = address.partition(".")
                inner.setdefault(head, {})[tail] = value
        for head, values in inner.items():
            draft.set_inside(head, values)
        return draft.finished()

    def changed_where_it_fits(
        self, given: Mapping[str, object], library: Library, keeps_orphans: bool = False
    ) -> Self:
        """A copy with those of the values that it can take, as when they were meant for another look."""
        return apply_each(self, given, library, keeps_orphans=keeps_orphans).holder

    def with_fired(self, triggers: frozenset[str]) -> Self:
        return replace(self, fired=triggers)

    def with_orphan(self, address: str, orphan: Orphan) -> Self | None:
        """Keeps a value for a missing input of a user's shader. None if the address is not of that kind."""
        head, dot, rest = address.partition(".")
        if dot and head in self.parts:
            part = self.parts[head].with_orphan(rest, orphan)
            return replace(self, parts={**self.parts, head: part}) if part else None
        is_the_hosts = address in (*STACKS, PRESET.name) or (dot and head in self.children)
        if (
            is_the_hosts
            or not self.schema.keeps_orphans
            or isinstance(self.schema.params.get(address), Image)
        ):
            return None
        # It may come from a file, and the input that returns may be an image.
        return replace(self, orphans={**self.orphans, address: orphan._replace(value=closed(orphan.value))})

    def changes_from(self, other: "ValueSet") -> Values:
        """What turns another set of this schema into this one, by address."""
        changes: Values = {}
        for name, value in self.values.items():
            motion, before = self.motions.get(name, STILL), other.motions.get(name, STILL)
            if motion != before or not is_same(value, other.values.get(name)):
                is_still = motion == before == STILL
                changes[name] = value if is_still else whole(self.schema.params[name], value, motion)
        changes |= {
            name: entries for name, entries in self.stacks.items() if not is_same(entries, other.stacks[name])
        }
        for name, child in self.children.items():
            is_kept = name in other.children and is_same(self._source_of(name), other._source_of(name))
            inner = child.changes_from(other.children[name]) if is_kept else child.tweaks
            changes |= {f"{name}.{address}": value for address, value in inner.items()}
        return changes

    def _source_of(self, part: str) -> object:
        entries = (entry for entries in self.stacks.values() for entry in entries if entry.name == part)
        return next(entries, self.values.get(part))

    @property
    def tweaks(self) -> Values:
        """All that has been changed since it was opened, by address."""
        return self.changes_from(self.origin) if self.origin else {}


@dataclass(frozen=True, eq=False)
class Scene(ValueSet):
    schema: Definition
    seed: int | None = None  # None takes that of the scene round it
    file: Path | None = None  # the preset that it came from
    identity: object = field(default_factory=object)  # kept through changes, so that it runs on
    written_in: Path | None = None  # a show or a take; like a preset's, such a scene may hold its own effect
    energy: float | None = None  # of the music that it suits, from 0 to 1
    pixels: Any = None  # the array or the texture that it shows, if it is one

    @classmethod
    def of(cls, definition: Definition, library: Library) -> "Scene":
        """A new scene with every parameter at its default, and its images open."""
        images = {
            name: closed(definition.defaults[name])
            for name, param in definition.params.items()
            if isinstance(param, Image)
        }
        return cls.at_defaults(definition).changed(images, library).as_origin()

    @property
    def definition(self) -> Definition:
        return self.schema

    @property
    def title(self) -> str:
        return str(self.file or self.definition.effect)

    @cached_property
    def documents(self) -> frozenset[Path]:
        """The shaders, manifests and inner presets that it was read from."""
        inner = (part.documents | ({part.file} if part.file else set()) for part in self.parts.values())
        return self.definition.files.union(*inner)

    def changed(self, given: Mapping[str, object], library: Library) -> Self:
        """A copy with these values. A preset among them is applied first."""
        if PRESET.name in given and PRESET.name not in self.definition.params:
            with located(PRESET.name):
                preset = library.open_preset(self.definition, PRESET.parse(given[PRESET.name]))
            rest = {address: value for address, value in given.items() if address != PRESET.name}
            return self.changed(preset.own_changes_from(self), library).changed(rest, library)
        return super().changed(given, library.inside(str(self.file or self.written_in or self.title)))

    def own_changes_from(self, other: "Scene") -> Values:
        """As `changes_from`, but leaving the other's layers and filters alone."""
        return self.with_stacks_of(other).changes_from(other)

    def with_stacks_of(self, other: "Scene") -> "Scene":
        """A copy with the other's layers and filters, less any whose name is one of this look's images."""
        taken = self.definition.reserved_names
        stacks = {
            name: tuple(entry for entry in listed if entry.name not in taken)
            for name, listed in other.stacks.items()
        }
        stacked = {entry.name: other.parts[entry.name] for listed in stacks.values() for entry in listed}
        return replace(self, stacks=stacks, parts={**self.parts, **stacked}, origin=self.origin or self)


AnyValueSet = TypeVar("AnyValueSet", bound=ValueSet)


class _Draft(Generic[AnyValueSet]):
    """A value set that is being changed. `finished` gives the new, immutable one."""

    def __init__(self, old: AnyValueSet, library: Library) -> None:
        self._old, self._library = old, library
        self._values, self._motions = dict(old.values), dict(old.motions)
        self._parts, self._stacks, self._placement = dict(old.parts), dict(old.stacks), old.placement
        self._fired: set[str] = set()
        self._strays = dict(old.orphans)

    def set(self, param: Param, given: object) -> None:
        name, before = param.name, self._values[param.name]
        value, motion = applied(param, as_setting(param, given), before, self._motions.pop(name, STILL))
        self._strays.pop(name, None)
        if motion != STILL:
            self._motions[name] = motion
        if isinstance(param, Trigger):
            self._fired |= {name} if value else set()
            return
        self._values[name] = value
        if isinstance(param, Image) and name in self._parts and self._parts[name].placement:
            if param.has_picture(value):
                raise InputError("a layer or a filter has that name too; give it another")
        elif isinstance(param, Image) and not param.has_picture(value):
            self._parts.pop(name, None)
        # An array is opened again even if it is the same one, since its pixels may have changed.
        elif isinstance(param, Image) and not (
            name in self._parts and isinstance(value, str) and is_same(value, before)
        ):
            self._parts[name] = self._library.open_part(value)

    def restack(self, stack: str, entries: tuple[Entry, ...]) -> None:
        before = {entry.name: (entry, self._parts.pop(entry.name)) for entry in self._stacks[stack]}
        taken = self._old.schema.reserved_names | ({PLACEMENT} if self._placement else set())
        for entry in entries:
            with located(entry.name):
                if entry.name in self._parts or entry.name in taken:
                    raise InputError("that name is taken")
                old, part = before.get(entry.name, (None, None))
                is_kept = is_same(entry, old)
                self._parts[entry.name] = part if part and is_kept else self._library.open_entry(stack, entry)
        self._stacks[stack] = entries

    def _show_in_layer(self, index: int, given: object) -> None:
        """Puts another picture in a layer, which keeps its name and its placement."""
        entries = list(self._stacks[LAYERS])
        with located(name := entries[index].name):
            entries[index] = entries[index]._replace(source=AS_A_LAYER.parse(given), look=HD)
            part = self._library.open_entry(LAYERS, entries[index])
        self._parts[name] = replace(part, placement=self._parts[name].placement, origin=part)
        self._stacks[LAYERS] = tuple(entries)

    def set_inside(self, head: str, values: Values) -> None:
        if "" in values and head in (layers := [entry.name for entry in self._stacks[LAYERS]]):
            self._show_in_layer(layers.index(head), values.pop(""))
            if not values:
                return
        placement = self._placement if head == PLACEMENT else None
        child = placement or self._parts.get(head)
        if not child or "" in values or not (child.schema.declared or child.children):
            self.finished().find(f"{head}.{next(iter(values))}".removesuffix("."))  # says what is wrong
        with located(head):
            if placement:
                self._placement = placement.changed(values, self._library)
            else:
                self._parts[head] = self._parts[head].changed(values, self._library)

    def finished(self) -> AnyValueSet:
        result = replace(
            self._old,
            values=self._values,
            motions=self._motions,
            parts=self._parts,
            stacks=self._stacks,
            placement=self._placement,
            fired=frozenset(self._fired),
            orphans=self._strays,
            origin=self._old.origin or self._old,
        )
        if result.size > limits.PARTS:
            raise InputError(f"the scene is past the limit of {limits.PARTS} effects and images in all")
        return result


def in_order(values: Mapping[str, object]) -> list[tuple[str, object]]:
    """The order for setting values one at a time: a part before its own values, and a preset first."""

    def rank(address: str) -> tuple[int, bool]:
        depth = address.count(".") - address.endswith(tuple(STACKS))  # "scene.layers" is one name
        return depth, not address.endswith(PRESET.name)

    return sorted(values.items(), key=lambda item: rank(item[0]))


class ValueHolder(Protocol):
    """A value set or a show."""

    @property
    def fired(self) -> frozenset[str]: ...

    def with_fired(self, triggers: frozenset[str]) -> Self: ...

    def changed(self, given: Mapping[str, object], library: Library) -> Self: ...

    def with_orphan(self, address: str, orphan: Orphan) -> Self | None: ...


Holder = TypeVar("Holder", bound=ValueHolder)


class Applied(NamedTuple, Generic[Holder]):
    holder: Holder  # with the values that fit
    taken: Values  # those values, by address
    misfits: dict[str, InputError]  # why each of the others does not fit, unless it was kept as an orphan

    def raise_first_misfit(self) -> None:
        for error in self.misfits.values():
            raise error


def apply_each(
    holder: Holder,
    given: Mapping[str, object],
    library: Library,
    adapt: Callable[[Holder, str, object], object] = lambda holder, address, value: value,
    keeps_orphans: bool = False,
) -> Applied[Holder]:
    """Sets values one at a time, and goes on past any that does not fit.

    `adapt` may change each value just before it is set, going by what the earlier ones have made of the
    holder.
    """
    taken, misfits, fired = {}, {}, holder.fired
    for address, value in in_order(given):
        try:
            value = adapt(holder, address, value)
            holder, taken[address] = holder.changed({address: value}, library), value
            fired |= holder.fired
        except InputError as error:
            if keeps_orphans and (kept := holder.with_orphan(address, Orphan(value, str(error)))):
                holder = kept
            else:
                misfits[address] = error
    return Applied(holder if fired == holder.fired else holder.with_fired(fired), taken, misfits)


def parse_seed(value: object) -> int:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 30:
        value = int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= limits.SEED:
        raise InputError(f"a seed is a whole number from 0 to {limits.SEED}, not {quoted(value)}")
    return int(value)
