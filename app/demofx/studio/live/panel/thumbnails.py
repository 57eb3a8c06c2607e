"""Small pictures of scenes and presets. The built-in ones are files; another process draws the rest."""

import time
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import moderngl
import PIL.Image

from demofx.core.errors import DemofxError
from demofx.core.paths import BUILT_IN_EFFECTS, PRESETS, SHADERS, TEXTURES
from demofx.studio.files.preset import scene_to_table
from demofx.studio.live.background.workers import THUMBNAIL_SIZE, Source, Worker, thumbnail
from demofx.studio.live.performing.bank import Slot
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.scene import Scene

_MOST_KEPT = 400
_PATIENCE = 60  # seconds; a shader may hang or crash its driver


@cache
def built_in_thumbnails() -> dict[str, Path]:
    """The thumbnails' files, by a source's name or path. scripts/make_docs.py draws them."""
    files = {str(path): name for name, path in BUILT_IN_SCENES.items()} | {
        name: name for name in BUILT_IN_SCENES
    }
    for effect in BUILT_IN_EFFECTS:
        files |= {str(path): f"{effect}-{name}" for name, path in presets_of(effect).items()} | {
            effect: f"{effect}-default"
        }
    return {source: TEXTURES / f"thumbnails/{name}.webp" for source, name in files.items()}


@lru_cache(maxsize=_MOST_KEPT)
def _is_as_built_in(scene: Scene, source: str) -> bool:
    original = LIBRARY.open_scene(source)
    return scene.definition is original.definition and not scene.changes_from(original)


class Thumbnails:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._textures: dict[object, moderngl.Texture | None] = {}  # None for one that failed
        self._worker = Worker("drawing a thumbnail", low_priority=True)
        self._job: tuple[object, Future[bytes | DemofxError], float] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._job)

    def _texture(self, key: object, source: Source | Scene) -> int | None:
        if key not in self._textures and not self._job:
            source = scene_to_table(source, working_folder()) if isinstance(source, Scene) else source
            self._job = key, self._worker.start(thumbnail, source), time.perf_counter()
        texture = self._textures.get(key)
        return texture.glo if texture else None

    def of_source(self, source: str) -> int | None:
        if file := built_in_thumbnails().get(source):
            if not (texture := self._textures.get(file)):
                with PIL.Image.open(file) as image:
                    texture = self._textures[file] = self._ctx.texture(
                        image.size, 4, image.convert("RGBA").tobytes()
                    )
            return int(texture.glo)
        modified = 0.0
        with suppress(OSError):
            modified = Path(source).stat().st_mtime
        return self._texture((source, modified), source)

    def of_slot(self, slot: Slot, scene: Scene | None) -> int | None:
        if not scene:
            return self.of_source(slot.source) if slot.source else None
        kin = (
            scene.file,
            SHADERS / scene.definition.effect / PRESETS / f"{slot.name}.toml",
            scene.definition.effect,
        )
        like = next((str(other) for other in kin if str(other) in built_in_thumbnails()), None)
        if like and _is_as_built_in(scene, like):
            return self.of_source(like)
        # A new preset or layer gets a new picture. A slider does not, or they would never be done.
        settings = (value for value in scene.values.values() if isinstance(value, str))
        key = (
            scene.definition.effect,
            scene.definition.look,
            scene.file,
            id(slot),
            repr(scene.values.get("palette")),
            *settings,
            *scene.parts,
        )
        return self._texture(key, scene) or (self.of_source(like) if like else None)

    def collect(self) -> None:
        """Takes in finished thumbnails. Call it before the panel is drawn, since it may free a texture."""
        if not self._job:
            return
        key, result, began = self._job
        if result.done():
            self._job, self._textures[key] = None, None
            if isinstance(pixels := result.result(), bytes):
                self._textures[key] = self._ctx.texture(THUMBNAIL_SIZE, 4, pixels)
        elif time.perf_counter() > began + _PATIENCE:
            self._textures[key] = None
            self._stop()
        if len(self._textures) > _MOST_KEPT and (oldest := self._textures.pop(next(iter(self._textures)))):
            oldest.release()

    def _stop(self) -> None:
        self._worker.stop()
        self._job = None

    def close(self) -> None:
        self._stop()
        for texture in filter(None, self._textures.values()):
            texture.release()
