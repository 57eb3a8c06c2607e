"""Collecting a show, and copying an effect: all that is needed goes along, and nothing else."""

import os
import shutil
from contextlib import closing, suppress

import numpy as np
import pytest
from PIL import Image

from demofx.studio.cli.new import write_new
from demofx.studio.opening.collecting import was_collected
from demofx.studio.opening.overrides import load
from demofx.studio.sources.lettering.fonts import BUILT_IN_FONT
from helpers import notices

MANIFEST = '[[passes]]\nshader = "draw.frag"'
SHADER = "out vec4 light;\nvoid main() { light = vec4(0.2); }"


@pytest.fixture
def image(tmp_path):
    def save(name, colour="red"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4), colour).save(path)
        return path

    return save


@pytest.fixture
def collect(start, tmp_path):
    """Saves a show as out/show.toml with "collect". Gives what it asked, and the files that it wrote."""

    def save(show, agrees=True):
        with closing(start(show).performance) as performance:
            performance.saver.save(tmp_path / "out/show.toml", collects=True)
            performance.saver.update(waits=True)
            if question := performance.saver.question:
                assert not any((tmp_path / "out").iterdir())
            performance.saver.answer(agrees)
        return question, sorted(file.name for file in (tmp_path / "out").rglob("*") if file.is_file())

    return save


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():  # Windows may refuse, and Wine reports success without making one
        pytest.skip("no link can be made here")


def test_only_files_that_load_as_their_kind_are_copied(collect, write, caplog):
    write("private/diary.txt", "secret"), write("private/key.ttf", "secret")
    (
        write("theirs/fx/effect.toml", MANIFEST),
        write("theirs/fx/draw.frag", SHADER),
        write("theirs/fx/id", "secret"),
    )
    shutil.copy(BUILT_IN_FONT, write("theirs/real.otf", ""))
    fonts = "../private", "../private/key.ttf", "real.otf", "gone.ttf"
    scenes = [f'effect = "trails"\nparams.path_font = "{font}"' for font in fonts] + ['effect = "./fx"']
    question, files = collect(
        write("theirs/show.toml", "".join(f"[[scenes]]\n{scene}\n" for scene in scenes))
    )
    assert files == ["draw.frag", "effect.toml", "real.otf", "show.toml"]
    assert sorted(file.name for file in question.outside) == files[:-1]
    for left_out in "private: it is not a file", "key.ttf is not a", "gone.ttf":
        assert left_out in "".join(question.problems) and left_out in caplog.text


def test_files_from_outside_are_copied_only_once_that_is_agreed(collect, write, image, tmp_path):
    photo = image("private/photo.png")
    show = write("theirs/show.toml", '[[scenes]]\neffect = "marble"\nparams.texture = "../private/photo.png"')
    question, files = collect(show, agrees=False)
    assert (question.outside, files) == ([photo], ["show.toml"])
    assert not was_collected(load(tmp_path / "out/show.toml"))


@pytest.mark.parametrize("scene", ['layers = ["logo.png"]', 'layers = ["./fx"]', 'layers = ["f/%d.png"]'])
def test_no_link_is_followed_out_of_a_folder(collect, write, image, tmp_path, caplog, scene):
    photo, code = image("private/photo.png"), write("private/code.frag", SHADER)
    write("theirs/fx/effect.toml", MANIFEST), image("theirs/f/1.png")
    for name, target in ("logo.png", photo), ("fx/draw.frag", code), ("f/2.png", photo):
        link(tmp_path / "theirs" / name, target)
    _, files = collect(write("theirs/show.toml", f'[[scenes]]\neffect = "none"\n{scene}'))
    assert files == ["show.toml"] and "is a link to" in caplog.text


def test_a_copy_of_an_effect_follows_links_only_within_its_folder(write, tmp_path, caplog):
    write("fx/effect.toml", MANIFEST), write("fx/code/real.frag", SHADER), write("private/key", "secret")
    links = {"draw.frag": "code/real.frag", "key": "../private/key", "all": "../private", "code/up": ".."}
    for name, target in links.items():
        link(tmp_path / "fx" / name, target)
    write_new(tmp_path / "mine", str(tmp_path / "fx"), force=False)
    files = [file.relative_to(tmp_path / "mine").as_posix() for file in (tmp_path / "mine").rglob("*.*")]
    assert sorted(files) == ["code/real.frag", "draw.frag", "effect.toml"] and len(notices(caplog)) == 2
    assert not any(file.name == "key" for file in (tmp_path / "mine").rglob("*"))


@pytest.mark.slow
def test_all_that_is_needed_goes_along(collect, write, image, still, tmp_path, caplog):
    layers = []
    for number, (name, reference) in enumerate({"i/r.png": r"i\r.png", "r&d.png": "r&amp;d.png"}.items()):
        image(f"mine/{name}", "lime")
        layers.append(f"{number}.svg")
        write(
            f"mine/{number}.svg",
            f'<svg viewBox="0 0 8 8"><image width="8" height="8" href="{reference}"/></svg>',
        )
    for name, colour in ("a/x.bmp", "red"), ("b/x.bmp", "blue"), ("c/X.bmp", "white"):  # of one size and time
        os.utime(image(f"mine/{name}", colour), (0, 0))
        layers.append(name)
    write("mine/p.toml", f"effect = 'none'\nlayers = ['{image('far/away.png', 'cyan')}']")
    write("mine/t.jsonl", '{"effect": "marble"}\n{"t": 0.1, "set": {"texture": "late.png"}}\n{"t": 2}')
    image("mine/late.png", "orange")
    text = "".join(
        f'[[layers]]\neffect = "{layer}"\nsize = 0.2\nposition = [{0.1 + number / 8}, 0.5]\n'
        for number, layer in enumerate([*layers, "p.toml", "t.jsonl"])
    )
    show = write("mine/show.toml", text + '[[scenes]]\neffect = "none"')
    before = still(show, 0.2, size=(96, 32))
    collect(show)
    for folder in "mine", "far":
        shutil.rmtree(tmp_path / folder)
    moved = shutil.move(tmp_path / "out", tmp_path / "elsewhere") / "show.toml"
    assert np.array_equal(still(moved, 0.2, size=(96, 32)), before) and "not collected" not in caplog.text
    names = [str(file).casefold() for file in moved.parent.rglob("*")]
    assert len(set(names)) == len(names) and was_collected(load(moved))
