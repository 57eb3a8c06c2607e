"""SubRip, WebVTT and LRC files as images."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.studio.sources.caption_files import read_captions
from helpers import kick_track, notices

SRT = """1
00:00:01,000 --> 00:00:03,500
{\\an8}<i>I <3 <font color="red">you</font></i> &amp; <script> {x} $(a)

2
00:00:02.5 --> 00:00:04,000 X1:2 X2:3
1999

a slip
3
01:00:00,000 --> 01:00:01,000
7
"""
VTT = """WEBVTT - a title

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.500 align:left
<v.loud Ann>I &lt;3 <c.red>you</c><00:02.000> &amp; &lt;script&gt; {x} $(a)

NOTE not words

second
00:02.500 --> 00:04.000
1999<br>a slip

1:00:00.000 --> 1:00:01.000
<ruby>7<rt>seven</rt></ruby>
"""
MEANT = [(1, 3.5, "I <3 you & <script> {x} $(a)"), (2.5, 4, "1999\na slip"), (3600, 3601, "7")]


def read(write, name, text):
    return [(one.start / SECOND, one.end / SECOND, one.words) for one in read_captions(write(name, text))]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_tags_go_and_words_stay(write, ending):
    for name, text in ("a.srt", SRT), ("a.vtt", VTT):
        assert read(write, name, "\ufeff" + text.replace("\n", ending)) == MEANT


def test_lrc_has_an_offset_repeats_translations_and_gaps(write):
    text = "[ar:x]\n[00:10.00][01:00.5]<00:10.00>La <00:11.00>la\n[00:10.00]Tra la"
    text += "\n[00:12:25]\n[00:20][Chorus]\n[offset:+500]"
    assert read(write, "a.lrc", text) == [
        (9.5, 11.75, "La la\nTra la"),
        (19.5, 60, "[Chorus]"),
        (60, 66, "La la"),
    ]


ROLLING = """WEBVTT
Kind: captions

00:00.500 --> 00:03.000 align:start position:0%
\x20
la<00:01.000><c> la</c>

00:03.000 --> 00:03.010 align:start position:0%
la la
\x20

00:03.010 --> 00:06.000 align:start position:0%
la la
la<00:03.600><c> la</c>

00:06.000 --> 00:06.010 align:start position:0%
la la
\x20

00:06.010 --> 00:08.000 align:start position:0%
la la
down<00:06.500><c> stream</c>

