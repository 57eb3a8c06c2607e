"""From what a user names to a scene. This is where the host meets its leaves, and each loads when needed."""

from dataclasses import replace
from pathlib import Path

from demofx.core import limits
from demofx.core.errors import InputError, unknown
from demofx.core.look import HD, Look
from demofx.core.params import is_text
from demofx.core.paths import BUILT_IN_TEXTURES, StrPath, built_in_presets, is_name, locate
from demofx.core.scene import Scene, is_same
from demofx.core.show import Show
from demofx.effects.built_in import BUILT_IN

PRESET_SUFFIX, TAKE_SUFFIX = ".toml", ".jsonl"


def find_look(effect: str, name: str = HD) -> Look:
    """A look of a built-in effect, or that of the shader at a path."""
    if is_name(effect) and effect not in BUILT_IN:
        raise unknown("effect", effect, BUILT_IN)
    if effect in BUILT_IN:
        looks = BUILT_IN[effect]
    else:
        from demofx.importers.formats import read_look

        looks = {HD: read_look(Path(effect))}
    if name not in looks:
        raise InputError(f"{effect} has no {name} look")
    return looks[name]


def is_document(path: Path) -> bool:
    """Whether a file opens as a scene, where any other is an image or a video."""
    if path.suffix.lower() in (PRESET_SUFFIX, TAKE_SUFFIX):
        return True
    from demofx.importers.sniffing import is_shader

    return is_shader(path)


class Library:
    def open_effect(self, effect: str, look: str = HD, within: tuple[str, ...] = ()) -> Scene:
        return Scene.of(find_look(effect, look), self, within)

    def open_show(self, effect: StrPath, within: tuple[str, ...] = ()) -> Show:
        """A built-in effect, a preset, a take or a shader."""
        path = Path(reference := locate(effect))
        if path.suffix.lower() == PRESET_SUFFIX:
            from demofx.files.preset import read_preset

            return read_preset(path, self, within)
        if path.suffix.lower() == TAKE_SUFFIX:
            from demofx.files.take import read_take

            return read_take(path, self, within)
        return Show(self.open_effect(reference, HD, within))

    def find_preset(self, effect: str, preset: StrPath) -> Show:
        """One of the effect's built-in presets, or a preset file for it."""
        reference, known = locate(preset), built_in_presets(effect)
        if is_name(reference) and reference not in known:
            raise unknown("preset", reference, known)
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
        return replace(other, seed=scene.seed, file=scene.file)

    def open_part(self, source: object, within: tuple[str, ...]) -> Scene:
        if is_text(source):
            from demofx.sources.text import text_look

            return Scene.of(text_look(str(source)), self)
        if isinstance(source, str):
            if source in BUILT_IN or (not is_name(source) and is_document(Path(source))):
                return self._inner_effect(source, within)
            if is_name(source) and source not in BUILT_IN_TEXTURES:
                raise unknown("built-in image", source, [*BUILT_IN_TEXTURES, *BUILT_IN])
            source = BUILT_IN_TEXTURES.get(source, Path(source))
        from demofx.sources.media_look import media_look

        return Scene(media_look(source), {})

    def _inner_effect(self, effect: str, within: tuple[str, ...]) -> Scene:
        chain = " -> ".join(Path(name).name for name in (*within, effect))
        if effect in within:
            raise InputError(f"an effect cannot feed itself, and this is a cycle: {chain}")
        if len(within) > limits.EFFECT_DEPTH:
            raise InputError(f"effects nest past the limit of {limits.EFFECT_DEPTH}: {chain}")
        show = self.open_show(effect, within)
        if not show.events:
            return show.scene.as_origin()
        from demofx.engine.playback import playback_look

        return Scene(playback_look(show, self), {}, file=show.file)

    def reloaded(self, scene: Scene, saved: frozenset[Path], within: tuple[str, ...] = ()) -> Scene:
        """With the shaders and inner presets among these files read again, and the user's tweaks kept."""
        inside, parts = (*within, scene.title), {}
        for name, part in scene.parts.items():
            if part.file in saved:
                parts[name] = self.open_part(scene.values[name], inside).changed_where_it_fits(
                    part.tweaks, self
                )
            else:
                parts[name] = self.reloaded(part, saved, inside)
        if parts != scene.parts:
            scene = replace(scene, parts=parts, fired=frozenset(), origin=scene.origin or scene)
        if not scene.look.files & saved:
            return scene
        look = find_look(scene.look.effect, scene.look.name)
        blank = Scene.of(scene.look, self, within)
        new = self.in_look(replace(scene, origin=blank), look)
        running = {
            name: part for name, part in parts.items() if is_same(scene.values[name], new.values.get(name))
        }
        origin = scene.origin and self.in_look(replace(scene.origin, origin=blank), look).as_origin()
        return replace(new, parts={**new.parts, **running}, origin=origin, identity=scene.identity)


LIBRARY = Library()
