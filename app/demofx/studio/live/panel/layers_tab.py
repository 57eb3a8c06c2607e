"""A scene's layers and filters, and the show's own layers: adding, ordering, switching off and removing."""

from functools import partial

from imgui_bundle import imgui

from demofx.core.clock import SECOND
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_FILTERS
from demofx.core.references import COVER, TEXT_PREFIX, TITLE
from demofx.studio.live.panel.browser import adding_button
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_picker import BROWSE
from demofx.studio.live.panel.parameters import Rows
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import button, gap, label, note, picker, room
from demofx.studio.show.layers import CROSS_FADE, FILTERS, LAYERS, PLACEMENT
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import Setting
from demofx.studio.show.show_params import PREFIX, SHOW_LAYERS

_TITLE = {"reveal": (0, 3), "leave": (8, 11)}  # the seconds between which each goes from 0 to 1

Listed = tuple[str, Scene, bool]  # a layer's address with a dot, its scene, and whether its rows are open


def _title_picker(context: Context, prefix: str) -> None:
    """Draws the menu whose one choice brings a layer on from now, holds it, and takes it off."""
    label("as a title", "It comes on now, holds for five seconds, and goes")
    if (
        index := picker("##title", "Choose a transition...", ways := [*BUILT_IN_EFFECTS, CROSS_FADE])
    ) is not None:
        player, is_on_air = context.session.air.player, context.editor.is_on_air
        now = (player.position if prefix.startswith(PREFIX) else player.scene_position * is_on_air) / SECOND
        values: dict[str, object] = {"transition": ways[index]}
        for name, (begins, ends) in _TITLE.items():
            values[name] = Setting(keyframes=[[round(now + begins, 2), 0], [round(now + ends, 2), 1]])
        context.run("set", {f"{prefix}{PLACEMENT}.{name}": value for name, value in values.items()})


def _entry(context: Context, stack: str, name: str, part: Scene) -> Listed:
    prefix, side = f"{PREFIX if stack == SHOW_LAYERS else ''}{name}.", imgui.get_frame_height()
    with context.learnable(switch := f"{prefix}{PLACEMENT}.on"):
        if (toggled := imgui.checkbox("##on", context.editor.value_of(switch)[0]))[0]:
            context.set(switch, toggled[1])
    imgui.same_line()
    right = imgui.get_cursor_pos_x() + room() - 3 * side - 2 * gap()
    is_open = imgui.collapsing_header(legible(name), imgui.TreeNodeFlags_.allow_overlap)
    imgui.same_line()
    imgui.set_cursor_pos_x(right)
    for direction, places in ((imgui.Dir.up, -1), (imgui.Dir.down, 1)):
        if imgui.arrow_button(str(direction.name), direction):
            context.run("move_layer", stack, name, places)
        imgui.same_line()
    if button("×", side, tooltip="Remove it"):
        context.run("move_layer", stack, name, None)
    if is_open:
        if stack != FILTERS:
            _title_picker(context, prefix)
        Rows(context).of_part(part, prefix)
    return prefix, part, is_open


def _stack(context: Context, stack: str, heading: str, hint: str) -> list[Listed]:
    imgui.separator_text(heading)
    imgui.push_id(stack)
    (owner, param), listed = context.editor.show.find(stack), []
    for entry in owner.stacks[param.name]:
        imgui.push_id(entry.name)
        listed.append(_entry(context, stack, entry.name, owner.parts[entry.name]))
        imgui.pop_id()
    if not listed:
        note(hint)
    add = partial(context.run, "add_layer", stack, slot_id=context.editor.slot_id)
    imgui.set_next_item_width(-1)
    if stack != FILTERS:
        adding_button(
            context,
            "Add a layer",
            room(),
            add,
            {"Text": f"{TEXT_PREFIX}LIVE", "The track's title": TITLE, "Its cover": COVER},
        )
    elif (index := picker("##add", "Add a filter", filters := [*BUILT_IN_FILTERS, BROWSE])) is not None:
        context.files.ask("Add a filter", add) if filters[index] == BROWSE else add(filters[index])
    imgui.pop_id()
    return listed


def layers_tab(context: Context) -> list[Listed]:
    """Gives the layers that are in the picture."""
    own = _stack(
        context, LAYERS, "Layers, the lowest first", "Lay a logo, text, a video or an effect over this scene."
    )
    _stack(context, FILTERS, "Filters, in order", "A filter works on the whole scene, layers and all.")
    hint = "A logo or lyrics here run on through each change of scene."
    return own + _stack(context, SHOW_LAYERS, "The show's layers, over every scene", hint)