00:09.000 --> 00:11.000 align:start position:0%
\x20
after
"""


@pytest.mark.parametrize(("blank", "ending"), [(" ", "\n"), ("", "\n"), (" ", "\r\r\n")])
def test_youtubes_rolling_captions_show_each_line_once(write, caplog, blank, ending):
    text = ROLLING.replace("\n \n", f"\n{blank}\n").replace("\n", ending)
    meant = [(0.5, 3.01, "la la"), (3.01, 6.01, "la la"), (6.01, 8, "down stream"), (9, 11, "after")]
    assert read(write, "a.vtt", text) == meant and not notices(caplog)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (
            "[00:01.00]a[00:01.40] b[00:02.50]\n[00:04.00]v1: <00:04.00>c <00:05.00>",
            [(1, 2.5, "a b"), (4, 5, "c")],
        ),
        ("[00:01.00]a b[00:04.00]c d[00:07.00]", [(1, 4, "a b"), (4, 7, "c d")]),
        ("[00:01.00]a\n(b)\n[00:04.00]c\n[bg:d]", [(1, 4, "a\n(b)"), (4, 10, "c\nd")]),
        (
            "[00.01.00]a\n(00:02.00)b\n[00:03.00 c\n00:04.00]d",
            [(1, 2, "a"), (2, 3, "b"), (3, 4, "c"), (4, 10, "d")],
        ),
        ("1\n00:01,0 --> 00:02,0\na\\Nb\\hc C:\\new", [(1, 2, "a\nb c C:\\new")]),
        (
            "1\n00:01,0 - 00:02,0\n10:30 - 11:00\n\n2\n00:03,0 → 00:04,0 b",
            [(1, 2, "10:30 - 11:00"), (3, 4, "b")],
        ),
        ("WEBVTT\n\n00:01.0 --> 00:02.0\na\n\nb\n\n00:03.0 --> 00:04.0\nc", [(1, 2, "a\nb"), (3, 4, "c")]),
    ],
    ids=range(7),
)
def test_lines_are_read_as_they_were_meant(write, caplog, text, meant):
    assert read(write, "a.srt", text) == meant and not notices(caplog)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("A title\n1\n00:01,0 --> 00:02,0\na", 1),
        ("1\n00:01,0 --> 00:02,0\na\n\n2\n00:00:03,000\nb", 6),
        ("00:01,0 --> 00:02,0\na\n\n00:03,0 --> 00:03,0\nb", 4),
        ("00:01,0 --> 00:02,0\na\n\n00:04,0 --> 00:03,0\nb", 4),
        ("[ti:x]\nby someone\n[00:01.00]a", 2),
        ("[00:01.00]a\n[00.03]b", 2),
        ("[00:01.00]a\nb\nc\nd", 4),
    ],
    ids=range(7),
)
def test_a_line_that_is_not_read_is_named(write, caplog, text, number):
    read(write, "a.srt", text)
    assert [notice.split(": ")[0][-7:] for notice in notices(caplog)] == [f"a.srt:{number}"]


def test_captions_follow_the_track(start, write, still, tmp_path):
    lyrics, song = write("a.lrc", "[00:01.00]HHH[00:02.00]"), kick_track(tmp_path / "a.wav", [0], 4)
    session = start("none")
    session.renderer.advance(5)
    for file in song, lyrics:
        session.run("open", file)
    session.air.finish()
    for is_sung in False, True, False:
        session.renderer.advance(0.75)
        assert session.renderer.read()[..., :3].any() == is_sung
    show = write(
        "a.toml", 'audio = "a.wav"\naudio_start = 1.5\nlayers = ["a.lrc"]\n[[scenes]]\neffect = "none"'
    )
    assert [still(show, time, size=(48, 32))[..., :3].any() for time in (0, 1.2)] == [True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("é".encode("cp1252") + SRT.encode(), "not UTF-8"),
        (SRT.encode("utf-16"), "not UTF-8"),
        (SRT.encode("utf-16-le"), "not UTF-8"),
        ("only words", "no times"),
        ("1\n00:00:01,000 --> soon\na", "a.srt:2: expected times"),
        ("00:05,000 --> 00:04,000\na", "ends before"),
        ("00:00,0 --> 00:09,0\na\n" * 9, "8 captions at once"),
        ("00:00,0 --> 00:09,0\n" + "a" * 1001, "1,000 characters"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_named(fx, write, content, cause):
    with pytest.raises(InputError, match=cause):
        fx("none", size=(8, 8), layers=[write("a.srt", content)])


PIECES = [
    "00:01.5",
    "9:59:59,999",
    " --> ",
    "\n",
    "\n\n",
    "[",
    "]",
    "[00:02.00]",
    "<i>",
    "<",
    ">",
    "WEBVTT",
    "&#x110000;",
]
PIECES += [
    "[offset:-99999]",
    "{\\",
    "}",
    "7",
    "²",
    "אב",
    "\u2066",
    "\u202e",
    "\u0378",
    "❤️",
    "00:00,1 --> 00:09,0\n",
    "\0",
    "\u0301",
]


@settings(max_examples=60)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=30))
def test_junk_is_drawn_or_refused(fx, write, pieces):
    try:
        renderer = fx("none", size=(32, 18), layers=[write("a.vtt", "".join(pieces))])
    except InputError as error:
        assert "a.vtt" in str(error)
    else:
        renderer.advance(2.5)
        assert renderer.read().shape == (18, 32, 4)
        renderer.close()


def inked_rows(renderer):
    return np.flatnonzero((renderer.read()[..., :3].min(axis=2) > 128).any(axis=1))


def test_they_lie_at_the_foot_follow_the_shows_clock_and_keep_their_rows(fx, write):
    write("a.srt", "00:01,0 --> 00:03,0\nHE\n\n00:02,0 --> 00:04,0\nIT")
    scenes = (
        'fade = 0\n[[scenes]]\neffect = "none"\n[[scenes]]\neffect = "none"\nat = 0.5\nlayers = ["a.srt"]'
    )
    renderer, seen = fx(write("a.toml", f"loop = true\nduration = 5\n{scenes}"), size=(320, 180)), []
    for seconds in 0.9, 1.1, 2.5, 3.5, 4.1, 6.1:
        renderer.advance_to(round(seconds * SECOND))
        seen.append(set(inked_rows(renderer)))
    before, first, both, second, after, again = seen
    assert not before and not after and both == first | second and again == first
    assert 150 < min(first) < max(first) < 170 and max(second) < min(first)


def test_a_line_comes_and_goes_by_a_transition_and_can_give_off_smoke(fx, write):
    lyrics = write("a.lrc", "[00:00.70]HELLO\n[00:03.00]")
    renderer = fx("none", size=(160, 90), layers=[lyrics], params={"a.transition": "fade"}, alpha=True)
    peaks = [renderer.advance(step) or int(renderer.read()[..., 3].max()) for step in (0.35, 1.15, 1.15, 0.4)]
    assert peaks == pytest.approx([127, 255, 127, 0], abs=5)
    smoke = fx("smoke", size=(64, 36), params={"emitter": lyrics, "emitter.delay": -0.7})
    smoke.advance(0.1)
    assert 0.55 < smoke.map("density").sum(axis=1).argmax() / 128 < 0.68
