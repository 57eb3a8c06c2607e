"""The scene's own effect: its presets, its parameters, and saving it."""

import time
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from imgui_bundle import imgui

from demofx.core.effect.definition import HD
from demofx.core.errors import InputError
from demofx.core.paths import SHADERS, Stamp, absolute_reference, stamp
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_field import FileField
from demofx.studio.live.panel.parameters import scene_parameters
from demofx.studio.live.panel.widgets import ACCENT, button, label, room, share_of_row, text_field, tile
from demofx.studio.live.performing.choosing import next_look, reseed
from demofx.studio.live.performing.editing import choose_preset, reset, save_preset
from demofx.studio.live.performing.session import Session
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX, looks_of, presets_of, toml_named
from demofx.studio.show.names import folder_holding, head_of_toml
from demofx.studio.show.scene import Scene

_TILES_A_ROW = 4
_MOST_FILES = 200  # that are looked at in one folder
_LOOK_AGAIN = 2  # seconds


def users_presets(effect: str, folders: set[Path]) -> list[Path]:
    found = []
    for folder in sorted(folders):
        for path in sorted(islice(folder.glob(f"[!.]*{PRESET_SUFFIX}"), _MOST_FILES)):
            with suppress(InputError):
                if absolute_reference(head_of_toml(path).get("effect"), folder) == effect:
                    found.append(path)
    return found


@lru_cache(maxsize=64)
def _scene_of(preset: Path, version: Stamp) -> Scene:
    return LIBRARY.open_scene(str(preset))


def _is_in_use(preset: Path, scene: Scene) -> bool:
    with suppress(InputError, OSError):
        saved = _scene_of(preset, stamp(preset))
        changes = saved.own_changes_from if folder_holding(preset) else saved.changes_from
        return saved.definition.look == scene.definition.look and not changes(scene)
    return False


class LookTab:
    def __init__(self, context: Context) -> None:
        self._context, self._session, self._later = context, context.session, context.actions.later
        self._file = FileField("look.toml", "Save preset")
        self._listed: tuple[object, list[Path]] = None, []
        self._matched: tuple[Scene | None, Path | None] = None, None

    def draw(self, context: Context) -> None:
        self._context, self._session = context, context.session
        self._presets()
        self._saving()
        scene_parameters(self._context, self._session.scene)
        if imgui.collapsing_header("Seed and look"):
            self._seed_and_look()

    def _presets(self) -> None:
        scene = self._session.scene
        effect, built_in = scene.definition.effect, list(presets_of(scene.definition.effect).values())
        if (moment := (effect, scene.file, time.perf_counter() // _LOOK_AGAIN)) != self._listed[0]:
            own = users_presets(effect, {working_folder(), *([scene.file.parent] if scene.file else [])})
            self._listed = moment, list(dict.fromkeys([*built_in, *own]))
        if scene is not self._matched[0]:
            same = (path for path in reversed(self._listed[1]) if _is_in_use(path, scene))
            self._matched = scene, next(same, None)
        width = share_of_row(_TILES_A_ROW)
        for index, path in enumerate(self._listed[1]):
            if index % _TILES_A_ROW:
                imgui.same_line()
            imgui.push_id(index)
            border = ACCENT if path == self._matched[1] else None
            if tile(path.stem, self._context.thumbnails.of_source(str(path)), width, border):
                self._later(choose_preset, self._session, path)
            imgui.pop_id()

    def _saving(self) -> None:
        file = self._session.scene.file
        is_own_preset = file and file.name.endswith(PRESET_SUFFIX) and not file.is_relative_to(SHADERS)
        if self._file.draw(file if is_own_preset else None, self._session.edits, spare=4.2):
            self._later(self._save, self._session)
        imgui.same_line()
        if button("Reset", room(), tooltip="Every parameter goes to its default"):
            self._later(reset, self._session)

    def _save(self, session: Session) -> None:
        save_preset(session, toml_named(self._file.name))

    def _seed_and_look(self) -> None:
        scene = self._session.scene
        imgui.set_next_item_width(0.6 * label("seed"))
        if (typed := text_field("##seed", str(scene.seed or 0))) is not None:
            self._later(reseed, self._session, typed)
        imgui.same_line()
        if button("Next", room()):
            self._later(reseed, self._session, (scene.seed or 0) + 1)
        if len(looks_of(scene.definition.effect)) > 1:
            label("classic", "The published 8-bit look")
            if imgui.checkbox("##classic", scene.definition.look != HD)[0]:
                self._later(next_look, self._session)
