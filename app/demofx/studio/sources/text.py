"""`text:HELLO` as an image: a transparent picture with the words on it."""

from operator import itemgetter

from demofx.core.effect.definition import Definition
from demofx.core.effect.frames import DisplayFrame
from demofx.core.effect.loading import Assets
from demofx.core.effect.params import Values, Words
from demofx.core.errors import InputError, located, quoted
from demofx.core.references import TEXT_PREFIX
from demofx.studio.engine.environment import SceneEffect, SceneEnvironment
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.show.setting import STILL
from demofx.studio.sources.lettering.fonts import Font, file_of, font_named
from demofx.studio.sources.lettering.layout import LEADING, cleaned, laid_out
from demofx.studio.sources.lettering.shaping import missing_from
from demofx.studio.sources.lettering.style import PASSES, Lettering, style_params, weighted


def as_typed(words: str) -> str:
    """A backslash and an n start a new line, since a command line has no easy way to type one."""
    return cleaned(words.replace("\\n", "\n"))


def font_for(words: str, reference: str, other_words: str = "") -> Font:
    """The font for these words, and for `other_words` beside them.

    It fails if a character is in no font at all.
    """
    with located("font"):
        font = font_named(reference).for_text(as_typed(words + other_words))
        if missing := missing_from(as_typed(words), font):
            raise InputError(
                f"{font.full_name} has no {quoted(missing)} (U+{ord(missing[0]):04X}), "
                "and nor has any font of this system; choose a font that has"
            )
    return font


def _load(request: SceneRequest) -> Assets:
    words, reference = request.values["words"], request.values["font"]
    keyframes = request.scene.motions.get("words", STILL).keyframes
    return Assets(
        Text,
        library_passes=PASSES,
        data=font_for(words, reference, "".join(keyframe.value for keyframe in keyframes)),
        files=frozenset(filter(None, [file_of(reference)])),
    )


class Text(SceneEffect):
    moves = False

    def __init__(self, env: SceneEnvironment) -> None:
        super().__init__(env)
        self._lettering = Lettering(env, "lettered")
        self._shared: tuple[object, float] = None, 0.0

    def check(self, values: Values) -> None:
        font_for(values["words"], values["font"])

    def _size_of_all(self, font: Font) -> float | None:
        """Words that have keys are lines of one song, and all have the size of the smallest."""
        keyframes = self.env.modulation.value_set.motions.get("words", STILL).keyframes
        if keyframes and self._shared[0] != (key := (keyframes, font, self.conditions.aspect)):
            self._shared = (
                key,
                min(laid_out(as_typed(keyframe.value), font, 1, key[2]).size for keyframe in keyframes),
            )
        return min(self._shared[1], self.values["size"]) if keyframes else None

    def draw(self, time: int) -> DisplayFrame:
        values, font = self.values, weighted(self.env.resources.data, self.values)
        shared = self._size_of_all(font)
        block = laid_out(as_typed(values["words"]), font, shared or values["size"], self.conditions.aspect)
        # It is centred by its capitals, and not by its ink, so that its baseline holds whatever it says.
        baseline = values["position"][1] + font.cap_height * block.size / 2
        above = LEADING * (len(block.lines) - 1) * block.size
        baseline = max(baseline, above + block.size) if shared and above else baseline + above / 2
        return self._lettering.draw(block, baseline, values)


def text_definition(source: str) -> Definition:
    words = Words("words", source.removeprefix(TEXT_PREFIX), "What it says")
    if not words.parse(words.default):
        raise InputError("text: is followed by its words, as in text:HELLO")
    return Definition(
        (words, *style_params()),
        effect=source,
        summary="Text",
        load=_load,
        load_key=itemgetter("words", "font"),
    )
