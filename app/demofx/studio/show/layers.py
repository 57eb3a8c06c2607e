"""Layers lie over a scene's effect, and filters come after them. Each is a part of the scene, with a name."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from demofx.core.effect.definition import HD, Schema
from demofx.core.effect.params import Choice, Colour, File, Image, Number, Param, Switch, Vector
from demofx.core.errors import InputError, quoted
from demofx.core.paths import BUILT_IN_EFFECTS, is_effect_folder, is_name
from demofx.core.references import CAMERA, TAGS, TRACK_PREFIX, is_camera, is_code, is_text, tag_named

LAYERS, FILTERS = "scene.layers", "scene.filters"  # the addresses of the two lists
PLACEMENT = "layer"  # begins the addresses that say how a layer or a filter is composited
FILTER_INPUT = "inputImage"
BLENDS = ("over", "add", "screen", "multiply")

CROSS_FADE = "fade"
DIRECTIONS = {"right": (1, 0), "left": (-1, 0), "up": (0, 1), "down": (0, -1)}  # in which a transition goes
BUILT_IN_TRANSITIONS = (
    *BUILT_IN_EFFECTS,
    *(f"{name} {way}" for name in BUILT_IN_EFFECTS for way in DIRECTIONS),
)


def split_transition(value: str) -> tuple[str, str]:
    """The name or the path of a transition, and its direction if it has been given one."""
    name, _, direction = value.partition(" ") if value in BUILT_IN_TRANSITIONS else (value, "", "")
    return name, direction


@dataclass(frozen=True)
class Transition(File):
    """Names a transition: a file, the cross-fade, or a built-in one, as "smoke" or "smoke left"."""

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.default, CROSS_FADE, *BUILT_IN_TRANSITIONS)))

    def allowed_text(self) -> str:
        names = (word for word in self.words if " " not in word)
        return f"{', '.join(names)}, or a file; a built-in one may end in {', '.join(DIRECTIONS)}"

    def parse(self, value: object) -> str:
        if isinstance(value, str) and is_name(value):
            if (word := " ".join(value.lower().split())) in self.words:
                return word
            if not is_effect_folder(Path(value.strip())):
                raise InputError(f"expected {self.allowed_text()}; not {quoted(value)}")
        return super().parse(value)


def position_param(name: str = "position") -> Vector:
    return Vector(name, (0.5, 0.5), "Of its centre, as fractions from the top left", (-1, -1), (2, 2), (0, 1))


AS_A_LAYER = Image("layer", "", "", repeats=False, is_mask=True)

_SHARED = (
    Switch("on", True, "Whether it is shown"),
    Number("opacity", 1.0, "How strongly it shows", 0, 1),
)
PLACEMENTS = {
    LAYERS: Schema(
        (
            *_SHARED,
            Number("reveal", 1.0, "How far it has come on, by its transition", 0, 1),
            Number("leave", 0.0, "How far it has gone off again, onwards in the way that it came", 0, 1),
            Transition("transition", CROSS_FADE, "How it comes and goes as reveal and leave move"),
            Choice("blend", "over", "How its light meets what is under it", BLENDS),
            position_param(),
            Number("size", 1.0, "At 1 it just fits the picture", 0, 8, usual=(0, 2)),
            Number("angle", 0.0, "Anticlockwise, in degrees", usual=(-180, 180)),
            Colour("tint", "#ffffff00", "A colour in the place of its own, as for a black logo", channels=4),
            Number("shadow", 0.0, "Strength of a soft shadow that lifts it off the picture", 0, 1),
            Switch("on_top", False, "Lay it on after the filters, as for a logo or a title"),
        )
    ),
    FILTERS: Schema(_SHARED),
}


class Entry(NamedTuple):
    """A layer or a filter, before any of its values are set."""

    name: str
    source: Any  # anything that an image parameter takes
    look: str = HD
    seed: int | None = None


def entry_for(source: object, taken: set[str], name: object = None) -> Entry:
    """Named after its effect or its file, with a number if that is taken."""
    source = AS_A_LAYER.parse(source)
    if name is not None:
        if not isinstance(name, str) or not re.fullmatch(r"[\w-]{1,60}", name):
            raise InputError(f"a name is letters, digits, - and _, not {quoted(name)}")
        return Entry(name, source)
    kinds = {"text": is_text(source), "shader": is_code(source), CAMERA: is_camera(source)}
    kinds |= {tag.removeprefix(TRACK_PREFIX): tag_named(source) == tag for tag in TAGS}
    stem = next(filter(kinds.get, kinds), None) or (Path(source).stem if isinstance(source, str) else "image")
    stem = re.sub(r"[^\w-]+", "_", stem)[:50]
    names = (stem if number == 1 else f"{stem}{number}" for number in range(1, len(taken) + 2))
    return Entry(next(name for name in names if name not in taken), source)


@dataclass(frozen=True)
class Stack(Param):
    """A list of entries, the lowest first."""

    most: int = 0

    kind = "stack"

    @property
    def key(self) -> str:
        """What files and messages call it."""
        return self.name.removeprefix("scene.")

    def check_count(self, count: int) -> None:
        if count > self.most:
            raise InputError(f"{count} {self.key} are past the limit of {self.most}")

    def parse(self, value: object) -> tuple[Entry, ...]:
        if not isinstance(value, list | tuple) or not all(isinstance(entry, Entry) for entry in value):
            raise InputError(f"expected a list of {self.key}, not {quoted(value)}")
        self.check_count(len(value))
        return tuple(value)
