"""Tells how one scene has been edited into another."""

from demofx.core.effect.params import Values
from demofx.studio.show.scene import STACKS, AnyValueSet, Library, Scene, ValueSet
from demofx.studio.show.show_params import PREFIX, SHOW_SCHEMA

# The addresses of the show's faders, tempo and MIDI controls. They are played, and not edited.
PLAYED = frozenset(PREFIX + name for name in SHOW_SCHEMA.params.keys() - {"fade", "transition", "palette"})


def runs_on_as(running: Scene, wanted: Scene) -> bool:
    """Whether values alone turn one scene into the other, so that it need not start afresh."""
    first, second = (
        (scene.definition.effect, scene.definition.look, scene.seed or 0) for scene in (running, wanted)
    )
    return first == second


def edits_between(new: ValueSet, old: ValueSet) -> Values:
    """The values, by their addresses in a show, that turn an old scene or old parameters into the new.

    What is only played is left out, and so is an image that its keyframes have changed by themselves.
    """
    if new is old:
        return {}
    changes, prefix = new.changes_from(old), "" if isinstance(new, Scene) else PREFIX
    keyed = tuple(
        f"{address}."
        for address, motion in new.event_keyframes.items()
        if address in changes and old.event_keyframes.get(address) == motion
    )
    edits = {
        prefix + address: value for address, value in changes.items() if not f"{address}.".startswith(keyed)
    }
    return {address: value for address, value in edits.items() if address not in PLAYED}


def is_as(scene: Scene, other: Scene) -> bool:
    """Whether the two would draw the same."""
    return runs_on_as(scene, other) and not edits_between(scene, other)


def without_edits_of(part: str, new: AnyValueSet, old: AnyValueSet, library: Library) -> AnyValueSet | None:
    """The new set, but with one part as the old one has it. None if that is no different."""
    if isinstance(new, Scene) and isinstance(old, Scene) and not runs_on_as(old, new):
        return None
    changes = new.changes_from(old)
    kept = {address: value for address, value in changes.items() if address.partition(".")[0] != part}
    for stack in STACKS.keys() & kept.keys():
        was = {entry.name: entry for entry in old.stacks[stack]}
        entries = (was.get(part) if entry.name == part else entry for entry in new.stacks[stack])
        kept[stack] = tuple(filter(None, entries))
    return None if kept == changes else old.changed_where_it_fits(kept, library)
