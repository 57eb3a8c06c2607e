"""What a clip needs to be posted as it is: the artist's colours, an excerpt, tags and sung words."""

import io
import tomllib

import av
import numpy as np
import pytest
from PIL import Image

from demofx import InputError, render
from demofx.core.clock import SECOND
from demofx.studio.cli.new import write_new
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.overrides import load
from demofx.studio.sound.decoding import stereo_blocks
from demofx.studio.sources.caption_files import read_captions
from helpers import difference, flat, song

SMALL = {"size": (64, 36)}
PINK_AND_MINT = {"show.palette": "#ff2d75,#19e6b4"}


def grey(pixels):
    return pixels[..., :3].astype(float) @ (0.3, 0.6, 0.1)


def tone(path, seconds, tags=None, cover=None):
    """A steady note, as FLAC."""
    with av.open(str(path), "w") as file:
        file.metadata.update(tags or {})
        stream = file.add_stream("flac", 48_000, layout="mono")
        if cover:
            picture = file.add_stream("png", width=8, height=8, pix_fmt="rgb24")
            picture.disposition = av.stream.Disposition.attached_pic.value
            Image.new("RGB", (8, 8), cover).save(png := io.BytesIO(), "PNG")
            (packet := av.Packet(png.getvalue())).stream, packet.pts = picture, 0
            file.mux(packet)
        wave = (16_000 * np.sin(np.arange(48_000 * seconds) * 0.05)).astype("i2")
        (frame := av.AudioFrame.from_ndarray(wave[None], "s16", "mono")).sample_rate = 48_000
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def test_one_colour_keeps_the_lights_darks_and_detail_and_none_gives_them_back(fx):
    renderer = fx("marble", **SMALL)
    own = renderer.read()
    renderer.set({"show.palette": "#e01020"})
    red = renderer.read().astype(int)
    assert (red[..., 0] >= red[..., 1:3].max(axis=2) - 1).all() and np.median(red[..., 0] - red[..., 1]) > 50
    assert np.corrcoef(grey(own).ravel(), grey(red).ravel())[0, 1] > 0.93
    renderer.set({"show.palette": "none"})
    assert (renderer.read() == own).all()


@pytest.mark.parametrize("scene", ["brimstone", "stained", "malachite"])
def test_two_colours_both_show_and_hold_steady(fx, scene):
    plain, graded = (fx(scene, params=params, **SMALL) for params in ({}, PINK_AND_MINT))
    steps = []
    for renderer in (plain, graded):
        frames = [renderer.advance(1 / 60) or renderer.read() for _ in range(12)]
        steps.append(np.abs(np.diff([frame.mean(axis=(0, 1)) for frame in frames], axis=0)).max())
    lean = frames[-1][..., 0].astype(int) - frames[-1][..., 1]
    assert (lean > 20).mean() > 0.1 and (lean < -20).mean() > 0.05 and steps[1] < 3 * steps[0] + 0.5


def test_logos_text_and_the_shows_layers_keep_their_colours_but_an_effects_layer_does_not(
    write, still, tmp_path
):
    Image.new("RGB", (4, 4), "#3070f0").save(tmp_path / "logo.png")
    write("blue.fs", flat("0.2, 0.4, 0.9, 1"))
    layer = '{{ effect = "{}", size = 0.3, position = [{}, 0.5] }}'.format
    show = f"""layers = [{layer("blue.fs", 0.2)}]
        [[scenes]]
        effect = "marble"
        layers = [{layer("logo.png", 0.5)}, {layer("blue.fs", 0.8)}]"""
    own, graded = (
        still(write("a.toml", show), params=each, **SMALL)[18] for each in ({}, {"show.palette": "red"})
    )
    assert (own[[13, 32]] == graded[[13, 32]]).all() and graded[51, 0] > 2 * graded[51, 2].astype(int)


