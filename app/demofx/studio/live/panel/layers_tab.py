"""A scene's layers and filters, and the show's own layers: adding, ordering, switching off and removing."""

from functools import partial

from imgui_bundle import imgui

from demofx.core.clock import SECOND
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_FILTERS
from demofx.core.references import TEXT_PREFIX
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_picker import BROWSE
from demofx.studio.live.panel.parameters import part_parameters
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import button, gap, label, note, picker, room
from demofx.studio.live.performing.editing import add_entry, move_entry
from demofx.studio.show.layers import CROSS_FADE, FILTERS, LAYERS, PLACEMENT, Entry
from demofx.studio.show.scene import Scene, ValueSet
from demofx.studio.show.setting import Setting
from demofx.studio.show.show_params import PREFIX, SHOW_LAYERS

_TEXT = "text"
_TITLE = (0, 0), (3, 1), (8, 1), (11, 0)  # seconds, and how far it is revealed
_ON_OFFER = {LAYERS: [*BUILT_IN_EFFECTS, _TEXT, BROWSE], FILTERS: [*BUILT_IN_FILTERS, BROWSE]}

Listed = tuple[Context, str, Scene, bool]  # with its address and a dot, and whether it is open


def _owner(context: Context, stack: str) -> tuple[ValueSet, str]:
    """The scene or the show's parameters, and its own name for a stack."""
    owner, param = context.session.show.find(stack)
    return owner, param.name


def _add(context: Context, stack: str, source: object) -> None:
    context.actions.later(add_entry, context.session, stack, source)


def _title_picker(context: Context, prefix: str) -> None:
    """Draws the menu whose one choice brings a layer on from now, holds it, and takes it off."""
    label("as a title", "It comes on now, holds for five seconds, and goes")
    if (index := picker("##title", "come and go by...", ways := [*BUILT_IN_EFFECTS, CROSS_FADE])) is not None:
        player = context.session.renderer.player
        now = (player.position if prefix.startswith(PREFIX) else player.scene_position) / SECOND
        keys = Setting(keyframes=[[round(now + after, 2), share] for after, share in _TITLE])
        values = {f"{prefix}{PLACEMENT}.transition": ways[index], f"{prefix}{PLACEMENT}.reveal": keys}
        context.actions.later(context.session.set, values)


def _entry(context: Context, stack: str, entry: Entry) -> Listed:
    (scene, name), side = _owner(context, stack), imgui.get_frame_height()
    prefix = f"{stack.removesuffix(name)}{entry.name}."
    part, switch = scene.parts[entry.name], f"{prefix}{PLACEMENT}.on"
    with context.learnable(switch):
        if (toggled := imgui.checkbox("##on", context.session.renderer.in_force(switch)))[0]:
            context.set(switch, toggled[1])
    imgui.same_line()
    right = imgui.get_cursor_pos_x() + room() - 3 * side - 2 * gap()
    is_open = imgui.collapsing_header(legible(entry.name), imgui.TreeNodeFlags_.allow_overlap)
    imgui.same_line()
    imgui.set_cursor_pos_x(right)
    for direction, places in ((imgui.Dir.up, -1), (imgui.Dir.down, 1)):
        if imgui.arrow_button(str(direction), direction):
            context.actions.later(move_entry, context.session, stack, entry.name, places)
        imgui.same_line()
    if button("×", side, tooltip="Remove it"):
        context.actions.later(move_entry, context.session, stack, entry.name, None)
    if is_open:
        if name == LAYERS:
            _title_picker(context, prefix)
        part_parameters(context, part, prefix)
    return context, prefix, part, is_open


def _stack(context: Context, stack: str, heading: str, kind: str, hint: str) -> list[Listed]:
    imgui.separator_text(heading)
    (owner, name), listed = _owner(context, stack), []
    for entry in (entries := owner.stacks[name]):
        imgui.push_id(f"{stack} {entry.name}")
        listed.append(_entry(context, stack, entry))
        imgui.pop_id()
    if not entries:
        note(hint)
    imgui.set_next_item_width(-1)
    if (chosen := picker(f"##add {stack}", f"Add a {kind}", _ON_OFFER[name])) is not None:
        if (source := _ON_OFFER[name][chosen]) == BROWSE:
            context.files.ask(f"Choose a {kind}", partial(_add, context, stack))
        else:
            _add(context, stack, f"{TEXT_PREFIX}LIVE" if source == _TEXT else source)
    return listed


def layers_tab(context: Context, on_air: Context) -> list[Listed]:
    """Gives the layers that are in the picture."""
    own = _stack(
        context,
        LAYERS,
        "Layers, the lowest first",
        "layer",
        "Lay an effect, a logo, a video or text over this one.",
    )
    _stack(
        context, FILTERS, "Filters, in order", "filter", "A filter works on the whole scene, layers and all."
    )
    hint = "A logo or lyrics here run on through each change of scene."
    shows = _stack(on_air, SHOW_LAYERS, "Over every scene", "layer", hint)
    return own + shows if context is on_air else own
