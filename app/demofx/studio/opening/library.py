"""From what a user names to a scene. The reader of each format is imported only when it is needed."""

from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self, cast

from demofx.core.effect.colours import Stops
from demofx.core.effect.definition import HD, Definition
from demofx.core.effect.driver import Driver
from demofx.core.effect.params import is_pixels
from demofx.core.errors import InputError, unknown, warn_once
from demofx.core.manifest.reader import MANIFESTS
from demofx.core.paths import (
    BUILT_IN_EFFECTS,
    BUILT_IN_FILTERS,
    BUILT_IN_TEXTURES,
    MANIFEST,
    NOTHING,
    PRESETS,
    StrPath,
    absolute,
    check_file,
    folder_of,
    is_effect_folder,
    is_name,
    locate,
)
from demofx.core.references import is_camera, is_code, is_literal, is_text, tag_named
from demofx.studio import limits
from demofx.studio.engine.nothing import NOTHING_DEFINITION
from demofx.studio.importers.folders import read_folder
from demofx.studio.show.layers import (
    FILTER_INPUT,
    FILTERS,
    LAYERS,
    PLACEMENT,
    PLACEMENTS,
    Entry,
    split_transition,
)
from demofx.studio.show.names import BUILT_IN_SCENES, CAPTION_SUFFIXES, TRANSITIONS
from demofx.studio.show.scene import AnyValueSet, Scene, ValueSet, is_same
from demofx.studio.show.show import Show

PRESET_SUFFIX, TAKE_SUFFIX = ".toml", ".jsonl"


def presets_of(effect: str) -> dict[str, Path]:
    """The presets in an effect's folder, by name, the default first."""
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
    from demofx.studio.importers.sniffing import is_shader

    return is_shader(path)


