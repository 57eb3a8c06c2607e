"""Small pictures of scenes, presets and textures. Built-in ones are files; another process draws others."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import moderngl
import PIL.Image

from demofx.core.paths import BUILT_IN_EFFECTS, TEXTURES, stamp
from demofx.studio.files.preset import scene_to_table
from demofx.studio.live.background.workers import (
    THUMBNAIL_PATIENCE,
    THUMBNAIL_SIZE,
    PolledWorker,
    Source,
    thumbnail,
)
from demofx.studio.live.performing.document import Slot
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.show.edits import is_as
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.scene import Scene
from demofx.studio.variations import Rgba

_MOST_KEPT = 400
_SETTLING = 0.7  # seconds for which a scene must be left alone before it is drawn again


def texture_thumbnail(name: str) -> Path:
    return TEXTURES / f"thumbnails/texture-{name}.webp"


@cache
def built_in_thumbnails() -> dict[str, Path]:
    """The thumbnails' files, by a source's name or path. scripts/make_docs.py draws them."""
    files = {source: name for name, path in BUILT_IN_SCENES.items() for source in (name, str(path))}
    for effect in BUILT_IN_EFFECTS:
        files |= {str(path): f"{effect}-{name}" for name, path in presets_of(effect).items()}
        files[effect] = f"{effect}-default"
    return {source: TEXTURES / f"thumbnails/{name}.webp" for source, name in files.items()}


@lru_cache(maxsize=_MOST_KEPT)
def _built_in_twin(scene: Scene) -> Path | None:
    """The file of a built-in thumbnail that shows just this scene."""
    file = built_in_thumbnails().get(scene.title)
    return file if file and is_as(replace(scene, seed=0), LIBRARY.open_scene(scene.title)) else None


class Thumbnails:
    """Each method gives a GL texture's number, or None while there is no picture yet."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._textures: dict[
            object, moderngl.Texture | None
        ] = {}  # None for one that failed; the oldest first
        self._worker = PolledWorker("drawing a thumbnail", THUMBNAIL_PATIENCE, low_priority=True)
        self._seen: dict[
            int, tuple[Scene, float, Scene | None]
        ] = {}  # by slot: its scene, since when, the last drawn
        self._settles_at = 0.0

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy or time.perf_counter() < self._settles_at + _SETTLING

    def _kept(self, key: object) -> int | None:
        if key in self._textures:
            self._textures[key] = self._textures.pop(key)
        return texture.glo if (texture := self._textures.get(key)) else None

    def _drawn(self, key: object, source: Source | Scene) -> int | None:
        if key not in self._textures and not self._worker.is_busy:
            source = scene_to_table(source, working_folder()) if isinstance(source, Scene) else source
            self._worker.ask(key, thumbnail, source)
        return self._kept(key)

    def of_file(self, file: Path) -> int | None:
        if file not in self._textures:
            self._textures[file] = None
            with suppress(OSError), PIL.Image.open(file) as image:  # an effect's own keywords have none
                self._textures[file] = self._ctx.texture(image.size, 4, image.convert("RGBA").tobytes())
        return self._kept(file)

    def of_pixels(self, pixels: Rgba) -> int | None:
        if (key := hash(pixels[::8, ::8].tobytes())) not in self._textures:
            self._textures[key] = self._ctx.texture(THUMBNAIL_SIZE, 4, pixels.tobytes())
        return self._kept(key)

    def of_source(self, source: str) -> int | None:
        file = built_in_thumbnails().get(source)
        return self.of_file(file) if file else self._drawn((source, stamp(Path(source))), source)

    def of_scene(self, scene: Scene) -> int | None:
        return self.of_file(file) if (file := _built_in_twin(scene)) else self._drawn(scene, scene)

    def of_slot(self, slot: Slot) -> int | None:
        """While its scene is being edited it keeps its last picture, unless it has gone to another preset."""
        if not (scene := slot.scene):
            return self.of_source(slot.source) if slot.source else None
        seen, since, drawn = self._seen.get(slot.id, (scene, 0, None))
        if seen is not scene:
            if drawn and is_as(scene, drawn):  # only its keyframes or its name have moved on
                return self.of_scene(drawn)
            since = self._settles_at = time.perf_counter()
        texture = (
            self.of_scene(scene) if _built_in_twin(scene) or time.perf_counter() > since + _SETTLING else None
        )
        self._seen[slot.id] = scene, since, scene if texture else drawn
        if not texture and drawn and drawn.title == scene.title:
            return self.of_scene(drawn)
        has_a_stand_in = scene.file and scene.title in built_in_thumbnails()  # a bare effect's would mislead
        return texture or (self.of_source(scene.title) if has_a_stand_in else None)

    def collect(self) -> None:
        """Takes in a finished thumbnail. Call it before the panel is drawn, since it may free a texture."""
        for key, pixels in self._worker.finished():
            self._textures[key] = pixels and self._ctx.texture(THUMBNAIL_SIZE, 4, pixels)
        while len(self._textures) > _MOST_KEPT:
            if oldest := self._textures.pop(next(iter(self._textures))):
                oldest.release()

    def close(self) -> None:
        self._worker.close()
        for texture in filter(None, self._textures.values()):
            texture.release()
