"""Makes the `tables`, `pictures`, `titles`, `textures`, `thumbnails` and `clip`, or those named.

`check` fails if a table is stale.
"""

import re
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from demofx.core.clock import SECOND
from demofx.core.effect.definition import Definition
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_TEXTURES
from demofx.studio.live.background.workers import THUMBNAIL_SIZE
from demofx.studio.live.panel.thumbnails import built_in_thumbnails, texture_thumbnail
from demofx.studio.live.performing.commands import KEYS, REMOTE
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.show.names import BUILT_IN_SCENES, TRANSITIONS
from demofx.studio.studio_renderer import StudioRenderer

DOCS = Path(__file__).parent.parent / "docs"
CLIP_FPS = 20
TILE = (400, 225)
TIMES = {"smoke": 5.0}  # seconds; 4 for the others
_TABLE = re.compile(r"(<!-- (?:parameters: )?(hd|classic|keys|commands) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(definition: Definition) -> str:
    rows = ["| name | default | range | what it does |", "|---|---|---|---|"]
    for name, value in definition.defaults.items():
        param = definition.params[name]
        rows.append(
            f"| `{name}` | `{param.text(value)}` | {param.allowed_text() or param.kind} | {param.help} |"
        )
    return "\n".join(rows) + "\n"


def keys_table() -> str:
    rows = (f"| {key}{' *' * command.is_risky} | {command.help} |\n" for key, command in KEYS.items())
    return "| key | does |\n|---|---|\n| 1 to 9, 0 | brings on one of the first ten scenes |\n" + "".join(
        rows
    )


def commands_table() -> str:
    rows = (
        f"| `/{name}` | {command.takes.value} | {command.help} |\n"
        for name, command in REMOTE.items()
        if command.takes
    )
    return "| address | takes | does |\n|---|---|---|\n" + "".join(rows)


def with_tables(page: Path) -> str:
    def filled(found: re.Match[str]) -> str:
        others = {"keys": keys_table, "commands": commands_table}
        rows = (
            others[found[2]]() if found[2] in others else table(LIBRARY.find_definition(page.stem, found[2]))
        )
        return found[1] + rows + found[3]

    return _TABLE.sub(filled, page.read_text(encoding="utf-8"))


def tables() -> None:
    for page in DOCS.glob("*.md"):
        page.write_text(with_tables(page), encoding="utf-8")


def check() -> None:
    if stale := [
        page.name for page in DOCS.glob("*.md") if with_tables(page) != page.read_text(encoding="utf-8")
    ]:
        sys.exit(f"The tables of {', '.join(stale)} are stale: run scripts/make_docs.py tables")


def picture(effect: str, preset: str | None = None, classic: bool = False) -> Image.Image:
    size = None if classic else (960, 540)
    with StudioRenderer(effect, preset=preset, classic=classic, size=size) as renderer:
        renderer.advance(TIMES.get(effect, 4))
        return Image.fromarray(renderer.read()).convert("RGB")


def save_sheet(name: str, pictures: dict[str, Image.Image], columns: int, tile: tuple[int, int]) -> None:
    sheet = Image.new("RGB", (columns * tile[0], -(-len(pictures) // columns) * tile[1]))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for index, (label, image) in enumerate(pictures.items()):
        x, y = index % columns * tile[0], index // columns * tile[1]
        sheet.paste(image.resize(tile, Image.Resampling.LANCZOS), (x, y))
        pen.text((x + 10, y + tile[1] - 26), label, font=font, stroke_width=2, stroke_fill="black")
    sheet.save(DOCS / "images" / name, quality=80)


def pictures() -> None:
    (DOCS / "images").mkdir(exist_ok=True)
    defaults = {}
    for effect in BUILT_IN_EFFECTS:
        presets = {name: picture(effect, name) for name in presets_of(effect)}
        defaults[effect] = presets["default"]
        save_sheet(f"{effect}.webp", presets, 3, TILE)
        picture(effect, classic=True).save(DOCS / f"images/{effect}-classic.webp", quality=80)
    save_sheet("effects.webp", defaults, 2, (640, 360))


def titles() -> None:
    examples, moments = DOCS.parent / "examples/titles", {}
    for name, times in {"logo": (1.2, 1.9, 4), "lyrics": (2, 4.5, 11), "signature": (1.5, 3, 6)}.items():
        with StudioRenderer(examples / f"{name}.toml", size=(800, 450)) as renderer:
            for time in times:
                renderer.skip_to(round(time * SECOND))
                moments[f"{time} s"] = Image.fromarray(renderer.read())
        save_sheet(f"{name}.webp", moments, 3, TILE)
        moments.clear()
    ends = {"startImage": picture("marble", "gilded"), "endImage": picture("tunnel")}
    for name in BUILT_IN_EFFECTS:
        placing = {"logo.layer.size": 0.6, "logo.layer.transition": name, "logo.layer.reveal": 0.55}
        with StudioRenderer(
            "none", size=(800, 450), layers=[examples / "logo.svg"], params=placing
        ) as renderer:
            moments[name] = Image.fromarray(renderer.read())
    for index, name in enumerate(BUILT_IN_EFFECTS):
        with StudioRenderer(TRANSITIONS / name, size=(800, 450), params=ends) as renderer:
            moments[" " * (index + 1)] = Image.fromarray(renderer.read())
    save_sheet("transitions.webp", moments, 4, (320, 180))


def _thumbnail(source: str) -> None:
    """A scene of the director's hears music, as it will when it plays."""
    audio = DOCS.parent / "examples/show/track.opus" if source in BUILT_IN_SCENES else None
    with StudioRenderer(source, size=(384, 216), quality="draft", audio=audio) as renderer:
        renderer.advance(3.3)
        image = Image.fromarray(renderer.read()).convert("RGB")
    image.resize(THUMBNAIL_SIZE, Image.Resampling.LANCZOS).save(built_in_thumbnails()[source], quality=75)


def textures() -> None:
    """The panel's thumbnails of the built-in textures, and of the tunnel with each of its own walls."""
    for name, path in BUILT_IN_TEXTURES.items():
        ImageOps.fit(Image.open(path).convert("RGB"), THUMBNAIL_SIZE).save(
            texture_thumbnail(name), quality=75
        )
    for path in presets_of("tunnel").values():
        if (wall := LIBRARY.open_scene(str(path)).values["texture"]) not in BUILT_IN_TEXTURES:
            shutil.copy(built_in_thumbnails()[str(path)], texture_thumbnail(wall))


def thumbnails() -> None:
    """The panel's, and a sheet of the director's scenes from the calmest to the strongest."""
    presets = [str(path) for effect in BUILT_IN_EFFECTS for path in presets_of(effect).values()]
    with ProcessPoolExecutor() as pool:
        list(pool.map(_thumbnail, [*presets, *BUILT_IN_SCENES]))
    textures()
    names = sorted(BUILT_IN_SCENES, key=lambda name: LIBRARY.open_scene(name).energy or 0)
    save_sheet(
        "scenes.webp", {name: Image.open(built_in_thumbnails()[name]) for name in names}, 6, (224, 126)
    )


def clip() -> None:
    """The README's: the example show's build-up and drop, with its title."""
    frames = []
    with StudioRenderer(DOCS.parent / "examples/show/show.toml", size=(512, 288)) as renderer:
        for start, end in ((2, 6), (15, 18)):
            for frame in range(start * CLIP_FPS, end * CLIP_FPS):
                renderer.advance_to(frame * SECOND // CLIP_FPS)
                frames.append(Image.fromarray(renderer.read()).convert("RGB"))
    first, *rest = frames
    first.save(
        DOCS / "images/show.webp", save_all=True, append_images=rest, duration=1000 // CLIP_FPS, quality=55
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tables, pictures, titles, textures, thumbnails, clip)}
    for name in sys.argv[1:] or parts:
        (parts | {"check": check}).get(name, lambda: sys.exit(__doc__))()