class Library:
    def __init__(self, driver: type[Driver] | None = None, opened: StrPath | Show | None = None) -> None:
        """`driver` runs the folder that is `opened`, and any whose own driver is not installed."""
        self._driver, self._driven = driver, None if isinstance(opened, Show | None) else locate(opened)
        self._nesting: tuple[str, ...] = ()  # the scenes that it opens for, from the outermost in

    def inside(self, *titles: str) -> Self:
        """This library, for opening what lies within those scenes. It refuses a cycle, or too deep a nest."""
        return self._with_nesting(*self._nesting, *titles)

    def _with_nesting(self, *titles: str) -> Self:
        """A copy that opens for these scenes. With no titles, it opens as for the outermost."""
        library = copy(self)
        library._nesting = titles
        return library

    def find_definition(self, effect: str, name: str = HD) -> Definition:
        """`effect` is as `locate` gives it."""
        if effect == NOTHING and name == HD:
            return NOTHING_DEFINITION
        if is_code(effect) and name == HD:
            from demofx.studio.importers.formats import definition_of_code

            return definition_of_code(effect)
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
        from demofx.studio.importers.formats import read_shader_definition

        return read_shader_definition(Path(effect))

    def open_effect(self, effect: str, look: str = HD) -> Scene:
        return Scene.of(self.find_definition(effect, look), self)

    def open_show(self, effect: StrPath) -> Show:
        """An effect, a preset, a show, a take or a shader."""
        if is_code(effect):
            return Show.of(self.open_effect(str(effect), HD))
        path = Path(reference := str(BUILT_IN_SCENES.get(located := locate(effect), located)))
        chain = " -> ".join(Path(name).name for name in dict.fromkeys(self._nesting)) + f" -> {path.name}"
        if reference in self._nesting:
            advice = "; give one of its presets or scenes instead" if is_name(reference) else ""
            raise InputError(f"an effect cannot feed or include itself, and this is a cycle: {chain}{advice}")
        if len(set(self._nesting)) > limits.EFFECT_DEPTH:
            raise InputError(f"effects nest past the limit of {limits.EFFECT_DEPTH}: {chain}")
        if not folder_of(reference) and path.is_dir():
            from demofx.studio.importers.sniffing import project_file

            if is_effect_folder(path):
                raise InputError(f"{path} is a built-in name too; for your own effect, write ./{path}")
            if not project_file(absolute(path)):
                raise InputError(
                    f"{path} is a folder, which only the window opens; name a file in it, a show or a take"
                )
        if path.suffix.lower() == PRESET_SUFFIX and not folder_of(reference):
            from demofx.studio.files.preset import read_preset

            return read_preset(path, self)
        if path.suffix.lower() == TAKE_SUFFIX:
            from demofx.studio.files.take import read_take

            return read_take(path, self)
        return Show.of(self.open_effect(reference, HD))

    def open_scene(self, effect: str) -> Scene:
        return self.as_one_scene(self.open_show(effect))

    def as_one_scene(self, show: Show) -> Scene:
        """A take, or a show with timed scenes or layers of its own, plays within it."""
        if show.is_one_scene:
            return show.scene
        from demofx.studio.engine.playback import playback_definition

        return Scene(playback_definition(show, self._with_nesting()), {}, file=show.file)

    def open_entry(self, stack: str, entry: Entry) -> Scene:
        source = entry.source
        if stack == LAYERS:  # an effect may well lie over itself
            files = (title for title in self._nesting if not folder_of(title))
            scene = self._with_nesting(*files).open_part(source, is_a_layer=True)
        elif not isinstance(source, str) or is_name(source) or (is_literal(source) and not is_code(source)):
            if not isinstance(source, str) or source not in BUILT_IN_FILTERS:
                raise unknown("filter", source, BUILT_IN_FILTERS)
            scene = self.open_scene(str(BUILT_IN_FILTERS[source]))
        else:
            scene = self.open_scene(source)
        if stack == FILTERS:
            scene = self._with_inputs(scene, f"a filter is an ISF file with an {FILTER_INPUT}", FILTER_INPUT)
        if entry.look != HD:
            scene = self.in_named_look(scene, entry.look)
        if PLACEMENT in {*scene.parts, *scene.definition.reserved_names}:
            raise InputError(
                f"it has an image or a layer called {PLACEMENT}, which is a name that a layer needs"
            )
        seed = scene.seed if entry.seed is None else entry.seed
        return replace(scene, placement=ValueSet.at_defaults(PLACEMENTS[stack]), seed=seed, origin=None)

    def open_transition(self, path: str) -> Scene:
        meaning = "a transition is an ISF or gl-transitions file with startImage, endImage and progress"
        name = split_transition(path)[0]
        path = str(TRANSITIONS / name) if name in BUILT_IN_EFFECTS else path
        scene = self._with_inputs(self._with_nesting().open_scene(path), meaning, "startImage", "endImage")
        if "progress" not in scene.values:
            raise InputError(f"{Path(path).name} has no progress; {meaning}")
        return scene

    def _with_inputs(self, scene: Scene, meaning: str, *images: str) -> Scene:
        definition = scene.definition.with_engine_inputs(*images)
        if len(definition.engine_inputs) < len(images):
            raise InputError(
                f"{Path(scene.title).name} has no {images[len(definition.engine_inputs)]}; {meaning}"
            )
        return self.with_definition(scene, definition)

    def find_preset(self, effect: str, preset: StrPath) -> Show:
        """Opens one of the presets in the effect's folder, or a preset file for that effect."""
        is_a_name = isinstance(preset, str) and is_name(preset)
        reference, known = str(preset).strip().lower() if is_a_name else locate(preset), presets_of(effect)
        if is_name(reference) and reference not in known:
            raise InputError(f"{unknown('preset', reference, known)} (one of your own needs its .toml)")
        show = self._with_nesting().open_show(known.get(reference, reference))
        if show.scene.definition.effect != effect:
            raise InputError(f"{reference} is a preset of {show.scene.definition.effect}, not of {effect}")
        return show

    def open_preset(self, definition: Definition, name: str) -> Scene:
        return self.with_definition(self.find_preset(definition.effect, name).scene, definition)

    def with_definition(self, scene: Scene, definition: Definition) -> Scene:
        """The scene in another look, with those of its tweaks that mean something there."""
        if definition is scene.definition:
            return scene
        outermost = self._with_nesting()
        other = Scene.of(definition, outermost).changed_where_it_fits(scene.tweaks, outermost)
        return replace(
            other,
            seed=scene.seed,
            energy=scene.energy,
            file=scene.file,
            written_in=scene.written_in,
            orphans=scene.orphans,
        )

    def in_named_look(self, scene: Scene, name: str) -> Scene:
        effect = scene.definition.effect
        if name == scene.definition.look:
            return scene
        return self.with_definition(scene, self.find_definition(effect, name))

    def colours_of(self, palette: Stops | str, track: str | None = None) -> Stops:
        """The colours that a value of `show.palette` stands for while that track plays."""
        if not isinstance(palette, str) or palette == NOTHING:
            return () if isinstance(palette, str) else palette
        from demofx.studio.sources.main_colours import main_colours

        return main_colours(palette, track)

    def open_part(self, source: object, is_a_layer: bool = False) -> Scene:
        if is_text(source):
            from demofx.studio.sources.text import text_definition

            return Scene.of(text_definition(str(source)), self)
        if tag := tag_named(source):
            from demofx.studio.sources.now_playing import tag_definition

            return Scene.of(tag_definition(tag), self)
        if is_camera(source):
            from demofx.studio.sources.camera import camera_definition

            return Scene.of(camera_definition(str(source)), self)
        if is_pixels(source):
            from demofx.studio.sources.given import given_scene

            return given_scene(source)
        if isinstance(source, str):
            if source.lower().endswith(CAPTION_SUFFIXES) and not is_code(source):
                from demofx.studio.sources.captions import captions_definition

                return Scene.of(captions_definition(Path(source), is_a_layer), self)
            if (
                source in BUILT_IN_EFFECTS
                or is_code(source)
                or (not is_name(source) and is_document(Path(source)))
            ):
                return self.open_scene(source).as_origin()
            if is_name(source) and source not in BUILT_IN_TEXTURES:
                error = unknown("built-in image", source, [*BUILT_IN_TEXTURES, *BUILT_IN_EFFECTS])
                raise InputError(f"{error} (a file needs its extension, and words begin with text:)")
            source = BUILT_IN_TEXTURES.get(source, Path(source))
        from demofx.studio.sources.media_effect import media_definition

        return Scene(media_definition(source), {})

    def reloaded(self, holder: AnyValueSet, saved: frozenset[Path]) -> AnyValueSet:
        """A copy with the shaders and inner presets among these files read again, and the tweaks kept."""
        inside, parts = self.inside(holder.title) if isinstance(holder, Scene) else self, {}
        entries = {entry.name: (stack, entry) for stack, listed in holder.stacks.items() for entry in listed}
        for name, part in holder.parts.items():
            if part.file not in saved:
                parts[name] = inside.reloaded(part, saved)
                continue
            new = (
                inside.open_entry(*entries[name])
                if name in entries
                else inside.open_part(holder.values[name])
            )
            parts[name] = new.changed_where_it_fits(part.tweaks, self._with_nesting())
        if parts != holder.parts:
            holder = replace(holder, parts=parts, fired=frozenset(), origin=holder.origin or holder)
        if isinstance(holder, Scene) and holder.definition.files & saved:
            return cast(AnyValueSet, self._with_edited_definition(holder))
        return holder

    def _with_edited_definition(self, scene: Scene) -> Scene:
        definition = self.find_definition(scene.definition.effect, scene.definition.look).with_engine_inputs(
            *scene.definition.engine_inputs
        )
        if definition is scene.definition:
            return scene
        blank, outermost = Scene.of(scene.definition, self), self._with_nesting()

        def with_new_definition(old: Scene) -> Scene:
            """The scene with the new definition.

            Its parts run on, but for images that no longer have a place.
            """
            tweaks = replace(old, origin=blank, placement=None).tweaks
            given = {at: orphan.value for at, orphan in old.orphans.items()} | tweaks
            new = Scene.of(definition, outermost).changed_where_it_fits(given, outermost, keeps_orphans=True)
            new = replace(
                new, placement=old.placement, seed=old.seed, file=old.file, written_in=old.written_in
            )
            kept = {
                name: part
                for name, part in old.parts.items()
                if is_same(old.values.get(name), new.values.get(name))
            }
            return replace(new, parts={**new.parts, **kept}, identity=old.identity)

        return replace(
            with_new_definition(scene), origin=with_new_definition(scene.origin or scene).as_origin()
        )


LIBRARY = Library()
