"""The panel. It is built from the parameter declarations and knows no particular effect."""

from functools import cache
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from demofx.core.clock import SECOND
from demofx.core.look import HD
from demofx.core.params import Param
from demofx.core.paths import absolute, built_in_presets
from demofx.core.scene import Scene
from demofx.effects.built_in import BUILT_IN
from demofx.gl.context import renderer_name
from demofx.library import LIBRARY
from demofx.live.actions import Actions
from demofx.live.controls import control, picker, text_field
from demofx.live.gui import ACCENT, ALARM
from demofx.live.inspector import Inspector
from demofx.live.osc import OscListener
from demofx.live.session import Session
from demofx.live.view import View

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


@cache
def _presets_of(effect: str) -> dict[str, Scene]:
    return {name: LIBRARY.find_preset(effect, name).scene for name in built_in_presets(effect)}


def _preset_picker(scene: Scene) -> str | None:
    presets = _presets_of(scene.look.effect)
    in_use = (name for name, one in presets.items() if one.look is scene.look and not one.changes_from(scene))
    _label("preset")
    index = picker("##preset", next(in_use, "custom" if scene.tweaks else "none"), list(presets))
    return None if index is None else list(presets)[index]


class Panel:
    """Every action goes through `actions.attempt`, which turns a refusal into a message."""

    def __init__(self, session: Session, view: View, actions: Actions, osc: OscListener | None) -> None:
        self._session, self._view, self._actions, self._osc = session, view, actions, osc
        self._inspector = Inspector(session.renderer.ctx)
        self._file_name = "look.toml"
        self.width = 0.0  # window units

    def draw(self) -> None:
        size = imgui.get_io().display_size
        self.width = min(_WIDTH * imgui.get_font_size(), size.x)
        imgui.set_next_window_pos(ImVec2(0, 0))
        imgui.set_next_window_size(ImVec2(self.width, size.y))
        flags = imgui.WindowFlags_
        imgui.begin("panel", flags=flags.no_title_bar | flags.no_resize | flags.no_move)
        refusal = self._osc.refusal if self._osc else ""
        footer = imgui.calc_text_size(refusal, wrap_width=imgui.get_content_region_avail().x).y
        imgui.begin_child("controls", ImVec2(0, -footer - imgui.get_style().item_spacing.y if refusal else 0))
        self._status()
        self._pickers()
        self._transport()
        self._saving()
        if imgui.collapsing_header("Parameters", imgui.TreeNodeFlags_.default_open):
            self._parameters(self._session.scene)
            if _buttons("Reset all"):
                self._actions.attempt(self._session.reset)
        if imgui.collapsing_header("Buffers and tables"):
            self._inspector.draw(self._session.renderer)
        if imgui.collapsing_header("Keys"):
            for name, key in self._actions.keys.items():
                _label(name, lit=True)
                imgui.text(key.meaning)
        imgui.end_child()
        if refusal:  # at the foot, so that it never moves a control
            imgui.text_wrapped(refusal)
        imgui.end()

    def _status(self) -> None:
        renderer = self._session.renderer
        imgui.text_colored(*((ALARM, "recording") if self._session.recorder else (ACCENT, "demofx")))
        imgui.same_line()
        scale = f" at {renderer.scale:.0%}" if renderer.scale != 1 else ""
        scale += ", draft" * (renderer.quality == "draft")
        size = "{} × {}".format(*renderer.size)
        imgui.text(
            f"{size}{scale}   {1000 * self._view.frame_seconds:.1f} ms   {renderer.time / SECOND:.1f} s"
        )
        for line in (renderer_name(renderer.ctx), *([self._osc.status] if self._osc else [])):
            imgui.text_disabled(line)  # never wrapped, so that the controls below stay where they are
            imgui.set_item_tooltip(line)
        imgui.separator()

    def _pickers(self) -> None:
        session, attempt = self._session, self._actions.attempt
        effects = session.effects
        _label("effect")
        names = [Path(name).name for name in effects]
        if (index := picker("##effect", Path(session.scene.look.effect).name, names)) is not None:
            attempt(session.switch, effects[index])
        scene = session.scene
        if looks := {"HD" if name == HD else name: name for name in BUILT_IN.get(scene.look.effect, ())}:
            _label("look")
            shown = next(label for label, name in looks.items() if name == scene.look.name)
            if (index := picker("##look", shown, list(looks))) is not None:
                attempt(session.switch, scene.look.effect, list(looks.values())[index])
            if preset := _preset_picker(scene):
                attempt(session.choose_preset, preset)
        width = _label("seed")
        imgui.set_next_item_width(0.6 * width)
        if (typed := text_field("##seed", str(scene.seed or 0))) is not None:
            attempt(session.reseed, typed)
        imgui.same_line()
        if _buttons("Next"):
            attempt(session.reseed, (scene.seed or 0) + 1)

    def _transport(self) -> None:
        session = self._session
        actions = {
            "Play###pause" if session.paused else "Pause###pause": self._actions.toggle_pause,
            "Step": session.step,
            "Restart": session.restart,
            "Stop###take" if session.recorder else "Record###take": self._actions.toggle_take,
        }
        if pressed := _buttons(*actions):
            self._actions.attempt(actions[pressed])

    def _saving(self) -> None:
        imgui.set_next_item_width(0.62 * imgui.get_content_region_avail().x)
        edited, self._file_name = imgui.input_text("##file", self._file_name)
        if edited:
            self._session.asked_to_replace = None
        imgui.same_line()
        if _buttons("Replace it?###save" if self._session.asked_to_replace else "Save preset###save"):
            self._actions.attempt(self._save)

    def _save(self) -> None:
        name = self._file_name.strip()
        self._session.save(absolute(name if name.lower().endswith(".toml") else f"{name}.toml"))

    def _parameters(self, scene: Scene, prefix: str = "") -> None:
        for param in scene.look.declared:
            imgui.push_id(param.name)
            self._parameter(prefix + param.name, scene, param)
            part = scene.parts.get(param.name)
            if part and part.look.declared and imgui.tree_node(f"inside {param.name}"):
                imgui.unindent()
                if part.look.effect in BUILT_IN and (preset := _preset_picker(part)):
                    self._actions.attempt(self._session.set, {f"{prefix}{param.name}.preset": preset})
                self._parameters(part, f"{prefix}{param.name}.")
                imgui.separator()
                imgui.indent()
                imgui.tree_pop()
            imgui.pop_id()

    def _parameter(self, address: str, scene: Scene, param: Param) -> None:
        value, default, side = (
            scene.values[param.name],
            scene.look.defaults[param.name],
            imgui.get_frame_height(),
        )
        about = f"{address}: {param.help}\n{param.allowed_text()}".strip()
        width = (
            _label(param.name.replace("_", " "), about, value != default)
            - side
            - imgui.get_style().item_spacing.x
        )
        right = imgui.get_cursor_pos_x() + width + imgui.get_style().item_spacing.x
        imgui.begin_group()
        changed = control(param, value, width)
        imgui.end_group()
        if not imgui.is_item_active():
            imgui.set_item_tooltip(about)
        if value != default:
            imgui.same_line(right)
            if imgui.button("×", ImVec2(side, side)):
                changed = default
            imgui.set_item_tooltip(f"Reset to {param.text(default)}")
        if changed is not None:
            self._actions.attempt(self._session.set, {address: changed})

    def close(self) -> None:
        self._inspector.release()
