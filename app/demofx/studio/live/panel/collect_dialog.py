"""Lists the files that collecting a show would copy, before any is copied."""

from imgui_bundle import ImVec2, imgui

from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import ACCENT, DRIVEN, button, em, note

_TITLE = "Collect these files?"


def collect_dialog(context: Context) -> None:
    saver, window = context.performance.saver, imgui.get_io().display_size
    if saver.question and not imgui.is_popup_open(_TITLE):
        imgui.open_popup(_TITLE)
    imgui.set_next_window_size(ImVec2(min(em(44), window.x), min(em(24), window.y)))
    imgui.set_next_window_pos(ImVec2(window.x / 2, window.y / 2), pivot=ImVec2(0.5, 0.5))
    if not imgui.begin_popup_modal(_TITLE, flags=imgui.WindowFlags_.no_resize)[0]:
        return
    if question := saver.question:
        note(f"They are from outside {question.path.parent}. Whoever gets that folder will have them too.")
        imgui.begin_child(
            "files",
            ImVec2(0, -imgui.get_frame_height_with_spacing()),
            window_flags=imgui.WindowFlags_.horizontal_scrollbar,
        )
        for problem in dict.fromkeys(question.problems):
            note(f"Left out: {problem}", DRIVEN)
        (clipper := imgui.ListClipper()).begin(len(question.outside))
        while clipper.step():
            for file in question.outside[clipper.display_start : clipper.display_end]:
                imgui.text(legible(str(file)))
        imgui.end_child()
        if button("Copy them and save", lit=ACCENT):
            context.actions.later(saver.answer, True)
        imgui.same_line()
        if button("Save without them"):
            context.actions.later(saver.answer, False)
        imgui.same_line()
        if button("Cancel") or imgui.is_key_pressed(imgui.Key.escape):
            saver.question = None
    else:
        imgui.close_current_popup()
    imgui.end_popup()