def test_an_image_gives_its_main_colours(write, tmp_path):
    picture = Image.new("RGBA", (100, 100), "white")
    picture.paste("#ff2d75", (0, 0, 30, 100))
    picture.paste("#1040d0", (30, 0, 40, 100))
    picture.paste((0, 255, 0, 0), (40, 0, 70, 100))
    picture.save(tmp_path / "logo.png")
    value = load(write("a.toml", 'effect = "marble"\nparams."show.palette" = "logo.png"')).parameters[
        "palette"
    ]
    assert np.rint(np.multiply(LIBRARY.colours_of(value), 255)).tolist() == [[255, 45, 117], [16, 64, 208]]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("gone.png", "gone.png"),
        ("red,blue,lime,cyan,pink,gold", "limit of 5"),
        ("agat", "did you mean 'agate'"),
    ],
)
def test_a_wrong_palette_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        load("marble", params={"show.palette": value})


def test_a_tint_colours_a_black_logo_and_a_shadow_darkens_round_it(write, still, tmp_path):
    Image.new("RGB", (8, 8), "black").save(logo := tmp_path / "logo.png")
    values = {"logo.layer.size": 0.5, "logo.layer.tint": "#ff8000", "logo.layer.shadow": 1}
    column = still(write("a.fs", flat("1, 1, 1, 1")), size=(100, 100), layers=[logo], params=values)[
        :, 50, :3
    ]
    assert column[50].tolist() == [255, 128, 0] and column[76, 0] < 160 and (column[95] == 255).all()


@pytest.mark.parametrize("name", ["smoke", "trails", "marble"])
@pytest.mark.parametrize(
    ("way", "axis", "sign"), [("right", 0, 1), ("left", 0, -1), ("up", 1, -1), ("down", 1, 1)]
)
def test_a_layer_comes_and_leaves_in_the_direction_of_its_transition(write, fx, name, way, axis, sign):
    def lead(reveal, leave):
        """How much more of the layer is in the half that the front reaches first."""
        renderer.set({"a.layer.reveal": reveal, "a.layer.leave": leave})
        first, last = np.split(renderer.read()[..., 3].mean(axis=axis)[::sign], 2)
        return first.mean() - last.mean()

    layers, values = [write("a.fs", flat("1, 1, 1, 1"))], {"a.layer.transition": f"{name} {way}"}
    renderer = fx("none", size=(48, 48), alpha=True, layers=layers, params=values)
    assert lead(0.5, 0) > 10 and lead(1, 0.5) < -10 and not lead(1, 1) and not renderer.read().any()


def test_an_excerpt_fades_its_picture_and_its_sound(tmp_path):
    song(tmp_path / "a.wav", (8, False), (8, True))
    write_new(clip := tmp_path / "clip.toml", str(tmp_path / "a.wav"), False, start=10, duration=12)
    table = tomllib.loads(clip.read_text())
    assert (table["start"], table["duration"]) == (10, 12) and load(clip).length == 22 * SECOND
    assert (
        table["keys"]["show.master"] == table["keys"]["show.volume"] == [[10, 0], [11, 1], [19.5, 1], [22, 0]]
    )
    assert all(10 < scene["at"] < 22 for scene in table["scenes"][1:])
    with pytest.raises(InputError, match="--start: it is past the end"):
        write_new(tmp_path / "b.toml", str(tmp_path / "a.wav"), False, start=100)


def test_the_volume_follows_its_keyframes_and_parts_join_exactly(write, tmp_path):
    def sound_of(name, **options):
        render(show, tmp_path / name, size=(16, 16), fps=4, **options)
        return np.concatenate(list(stereo_blocks(tmp_path / name, 0, 48_000)))[:, 0]

    tone(tmp_path / "a.flac", 4)
    show = write(
        "a.toml",
        'effect = "none"\naudio = "a.flac"\nstart = 1\nduration = 2\n'
        'keys."show.volume" = [[1, 0], [2, 1], [3, 0]]',
    )
    whole, parts = sound_of("a.mov"), [sound_of("b.mov", duration=0.75), sound_of("c.mov", start=1.75)]
    peaks = np.abs(whole).reshape(8, -1).max(axis=1)
    assert peaks / peaks.max() == pytest.approx([0.25, 0.5, 0.75, 1, 1, 0.75, 0.5, 0.25], abs=0.01)
    assert np.array_equal(np.concatenate(parts), whole)


def test_the_window_begins_restarts_and_loops_at_a_shows_start(write, start):
    session = start(str(write("a.toml", 'start = 5\nduration = 1\nloop = true\n[[scenes]]\neffect = "none"')))
    session.start_at(0)
    assert session.position == 5 * SECOND
    session.renderer.advance(1.25)
    assert session.position == 5.25 * SECOND
    session.restart()
    assert session.position == 5 * SECOND


