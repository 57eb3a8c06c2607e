"""Videos, animations and numbered frames look as they do in an ordinary player."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.clock import SECOND
from helpers import FIXTURES, QUADRANTS, corners
from media_files import counting, encode, ffmpeg, numbers_shown, opened, picture

H264 = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-qp", "4"]
REORDERED = [*H264, "-x264-params", "bframes=3:b-adapt=0:keyint=12:scenecut=0"]
GREEN = (32, 192, 64)
HEVC_ALPHA = FIXTURES / "hevc_alpha.mov"


def flat(colour, width=16, height=16):
    return np.full((1, height, width, len(colour)), colour, np.uint8)


def test_every_orientation_of_the_display_matrix(tmp_path, write):
    stored = QUADRANTS[16:48]
    plain = encode(tmp_path / "plain.mp4", stored[None], 1, *H264).read_bytes()
    before, found, after = plain.rpartition(np.array([65536, 0, 0, 0, 65536], ">i4").tobytes())
    assert found
    for (a, b, c, d), upright in {
        (1, 0, 0, 1): stored,
        (-1, 0, 0, 1): stored[:, ::-1],
        (1, 0, 0, -1): stored[::-1],
        (-1, 0, 0, -1): np.rot90(stored, 2),
        (0, 1, -1, 0): np.rot90(stored, -1),
        (0, -1, 1, 0): np.rot90(stored),
        (0, 1, 1, 0): stored.swapaxes(0, 1),
        (0, -1, -1, 0): np.rot90(stored, 2).swapaxes(0, 1),
    }.items():
        matrix = (np.array([a, b, 0, c, d]) * 65536).astype(">i4").tobytes()
        shown = picture(write("turned.mp4", before + matrix + after))
        assert shown.shape[:2] == upright.shape[:2] and np.abs(corners(shown) - corners(upright)).max() <= 4


def test_a_video_gets_square_pixels_and_is_shrunk_to_fit(tmp_path):
    wide = encode(tmp_path / "wide.mkv", flat(GREEN, 8500, 16), 1, "-c:v", "ffv1", "-vf", "setsar=2")
    tall = encode(tmp_path / "tall.mkv", flat(GREEN, 16, 17000), 1, "-c:v", "ffv1")
    for path, shape in ((wide, (8, 8192, 4)), (tall, (8192, 8, 4))):
        shown = picture(path, longest_side=8192)
        assert shown.shape == shape and np.abs(shown - (*GREEN, 255)).max() <= 2


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("vp8.webm", "-c:v libvpx -auto-alt-ref 0 -pix_fmt yuva420p"),
        ("vp9.mkv", "-c:v libvpx-vp9 -pix_fmt yuva420p"),
        ("prores.mov", "-c:v prores_ks -pix_fmt yuva444p10le"),
        ("qtrle.mov", "-c:v qtrle"),
        ("png.mov", "-c:v png"),
        ("ffv1.mkv", "-c:v ffv1"),
        ("utvideo.avi", "-c:v utvideo -pix_fmt gbrap"),
    ],
)
def test_alpha_is_kept(tmp_path, write, caplog, name, options):
    video = encode(tmp_path / name, flat((*GREEN, 100)), 1, *options.split())
    for tag in (b"alpha_mode", b"ALPHA_MODE"):
        respelled = video.read_bytes().replace(tag.swapcase(), tag)
        assert np.abs(picture(write(name, respelled)) - (*GREEN, 100)).max() <= 4
    assert not caplog.messages


def test_alpha_is_kept_once_sound_is_added(tmp_path):
    silent = encode(tmp_path / "a.webm", flat((*GREEN, 100)), 1, "-pix_fmt", "yuva420p")
    video = ffmpeg("-i", silent, "-f", "lavfi", "-i", "sine=d=1", "-c:v", "copy", tmp_path / "b.webm")
    assert np.abs(picture(video)[..., 3] - 100).max() <= 2


def test_hevc_alpha_plays_and_seeks(caplog):
    """From x265 --alpha: eight green frames, with alpha 40 + 20k on the left and 255 on the right."""
    frames = [*range(8), 5, 1, 6]
    with opened(HEVC_ALPHA) as clip:
        shown = np.array([clip.frame_at(k * SECOND // 30)[8, [8, 56]] for k in frames], int)
    expected = [[(*GREEN, 40 + 20 * k), (*GREEN, 255)] for k in frames]
    assert np.abs(shown - expected).max() <= 2 and not caplog.messages


def test_premultiplied_hevc_alpha_as_apple_writes_it(write):
    marked = HEVC_ALPHA.read_bytes().replace(b"\x4e\x01\xa5\x04\x00", b"\x4e\x01\xa5\x04\x10")
    with opened(write("a.mov", marked)) as clip:
        left = clip.frame_at(7 * SECOND // 30)[8, 8].astype(int)
    assert np.abs(left - (45, 255, 91, 180)).max() <= 4


def test_hevc_that_announces_alpha_and_gives_none_gets_a_notice(tmp_path, write, caplog):
    options = ["-c:v", "libx265", "-x265-params", "log-level=error", "-pix_fmt", "yuv420p"]
    plain = encode(tmp_path / "a.mov", flat(GREEN, 64, 64), 1, *options)
    picture(plain)
    assert not caplog.messages
    picture(write("b.mov", plain.read_bytes().replace(b"\x4e\x01\x05", b"\x4e\x01\xa5")))  # the SEI's type
    assert len(caplog.messages) == 1 and "no alpha can be decoded" in caplog.text


def test_alpha_that_cannot_be_decoded_gets_a_notice(tmp_path, caplog):
    picture(encode(tmp_path / "a.mkv", flat(GREEN), 1, *H264, "-metadata:s:v", "alpha_mode=1"))
    assert len(caplog.messages) == 1 and "no alpha can be decoded" in caplog.text


@pytest.mark.parametrize(
    ("size", "conversion", "tags"),
    [
        ((1280, 720), "bt709", ""),
        ((720, 1280), "bt709", ""),
        ((720, 576), "bt601", ""),
        ((16, 16), "bt709", "-colorspace bt709"),
        ((1280, 720), "bt601", "-colorspace smpte170m"),
        ((16, 16), "bt709:out_range=pc", "-colorspace bt709 -color_range pc"),
    ],
)
def test_the_matrix_and_range_are_as_tagged_or_as_usual_for_the_size(tmp_path, size, conversion, tags):
    options = ["-vf", f"scale=out_color_matrix={conversion}", *H264, "-preset", "ultrafast", *tags.split()]
    shown = picture(encode(tmp_path / "a.mp4", flat(GREEN, *size), 1, *options))
    assert np.abs(shown[8, 8, :3] - GREEN).max() <= 3


def graded(path, light, primaries, transfer):
    """Stripes of linear BT.709 light, where 1 is reference white, converted by zimg. Gives them as shown."""
    planes = np.array(light, "<f4").T[[1, 2, 0], None].repeat(16, 1).repeat(16, 2)
    source = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", f"{16 * len(light)}x16", "-i", "-"]
    convert = f"zscale=tin=linear:pin=bt709:t={transfer}:p={primaries}:m=bt2020nc:r=tv:npl=203"
    ffmpeg(*source, "-vf", f"{convert},format=yuv420p10le", "-c:v", "ffv1", path, data=planes.tobytes())
    return picture(path)[8, 8::16, :3]


@pytest.mark.parametrize(
    ("primaries", "transfer"),
    [("bt2020", "arib-std-b67"), ("bt2020", "smpte2084"), ("bt2020", "bt709"), ("smpte432", "bt709")],
)
def test_hdr_and_wide_gamut_look_like_the_ordinary_version(tmp_path, primaries, transfer):
    colours = np.array(
        [(0, 0, 0), (40, 40, 40), (128, 128, 128), (224, 112, 64), (70, 190, 90), (60, 80, 200)]
    )
    shown = graded(tmp_path / "a.mkv", (colours / 255) ** 2.4, primaries, transfer)
    assert np.abs(shown - colours).max() <= 3


@pytest.mark.parametrize("transfer", ["arib-std-b67", "smpte2084"])
def test_hdr_highlights_roll_off_above_reference_white(tmp_path, transfer):
    light = [(1, 1, 1), (1.5, 1.5, 1.5), (4.9, 4.9, 4.9), (1, 0, 0)]
    white, brighter, peak, red = graded(tmp_path / "a.mkv", light, "bt2020", transfer)
    assert 245 <= white[1] < brighter[1] < peak[1] and red[0] >= 240 and red[1:].max() <= 24


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", REORDERED),
        ("a.avi", REORDERED),
        ("a.ts", REORDERED),
        ("a.h264", REORDERED),
        ("few-stamps.mpg", REORDERED),
        ("few-stamps.vob", REORDERED),
        ("a.asf", ["-c:v", "mpeg2video", "-bf", "2", "-q:v", "1"]),
        ("in-storage-order.mkv", [*REORDERED, "-bsf:v", "setts=pts=DTS"]),
        ("open-gop.avi", [*H264, "-x264-params", "bframes=3:b-adapt=0:keyint=10:scenecut=0:open-gop=1"]),
        ("mpeg4.avi", ["-c:v", "mpeg4", "-bf", "2", "-q:v", "1"]),
        ("a.mpg", ["-c:v", "mpeg2video", "-bf", "2", "-q:v", "1"]),
    ],
)
def test_reordered_frames_play_seek_and_loop(tmp_path, caplog, name, options):
    video = encode(tmp_path / name, counting(60), 30, *options)
    frames = [*range(63), 55, 54, 24, 23, 11, 59, 0, 48, 60_013]
    assert numbers_shown(video, frames, 30) == [k % 60 for k in frames] and not caplog.messages


def test_xvids_packed_frames_play_in_order(tmp_path):
    video = encode(tmp_path / "a.avi", counting(30), 30, "-c:v", "libxvid", "-bf", 2, "-q:v", 1)
    frames = [*range(26), 14, 3]
    assert numbers_shown(video, frames, 30) == frames


def test_theora_is_the_same_on_every_loop(tmp_path):
    video = encode(tmp_path / "a.ogv", counting(20), 30, "-q:v", 10)
    assert numbers_shown(video, range(400), 30) == [*range(20)] * 20


def test_uneven_frames_keep_their_times_and_their_array(tmp_path):
    video = encode(tmp_path / "a.mkv", counting(4), 10, "-vf", "setpts=N*N", "-fps_mode", "vfr", *REORDERED)
    assert numbers_shown(video, range(10), 10) == [0, 1, 1, 1, 2, 2, 2, 2, 2, 3]
    with opened(video) as clip:
        assert clip.moving and clip.frame_at(SECOND // 10) is clip.frame_at(SECOND // 5)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_damaged_stretch_plays_through_with_one_notice(tmp_path, write, caplog, name):
    video = encode(tmp_path / name, counting(36), 30, *REORDERED)
    data = video.read_bytes()
    with av.open(video) as container:
        for packet in list(container.demux())[15:19]:
            start = data.index(bytes(packet), packet.pos)
            data = data[:start] + b"\xff" * packet.size + data[start + packet.size :]
    shown = numbers_shown(write(name, data), range(72), 30)
    assert shown[:12] == [*range(12)] and shown[24:36] == [*range(24, 36)] and shown[36:] == shown[:36]
    assert len(caplog.messages) == 1 and "damaged" in caplog.text


def test_a_playlist_or_a_sound_is_refused(tmp_path, write):
    encode(tmp_path / "a.mp4", counting(2), 1)
    with pytest.raises(InputError, match="not an image, a video or a shader"):
        picture(write("list.txt", "ffconcat version 1.0\nfile a.mp4\n"))
    with pytest.raises(InputError, match="no pictures"):
        picture(ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", tmp_path / "a.m4a"))


@pytest.mark.parametrize("name", ["a.webp", "a.png", "a.avif"])
def test_animated_images_play_with_their_alpha(tmp_path, name):
    first, *rest = (
        Image.fromarray(np.dstack([frame, np.full((32, 32), 100, "u1")])) for frame in counting(5)
    )
    durations = [100, 300, 100, 100, 400]
    first.save(path := tmp_path / name, append_images=rest, duration=durations, lossless=True, quality=100)
    assert numbers_shown(path, [0, 39, 40, 99, 110, 0], 100) == [0, 1, 2, 4, 1, 0]
    assert np.abs(picture(path)[..., 3] - 100).max() <= 1


@pytest.mark.parametrize("rate", [30, Fraction(24000, 1001)])
def test_an_animated_avif_keeps_its_frame_rate(tmp_path, rate):
    path = encode(tmp_path / "a.avif", counting(50), rate, "-crf", 1, "-cpu-used", 8, "-usage", "realtime")
    assert numbers_shown(path, [*range(50), 5002], rate) == [*range(50), 2]


@pytest.mark.parametrize("pattern", ["%05d.png", "take (2).%d.tif"])
def test_numbered_frames_play_at_60_fps_and_hold_through_gaps(tmp_path, caplog, pattern):
    for number in (0, 1, 2, 5):
        Image.fromarray(counting(6)[number]).save(tmp_path / (pattern % (998 + number)))
    assert numbers_shown(tmp_path / pattern, range(8), 60) == [0, 1, 2, 2, 2, 5, 0, 1]
    assert len(caplog.messages) == 1 and "lacks 2 of its frames" in caplog.text


def test_numbered_frames_keep_alpha_and_play_through_a_broken_one(tmp_path, write, caplog):
    for number in (0, 3):
        Image.new("RGBA", (8, 8), (0, 10 + 4 * number, 0, 100)).save(tmp_path / f"{number}.png")
    write("1.png", ""), write("2.png", "junk")
    assert numbers_shown(tmp_path / "%d.png", [3, 2, 1, 3, 0], 60) == [3, 0, 0, 3, 0]
    assert len(caplog.messages) == 1 and picture(tmp_path / "%d.png")[0, 0, 3] == 100


def test_a_pattern_that_matches_nothing_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file in .* is named like %05d\.png"):
        picture(tmp_path / "%05d.png")


def test_hevc_alpha_is_found_without_its_message(write):
    unmarked = HEVC_ALPHA.read_bytes().replace(b"\x4e\x01\xa5", b"\x4e\x01\xa4")
    assert picture(write("a.mov", unmarked))[8, 8, 3] == pytest.approx(40, abs=2)


def test_hevc_alpha_survives_a_trim_between_key_frames(tmp_path, caplog):
    start = 1
    with av.open(HEVC_ALPHA) as whole, av.open(trimmed := tmp_path / "a.mov", "w") as part:
        stream, period = (
            part.add_stream_from_template(whole.streams[0]),
            1 / (30 * whole.streams[0].time_base),
        )
        for stored, (shown, packet) in enumerate(zip([0, 4, 2, 1, 3, 7, 6, 5], whole.demux(), strict=False)):
            packet.stream, packet.pts, packet.dts = (
                stream,
                int((shown - start) * period),
                int((stored - 3 - start) * period),
            )
            part.mux(packet)
    with opened(trimmed) as clip:
        alphas = [int(clip.frame_at(k * SECOND // 30)[8, 8, 3]) for k in range(3)]
    assert alphas == pytest.approx([40 + 20 * (start + k) for k in range(3)], abs=2) and not caplog.messages


def test_a_gif_of_hundredths_plays_as_slowly_as_in_a_browser(tmp_path):
    first, *rest = map(Image.fromarray, counting(3))
    first.save(path := tmp_path / "a.gif", save_all=True, append_images=rest, duration=10)
    assert numbers_shown(path, [0, 1, 2], 10) == [0, 1, 2]
