"""The edits of one scene of the set: its values, layers, preset and seed, undoing them, and saving it."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from demofx.core.effect.params import Trigger, Values
from demofx.core.errors import InputError
from demofx.core.paths import StrPath, is_name
from demofx.core.references import COVER
from demofx.studio.files.editing import write_preset
from demofx.studio.files.preset import is_a_show
from demofx.studio.live.performing.document import SET, SHOW, Slot
from demofx.studio.live.performing.history import UndoStep
from demofx.studio.live.performing.opener import dated
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY, looks_of
from demofx.studio.opening.overrides import with_entry
from demofx.studio.presets import name_of, on_preset, preset_of
from demofx.studio.show.edits import PLAYED, edits_between
from demofx.studio.show.layers import FILTERS, PLACEMENT
from demofx.studio.show.scene import PRESET, Scene, parse_seed
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import PREFIX

_LOGO = {f"{PLACEMENT}.size": 0.35, f"{PLACEMENT}.on_top": True}  # how a still image arrives as a layer
_STILLS = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".avif", ".heic", ".gif", ".bmp", ".tif", ".tiff")


class Editor:
    """It holds a slot's id, so whatever comes on the air meanwhile, its edits go to that scene."""

    def __init__(self, session: Session, slot_id: int) -> None:
        self.session, self.slot_id = session, slot_id

    @property
    def slot(self) -> Slot:
        return self.session.slot(self.slot_id)

    @property
    def scene(self) -> Scene:
        return self.session.opener.scene_of(self.slot)

    @property
    def number(self) -> int:
        return self.session.document.numbers[self.slot.id]

    @property
    def is_on_air(self) -> bool:
        return self.slot_id == self.session.on_air.id

    @property
    def show(self) -> Show:
        """The scene and the show's parameters, in which to look addresses up."""
        return Show.of(self.scene, parameters=self.session.document.parameters)

    def value_of(self, address: str) -> tuple[Any, Any]:
        """The value that a control shows, and what keyframes and a formula make of it at this moment."""
        bus = self.session.air if address in PLAYED else self.session.bus_of(self.slot_id)
        if bus and (address in PLAYED or not bus.is_loading):
            with suppress(InputError):  # a layer that is only in the preview
                return bus.renderer.in_force(address), bus.renderer.live(address)
        holder, param = self.show.find(address)
        return holder.values[param.name], holder.values[param.name]

    def _commit(self, label: str, slot: Slot, edits: Values | None = None, gesture: Hashable = None) -> None:
        self.session.commit(label, slot.id, self.session.document.with_slot(slot), edits, gesture)

    def set(self, values: Values, label: str = "", gesture: Hashable = None) -> None:
        """Sets values by address: the scene's, the show's, or those that are only played."""
        session = self.session
        if played := {address: value for address, value in values.items() if address in PLAYED}:
            session.renderer.set(played)
            session.is_touched = True
        if len(played) == len(values):
            return
        if values.keys() == {PRESET.name} - self.scene.definition.params.keys():
            return self.choose_preset(PRESET.parse(values[PRESET.name]))
        before = self.show
        edits = before.with_full_addresses({at: value for at, value in values.items() if at not in played})
        after = before.changed(edits, LIBRARY)
        label, gesture = label or next(iter(edits)).removeprefix(PREFIX), gesture or tuple(edits)
        shows = {address: value for address, value in edits.items() if address.startswith(PREFIX)}
        own = {address: value for address, value in edits.items() if address not in shows}
        if edits_between(after.scene, before.scene):
            self._commit(label, replace(self.slot, scene=after.scene), own, gesture)
        if edits_between(after.parameters, before.parameters):
            # The fade and the transition are for the air, even beside a preview.
            is_off_air = not self.is_on_air and shows.keys().isdisjoint(
                {f"{PREFIX}fade", f"{PREFIX}transition"}
            )
            document = replace(session.document, parameters=after.parameters)
            session.commit(label, SHOW, document, shows, gesture, is_off_air=is_off_air)
        elif after.scene.values == before.scene.values and (bus := session.bus_of(self.slot_id)):
            events = {at: value for at, value in edits.items() if isinstance(after.find(at)[1], Trigger)}
            if events and not bus.is_loading:
                bus.renderer.set(events)

    def add_layer(self, stack: str, source: object, values: Values | None = None) -> None:
        """Adds a layer or a filter after those that there are, with some values of its own."""
        holder, param = self.show.find(stack)
        entries = with_entry(holder, param.name, source)
        is_a_logo = param.name != FILTERS and (
            source == COVER or (isinstance(source, Path) and source.suffix.lower() in _STILLS)
        )
        prefix = f"{stack.removesuffix(param.name)}{entries[-1].name}."
        own = {
            prefix + name: value for name, value in ((_LOGO if is_a_logo else {}) | (values or {})).items()
        }
        if entries[-1].name in self.slot.presets_parts and holder is self.scene:  # the name is the user's now
            self.session.amend(replace(self.slot, from_preset=self.slot.presets_parts - {entries[-1].name}))
        self.set({stack: entries} | own, f"adding {entries[-1].name}", gesture=object())

    def move_layer(self, stack: str, name: str, places: int | None) -> None:
        """Moves a layer or a filter up or down its stack. With None, it takes it off."""
        holder, param = self.show.find(stack)
        entries = list(holder.stacks[param.name])
        for at, entry in enumerate(holder.stacks[param.name]):
            if entry.name == name:
                del entries[at]
                if places is not None:
                    entries.insert(max(at + places, 0), entry)
        self.set({stack: tuple(entries)}, f"{'moving' if places else 'removing'} {name}", gesture=object())

    def _go_on_preset(self, label: str, preset: Scene) -> None:
        scene, brought = on_preset(self.scene, dated(preset), self.slot.presets_parts)
        twin = self.slot.other_look if scene.definition is self.scene.definition else None
        self._commit(label, replace(self.slot, scene=scene, from_preset=brought, other_look=twin))

    def choose_preset(self, preset: StrPath) -> None:
        """Takes one of its effect's presets by name, or any effect's by its file. The user's layers stay."""
        if isinstance(preset, str) and is_name(preset):
            scene = LIBRARY.find_preset(self.scene.definition.effect, preset).scene
        else:
            scene = LIBRARY.open_scene(str(preset))
        self._go_on_preset(f"the preset {name_of(scene)}", scene)

    def reset(self) -> None:
        self._go_on_preset("the reset", replace(preset_of(self.scene), file=self.scene.file))

    def reseed(self, seed: object) -> None:
        self._commit("the seed", replace(self.slot, scene=replace(self.scene, seed=parse_seed(seed))))

    def in_look(self, look: str) -> Slot:
        """The slot in another look, as that was left. A new one gets the layers that this one has."""
        slot, scene = self.slot, self.scene
        if not (other := slot.other_look):
            other = replace(
                LIBRARY.open_effect(scene.definition.effect, look), seed=scene.seed
            ).with_stacks_of(scene)
        return replace(slot, scene=other, other_look=scene, from_preset=slot.presets_parts)

    def switch_look(self) -> None:
        definition = self.scene.definition
        if not (others := [look for look in looks_of(definition.effect) if look != definition.look]):
            raise InputError(f"{Path(definition.effect).name} has no classic look")
        self._commit("classic or HD", self.in_look(others[0]))

    def next_step(self, direction: str) -> UndoStep | None:
        """What undo or redo would do."""
        return self.session.history.next_step(direction, (self.slot_id, SET, SHOW))

    def save_preset(self, path: Path) -> None:
        """Saves the scene, which is then on that preset. Before it replaces a file it asks, by raising."""
        session, slot, scene = self.session, self.slot, self.scene
        if path in scene.documents:
            raise InputError(
                f"{path.name} is a part of this scene, which cannot hold itself; change the name"
            )
        if is_a_show(path):
            raise InputError(f"{path.name} is a show, and a preset holds only one scene; change the name")
        session.overwrites.check((slot.id, scene.file), path)
        write_preset(path, scene, LIBRARY)
        session.overwrites.note_saved((slot.id, path), path)
        for other in session.document.slots:
            if other.scene and other.scene.file == path and other.id != slot.id:
                session.amend(replace(other, scene=replace(other.scene, file=None)))
        if scene.file != path:
            saved = replace(slot, scene=replace(scene, file=path), from_preset=slot.presets_parts)
            session.amend(saved)
        session.history.mark_saved({slot.id: session.history.versions.get(slot.id, 0)})
