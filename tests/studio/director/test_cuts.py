"""The director and playlists, in a render and in a session."""

import tomllib
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from random import Random
from zipfile import ZipFile

import numpy as np
import pytest

from demofx import InputError, render
from demofx.core.clock import SECOND
from demofx.core.effect.inputs import SILENCE
from demofx.studio.director.casting import Casting, Role
from demofx.studio.director.cuts import Cut, cuts_of
from demofx.studio.director.roles import role_of
from demofx.studio.files.playlist import read_playlist
from demofx.studio.live.panel.thumbnails import built_in_thumbnails
from demofx.studio.live.performing.request import Request
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.music import directed
from demofx.studio.opening.overrides import load
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.sound import track as demofx_track
from demofx.studio.sound.shape import Section, Shape
from helpers import decode_sound, demofx, eventually, ffmpeg, flat, kick_track, notices, song, tones
from helpers import load as load_image
from sessions import performed


@pytest.fixture(scope="module")
def track(tmp_path_factory):
    return song(tmp_path_factory.mktemp("music") / "song.wav", (8, False), (16, True), (8, False))


@pytest.fixture
def bank(write):
    """Flat scenes, each as red as its energy."""
    write("a.fs", flat("red, 0.5, 0.5, 1", INPUTS=[{"NAME": "red", "TYPE": "float"}]))
    for number, energy in enumerate((0.1, 0.2, 0.6, 0.8, 0.9, 1.0)):
        file = write(f"bank/{number}.toml", f'effect = "../a.fs"\nenergy = {energy}\nparams.red = {energy}')
    return file.parent


@pytest.fixture
def performance_for(ctx, caplog, monkeypatch):
    """As the window would open it, but with no sound output to keep time with."""
    caplog.set_level("INFO", "demofx")
    monkeypatch.setattr("demofx.studio.live.performing.pace.Pace.expect", lambda *_: None)
    with ExitStack() as stack:

        def open_performance(*effects, **options):
            request = Request(list(map(str, effects)), options)
            session = stack.enter_context(performed(Session(ctx, request.openings(), (8, 8), 1, False)))
            request.hand_to(session.performance)
            return session.performance

        yield open_performance


def run(performance, seconds):
    """Gives each change of scene: its second, its cue and its scene's energy."""
    session, cuts = performance.session, []

    def note(event):
        cuts.extend([(event.time / SECOND, event.cue, session.scene.energy)] if event.cue else [])

    session.renderer.player.listeners.append(note)
    for _ in range(round(seconds * 20)):
        performance.update()
        while any(not session.cueing.is_ready(cue) for cue in session.cueing.standby):
            session.work_ahead(has_time_to_spare=True)
        session.advance(1 / 20)
    session.renderer.player.listeners.remove(note)
    return cuts


def test_the_collection_is_large_marked_and_has_its_thumbnails():
    energies = [LIBRARY.open_scene(name).energy for name in BUILT_IN_SCENES]
    assert len(energies) >= 30 and np.histogram(energies, 3, (0, 1))[0].min() >= 6
    assert [file for file in built_in_thumbnails().values() if not file.is_file()] == []


@pytest.mark.slow
def test_a_song_is_cut_on_its_bars_calm_where_it_is_quiet_and_hard_on_the_drop(track):
    show = load(track)
    cuts = {round(time / SECOND): (show.cues[n], show.scenes[n].energy) for n, time in show.times.items()}
    assert all(abs((time / SECOND + 1) % 2 - 1) < 0.05 for time in show.times.values())
    assert cuts[0][1] < 0.45 and cuts[16][0].fade == 0 and cuts[16][1] >= 0.75
    assert cuts[48][0].fade >= 3 and cuts[48][1] < 0.45 and any(16 < time < 48 for time in cuts)
    names = [
        [show.name_of(number) for number in show.scenes] for show in (show, load(track), load(track, seed=1))
    ]
    assert names[0] == names[1] != names[2] and len(set(names[0])) == len(names[0])


@pytest.mark.slow
def test_new_writes_the_show_that_a_render_of_the_song_has(track, tmp_path):
    assert demofx("new", tmp_path / "video.toml", "--from", track, "--seed", 3).returncode == 0
    written, cut = load(tmp_path / "video.toml"), load(track, seed=3)
    assert (written.events, written.cues, written.audio) == (cut.events, cut.cues, cut.audio)
    assert [(one.file, one.seed, one.tweaks) for one in written.scenes.values()] == [
        (one.file, one.seed, one.tweaks) for one in cut.scenes.values()
    ]
    for scene in tomllib.loads((tmp_path / "video.toml").read_text())["scenes"]:
        # It names each scene's file, and spells out only the values that move.
        moving = scene.pop("keys", {}).keys()
        assert scene.pop("params", {}).keys() <= moving and scene.pop("formulas", {}).keys() <= moving
        assert {"file"} <= scene.keys() <= {"file", "at", "fade", "transition", "seed"}


