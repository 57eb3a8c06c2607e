"""Awkward sound and video, heard and shown as a player would."""

from contextlib import closing

import numpy as np
import pytest

from demofx.core.clock import SECOND
from demofx.studio.sound.decoding import length_of, stereo_blocks
from demofx.studio.sound.shape import shape_of
from demofx.studio.sound.track import Track
from helpers import kick_samples, write_wav
from media_files import counting, encode, ffmpeg, numbers_shown, opened, picture

KICKS = kick_samples(np.arange(0.5, 8, 0.5), 8)


def loudest(path, name, seconds):
    with closing(Track(path)) as track:
        return max(
            getattr(track.features_at(tick), name) for tick in range(60 * seconds.start, 60 * seconds.stop)
        )


def test_stereo_that_is_out_of_phase_is_heard(tmp_path):
    path = write_wav(tmp_path / "a.wav", np.stack([KICKS, -KICKS], axis=1))
    assert shape_of(path).bpm == pytest.approx(120, abs=0.5) and loudest(path, "bass", range(1, 3)) > 0.8


@pytest.mark.parametrize("layout", ["2.1", "5.1", "7.1"])
def test_bass_in_the_lfe_channel_is_heard(tmp_path, layout):
    mono = write_wav(tmp_path / "mono.wav", KICKS)
    path = ffmpeg("-i", mono, "-af", f"pan={layout}|LFE=c0", tmp_path / "a.wav")
    assert loudest(path, "bass", range(1, 3)) > 0.8


def test_hiss_after_music_stays_dark(tmp_path):
    samples = np.random.default_rng(1).normal(0, 0.001, 40 * 44_100)
    samples[: len(KICKS)] += KICKS
    path = write_wav(tmp_path / "a.wav", samples)
    assert loudest(path, "high", range(10, 40)) < 0.05


@pytest.mark.parametrize("suffix", [".ts", ".ogg", ".mp3"])
def test_joined_sound_plays_whole(tmp_path, suffix):
    parts = [ffmpeg("-f", "lavfi", "-i", f"sine={300 * n}:d={n}", tmp_path / f"{n}{suffix}") for n in (1, 2)]
    (path := tmp_path / f"joined{suffix}").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert length_of(path) / SECOND == pytest.approx(3, abs=0.15)
    with closing(stereo_blocks(path, 0, 8000)) as blocks:
        samples = np.concatenate([block for block, _ in zip(blocks, range(400), strict=False)])
    assert np.abs(np.fft.rfft(samples[14_000:22_000, 0])).argmax() == 600


def test_joined_video_plays_whole(tmp_path):
    halves = [
        encode(tmp_path / f"{n}.ts", counting(40)[n : n + 20], 10, "-c:v", "libx264", "-qp", 1)
        for n in (0, 20)
    ]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    frames = [0, 19, 20, 39, 5, 30]
    assert numbers_shown(path, frames, 10) == frames


@pytest.mark.parametrize(("flags", "is_combed"), [("+ilme+ildct", False), ("-ildct", True)])
def test_only_interlaced_video_is_deinterlaced(tmp_path, flags, is_combed):
    frames = np.zeros((6, 64, 128, 3), np.uint8)
    for field in range(12):
        frames[field // 2, field % 2 :: 2, 10 * field : 10 * field + 10] = 255
    path = encode(tmp_path / "a.mpg", frames, 25, "-c:v", "mpeg2video", "-q", 1, "-flags", flags)
    assert (np.abs(np.diff(picture(path)[8:-8, :, 1], axis=0)).max() > 128) == is_combed


def test_joined_parts_may_number_their_streams_differently(tmp_path):
    sources = [
        f"-f lavfi -i color={colour}:32x32:d=1 -f lavfi -i sine=d=1".split() for colour in ("red", "blue")
    ]
    parts = [
        ffmpeg(*one, "-mpegts_start_pid", 256 * n, tmp_path / f"{n}.ts") for n, one in enumerate(sources, 1)
    ]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    with opened(path) as clip:
        assert clip.frame_at(3 * SECOND // 2)[0, 0, 2] > 240
    assert length_of(path) / SECOND == pytest.approx(2, abs=0.1)
