"""`track:title`, `track:artist` and `track:cover` as images, which follow the track that is playing."""

from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path

import PIL.Image

from demofx.core.effect.definition import Definition
from demofx.core.effect.frames import DisplayFrame, empty_frame
from demofx.core.effect.loading import Assets
from demofx.core.errors import located, unknown
from demofx.core.references import COVER, TAGS, TITLE
from demofx.studio.engine.environment import SceneEffect, SceneEnvironment
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.sources.lettering.fonts import file_of, font_named
from demofx.studio.sources.lettering.layout import LEADING, cleaned, laid_out
from demofx.studio.sources.lettering.style import PASSES, Lettering, style_params, weighted
from demofx.studio.sources.media_effect import Media, clip_for, media_definition
from demofx.studio.sources.tags import Tags, tags_of

_BLANK = PIL.Image.new("RGBA", (2, 2), (255, 0, 0, 0))  # not grey, or the covers after it would be too


def _tags(env: SceneEnvironment) -> Tags:
    track = env.modulation.signals.track
    return tags_of(Path(track)) if track else Tags("")


class TagText(SceneEffect):
    moves = False

    def __init__(self, env: SceneEnvironment) -> None:
        super().__init__(env)
        self._lettering = Lettering(env, "lettered")

    def draw(self, time: int) -> DisplayFrame:
        tags, values = _tags(self.env), self.values
        if not (words := cleaned(tags.title if self.env.definition.effect == TITLE else tags.artist)):
            return empty_frame(self.gpu)
        font, aspect = weighted(self.env.resources.data.for_text(words), values), self.conditions.aspect
        block = laid_out(words, font, values["size"], aspect)
        baseline = (
            values["position"][1] + (font.cap_height + LEADING * (len(block.lines) - 1)) * block.size / 2
        )
        return self._lettering.draw(block, baseline, values)


class Cover(Media):
    """A track with no cover gives a transparent picture."""

    def reloaded(self) -> None:
        super().reloaded()
        self.is_fixed, self._shown = False, _BLANK

    def draw_srgb(self, time: int) -> DisplayFrame:
        if (cover := _tags(self.env).cover or _BLANK) is not self._shown:
            self._shown, self._loaded = cover, self._loaded._replace(clip=clip_for(cover, self.env.request))
        return super().draw_srgb(time)


def _load_font(request: SceneRequest) -> Assets:
    with located("font"):
        font = font_named(reference := request.values["font"])
    return Assets(
        TagText, library_passes=PASSES, data=font, files=frozenset(filter(None, [file_of(reference)]))
    )


def _load_cover(blank: Definition, request: SceneRequest) -> Assets:
    assets: Assets = blank.load(request)
    return replace(assets, effect_class=Cover)


def tag_definition(tag: str) -> Definition:
    if tag not in TAGS:
        raise unknown("tag", tag, TAGS)
    if tag == COVER:
        return Definition(
            (), effect=tag, summary="The track's cover", load=partial(_load_cover, media_definition(_BLANK))
        )
    params = style_params(size=0.12)
    return Definition(
        params, effect=tag, summary="A tag of the track", load=_load_font, load_key=itemgetter("font")
    )
