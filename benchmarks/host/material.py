"""Files to measure with. New ones go in the working folder, which is a scratch one."""

from pathlib import Path

from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.opening.library import presets_of

EXAMPLES = Path(__file__).parents[2] / "examples"
TRACK = EXAMPLES / "show/track.opus"
SMALL, HD, UHD = (640, 360), (1920, 1080), (3840, 2160)


def written(name: str, text: str) -> str:
    (file := Path(name).resolve()).write_text(text, encoding="utf-8")
    return str(file)


def show_of(count: int) -> str:
    """An hour and a quarter of presets, each with a title."""
    looks = [(effect, name) for effect in BUILT_IN_EFFECTS for name in presets_of(effect)]
    scenes = (
        '[[scenes]]\neffect = "{}"\npreset = "{}"\n'.format(*looks[number * 7 % len(looks)])
        + f'at = {number * 4500 // count}\nlayers = [{{ effect = "text:Scene {number}" }}]\n'
        for number in range(count)
    )
    return written(f"{count}.toml", "".join(scenes))


def lyrics_of(count: int) -> str:
    """Lines of two seconds, no two alike, with a time for each word."""
    lines = []
    for number in range(count):
        first, *rest = (f"{number // 30:02}:{number % 30 * 2 + word / 4:05.2f}" for word in range(6))
        words = map("<{}>{}".format, rest, ["every", "word", "is", "sung", "again"])
        lines.append(f"[{first}]{number} {' '.join(words)}\n")
    return written(f"{count}.lrc", "".join(lines))