@pytest.mark.parametrize("seed", range(20))
def test_cuts_never_flicker_and_rest_in_silence(seed):
    dice = Random(seed)
    bars = np.arange(0, 300, dice.uniform(1.1, 4)).tolist()
    sections = [
        Section(start, dice.choice([0, 0.2, 0.5, 0.9])) for start in [0, *sorted(dice.sample(bars[1:], 20))]
    ]
    cuts = cuts_of(shape := Shape(300, 120, [], bars, bars, sections, []), dice)
    assert all(b.time - a.time >= max(a.fade, 3) - 0.01 for a, b in pairwise(cuts)) and len(cuts) > 8
    assert all(shape.section_at(cut.time + 0.01).energy for cut in cuts[1:])


def test_no_scene_repeats_until_the_rest_have_played():
    roles, casting, played = (
        dict(enumerate(role_of(LIBRARY.open_scene(name)) for name in BUILT_IN_SCENES)),
        Casting(Random(0)),
        [],
    )
    for _ in range(3 * len(roles)):
        played.append(casting.choose(roles, Cut(0, 0.8)))
        casting.came_on(played[-1])
    assert all(
        sorted(played[at : at + len(roles)]) == list(roles) for at in range(0, len(played), len(roles))
    )


@pytest.mark.parametrize("seed", range(5))
def test_strong_and_calm_scenes_are_kept_for_the_drops_and_breaks_late_in_a_round(seed):
    roles = dict(enumerate(role_of(LIBRARY.open_scene(name)) for name in BUILT_IN_SCENES))
    song = [Cut(0, 0.2), Cut(0, 0.55), Cut(0, 0.9, is_drop=True), *[Cut(0, 0.9)] * 3]
    casting, played = Casting(Random(seed)), []
    for cut in song * (len(roles) // len(song) - 1):
        played.append(casting.choose(roles, cut))
        casting.came_on(played[-1])
    assert len(set(played)) == len(played)
    assert min(roles[number].energy for number in played[2 :: len(song)]) >= 0.6
    assert max(roles[number].energy for number in played[:: len(song)]) <= 0.5


@pytest.mark.parametrize(
    ("cut", "energies"),
    [(Cut(0, 0.9, is_drop=True), (0.9, 1.0, 0.5, 0.1)), (Cut(0, 0.2), (0.1, 0.2, 0.6, 1.0))],
)
def test_the_last_of_a_round_waits_one_cut_if_it_would_spoil_a_drop_or_a_quiet_passage(cut, energies):
    roles, casting = {n: Role(energy, "marble") for n, energy in enumerate(energies)}, Casting(Random(0))
    for number in range(3):
        casting.came_on(number)
    assert casting.choose(roles, cut) == 0
    casting.came_on(0)
    assert casting.choose(roles, Cut(0, 0.55)) == 3


@pytest.mark.slow
def test_in_a_session_it_cuts_by_events_and_a_take_replays_them(performance_for, bank, track, fx, tmp_path):
    session = (performance := performance_for(bank, track)).session
    session.start_take(tmp_path / "take.jsonl")
    eventually(lambda: performance.shape)
    cuts, last = run(performance, 50), session.renderer.read()
    session.end_take()
    assert (cuts[0][0], cuts[0][1].fade) == pytest.approx((16, 0), abs=0.05) and cuts[0][2] >= 0.8
    assert cuts[-1][0] == pytest.approx(48, abs=0.05) and cuts[-1][2] <= 0.2
    replay = fx(tmp_path / "take.jsonl")
    replay.advance_to(session.renderer.time)
    assert np.array_equal(replay.read(), last)


@pytest.mark.slow
def test_it_gives_way_to_a_hand_but_not_to_a_clock(performance_for, bank, track):
    performance = performance_for(bank, track)
    eventually(lambda: performance.shape)
    run(performance, 14)
    performance.session.run("set", {"show.bpm": 120})
    assert not performance.director.waits_for
    performance.session.run("set", {"red": 0.3})
    assert run(performance, 29) == [] and run(performance, 7)


def test_live_it_rests_in_silence_cuts_on_bars_and_jumps_on_a_drop(performance_for, bank):
    class Room:
        energy = 0.0

        def features_at(self, tick):
            return SILENCE._replace(energy=self.energy, beat=tick / 30, bar=tick / 120, bpm=120)

        def close(self):
            pass

    performance, room = performance_for(bank, auto=True), Room()
    performance.session.play_track("a room", room)
    assert run(performance, 40) == []
    room.energy = 0.3
    calm = run(performance, 45.2)
    assert len(calm) >= 2 and all(abs((time + 1) % 2 - 1) < 0.03 and cue.fade > 2 for time, cue, _ in calm)
    room.energy = 0.95
    [(time, cue, energy)] = run(performance, 1)
    assert time < 85.4 and cue.fade == 0 and energy >= 0.8


def test_an_m3u_is_read_as_players_write_it(write, tmp_path, caplog):
    lines = [
        "#EXTM3U",
        "#EXTINF:1,A",
        "a b.mp3",
        "",
        "sub\\é.mp3 ",
        (tmp_path / "c d.mp3").as_uri(),
        "http://radio.invalid/x",
        "file://[x/a.mp3",
        "~a.mp3",
    ]
    tracks = read_playlist(write("a.m3u", "\ufeff" + "\r\n".join(lines)))
    assert (
        tracks == [tmp_path / name for name in ("a b.mp3", "sub/é.mp3", "c d.mp3", "~a.mp3")]
        and "streams" in notices(caplog)[0]
    )
    for content, cause in (("#EXTM3U", "holds no track"), ("é.mp3".encode("cp1252"), "not UTF-8")):
        with pytest.raises(InputError, match=cause):
            read_playlist(write("b.m3u", content))


@pytest.fixture
def album(write, tmp_path):
    write("Music/0 broken.mp3", "junk")
    write("Music/Side B/3 broken.mp3", "junk")
    write("Music/cover.jpg", "junk")
    for name, hertz in (("2 one", 300), ("10 two", 600), ("Side B/4 three", 900)):
        tones(tmp_path / f"Music/{name}.wav", (hertz, 1))
    return tmp_path / "Music"


def test_a_folder_plays_in_order_round_and_round_and_skips_what_will_not_play(performance_for, album, caplog):
    def plays(name):
        return eventually(lambda: run(performance, 0.05) is None or name in performance.session.show.audio)

    performance = performance_for("none", audio=album)
    assert plays("one") and plays("two") and plays("three") and plays("one")
    assert [text.split(":")[0] for text in notices(caplog)] == [
        "skipping 0 broken.mp3",
        "skipping 3 broken.mp3",
    ]
    performance.session.paused = True
    for step, name in ((-1, "three"), (-1, "two"), (1, "three")):
        performance.jukebox.skip(step)
        eventually(lambda name=name: performance.update() or name in performance.session.show.audio)
    performance.session.run("open", kick_track(album.parent / "other.wav", [0], 1))
    performance.update()
    assert not performance.jukebox


def test_a_render_of_a_playlist_has_all_of_its_sound(ctx, album, bank, tmp_path):
    render(bank, tmp_path / "a.mp4", auto=True, audio=album, size=(16, 16), fps=10, ctx=ctx)
    seconds = decode_sound(tmp_path / "a.mp4")[: 3 * 48_000].reshape(3, -1)
    assert np.abs(np.fft.rfft(seconds)).argmax(axis=1).tolist() == [300, 600, 900]


def test_music_that_cannot_be_directed_is_refused_with_the_cause(track, write):
    for effect, options, cause in (
        ("smoke", {"auto": True}, "needs --audio"),
        (track, {"audio": "system"}, "is the music already"),
        (write("junk.mp3", "junk"), {}, "junk.mp3"),
        (write("a.m3u", "junk.mp3"), {}, "none of those tracks"),
    ):
        with pytest.raises(InputError, match=cause):
            load(effect, **options)


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN_SCENES)
def test_each_scene_of_the_collection_draws_a_picture(fx, name):
    renderer = fx(name, size=(32, 18), quality="draft")
    renderer.advance(0.25)
    assert renderer.read()[..., :3].std() > 0.5


