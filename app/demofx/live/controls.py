"""A control for each kind of parameter. Each returns the new value, or None if it was left alone."""

from collections.abc import Sequence
from functools import singledispatch
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from demofx.core.colours import PALETTES, Rgb
from demofx.core.params import (
    Choice,
    Colour,
    File,
    Image,
    Integer,
    Number,
    Palette,
    Param,
    Switch,
    Trigger,
    Vector,
    is_text,
)
from demofx.core.paths import BUILT_IN_TEXTURES
from demofx.effects.built_in import BUILT_IN

_typed: dict[int, str] = {}  # what is in the text field that has the focus


def text_field(label: str, text: str, hint: str = "") -> str | None:
    """The text, once it is entered or the field is left."""
    key = imgui.get_id(label)
    edited, now = imgui.input_text_with_hint(
        label, hint, _typed.get(key, text), imgui.InputTextFlags_.auto_select_all
    )
    if edited:
        _typed[key] = now
    return None if imgui.is_item_active() else _typed.pop(key, None)


def picker(label: str, shown: str, options: Sequence[str], flags: int = 0) -> int | None:
    """The index of the option that was chosen."""
    chosen = None
    if imgui.begin_combo(label, shown, flags | imgui.ComboFlags_.height_large):
        for index, option in enumerate(options):
            if imgui.selectable(f"{option}##{index}", option == shown)[0]:
                chosen = index
        imgui.end_combo()
    return chosen


@singledispatch
def control(param: Param, value: Any, width: float) -> object:
    raise NotImplementedError(param.kind)


@control.register
def _number(param: Number, value: float, width: float) -> object:
    field_width = 3.6 * imgui.get_font_size()
    imgui.set_next_item_width(width - field_width - imgui.get_style().item_spacing.x)
    flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
    if param.low == Number.low or param.high == Number.high:  # no range to lay a slider along
        moved, dragged = imgui.drag_float(
            "##drag", value, max(abs(value), 1) / 200, format="drag", flags=flags
        )
    else:
        wide = param.low > 0 and param.high >= 10 * param.low and not isinstance(param, Integer)
        flags |= imgui.SliderFlags_.logarithmic if wide else 0
        moved, dragged = imgui.slider_float("##slider", value, param.low, param.high, "##%.6f", flags)
    imgui.same_line()
    imgui.set_next_item_width(field_width)
    typed = text_field("##typed", f"{value:.4g}")
    return param.clamp(float(f"{dragged:.4g}")) if moved else typed


@control.register
def _switch(param: Switch, value: bool, width: float) -> object:
    clicked, on = imgui.checkbox("##switch", value)
    return on if clicked else None


@control.register
def _trigger(param: Trigger, value: bool, width: float) -> object:
    return imgui.button("Fire", imgui.ImVec2(width, 0)) or None


@control.register
def _choice(param: Choice, value: str | int, width: float) -> object:
    labels = param.labels or [str(option) for option in param.options]
    imgui.set_next_item_width(width)
    index = picker("##choice", labels[param.options.index(value)], labels)
    return None if index is None else param.options[index]


@control.register
def _vector(param: Vector, value: Any, width: float) -> object:
    changed = None
    imgui.begin_group()
    for axis, (low, high) in enumerate(zip(param.low, param.high, strict=True)):
        imgui.push_id(axis)
        if (number := control(Number(param.name, 0, "", low, high), value[axis], width)) is not None:
            changed = [*value[:axis], number, *value[axis + 1 :]]
        imgui.pop_id()
    imgui.end_group()
    return changed


def _swatch(label: str, colour: Rgb, flags: int) -> list[float] | None:
    edit = imgui.color_edit4 if len(colour) == 4 else imgui.color_edit3
    edited, new = edit(label, list(colour), flags | imgui.ColorEditFlags_.alpha_bar)
    return [round(min(max(new[index], 0), 1) * 255) / 255 for index in range(len(colour))] if edited else None


@control.register
def _colour(param: Colour, value: Any, width: float) -> object:
    imgui.set_next_item_width(width)
    return _swatch("##colour", value, imgui.ColorEditFlags_.display_hex)


@control.register
def _palette(param: Palette, value: Any, width: float) -> object:
    changed: object = None
    imgui.begin_group()
    imgui.set_next_item_width(width)
    name = param.plain(value)
    if (index := picker("##named", name if isinstance(name, str) else "custom", list(PALETTES))) is not None:
        changed = list(PALETTES)[index]
    side, gap = imgui.get_frame_height(), imgui.get_font_size() / 8
    per_row = max(1, int((width + gap) / (side + gap)))
    for index in range(len(value) + 2):
        if index % per_row:
            imgui.same_line(spacing=gap)
        if index < len(value):
            if stop := _swatch(f"##stop{index}", value[index], imgui.ColorEditFlags_.no_inputs):
                changed = [*value[:index], stop, *value[index + 1 :]]
        elif index == len(value):
            if imgui.button("+", imgui.ImVec2(side, side)):
                changed = [*value, value[-1]]
        elif imgui.button("-", imgui.ImVec2(side, side)):
            changed = value[:-1]
    imgui.end_group()
    return changed


@control.register
def _file(param: File, value: str, width: float) -> object:
    imgui.set_next_item_width(width)
    return text_field("##file", Path(value).name, "a path")


@control.register
def _image(param: Image, value: str, width: float) -> object:
    names = [*BUILT_IN_TEXTURES, *BUILT_IN, *param.keywords]
    imgui.set_next_item_width(width - imgui.get_frame_height())
    typed = text_field("##file", value if is_text(value) else Path(value).name, "a path, or text:WORDS")
    imgui.same_line(spacing=0)
    index = picker(
        "##built-in", value, names, imgui.ComboFlags_.no_preview | imgui.ComboFlags_.popup_align_left
    )
    return typed if index is None else names[index]
