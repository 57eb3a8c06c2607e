"""Runs demofx, and after each frame writes where its widgets are to the file in $WIDGETS, by their names.

A name is the path of windows, lists and ids that leads to the widget, such as "column/Look/speed/slider".
"""

import json
import os
from pathlib import Path

from imgui_bundle import imgui

from demofx.studio.cli.main import main

FILE = Path(os.environ["WIDGETS"])
WIDGETS = (
    *("button", "invisible_button", "arrow_button", "checkbox", "selectable", "collapsing_header"),
    *("slider_float", "slider_int", "drag_float", "input_text", "input_text_with_hint", "text"),
)
path, found, frames = [], {}, 0


def word(label):
    shown, _, hidden = str(label).partition("##")
    return " ".join(shown.split()) or hidden.strip("#")


def note(label, low, high):
    is_seen = imgui.is_rect_visible((low.x, (low.y + high.y) / 2), (high.x, (low.y + high.y) / 2 + 1))
    found["/".join([*path, word(label)])] = {
        "box": [low.x, low.y, high.x, high.y],
        "is_seen": is_seen,
        "is_hovered": imgui.is_mouse_hovering_rect(low, high, False),
    }


def wrap(name, after):
    original = getattr(imgui, name)

    def wrapped(*arguments, **options):
        result = original(*arguments, **options)
        after(arguments[0] if arguments else None, result)
        return result

    setattr(imgui, name, wrapped)


def note_item(label, *_):
    note(label, imgui.get_item_rect_min(), imgui.get_item_rect_max())


def note_combo(label, is_open):
    if is_open:  # the last item is then in its list
        path.append(word(label))
    else:
        note_item(label)


def write(*_):
    global frames
    frames += 1
    is_idle = not len(imgui.get_current_context().input_events_queue)
    FILE.with_suffix(".new").write_text(json.dumps({"frame": frames, "is_idle": is_idle, "widgets": found}))
    FILE.with_suffix(".new").replace(FILE)
    found.clear()


for widget in (*WIDGETS, "begin_tab_item"):
    wrap(widget, note_item)
for opener in ("begin", "begin_child", "push_id"):
    wrap(opener, lambda label, *_: path.append(word(label)))
for opener in ("begin_popup", "begin_popup_context_item", "begin_popup_modal"):
    wrap(
        opener,
        lambda label, result, *_: (
            (result[0] if isinstance(result, tuple) else result) and path.append(word(label))
        ),
    )
for closer in ("end", "end_child", "pop_id", "end_popup", "end_combo"):
    wrap(closer, lambda *_: path.pop())
wrap("begin_combo", note_combo)
wrap("render", write)
main()
