"""Edits of the scene that is on in a session: its layers, its preset, undoing and saving."""

from dataclasses import replace
from pathlib import Path

from demofx.core.effect.params import Values
from demofx.core.errors import InputError
from demofx.core.paths import StrPath
from demofx.studio.files.preset import is_a_show
from demofx.studio.live.performing.changes import Change
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.opening.overrides import with_entry
from demofx.studio.show import show_params
from demofx.studio.show.names import folder_holding, scene_name
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show


def add_entry(session: Session, stack: str, source: object, values: Values | None = None) -> None:
    """A layer or a filter, after those that there are, with some values of its own."""

    def values_for(show: Show) -> Values:
        holder, param = show.find(stack)
        entries = with_entry(holder, param.name, source)
        prefix = f"{stack.removesuffix(param.name)}{entries[-1].name}."
        return {stack: entries} | {prefix + name: value for name, value in (values or {}).items()}

    session.changes.ask(Change(values_for, session.note_edit, is_relative=True))


def move_entry(session: Session, stack: str, name: str, places: int | None) -> None:
    """Moves a layer or a filter up or down its stack. With None, it takes it off."""

    def values_for(show: Show) -> Values:
        holder, param = show.find(stack)
        entries = list(holder.stacks[param.name])
        for at, entry in enumerate(holder.stacks[param.name]):
            if entry.name == name:
                del entries[at]
                if places is not None:
                    entries.insert(max(at + places, 0), entry)
        return {stack: tuple(entries)}

    session.changes.ask(Change(values_for, session.note_edit, is_relative=True))


def undo(session: Session) -> None:
    """Undoes the last edit.

    Of the show's own values only its layers are undone, so that a fader never jumps.
    """
    session.changes.finish()
    earlier = session.edits.undone(session.scene_key)

    def values_for(show: Show) -> Values:
        if isinstance(earlier, Scene):
            return earlier.changes_from(show.scene)
        changes = earlier.changes_from(show.parameters).items()
        return {show_params.PREFIX + at: value for at, value in changes if at not in earlier.schema.params}

    def applied(before: Show, _: Values) -> None:
        if isinstance(earlier, Scene):
            session.edits.tweaked(session.scene_key, session.scene)

    if isinstance(earlier, Scene):
        earlier = LIBRARY.with_definition(earlier, session.scene.definition)
    session.changes.ask(Change(values_for, applied, is_relative=True))


def _become(session: Session, scene: Scene, keeps_layers: bool) -> None:
    """Takes all of its values, with no restart."""

    def applied(before: Show, _: Values) -> None:
        session.edits.remember(session.scene_key, before.scene)
        session.is_touched = True
        session.edits.print_and_forget(session.scene_key)
        if keeps_layers and any(before.scene.stacks.values()):
            session.edits.tweaked(session.scene_key, session.scene)

    changes_from = scene.own_changes_from if keeps_layers else scene.changes_from
    session.changes.ask(Change(lambda show: changes_from(show.scene), applied, is_relative=True))


def reset(session: Session) -> None:
    _become(session, Scene.of(session.scene.definition, LIBRARY), keeps_layers=True)


def choose_preset(session: Session, name: StrPath) -> None:
    """Applies a preset. One from the effect's folder sets only its own values; any other is a whole scene."""
    definition = session.scene.definition
    preset = LIBRARY.find_preset(definition.effect, name).scene
    slot, plain = session.bank.slots[session.show.current], scene_name(definition.effect)
    if slot.name in (plain, *presets_of(definition.effect)):  # it has no name of its own
        slot.name = plain if (named := scene_name(preset.title)) == "default" else named
    if not folder_holding(preset.file):
        preset = session.bank.with_filters(preset)
    if preset.definition.look == definition.look:
        _become(
            session,
            LIBRARY.with_definition(preset, definition),
            keeps_layers=bool(folder_holding(preset.file)),
        )
    else:
        preset = preset.with_stacks_of(session.scene) if folder_holding(preset.file) else preset
        session.cue(session.show.current, replace(preset, seed=session.scene.seed, file=None))
        session.edits.print_and_forget((session.show.current, preset.definition.look))


def save_preset(session: Session, path: Path) -> None:
    session.changes.finish()
    if path in session.scene.documents:
        raise InputError(f"{path.name} is a part of this scene, which cannot hold itself; change the name")
    if is_a_show(path):
        raise InputError(f"{path.name} is a show, and a preset holds only one scene; change the name")
    session.edits.save(session.scene_key, session.scene, path)
    session.renderer.player.name_scene(path)
