"""The menu that writes a formula from a source, an amount and a smoothing."""

import re
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from demofx.core.effect.params import Number
from demofx.studio.live.panel.widgets import button, em, label, note, picker, room, text_field
from demofx.studio.show.faders import span_of
from demofx.studio.show.setting import NO_FORMULA, Motion, Setting

SOURCES = {
    "kick drum": "kick",
    "bass": "bass",
    "middle": "mid",
    "treble": "high",
    "loudness": "level",
    "snare": "mid_hit",
    "hi-hat": "high_hit",
    "each beat": "pulse",
    "swell, over a bar": "sine(bar)",
    "ramp, over a bar": "saw(bar)",
    "energy of the section": "energy",
    "every other beat": "square(beat / 2)",
    "slow drift": "noise(t / 2)",
}
_WRITTEN = re.compile(r"value ([+-]) ([\d.e+-]+) \* (?:smooth\((.+), ([\d.]+)\)|(.+))")


class Recipe(NamedTuple):
    source: str
    amount: float
    smoothing: float = 0  # seconds

    @property
    def formula(self) -> str:
        source = f"smooth({self.source}, {self.smoothing:.2f})" if self.smoothing >= 0.005 else self.source
        return f"value {'-' if self.amount < 0 else '+'} {abs(self.amount):.3g} * {source}"


def recipe_of(formula: str) -> Recipe | None:
    """The menu's choices that give this formula, or None if the menu could not have written it."""
    found = _WRITTEN.fullmatch(formula)
    if not found or (source := found[3] or found[5]) not in SOURCES.values():
        return None
    try:
        return Recipe(source, float(found[1] + found[2]), float(found[4] or 0))
    except ValueError:
        return None


def modulation_menu(param: Number, base: float, motion: Motion) -> Setting | None:
    text, span = motion.formula.text if motion.formula else "", span_of(param)
    before = recipe = recipe_of(text)
    reach = span.high - span.low
    imgui.dummy(ImVec2(em(19), 0))
    label("follows")
    shown = next((name for name, source in SOURCES.items() if recipe and source == recipe.source), None)
    if (
        index := picker("##source", shown or ("a formula" if text else "nothing"), list(SOURCES))
    ) is not None:
        fresh = Recipe("", reach / 4 if span.position_of(base) < 0.8 else -reach / 4)
        recipe = (recipe or fresh)._replace(source=list(SOURCES.values())[index])
    shown_recipe = recipe or Recipe("", 0)
    imgui.begin_disabled(not recipe)  # no row comes later, or the menu could grow out of the window
    label("amount")
    moved, amount = imgui.slider_float("##amount", shown_recipe.amount, -reach, reach, "%.3g")
    label("smoothing")
    smoothed, seconds = imgui.slider_float("##smoothing", shown_recipe.smoothing, 0, 2, "%.2f s")
    imgui.end_disabled()
    recipe = Recipe(shown_recipe.source, amount, seconds) if moved or smoothed else recipe
    label("formula")
    typed = text_field("##formula", text, "value + 4 * bass")
    if motion.keyframes:
        note(f"{len(motion.keyframes)} keyframes move it. Moving its slider removes them.")
    imgui.begin_disabled(not text)
    if button("Stop following", room()):
        imgui.close_current_popup()
        typed = ""
    imgui.end_disabled()
    if typed is not None:
        return Setting(formula=typed.strip() or NO_FORMULA)
    return Setting(formula=recipe.formula) if recipe and recipe != before else None
