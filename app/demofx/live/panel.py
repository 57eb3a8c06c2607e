"""The panel. It is built from the parameter declarations and knows no particular effect."""

from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui

from demofx.clock import SECOND
from demofx.effects import BUILT_IN
from demofx.files import absolute
from demofx.gl.context import renderer_name
from demofx.live.controls import control, picker, text_field
from demofx.live.gui import ACCENT, ALARM
from demofx.live.inspector import Inspector
from demofx.params import Values
from demofx.preset import built_in_presets, read_preset

if TYPE_CHECKING:
    from demofx.live.app import App

_WIDTH, _LABEL_WIDTH = 24, 6.6  # in font sizes


def _label(text: str, tooltip: str = "", lit: bool = False) -> float:
    """Starts a row, and gives the width that is left for its control."""
    room = _LABEL_WIDTH * imgui.get_font_size()
    shown = text
    while imgui.calc_text_size(shown).x > room - imgui.get_font_size() / 2:
        shown = shown.removesuffix("...")[:-1] + "..."
    imgui.align_text_to_frame_padding()
    imgui.text_colored(ACCENT if lit else imgui.get_style_color_vec4(imgui.Col_.text), shown)
    if tooltip:
        imgui.set_item_tooltip(tooltip)
    imgui.same_line(room + imgui.get_style().window_padding.x)
    imgui.set_next_item_width(-1)
    return imgui.get_content_region_avail().x


def _buttons(*labels: str) -> str | None:
    """A row of equal buttons, and the one that was pressed."""
    gap = imgui.get_style().item_spacing.x
    width = (imgui.get_content_region_avail().x + gap) / len(labels) - gap
    pressed = None
    for index, label in enumerate(labels):
        if index:
            imgui.same_line()
        if imgui.button(label, ImVec2(width, 0)):
            pressed = label
    return pressed


