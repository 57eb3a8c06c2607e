"""A control for each kind of parameter. Each returns the new value, or None if it was left alone."""

from functools import singledispatch
from pathlib import Path
from typing import Any, NamedTuple

from imgui_bundle import ImVec2, imgui

from demofx.core.effect.colours import PALETTES, Rgb, Stops
from demofx.core.effect.params import (
    Choice,
    Colour,
    File,
    Image,
    Number,
    Numbers,
    Palette,
    Param,
    Switch,
    Trigger,
    Vector,
    Words,
)
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_TEXTURES, NOTHING
from demofx.core.references import CAMERA, COVER, is_literal
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_picker import BROWSE
from demofx.studio.live.panel.thumbnails import texture_thumbnail
from demofx.studio.live.panel.widgets import (
    ACCENT,
    DRIVEN,
    button,
    em,
    fill,
    gap,
    grid,
    picker,
    strip,
    text_field,
    tile,
)
from demofx.studio.show.artists_colours import ArtistsColours
from demofx.studio.show.faders import axes_of, has_ends, span_of
from demofx.studio.show.show_params import SHOW_SCHEMA


class Field(NamedTuple):
    context: Context
    address: str
    value: Any
    width: float
    live: Any = None  # what keys or a formula have made of it


@singledispatch
def control(param: Param, field: Field) -> object:
    raise NotImplementedError(param.kind)


def slider(param: Number, value: float, live: float | None = None) -> float | None:
    flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
    if not has_ends(param):
        text = "drag" if live is None else f"{live:.4g}"
        moved, dragged = imgui.drag_float("##drag", value, max(abs(value), 1) / 200, format=text, flags=flags)
        return param.clamp(float(f"{dragged:.4g}")) if moved else None
    span = span_of(param)
    moved, position = imgui.slider_float("##slider", span.position_of(value), 0, 1, "##%.6f", flags)
    if live is not None:
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        end = low.x + em(0.45) + span.position_of(live) * (high.x - low.x - em(0.9))
        fill(ImVec2(low.x + em(0.2), high.y - em(0.28)), ImVec2(end, high.y - em(0.08)), DRIVEN)
    return param.clamp(span.value_at(position)) if moved else None


def show_fader(context: Context, name: str, text: str, width: float) -> None:
    """A labelled fader for one of the show's own values. What follows it goes on the same line."""
    param, address, renderer = SHOW_SCHEMA.params[name], f"show.{name}", context.session.renderer
    assert isinstance(param, Number)
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(text)
    imgui.same_line()
    imgui.push_id(name)
    with context.learnable(address):
        imgui.set_next_item_width(width)
        live = renderer.live(address) if name in context.session.show.parameters.motions else None
        if (moved := slider(param, renderer.in_force(address), live)) is not None:
            context.set(address, moved)
        imgui.set_item_tooltip(param.help)
    imgui.pop_id()
    imgui.same_line()


@control.register
def _number(param: Number, field: Field) -> object:
    with field.context.learnable(field.address):
        imgui.set_next_item_width(field.width - em(3.4) - gap())
        dragged = slider(param, field.value, field.live)
        imgui.same_line()
        imgui.set_next_item_width(em(3.4))
        typed = text_field("##typed", f"{field.value:.{4 if abs(field.value) < 100 else 6}g}")
    return typed if dragged is None else dragged


@control.register
def _switch(param: Switch, field: Field) -> object:
    with field.context.learnable(field.address):
        clicked, on = imgui.checkbox("##switch", field.value)
    return on if clicked else None


@control.register
def _trigger(param: Trigger, field: Field) -> object:
    with field.context.learnable(field.address):
        return imgui.button("Fire", ImVec2(field.width, 0)) or None


@control.register
def _choice(param: Choice, field: Field) -> object:
    labels = param.labels or [str(option) for option in param.options]
    with field.context.learnable(field.address):
        imgui.set_next_item_width(field.width)
        index = picker("##choice", labels[param.options.index(field.value)], labels)
    return None if index is None else param.options[index]


@control.register
def _vector(param: Vector, field: Field) -> object:
    changed, value = None, field.value
    for index, axis in enumerate(axes_of(param)):
        imgui.push_id(index)
        live = field.live and field.live[index]
        number = control(
            axis, field._replace(address=f"{field.address}/{index}", value=value[index], live=live)
        )
        if number is not None:
            changed = [*value[:index], number, *value[index + 1 :]]
        imgui.pop_id()
    return changed


def _swatch(name: str, colour: Rgb, flags: int) -> list[float] | None:
    edit = imgui.color_edit4 if len(colour) == 4 else imgui.color_edit3
    edited, new = edit(name, list(colour), flags | imgui.ColorEditFlags_.alpha_bar)
    if edited and len(colour) == 4 and colour[3] == new[3] == 0:  # the new colour would not show
        new[3] = 1
    return [round(min(max(new[index], 0), 1) * 255) / 255 for index in range(len(colour))] if edited else None


