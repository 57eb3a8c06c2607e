"""Whatever goes wrong during an export, the old file and the new work are both kept."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from demofx import DemofxError, render
from demofx.studio.export import pipeline
from demofx.studio.export.video import VideoSink
from demofx.studio.files.saving import write_text
from helpers import DEMOFX, NO_DISPLAY, capped, complaints, decode, demofx, eventually, probe

on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals and devices")
LONG = ["render", "tunnel", "--classic", "--size", "128x128", "--duration", "9999", "--force", "-o"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names():
    return sorted(path.name for path in Path().iterdir())


def has_begun():
    return any(draft.stat().st_size > 50_000 for draft in Path().glob(".demofx-*"))


def with_default_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.slow
@on_posix
@pytest.mark.parametrize(("name", "how"), [("a.mp4", "SIGINT"), ("a.gif", "SIGTERM"), ("a.mov", "SIGHUP")])
def test_a_signal_leaves_a_playable_partial_file(tmp_path, write, name, how):
    kept, partial = write(name, "precious"), name.replace(".", ".partial.")
    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": with_default_signals}
    with subprocess.Popen([*DEMOFX, *LONG, name], **options) as process:
        eventually(has_begun)
        process.send_signal(getattr(signal, how))
        message = process.stderr.read()
    assert process.returncode == 130
    assert f"kept {len(decode(partial))} frames in {tmp_path / partial}" in message
    assert kept.read_text() == "precious" and names() == sorted([name, partial])


@pytest.mark.slow
@on_posix
def test_closing_the_terminal_keeps_the_partial():
    ours, theirs = pytest.importorskip("pty").openpty()
    options = {"stdout": theirs, "stderr": theirs, "env": NO_DISPLAY | {"TERM": "xterm"}}
    with subprocess.Popen([*DEMOFX, *LONG, "a.mp4"], preexec_fn=with_default_signals, **options) as process:
        os.close(theirs)
        eventually(lambda: os.read(ours, 65536) and has_begun())
        os.close(ours)
        for _ in range(2):  # from the kernel, and from the shell
            process.send_signal(signal.SIGHUP)
    assert names() == ["a.partial.mp4"] and len(decode("a.partial.mp4")) > 1


@pytest.mark.parametrize("failure", [DemofxError, MemoryError, KeyError])
def test_any_failure_keeps_the_partial(ctx, failure):
    def progress(doing, done, total):
        if done == 10:
            raise failure

    with pytest.raises(failure) as caught:
        render("tunnel", "a.webm", classic=True, size=(32, 32), duration=1, progress=progress, ctx=ctx)
    assert names() == ["a.partial.webm"] and len(decode("a.partial.webm")) >= 9
    assert "a.partial.webm" in caught.value.__notes__[0]


def on_a_disk_that_holds(size, *arguments):
    env = NO_DISPLAY | {"MESA_SHADER_CACHE_DISABLE": "true", "PYTHONDONTWRITEBYTECODE": "1"}
    return demofx(*arguments, preexec_fn=capped("RLIMIT_FSIZE", size), env=env)


@pytest.mark.parametrize("name", ["a.mp4", "a.mov"])
@pytest.mark.slow
def test_a_full_disk_keeps_the_old_file_and_a_partial_that_plays(write, name):
    kept, partial = write(name, "precious"), name.replace(".", ".partial.")
    result = on_a_disk_that_holds(600_000, *LONG, name)
    (message,) = complaints(result.stderr)
    assert result.returncode == 1 and f"cannot write {kept}" in message and partial in message
    assert kept.read_text() == "precious" and names() == sorted([name, partial])
    assert int(probe(partial)["nb_read_frames"]) >= 15


def test_a_still_that_does_not_fit_leaves_the_old_file(write):
    kept = write("a.png", "precious")
    result = on_a_disk_that_holds(30_000, "render", "tunnel", "--classic", "--force", "-o", "a.png")
    assert result.returncode == 1 and complaints(result.stderr) == [
        f"demofx: cannot write {kept}: File too large"
    ]
    assert kept.read_text() == "precious" and names() == ["a.png"]


OUTPUTS = [("a.png", "a.png", None), ("a.mp4", "a.mp4", 1 / 60), ("%d.png", "0.png", 1 / 60)]


@pytest.mark.parametrize(("output", "name", "duration"), OUTPUTS)
def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_render(ctx, write, output, name, duration):
    beside = name.replace(".", "-2.")
    with pytest.raises(DemofxError, match=f"appeared meanwhile.*the new file is .*{beside}"):
        render(
            "tunnel", output, classic=True, duration=duration, progress=lambda *_: write(name, "x"), ctx=ctx
        )
    assert Path(name).read_text() == "x" and decode(beside).shape == (1, 480, 480, 4)
    assert names() == sorted([name, beside])


@pytest.mark.slow
@pytest.mark.parametrize(("output", "name", "duration"), OUTPUTS)
def test_a_file_that_is_open_elsewhere_is_kept_and_so_is_the_render(
    ctx, write, monkeypatch, output, name, duration
):
    def as_on_windows(draft, target):
        if Path(target) == kept:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    kept, beside, replace = write(name, "precious"), name.replace(".", "-2."), os.replace
    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(DemofxError, match=f"Access is denied.*the new file is .*{beside}"):
        render("tunnel", output, classic=True, duration=duration, force=True, ctx=ctx)
    assert kept.read_text() == "precious" and decode(beside).shape == (1, 480, 480, 4)


def test_ctrl_c_while_the_encoder_is_finishing_loses_nothing(ctx, monkeypatch):
    def interrupted_once(futures):
        monkeypatch.setattr(pipeline, "wait", wait)
        raise KeyboardInterrupt

    def at_the_end(sink, pixels):
        write(sink, pixels)
        if sink.count == 15:
            monkeypatch.setattr(pipeline, "wait", interrupted_once)

    write, wait = VideoSink.write, pipeline.wait
    monkeypatch.setattr(VideoSink, "write", at_the_end)
    render("tunnel", "a.mp4", classic=True, duration=0.25, encoder_preset="slow", ctx=ctx)
    assert pipeline.wait is wait and len(decode("a.mp4")) == 15


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
@pytest.mark.parametrize("line", ["list", "info smoke --json", "--help", "render tunnel --classic -o -"])
def test_a_full_or_closed_stdout_gives_no_traceback(line):
    options = {"capture_output": False, "stderr": subprocess.PIPE}
    with Path("/dev/full").open("wb") as full:
        result = demofx(*line.split(), stdout=full, **options)
    (message,) = complaints(result.stderr)
    assert result.returncode == 1 and "No space left" in message
    result = demofx(*line.split(), preexec_fn=lambda: os.close(1), **options)
    assert len(complaints(result.stderr)) == ("-o -" in line)


def test_a_saved_file_is_on_the_disk_before_it_has_its_name(write, monkeypatch):
    path, when_flushed, fsync = write("a.toml", "old"), [], os.fsync

    def flush(descriptor):
        when_flushed.append((os.fstat(descriptor).st_size, path.read_text()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", flush)
    write_text(path, "newer", force=True)
    assert when_flushed[0] == (5, "old") and path.read_text() == "newer"


def test_a_replace_that_is_refused_for_a_moment_is_tried_again(write, monkeypatch, tmp_path):
    path, refusals, replace = write("a.toml", "old"), [PermissionError(13, "in use")] * 3, Path.replace

    def refuse_at_first(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refuse_at_first)
    write_text(path, "new", force=True)
    assert path.read_text() == "new" and list(tmp_path.iterdir()) == [path]
