"""A control for each kind of parameter. Each returns the new value, or None if it was left alone."""

from functools import partial, singledispatch
from pathlib import Path
from typing import Any, NamedTuple

from imgui_bundle import ImVec2, imgui

from demofx.core.effect.colours import PALETTES, Rgb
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
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_TEXTURES
from demofx.core.references import CAMERA, is_literal
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_picker import BROWSE
from demofx.studio.live.panel.widgets import DRIVEN, em, fill, gap, picker, text_field
from demofx.studio.live.remote.faders import axes_of, has_ends, span_of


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
    return [round(min(max(new[index], 0), 1) * 255) / 255 for index in range(len(colour))] if edited else None


@control.register
def _colour(param: Colour, field: Field) -> object:
    imgui.set_next_item_width(field.width)
    return _swatch("##colour", field.live or field.value, imgui.ColorEditFlags_.display_hex)


@control.register
def _palette(param: Palette, field: Field) -> object:
    changed: object = None
    value, name = field.value, param.plain(field.value)
    with field.context.learnable(field.address):
        imgui.set_next_item_width(field.width)
        if (
            index := picker("##named", name if isinstance(name, str) else "custom", list(PALETTES))
        ) is not None:
            changed = list(PALETTES)[index]
    side, spacing = imgui.get_frame_height(), em(1 / 8)
    per_row = max(1, int((field.width + spacing) / (side + spacing)))
    for index in range(len(value) + 2):
        if index % per_row:
            imgui.same_line(spacing=spacing)
        if index < len(value):
            if stop := _swatch(f"##stop{index}", value[index], imgui.ColorEditFlags_.no_inputs):
                changed = [*value[:index], stop, *value[index + 1 :]]
        elif index == len(value):
            if imgui.button("+", ImVec2(side, side)):
                changed = [*value, value[-1]]
        elif imgui.button("-", ImVec2(side, side)):
            changed = value[:-1]
    return changed


def _named_or_browsed(field: Field, names: list[str], hint: str) -> object:
    imgui.set_next_item_width(field.width - imgui.get_frame_height())
    typed = text_field("##file", field.value if is_literal(field.value) else Path(field.value).name, hint)
    imgui.same_line(spacing=0)
    flags = imgui.ComboFlags_.no_preview | imgui.ComboFlags_.popup_align_left
    if (index := picker("##built-in", field.value, [BROWSE, *names], flags)) == 0:
        field.context.files.ask(f"Choose the {field.address}", partial(field.context.set, field.address))
    return names[index - 1] if index else typed


@control.register
def _file(param: File, field: Field) -> object:
    return _named_or_browsed(field._replace(value=param.text(field.value)), list(param.words), "a path")


@control.register
def _image(param: Image, field: Field) -> object:
    return _named_or_browsed(
        field, [*param.keywords, *BUILT_IN_TEXTURES, *BUILT_IN_EFFECTS, CAMERA], "a path, or text:WORDS"
    )


@control.register
def _typed(param: Words | Numbers, field: Field) -> object:
    imgui.set_next_item_width(field.width)
    return text_field("##words", param.text(field.value))