class Panel:
    """Every action goes through `app.attempt`, which turns a refusal into a message."""

    def __init__(self, app: "App") -> None:
        self._app = app
        self._session = app.session
        self._inspector = Inspector(app.display.ctx)
        self._file_name = "look.toml"
        self._presets: dict[str, dict[str, Values]] = {}
        self.width = 0.0  # window units

    def draw(self) -> None:
        size = imgui.get_io().display_size
        self.width = min(_WIDTH * imgui.get_font_size(), size.x)
        imgui.set_next_window_pos(ImVec2(0, 0))
        imgui.set_next_window_size(ImVec2(self.width, size.y))
        flags = imgui.WindowFlags_
        imgui.begin("panel", flags=flags.no_title_bar | flags.no_resize | flags.no_move)
        refusal = self._app.osc.refusal if self._app.osc else ""
        footer = imgui.calc_text_size(refusal, wrap_width=imgui.get_content_region_avail().x).y
        imgui.begin_child("controls", ImVec2(0, -footer - imgui.get_style().item_spacing.y if refusal else 0))
        self._status()
        self._pickers()
        self._transport()
        self._saving()
        if imgui.collapsing_header("Parameters", imgui.TreeNodeFlags_.default_open):
            self._parameters()
        if imgui.collapsing_header("Buffers and tables"):
            self._inspector.draw(self._session.renderer)
        if imgui.collapsing_header("Keys"):
            for key in self._app.keys.values():
                _label(key.name, lit=True)
                imgui.text(key.meaning)
        imgui.end_child()
        if refusal:  # at the foot, so that it never moves a control
            imgui.text_wrapped(refusal)
        imgui.end()

    def _status(self) -> None:
        app, renderer = self._app, self._session.renderer
        imgui.text_colored(*((ALARM, "recording") if self._session.recorder else (ACCENT, "demofx")))
        imgui.same_line()
        scale = f" at {renderer.scale:.0%}" if renderer.scale != 1 else ""
        size = "{} × {}".format(*renderer.size)
        imgui.text(f"{size}{scale}   {1000 * app.view.frame_seconds:.1f} ms   {renderer.time / SECOND:.1f} s")
        for line in (renderer_name(renderer.ctx), *([app.osc.status] if app.osc else [])):
            imgui.text_disabled(line)  # never wrapped, so that the controls below stay where they are
            imgui.set_item_tooltip(line)
        imgui.separator()

    def _preset_in_use(self) -> str:
        effect = self._session.scene.effect
        if effect not in self._presets:
            self._presets[effect] = {
                name: read_preset(path).params for name, path in built_in_presets(effect).items()
            }
        look, tweaks = self._session.renderer.look, self._session.snapshot.params
        presets = {} if self._session.scene.classic else self._presets[effect]
        matching = (name for name, values in presets.items() if look.tweaks(values) == tweaks)
        return next(matching, "custom" if tweaks else "none")

    def _pickers(self) -> None:
        session, attempt = self._session, self._app.attempt
        effects = session.effects
        _label("effect")
        if (
            index := picker(
                "##effect", Path(session.scene.effect).name, [Path(name).name for name in effects]
            )
        ) is not None:
            attempt(session.switch, effects[index])
        scene = session.scene
        if scene.effect in BUILT_IN:
            looks, presets = ("HD", "classic"), list(built_in_presets(scene.effect))
            _label("look")
            if (index := picker("##look", looks[scene.classic], looks)) is not None:
                attempt(session.switch, scene.effect, bool(index))
            _label("preset")
            if (index := picker("##preset", self._preset_in_use(), presets)) is not None:
                attempt(session.choose_preset, presets[index])
        width = _label("seed")
        imgui.set_next_item_width(0.6 * width)
        if (typed := text_field("##seed", str(scene.seed))) is not None:
            attempt(session.reseed, typed)
        imgui.same_line()
        if _buttons("Next"):
            attempt(session.reseed, scene.seed + 1)

    def _transport(self) -> None:
        app, session = self._app, self._session
        actions = {
            "Play###pause" if session.paused else "Pause###pause": app.toggle_pause,
            "Step": session.step,
            "Restart": session.restart,
            "Stop###take" if session.recorder else "Record###take": app.toggle_take,
        }
        if pressed := _buttons(*actions):
            app.attempt(actions[pressed])

    def _saving(self) -> None:
        imgui.set_next_item_width(0.62 * imgui.get_content_region_avail().x)
        edited, self._file_name = imgui.input_text("##file", self._file_name)
        if edited:
            self._session.asked_to_replace = None
        imgui.same_line()
        if _buttons("Replace it?###save" if self._session.asked_to_replace else "Save preset###save"):
            self._app.attempt(self._save)

    def _save(self) -> None:
        name = self._file_name.strip()
        self._session.save(absolute(name if name.lower().endswith(".toml") else f"{name}.toml"))

    def _parameters(self) -> None:
        session = self._session
        look, values = session.renderer.look, session.renderer.values
        defaults, side = look.defaults(), imgui.get_frame_height()
        for param in look.declared:
            imgui.push_id(param.name)
            tweaked = values[param.name] != defaults[param.name]
            about = f"{param.name}: {param.help}\n{param.allowed_text()}".strip()
            width = (
                _label(param.name.replace("_", " "), about, tweaked) - side - imgui.get_style().item_spacing.x
            )
            right = imgui.get_cursor_pos_x() + width + imgui.get_style().item_spacing.x
            imgui.begin_group()
            changed = control(param, values[param.name], width)
            imgui.end_group()
            if not imgui.is_item_active():
                imgui.set_item_tooltip(about)
            if tweaked:
                imgui.same_line(right)
                if imgui.button("×", ImVec2(side, side)):
                    changed = defaults[param.name]
                imgui.set_item_tooltip(f"Reset to {param.text(defaults[param.name])}")
            imgui.pop_id()
            if changed is not None:
                self._app.attempt(session.set, {param.name: changed})
        if _buttons("Reset all"):
            self._app.attempt(session.reset)

    def release(self) -> None:
        self._inspector.release()