def test_playlists_of_vlc_and_of_other_systems_find_their_tracks(write, tmp_path, caplog):
    tracks = [write(name, "") for name in ("Music/01 a#b.mp3", "Music/100%25.mp3", "Music/Caf\u00e9.mp3")]
    lines = "Music/01%20a%23b.mp3", "Music/100%25.mp3", "music\\Cafe\u0301.MP3"
    xspf = "".join(f"<track><location>{track.as_uri()}</location></track>" for track in tracks)
    playlists = {
        "a.m3u8": "#EXTINF:2,Beyonc\u00e9\n".encode("cp1252") + "\n".join(lines).encode(),
        "a.pls": "[playlist]\n" + "".join(f"File{n}={line}\nTitle{n}=x\n" for n, line in enumerate(lines)),
        "a.xspf": f'<playlist xmlns="http://xspf.org/ns/0/"><trackList>{xspf}</trackList></playlist>',
    }
    for name, text in playlists.items():
        found = read_playlist(write(name, text))
        assert len(found) == 3 and all(map(Path.samefile, found, tracks))
    assert not notices(caplog)


def test_a_folder_is_music_whatever_lies_in_it_and_says_what_it_passes_over(write, tmp_path, caplog):
    write("m/page.html", "<!doctype html>"), write("m/cover.jpg", ""), write("m/tags.toml", "a = 1")
    with ZipFile(tmp_path / "m/extras.zip", "w") as archive:
        archive.writestr("readme.txt", "")
    for name in "1.webm", "2.mka", "3.oga":
        ffmpeg("-i", tones(tmp_path / "a.wav", (440, 1)), "-c:a", "libopus", tmp_path / "m" / name)
    assert load(tmp_path / "m").length / SECOND == pytest.approx(3, abs=0.1)
    assert notices(caplog)[0].endswith("'extras.zip', 'page.html', 'tags.toml'")


