"""From what a user names to a scene. This is where the host meets its leaves, and each loads when needed."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from demofx.core import limits
from demofx.core.errors import InputError, unknown, warn_once
from demofx.core.layers import FILTER_INPUT, FILTERS, LAYERS, PLACEMENT, PLACEMENTS, Entry
from demofx.core.look import HD, Look
from demofx.core.params import is_pixels
from demofx.core.paths import (
    BUILT_IN_EFFECTS,
    BUILT_IN_FILTERS,
    BUILT_IN_SCENES,
    BUILT_IN_TEXTURES,
    MANIFEST,
    NOTHING,
    PRESETS,
    TRANSITIONS,
    StrPath,
    absolute,
    check_file,
    folder_of,
    is_effect_folder,
    is_name,
    locate,
)
from demofx.core.references import CAPTION_SUFFIXES, is_camera, is_code, is_literal, is_text
from demofx.core.scene import AnyValueSet, Scene, ValueSet, is_same
from demofx.core.show import Show
from demofx.effects.driver import Driver
from demofx.effects.nothing import NOTHING_LOOK
from demofx.importers.manifest.reader import MANIFESTS, read_folder

PRESET_SUFFIX, TAKE_SUFFIX = ".toml", ".jsonl"


def presets_of(effect: str) -> dict[str, Path]:
    """Those in its folder, by name, the default first."""
    paths = (folder / PRESETS).glob("[!.]*.toml") if (folder := folder_of(effect)) else ()
    ordered = sorted(paths, key=lambda path: (path.stem != "default", path.stem))
    return {path.stem.lower(): path for path in ordered}


def looks_of(effect: str) -> list[str]:
    folder = folder_of(effect)
    return [name for name, file in MANIFESTS.items() if name == HD or (folder and (folder / file).exists())]


def toml_named(typed: str) -> Path:
    """The file for a name that may lack its extension."""
    name = typed.strip()
    return absolute(name if name.lower().endswith(PRESET_SUFFIX) else name + PRESET_SUFFIX)


def is_document(path: Path) -> bool:
    """Whether a file opens as a scene, where any other is an image or a video."""
    if path.suffix.lower() in (PRESET_SUFFIX, TAKE_SUFFIX) or is_effect_folder(path):
        return True
    if path.suffix.lower() in (".svg", *CAPTION_SUFFIXES):  # their words may look like code
        return False
    from demofx.importers.sniffing import is_shader

    return is_shader(path)


class Library:
    def __init__(self, driver: type[Driver] | None = None, opened: StrPath | Show | None = None) -> None:
        """`driver` runs the folder that is `opened`, and any whose own driver is not installed."""
        self._driver, self._driven = driver, None if isinstance(opened, Show | None) else locate(opened)

    def find_look(self, effect: str, name: str = HD) -> Look:
        """`effect` is as `locate` gives it."""
        if effect == NOTHING and name == HD:
            return NOTHING_LOOK
        if is_code(effect) and name == HD:
            from demofx.importers.formats import look_of_code

            return look_of_code(effect)
        if is_name(effect) and effect not in (*BUILT_IN_EFFECTS, NOTHING):
            hint = f" (the folder {effect} has no {MANIFEST})" if Path(effect).is_dir() else ""
            raise InputError(f"{unknown('effect', effect, BUILT_IN_EFFECTS)}{hint}")
        if name not in looks_of(effect):
            if not (is_name(effect) or is_code(effect) or folder_of(effect)):
                check_file(Path(effect))
            raise InputError(f"{effect} has no {name} look")
        if folder := folder_of(effect):
            return read_folder(folder, name, self._driver, replaces=effect == self._driven and name == HD)
        if effect.endswith(".frag") and is_effect_folder(folder := Path(effect).parent):
            warn_once(f"{effect} is run on its own; for the effect that it is a pass of, open {folder}")
        from demofx.importers.formats import read_look

        return read_look(Path(effect))

    def open_effect(self, effect: str, look: str = HD, within: tuple[str, ...] = ()) -> Scene:
        return Scene.of(self.find_look(effect, look), self, within)

    def open_show(self, effect: StrPath, within: tuple[str, ...] = ()) -> Show:
        """An effect, a preset, a show, a take or a shader."""
        if is_code(effect):
            return Show.of(self.open_effect(str(effect), HD, within))
        path = Path(reference := str(BUILT_IN_SCENES.get(located := locate(effect), located)))
        chain = " -> ".join(Path(name).name for name in dict.fromkeys(within)) + f" -> {path.name}"
        if reference in within:
            raise InputError(f"an effect cannot feed or include itself, and this is a cycle: {chain}")
        if len(set(within)) > limits.EFFECT_DEPTH:
            raise InputError(f"effects nest past the limit of {limits.EFFECT_DEPTH}: {chain}")
        if not folder_of(reference) and path.is_dir():
            from demofx.importers.sniffing import project_file

            if is_effect_folder(path):
                raise InputError(f"{path} is a built-in name too; for your own effect, write ./{path}")
            if not project_file(absolute(path)):
                raise InputError(
                    f"{path} is a folder, which only the window opens; name a file in it, a show or a take"
                )
        if path.suffix.lower() == PRESET_SUFFIX and not folder_of(reference):
            from demofx.files.preset import read_preset

            return read_preset(path, self, within)
        if path.suffix.lower() == TAKE_SUFFIX:
            from demofx.files.take import read_take

            return read_take(path, self, within)
        return Show.of(self.open_effect(reference, HD, within))

    def open_scene(self, effect: str, within: tuple[str, ...] = ()) -> Scene:
        return self.as_one_scene(self.open_show(effect, within))

    def as_one_scene(self, show: Show) -> Scene:
        """A take, or a show with timed scenes or layers of its own, plays within it."""
        if show.is_one_scene:
            return show.scene
        from demofx.engine.playback import playback_look

        return Scene(playback_look(show, self), {}, file=show.file)

    def open_entry(self, stack: str, entry: Entry, within: tuple[str, ...]) -> Scene:
        source = entry.source
        if stack == LAYERS:  # an effect may well lie over itself
            scene = self.open_part(
                source, tuple(name for name in within if not folder_of(name)), is_a_layer=True
            )
        elif not isinstance(source, str) or is_name(source) or (is_literal(source) and not is_code(source)):
            if not isinstance(source, str) or source not in BUILT_IN_FILTERS:
                raise unknown("filter", source, BUILT_IN_FILTERS)
            scene = self.open_scene(str(BUILT_IN_FILTERS[source]), within)
        else:
            scene = self.open_scene(source, within)
        if stack == FILTERS:
            scene = self._fed(scene, f"a filter is an ISF file with an {FILTER_INPUT}", FILTER_INPUT)
        if entry.look != HD:
            scene = self.in_named_look(scene, entry.look)
        if PLACEMENT in {*scene.parts, *scene.look.reserved_names}:
            raise InputError(
                f"it has an image or a layer called {PLACEMENT}, which is a name that a layer needs"
            )
        seed = scene.seed if entry.seed is None else entry.seed
        return replace(scene, placement=ValueSet.at_defaults(PLACEMENTS[stack]), seed=seed, origin=None)

    def open_transition(self, path: str) -> Scene:
        meaning = "a transition is an ISF or gl-transitions file with startImage, endImage and progress"
        path = str(TRANSITIONS / path) if path in BUILT_IN_EFFECTS else path
        scene = self._fed(self.open_scene(path), meaning, "startImage", "endImage")
        if "progress" not in scene.values:
            raise InputError(f"{Path(path).name} has no progress; {meaning}")
        return scene

    def _fed(self, scene: Scene, meaning: str, *images: str) -> Scene:
        look = scene.look.feeding(*images)
        if len(look.fed) < len(images):
            raise InputError(f"{Path(scene.title).name} has no {images[len(look.fed)]}; {meaning}")
        return self.in_look(scene, look)

    def find_preset(self, effect: str, preset: StrPath) -> Show:
        """One of those in the effect's folder, or a preset file for it."""
        is_a_name = isinstance(preset, str) and is_name(preset)
        reference, known = str(preset).strip().lower() if is_a_name else locate(preset), presets_of(effect)
        if is_name(reference) and reference not in known:
            raise InputError(f"{unknown('preset', reference, known)} (one of your own needs its .toml)")
        show = self.open_show(known.get(reference, reference))
        if show.scene.look.effect != effect:
            raise InputError(f"{reference} is a preset of {show.scene.look.effect}, not of {effect}")
        return show

    def open_preset(self, look: Look, name: str) -> Scene:
        return self.in_look(self.find_preset(look.effect, name).scene, look)

    def in_look(self, scene: Scene, look: Look) -> Scene:
        """The scene in another look, with those of its tweaks that mean something there."""
        if look is scene.look:
            return scene
        other = Scene.of(look, self).changed_where_it_fits(scene.tweaks, self)
        return replace(
            other,
            seed=scene.seed,
            energy=scene.energy,
            file=scene.file,
            written_in=scene.written_in,
            strays=scene.strays,
        )

    def in_named_look(self, scene: Scene, name: str) -> Scene:
        effect = scene.look.effect
        if name == scene.look.name:
            return scene
        return self.in_look(scene, self.find_look(effect, name))

    def open_part(self, source: object, within: tuple[str, ...], is_a_layer: bool = False) -> Scene:
        if is_text(source):
            from demofx.sources.text import text_look

            return Scene.of(text_look(str(source)), self)
        if is_camera(source):
            from demofx.sources.camera import camera_look

            return Scene.of(camera_look(str(source)), self)
        if is_pixels(source):
            from demofx.sources.given import given_scene

            return given_scene(source)
        if isinstance(source, str):
            if source.lower().endswith(CAPTION_SUFFIXES) and not is_code(source):
                from demofx.sources.captions import captions_look

                return Scene.of(captions_look(Path(source), is_a_layer), self)
            if (
                source in BUILT_IN_EFFECTS
                or is_code(source)
                or (not is_name(source) and is_document(Path(source)))
            ):
                return self.open_scene(source, within).as_origin()
            if is_name(source) and source not in BUILT_IN_TEXTURES:
                error = unknown("built-in image", source, [*BUILT_IN_TEXTURES, *BUILT_IN_EFFECTS])
                raise InputError(f"{error} (a file needs its extension, and words begin with text:)")
            source = BUILT_IN_TEXTURES.get(source, Path(source))
        from demofx.sources.media_look import media_look

        return Scene(media_look(source), {})

    def reloaded(
        self, holder: AnyValueSet, saved: frozenset[Path], within: tuple[str, ...] = ()
    ) -> AnyValueSet:
        """With the shaders and inner presets among these files read again, and the user's tweaks kept."""
        inside, parts = (*within, holder.title) if isinstance(holder, Scene) else within, {}
        entries = {entry.name: (stack, entry) for stack, listed in holder.stacks.items() for entry in listed}
        for name, part in holder.parts.items():
            if part.file not in saved:
                parts[name] = self.reloaded(part, saved, inside)
                continue
            new = (
                self.open_entry(*entries[name], inside)
                if name in entries
                else self.open_part(holder.values[name], inside)
            )
            parts[name] = new.changed_where_it_fits(part.tweaks, self)
        if parts != holder.parts:
            holder = replace(holder, parts=parts, fired=frozenset(), origin=holder.origin or holder)
        if isinstance(holder, Scene) and holder.look.files & saved:
            return cast(AnyValueSet, self._in_edited_look(holder, within))
        return holder

    def _in_edited_look(self, scene: Scene, within: tuple[str, ...]) -> Scene:
        look = self.find_look(scene.look.effect, scene.look.name).feeding(*scene.look.fed)
        if look is scene.look:
            return scene
        blank = Scene.of(scene.look, self, within)

        def in_new_look(old: Scene) -> Scene:
            """Its parts run on, but for images that the new look has no place for."""
            tweaks = replace(old, origin=blank, placement=None).tweaks
            given = {at: stray.value for at, stray in old.strays.items()} | tweaks
            new = Scene.of(look, self).changed_where_it_fits(given, self, keeps_strays=True)
            new = replace(
                new, placement=old.placement, seed=old.seed, file=old.file, written_in=old.written_in
            )
            kept = {
                name: part
                for name, part in old.parts.items()
                if is_same(old.values.get(name), new.values.get(name))
            }
            return replace(new, parts={**new.parts, **kept}, identity=old.identity)

        return replace(in_new_look(scene), origin=in_new_look(scene.origin or scene).as_origin())


LIBRARY = Library()