def test_the_title_and_the_cover_follow_a_playlist(tmp_path, fx, still):
    (folder := tmp_path / "Music").mkdir()
    tone(folder / "1.flac", 1, {"TITLE": "Night"}, cover="#2060c0")
    tone(folder / "2 Dawn.flac", 1)
    title, cover = (
        fx("none", audio=folder, layers=[name], **SMALL) for name in ("track:title", "track:cover")
    )
    for words, colour in (("Night", [32, 96, 192]), ("2 Dawn", [0, 0, 0])):
        assert (
            difference(
                title.read(), still("none", layers=[f"text:{words}"], params={"text.size": 0.12}, **SMALL)
            )
            == 0
        )
        assert cover.read()[18, 32, :3].tolist() == colour
        title.advance(1.1)
        cover.advance(1.1)
    assert LIBRARY.colours_of("track:cover", str(folder / "1.flac")) == ((32 / 255, 96 / 255, 192 / 255),)
    with pytest.raises(InputError, match="did you mean 'track:title'"):
        fx("none", layers=["track:titel"])


LRC = "[00:01.00]{} <00:02.00>{} <00:03.00>{}<00:04.00>"
VTT = "WEBVTT\n\n00:01.000 --> 00:04.000\n{} <00:00:02.000><c>{}</c> <00:03.000>{}"


@pytest.mark.parametrize(("name", "text"), [("a.lrc", LRC), ("a.vtt", VTT)])
@pytest.mark.parametrize(("word", "order"), [("HHH", 1), ("םםם", -1)])
def test_each_word_lights_at_its_time_in_reading_order(write, fx, name, text, word, order):
    file = write(name, text.format(*[word] * 3))
    assert [(each.letters, each.start / SECOND) for each in read_captions(file)[0].sung] == [
        (range(0, 3), 0),
        (range(3, 6), 1),
        (range(6, 9), 2),
    ]
    renderer = fx("none", size=(240, 60), layers=[file], params={"a.size": 0.4, "a.position": (0.5, 0.5)})
    renderer.advance(0.7)
    for count in (1, 2, 3):
        renderer.advance(1)
        ink = np.trim_zeros(renderer.read()[..., 0].max(axis=0))[::order]
        assert [part.max() > 240 for part in np.array_split(ink, 3)] == [third < count for third in range(3)]


@pytest.mark.parametrize(("word", "order"), [("HHHHHHHH", 1), ("םםםםםםםם", -1)])
def test_a_line_forms_in_reading_order_and_is_whole_as_it_starts(write, fx, still, word, order):
    options = {"size": (160, 60), "layers": [write("a.lrc", f"[00:01.00]{word}")]}
    values = {"a.size": 0.4, "a.position": (0.5, 0.5)}
    renderer, whole = (
        fx("none", params=values | {"a.transition": "smoke"}, **options),
        still("none", 1, params=values, **options),
    )
    renderer.advance(0.8)
    first, last = np.split(np.abs(grey(renderer.read()) - grey(whole)).mean(axis=0)[::order], 2)
    renderer.advance(0.2)
    assert first.mean() < last.mean() / 2 and difference(renderer.read(), whole) == 0


def test_in_portrait_captions_keep_clear_of_an_apps_own_text(write, still):
    picture = still("none", 1, size=(90, 160), layers=[write("a.lrc", "[00:00.00]" + "Hello there " * 5)])
    rows, columns = np.nonzero(picture[..., 0] > 40)
    assert 0.14 < rows.min() / 160 < rows.max() / 160 < 0.65 and columns.max() / 90 < 0.88


def test_a_shadow_and_lettering_leave_nothing_behind_when_they_move(fx):
    options = {"layers": ["text:A"], "size": (64, 36)}
    start = {"text.layer.shadow": 1, "text.size": 0.3}
    renderer = fx("marble", params=start, **options)
    for change in ({"text.position": (0.1, 0.9)}, {"text.layer.position": (0.8, 0.3)}):
        renderer.read()
        renderer.set(change)
        start |= change
        assert np.array_equal(renderer.read(), fx("marble", params=start, **options).read())
