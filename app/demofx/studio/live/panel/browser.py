"""The one browser of pictures: every preset and built-in scene, and the user's own."""

import time
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from demofx.core.paths import BUILT_IN_EFFECTS, SHADERS
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.widgets import ACCENT, button, em, grid, note, tile
from demofx.studio.live.user_folders import presets_folder, working_folder
from demofx.studio.opening.library import PRESET_SUFFIX, presets_of
from demofx.studio.presets import preset_file
from demofx.studio.show.layers import LAYERS
from demofx.studio.show.names import BUILT_IN_SCENES, folder_holding, head_of_toml, natural_order, scene_name

_MOST_FILES = 200  # that are looked at in one folder
_LOOK_AGAIN = 2  # seconds
_TILE_WIDTH = 5.2  # at least, in font sizes


@lru_cache(maxsize=1)
def _sections(effect: str, beside: Path | None, moment: object) -> dict[str, dict[Path, str]]:
    """Presets with their names, by heading. The user's own are looked for in their folder, in the working
    folder, and `beside` the scene's preset.
    """
    folders = {presets_folder(), working_folder(), *filter(None, [beside])}
    files = (path for folder in folders for path in islice(folder.glob(f"[!.]*{PRESET_SUFFIX}"), _MOST_FILES))
    own = {path for path in files if head_of_toml(path).keys() & {"effect", "file"}} | {
        *presets_of(effect).values()
    }
    own = {path for path in own if not path.is_relative_to(SHADERS)}
    sections = {"Yours": sorted(own, key=lambda path: natural_order(path.name))}
    for name in BUILT_IN_EFFECTS:
        scenes = (path for path in BUILT_IN_SCENES.values() if head_of_toml(path).get("effect") == name)
        sections[name.title()] = [*presets_of(name).values(), *scenes]
    return {heading: {path: _name(path) for path in paths} for heading, paths in sections.items()}


def _name(path: Path) -> str:
    folder = folder_holding(path)
    return folder.name if folder and path.stem == "default" else scene_name(str(path))


def browser(
    context: Context, choose: Callable[[Path], None], search: str = "", scrolls: bool = False
) -> None:
    """Draws the presets whose names or headings hold `search`. With `scrolls` it goes to the scene's own."""
    scene = context.editor.scene
    chosen = preset_file(scene) or presets_of(scene.definition.effect).get("default")
    moment = time.perf_counter() // _LOOK_AGAIN, chosen
    count, sections = 0, _sections(scene.definition.effect, chosen and chosen.parent, moment)
    scrolls &= bool(preset_file(scene)) or not sections["Yours"]  # those at the top would be out of sight
    for heading, names in sections.items():
        if paths := [path for path, name in names.items() if search.lower() in f"{heading} {name}".lower()]:
            imgui.separator_text(heading)
            if scrolls and chosen in paths:
                imgui.set_scroll_here_y(0)
        for path, width in grid(paths, em(_TILE_WIDTH)):
            count += 1
            texture = (
                context.thumbnails.of_source(str(path))
                if imgui.is_rect_visible(ImVec2(width, width))
                else None
            )
            imgui.push_id(str(path))
            if tile(names[path], texture, width, ACCENT if path == chosen else None, "Right-click for more"):
                choose(path)
            if imgui.begin_popup_context_item("more"):
                if imgui.selectable("Add as a scene", False)[0]:
                    context.run("add_scene", path)
                if imgui.selectable("Add as a layer", False)[0]:
                    context.run("add_layer", LAYERS, str(path))
                imgui.end_popup()
            imgui.pop_id()
    if not count:
        note("No preset has that in its name.")


def adding_button(
    context: Context, text: str, width: float, add: Callable[[object], None], others: dict[str, object]
) -> None:
    """A button that opens the browser. Beside it are a file of any kind, and `others` by their labels."""

    def chosen(source: object) -> None:
        add(source)
        imgui.close_current_popup()

    if button(text, width):
        imgui.open_popup(text)
    window = imgui.get_io().display_size
    imgui.set_next_window_size(ImVec2(min(em(37), window.x), min(em(32), window.y)))
    if imgui.begin_popup(text):
        if button("A file...", tooltip="An image, a video, a shader or a preset"):
            context.files.ask(text, add)
            imgui.close_current_popup()
        for name, source in others.items():
            imgui.same_line()
            if button(name):
                chosen(source)
        imgui.begin_child("presets")
        browser(
            context,
            lambda path: chosen(
                _name(path) if path.is_relative_to(SHADERS) and path.stem == "default" else str(path)
            ),
        )
        imgui.end_child()
        imgui.end_popup()