def test_a_video_is_a_song_when_it_is_opened_and_an_image_when_it_is_dropped(performance_for, tmp_path):
    sound = tones(tmp_path / "a.wav", (440, 1))
    ffmpeg("-i", sound, "-f", "lavfi", "-i", "color=red:16x16:d=1", video := tmp_path / "song.mp4")
    assert load(video).audio == str(video)
    (performance := performance_for("marble")).session.run("open", video)
    assert (performance.session.show.audio, performance.session.scene["texture"]) == (None, str(video))


FADES_OUT = 'keys."show.master" = [[2, 1], [3, 0]]\n' + '[[scenes]]\neffect = "a.fs"\n' * 2


@pytest.mark.slow
def test_a_show_that_fades_out_is_never_directed_into_the_dark(performance_for, bank, track, write, still):
    own = write("own.toml", f"audio = '{track}'\nduration = 3\n{FADES_OUT}")
    assert (show := load(own, auto=True)).length == 3 * SECOND and not show.events
    assert [still(own, time, size=(2, 2), auto=True)[0, 0, 1] for time in (1, 3)] == [128, 0]
    assert still(write("other.toml", FADES_OUT), 4, size=(2, 2), auto=True, audio=track)[0, 0, 1] == 128
    run(performance := performance_for(own, auto=True), 4)
    assert performance.session.renderer.read()[0, 0, 1] == 128
    performance.director.is_on = False
    performance.session.restart()
    run(performance, 4)
    assert performance.session.renderer.read()[0, 0, 1] == 0


def test_a_still_of_a_playlist_hears_only_its_own_track_and_is_the_videos_frame(
    ctx, still, write, monkeypatch
):
    write(
        "a.fs",
        flat("red, green, 0.5, 1", INPUTS=[{"NAME": name, "TYPE": "float"} for name in ("red", "green")]),
    )
    for number in range(3):
        text = f'params.red = {number / 2}\nformulas.green = "beat / 50 + smooth(bass, 2) / 2"'
        bank = write(f"bank/{number}.toml", f'effect = "../a.fs"\n{text}').parent
        music = song(write(f"music/{number}.wav", ""), (2, True), bpm=110 + 10 * number).parent
    options, heard = {"size": (2, 2), "auto": True, "audio": music}, set()
    whole = still(bank, 6, **options)
    chunks_of = demofx_track.chunks_of
    for module in "track", "shape":
        monkeypatch.setattr(
            f"demofx.studio.sound.{module}.chunks_of", lambda path: heard.add(path.name) or chunks_of(path)
        )
    render(bank, music.parent / "a.png", time=6, ctx=ctx, **options)
    assert heard == {"1.wav"} and np.array_equal(load_image(music.parent / "a.png"), whole)


def test_neighbouring_tracks_of_a_playlist_have_different_scenes(track):
    show = directed(None, [track] * 3, 0, LIBRARY)
    by_track = [
        {show.name_of(n) for n, time in show.times.items() if time // (64 * SECOND) == k} for k in range(3)
    ]
    assert min(map(len, by_track)) > 2 and len(set().union(*by_track)) == len(show.scenes)


@pytest.mark.slow
def test_a_video_has_a_beginning_an_end_movement_and_unlike_neighbours(tmp_path):
    parts = (8, False), (16, True), (8, False), (16, True), (8, False)
    track = song(tmp_path / "a.wav", *parts)
    shows = [directed(None, [track], seed, LIBRARY) for seed in range(4)]
    assert len({show.scenes[1].file for show in shows}) > 2
    for show in shows:
        assert [key.value for key in show.parameters.motions["master"].keyframes] == [0, 1, 1, 0]
        assert not any(
            role_of(a).is_radial and role_of(b).is_radial for a, b in pairwise(show.scenes.values())
        )
        opening, drop = show.scenes[1], show.times[2]
        before, at_the_drop = opening.motions["speed"].keyframes
        assert at_the_drop.time == pytest.approx(drop, rel=0.01) and at_the_drop.value > before.value
    names = [[scene.file for scene in show.scenes.values()] for show in shows]
    assert any(own.count(own[1]) > 1 for own in names)  # the second drop has the scene of the first
