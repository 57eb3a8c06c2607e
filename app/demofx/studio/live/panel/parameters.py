"""A scene's parameters, in rows under headings."""

from imgui_bundle import imgui

from demofx.core.effect.definition import SHADER_SLIDERS, Definition
from demofx.core.effect.params import Number, Param
from demofx.core.references import is_text
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.controls import Field, control
from demofx.studio.live.panel.modulation_menu import modulation_menu
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import ACCENT, DRIVEN, button, gap, label, picker
from demofx.studio.opening.library import presets_of
from demofx.studio.show.layers import PLACEMENT
from demofx.studio.show.names import CAPTION_SUFFIXES
from demofx.studio.show.scene import Scene, ValueSet
from demofx.studio.show.setting import NO_FORMULA, STILL, Setting

_PLACE = ("position", "size")


def places_itself(layer: Scene) -> bool:
    """Text has its own position and size, which keep it sharp. The layer's are left out unless in use."""
    placement, effect = layer.placement, layer.definition.effect
    if not placement or not (is_text(effect) or effect.lower().endswith(CAPTION_SUFFIXES)):
        return False
    defaults = placement.schema.defaults
    return all(placement.values[name] == defaults[name] and name not in placement.motions for name in _PLACE)


def _groups(definition: Definition) -> dict[str, list[Param]]:
    groups = {
        heading: [definition.params[name] for name in names if name in definition.params]
        for heading, names in definition.groups.items()
    }
    return groups or {"Parameters": list(definition.declared)}


def row(context: Context, address: str, scene: ValueSet, param: Param) -> None:
    value, default = context.session.renderer.in_force(address), scene.schema.defaults[param.name]
    motion, side = scene.motions.get(param.name, STILL), imgui.get_frame_height()
    live = context.session.renderer.live(address)
    is_moved = motion != STILL or live != value
    about = f"{address}: {param.help}\n{param.allowed_text()}".strip()
    about += f"\n= {motion.formula.text}" if motion.formula else ""
    imgui.push_id(address)
    colour = DRIVEN if motion != STILL else ACCENT if value != default else None
    width = label(param.name.replace("_", " "), about, colour) - 2 * side - gap()
    right = imgui.get_cursor_pos_x() + width + gap()
    imgui.begin_group()
    changed = control(param, Field(context, address, value, width, live if is_moved else None))
    imgui.end_group()
    if isinstance(param, Number):
        imgui.same_line()
        if button(
            "~", side, DRIVEN if motion != STILL else None, "Make it follow the sound, the beat or a wave"
        ):
            imgui.open_popup("modulation")
        if imgui.begin_popup("modulation"):
            changed = modulation_menu(param, scene.values[param.name], motion) or changed
            imgui.end_popup()
    if value != default or motion != STILL:
        imgui.same_line()
        imgui.set_cursor_pos_x(right + side)
        imgui.push_style_color(imgui.Col_.button, 0)
        if button("×", side, tooltip=f"Reset to {param.text(default)}"):
            changed = Setting(default, formula=NO_FORMULA if isinstance(param, Number) else None)
        imgui.pop_style_color()
    imgui.pop_id()
    if changed is not None:
        context.set(address, changed)


def _rows(context: Context, scene: ValueSet, params: list[Param], prefix: str) -> None:
    for param in params:
        row(context, prefix + param.name, scene, param)
        part = scene.parts.get(param.name)
        if part and part.definition.declared and imgui.tree_node(f"inside {param.name}##{prefix}"):
            imgui.unindent()
            part_parameters(context, part, f"{prefix}{param.name}.")
            imgui.separator()
            imgui.indent()
            imgui.tree_pop()


def scene_parameters(context: Context, scene: Scene) -> None:
    for index, (heading, params) in enumerate(_groups(scene.definition).items()):
        is_open = not index or heading == SHADER_SLIDERS  # so that a new slider is seen at once
        if params and imgui.collapsing_header(
            legible(heading), imgui.TreeNodeFlags_.default_open if is_open else 0
        ):
            _rows(context, scene, params, "")


def part_parameters(context: Context, part: Scene, prefix: str) -> None:
    """Draws the parameters of a layer, a filter, or the effect in an image. `prefix` ends with a dot."""
    if placement := part.placement:
        hidden = _PLACE if places_itself(part) else ()
        shown = [param for param in placement.schema.declared[1:] if param.name not in hidden]
        _rows(context, placement, shown, f"{prefix}{PLACEMENT}.")
        imgui.separator_text("its own values")
    if presets := list(presets_of(part.definition.effect)):
        label("preset")
        if (index := picker(f"##preset {prefix}", "choose...", presets)) is not None:
            context.set(f"{prefix}preset", presets[index])
    first, *others = _groups(part.definition).items()
    _rows(context, part, first[1], prefix)
    for heading, params in others:
        if imgui.tree_node(f"{legible(heading)}##{prefix}"):
            imgui.unindent()
            _rows(context, part, params, prefix)
            imgui.indent()
            imgui.tree_pop()