@control.register
def _colour(param: Colour, field: Field) -> object:
    imgui.set_next_item_width(field.width)
    return _swatch("##colour", field.live or field.value, imgui.ColorEditFlags_.display_hex)


def _palette_menu(param: Palette, value: Stops) -> object:
    """The palette's own colours, and then every named one."""
    changed: object = None
    side = imgui.get_frame_height()
    for index, _ in grid(range(len(value) + 2), side):
        if index < len(value):
            if stop := _swatch(f"##stop{index}", value[index], imgui.ColorEditFlags_.no_inputs):
                changed = [*value[:index], stop, *value[index + 1 :]]
        elif index == len(value):
            changed = [*value, value[-1]] if button("+", side, tooltip="Add a colour") else changed
        elif button("-", side, tooltip="Remove the last colour"):
            changed = value[:-1]
    for name in PALETTES:
        if imgui.selectable(
            name,
            param.plain(value) == name,
            imgui.SelectableFlags_.no_auto_close_popups,
            ImVec2(em(17), em(1.2)),
        )[0]:
            changed = name
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        strip(param.parse(name), low + ImVec2(em(5.5), em(0.15)), high - ImVec2(em(0.2), em(0.15)))
    return changed


@control.register
def _palette(param: Palette, field: Field) -> object:
    with field.context.learnable(field.address):
        if imgui.button("##palette", ImVec2(field.width, 0)):
            imgui.open_popup("palettes")
    inset, value = ImVec2(em(0.15), em(0.15)), field.live or field.value
    stops = field.context.session.signals.palette if isinstance(value, str) else value
    low, high = imgui.get_item_rect_min() + inset, imgui.get_item_rect_max() - inset
    if stops:
        strip(stops * 2 if len(stops) == 1 else stops, low, high)
    else:
        imgui.get_window_draw_list().add_text(low + inset, imgui.get_color_u32(imgui.Col_.text), str(value))
    if not imgui.begin_popup("palettes"):
        return None
    changed: object = _other_sources(field) if isinstance(param, ArtistsColours) else None
    changed = _palette_menu(param, stops or param.parse("#ff3d9a")) or changed
    imgui.end_popup()
    return changed


def _other_sources(field: Field) -> str | None:
    """The row of what the show's palette can be besides colours."""
    chosen = None
    for text, value in (("None", NOTHING), ("The track's cover", COVER)):
        chosen = value if button(text, lit=ACCENT if field.value == value else None) else chosen
        imgui.same_line()
    if button("An image..."):
        _browse(field)
        imgui.close_current_popup()
    return chosen


def _name_field(field: Field, hint: str, spare: float) -> str | None:
    imgui.set_next_item_width(field.width - spare)
    return text_field("##file", field.value if is_literal(field.value) else Path(field.value).name, hint)


def _browse(field: Field) -> None:
    context, slot_id = field.context, field.context.editor.slot_id
    context.files.ask(
        f"Choose the {field.address}", lambda path: context.run("set", {field.address: path}, slot_id=slot_id)
    )


@control.register
def _file(param: File, field: Field) -> object:
    typed = _name_field(field._replace(value=param.text(field.value)), "a path", imgui.get_frame_height())
    imgui.same_line(spacing=0)
    flags = imgui.ComboFlags_.no_preview | imgui.ComboFlags_.popup_align_left
    if (index := picker("##built-in", str(field.value), [BROWSE, *param.words], flags)) == 0:
        _browse(field)
    return param.words[index - 1] if index else typed


@control.register
def _image(param: Image, field: Field) -> object:
    def picture_of(name: str) -> int | None:
        thumbnails = field.context.thumbnails
        return (
            thumbnails.of_source(name)
            if name in BUILT_IN_EFFECTS
            else thumbnails.of_file(texture_thumbnail(name))
        )

    names, size = (
        [*param.keywords, *BUILT_IN_TEXTURES, *BUILT_IN_EFFECTS],
        ImVec2(em(2.5), imgui.get_frame_height()),
    )
    texture = picture_of(field.value) if field.value in names else None
    if (
        tile("##pictures", texture, size, None, "Choose a picture")
        if texture
        else button("...##pictures", size.x, tooltip="Choose a picture")
    ):
        imgui.open_popup("pictures")
    imgui.same_line()
    chosen = _name_field(field, "a path, or text:WORDS", size.x + gap())
    imgui.set_next_window_size(ImVec2(em(30), 0))
    if imgui.begin_popup("pictures"):
        if button("A file..."):
            _browse(field)
            imgui.close_current_popup()
        imgui.same_line()
        chosen = CAMERA if button("The camera") else chosen
        for name, width in grid(names, em(5.2)):
            chosen = (
                name
                if tile(name, picture_of(name), width, ACCENT if name == field.value else None)
                else chosen
            )
        imgui.end_popup()
    return chosen


@control.register
def _typed(param: Words | Numbers, field: Field) -> object:
    imgui.set_next_item_width(field.width)
    return text_field("##words", param.text(field.value))
