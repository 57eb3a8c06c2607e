"""Helper processes. These matter most on Windows, where .ci/wine runs them too."""

import os
from contextlib import closing

import pytest

from demofx.core.errors import DemofxError
from demofx.studio.live.background.export import Export
from demofx.studio.live.background.workers import Worker
from helpers import eventually, flat


@pytest.mark.parametrize("task_bytes", [1, 1 << 20])
def test_a_worker_closes_while_it_is_still_starting(task_bytes):
    worker = Worker()
    result = worker.start(len, bytes(task_bytes))
    worker.close()
    assert result.cancelled() or isinstance(result.result(0), DemofxError)


def test_a_workers_crash_is_told_and_what_it_prints_does_no_harm(caplog):
    with closing(Worker("counting")) as worker:
        assert "ZeroDivisionError" in str(worker.start(divmod, 1, 0).result(60))
        assert worker.start(os.write, 1, b"noise").result(60) == 5
        assert "status 7" in str(worker.start(os._exit, 7).result(60))
    assert caplog.text.count("counting failed") == 2


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_cancelled_render_keeps_what_there_is_and_leaves_no_hidden_file(write, tmp_path, caplog, has_begun):
    export = Export(str(write("a.fs", flat("1"))), tmp_path / "a.mp4", size="16x16", duration=300)
    if has_begun:
        eventually(lambda: export.progress, 60)
    export.cancel()
    eventually(export.report_if_ended, 60)
    assert "cancelled" in caplog.text and {file.name for file in tmp_path.iterdir()} <= {
        "a.fs",
        "a.partial.mp4",
    }
    assert not has_begun or ("frames in" in caplog.text and (tmp_path / "a.partial.mp4").stat().st_size)


def test_a_failed_render_says_why(tmp_path, caplog):
    export = Export("marble", tmp_path / "é.mp4", size="15x15", duration=1)
    eventually(export.report_if_ended, 60)
    assert "the render of é.mp4 stopped" in caplog.text and "even" in caplog.text
