"""A scene's parameters, in rows under headings."""

from contextlib import suppress

from imgui_bundle import imgui

from demofx.core.effect.definition import SHADER_SLIDERS, Definition
from demofx.core.effect.params import Number, Param
from demofx.core.errors import InputError
from demofx.core.references import ARTIST, TITLE, is_text
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.controls import Field, control
from demofx.studio.live.panel.modulation_menu import modulation_menu
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import ACCENT, DRIVEN, em, gap, label, picker, quiet_button
from demofx.studio.opening.library import presets_of
from demofx.studio.presets import preset_of
from demofx.studio.show.layers import PLACEMENT
from demofx.studio.show.names import CAPTION_SUFFIXES
from demofx.studio.show.scene import Scene, ValueSet, is_same
from demofx.studio.show.setting import STILL, Motion, whole

_PLACE = ("position", "size")
_BUTTON_WIDTH = 3.3  # of "Follow" and "Lock", in font sizes


def places_itself(layer: Scene) -> bool:
    """Text has its own position and size, which keep it sharp. The layer's are left out unless in use."""
    placement, effect = layer.placement, layer.definition.effect
    if not placement or not (
        is_text(effect) or effect in (TITLE, ARTIST) or effect.lower().endswith(CAPTION_SUFFIXES)
    ):
        return False
    defaults = placement.schema.defaults
    return all(placement.values[name] == defaults[name] and name not in placement.motions for name in _PLACE)


def _groups(definition: Definition) -> dict[str, list[Param]]:
    groups = {
        heading: [definition.params[name] for name in names if name in definition.params]
        for heading, names in definition.groups.items()
    }
    return groups or {"Parameters": list(definition.declared)}


class Rows:
    """Draws rows for one frame. Given the names that Variations has `locked`, each row has a lock."""

    def __init__(self, context: Context, locked: set[str] | None = None) -> None:
        self._context, self._locked, self._preset = context, locked, preset_of(context.editor.scene)

    def _as_preset(self, address: str, holder: ValueSet, param: Param) -> tuple[object, Motion]:
        """What the scene's preset has at an address; or the default, in a layer that the preset lacks."""
        with suppress(InputError):
            if address.partition(".")[0] in (*self._preset.values, *self._preset.parts):
                own, same = self._preset.find(address)
                if same == param:
                    return own.values[param.name], own.motions.get(param.name, STILL)
        return holder.schema.defaults[param.name], STILL

    def row(self, address: str, holder: ValueSet, param: Param) -> None:
        context, side = self._context, imgui.get_frame_height()
        (value, live), motion = context.editor.value_of(address), holder.motions.get(param.name, STILL)
        usual, usual_motion = self._as_preset(address, holder, param)
        is_changed = motion != usual_motion or not (
            motion.keyframes or is_same(holder.values[param.name], usual)
        )
        about = f"{param.help}\n{address}: {param.allowed_text()}".strip().removesuffix(":")
        about += f"\n= {motion.formula.text}" if motion.formula else ""
        imgui.push_id(address)
        width = label(param.name.replace("_", " "), about, ACCENT if is_changed else None) - side - gap()
        right = imgui.get_cursor_pos_x() + width + gap()
        has_lock = self._locked is not None and "." not in address
        width -= (em(_BUTTON_WIDTH) + gap()) * (has_lock or isinstance(param, Number))
        imgui.begin_group()
        changed = control(
            param, Field(context, address, value, width, live if motion != STILL or live != value else None)
        )
        imgui.end_group()
        imgui.same_line()
        imgui.set_cursor_pos_x(right - em(_BUTTON_WIDTH) - gap())
        if self._locked is not None and has_lock:
            if quiet_button(
                "Lock",
                em(_BUTTON_WIDTH),
                ACCENT if address in self._locked else None,
                "Variations leave it as it is",
            ):
                self._locked ^= {address}
        elif isinstance(param, Number):
            if quiet_button(
                "Follow",
                em(_BUTTON_WIDTH),
                DRIVEN if motion != STILL else None,
                "Make it move with the music, the beat or a wave",
            ):
                imgui.open_popup("follow")
            if imgui.begin_popup("follow"):
                changed = modulation_menu(param, holder.values[param.name], motion) or changed
                imgui.end_popup()
        else:
            imgui.dummy((0, 0))
        if is_changed:
            imgui.same_line()
            imgui.set_cursor_pos_x(right)
            if quiet_button("×", side, tooltip=f"Back to {param.text(usual)}"):
                changed = whole(param, usual, usual_motion)
        imgui.pop_id()
        if changed is not None:
            context.set(address, changed)

    def _rows(self, holder: ValueSet, params: list[Param], prefix: str) -> None:
        for param in params:
            self.row(prefix + param.name, holder, param)
            part = holder.parts.get(param.name)
            if part and part.definition.declared and imgui.tree_node(f"inside {param.name}##{prefix}"):
                imgui.unindent()
                self.of_part(part, f"{prefix}{param.name}.")
                imgui.separator()
                imgui.indent()
                imgui.tree_pop()

    def of_scene(self) -> None:
        scene = self._context.editor.scene
        for index, (heading, params) in enumerate(_groups(scene.definition).items()):
            is_open = not index or heading == SHADER_SLIDERS  # so that a new slider is seen at once
            if params and imgui.collapsing_header(
                legible(heading), imgui.TreeNodeFlags_.default_open if is_open else 0
            ):
                self._rows(scene, params, "")

    def of_part(self, part: Scene, prefix: str) -> None:
        """Draws the parameters of a layer, a filter, or the effect in an image. `prefix` ends with a dot."""
        if placement := part.placement:
            hidden = _PLACE if places_itself(part) else ()
            shown = [param for param in placement.schema.declared[1:] if param.name not in hidden]
            self._rows(placement, shown, f"{prefix}{PLACEMENT}.")
            if part.definition.declared:
                imgui.separator_text("Its own parameters")
        if presets := list(presets_of(part.definition.effect)):
            label("preset")
            if (index := picker(f"##preset {prefix}", "Choose...", presets)) is not None:
                self._context.set(f"{prefix}preset", presets[index])
        first, *others = _groups(part.definition).items()
        self._rows(part, first[1], prefix)
        for heading, params in others:
            if imgui.tree_node(f"{legible(heading)}##{prefix}"):
                imgui.unindent()
                self._rows(part, params, prefix)
                imgui.indent()
                imgui.tree_pop()
