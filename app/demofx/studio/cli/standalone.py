"""`demofx new --standalone`: the files of the installed package that an effect needs to run without it."""

import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import PIL.Image

import demofx.core
from demofx.core.effect.definition import Definition
from demofx.core.effect.images import file_of_still, read_errors
from demofx.core.effect.params import Image
from demofx.core.errors import located
from demofx.core.gl.source import load_source
from demofx.core.manifest.drivers import INSTALLED
from demofx.core.manifest.reader import read_definition
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_TEXTURES, MANIFEST, SHADERS, TEXTURES, locate
from demofx.core.toml import read_toml
from demofx.studio.opening.library import looks_of, presets_of

CORE = Path(demofx.core.__file__).parent
MAIN = Path(__file__).with_name("standalone_main.py")

_LIBRARY_SHADER = re.compile(r'"(\w+/\w+\.(?:frag|vert))"')  # as the core's Python names one


def host_files(effect: Path) -> dict[Path, Path]:
    """The files to copy, by their places in the standalone folder.

    This raises if the core could not run the effect, as when one of its images is a video.
    """
    with located("it cannot run without demofx"):
        definitions = [read_definition(effect, look) for look in looks_of(locate(effect))]
        textures = {file for definition in definitions for file in _textures_of(definition)}
    driver = INSTALLED.get(str(read_toml(effect / MANIFEST).get("driver")))
    drivers = CORE / "drivers"
    left_out = [drivers / name for name in BUILT_IN_EFFECTS if name != driver.effect] if driver else [drivers]
    python = [file for file in CORE.rglob("*.py") if not any(map(file.is_relative_to, left_out))]

    # The library passes that the copied Python names, with their includes; and the effect's own includes.
    named = {name for file in python for name in _LIBRARY_SHADER.findall(file.read_text(encoding="utf-8"))}
    shaders = {file for name in named for file in load_source(name).files}
    shaders |= {
        file for definition in definitions for file in definition.files if not file.is_relative_to(effect)
    }
    shaders |= {SHADERS / "__init__.py", *SHADERS.glob("lib/*")}

    places = {Path("main.py"): MAIN}
    places |= {
        Path("core/LICENSE"): Path(file.locate())
        for file in metadata.files("demofx") or ()
        if file.name == "LICENSE"
    }
    for files, source, folder in (
        (python, CORE, "core"),
        (shaders, SHADERS, "core/shaders"),
        ({TEXTURES / "__init__.py", *textures}, TEXTURES, "core/textures"),
    ):
        places |= {folder / file.relative_to(source): file for file in files if file.is_relative_to(source)}
    return places


def _textures_of(definition: Definition) -> Iterator[Path]:
    """The built-in textures that the defaults and the presets name, and the tunnel's baked walls.

    This raises if a default is not a still image, since the core could not show it.
    """
    presets = [read_toml(file).get("params", {}) for file in presets_of(definition.effect).values()]
    for name, param in definition.params.items():
        if not isinstance(param, Image):
            continue
        for keyword in param.keywords:
            yield from (file for file in TEXTURES.glob("materials/*") if file.name.startswith(f"{keyword}-"))
        if param.has_picture(default := definition.defaults[name]):
            with located(name):
                yield (file := file_of_still(default))
                with read_errors(file):
                    PIL.Image.open(file).close()
        named = {str(values.get(name)).lower() for values in presets}
        yield from (BUILT_IN_TEXTURES[texture] for texture in named & BUILT_IN_TEXTURES.keys())
