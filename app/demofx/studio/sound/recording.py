"""Live sound written to a FLAC file, in step with the clock."""

import threading
import time
from pathlib import Path
from queue import Empty, SimpleQueue

import av
import numpy as np

from demofx.core.errors import DemofxError, log
from demofx.studio.show.sound import SAMPLE_RATE
from demofx.studio.sound.spectra import Floats

_GAP = SAMPLE_RATE // 5  # samples; a block further than this from its place did not just come late
_DRIFT = SAMPLE_RATE // 100  # samples that the input's clock may stray from the computer's
_PATIENCE = 0.5  # seconds


class Recording:
    def __init__(self, path: Path) -> None:
        self._path, self._began = path, time.perf_counter()
        try:
            self._container = av.open(f"file:{path}", "w", "flac", container_options={"flush_packets": "1"})
            self._stream = self._container.add_stream("flac", SAMPLE_RATE, layout="stereo", format="s32")
            self._container.start_encoding()
        except (av.FFmpegError, OSError) as error:
            raise DemofxError(f"cannot write {path}: {error.strerror}") from None
        self._written = 0  # samples
        self._lateness: float | None = None  # of blocks, in samples, on average; None after a gap
        self._waiting: SimpleQueue[tuple[Floats | None, float]] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def add(self, stereo: Floats, ended_at: float) -> None:
        if self._thread.is_alive():
            self._waiting.put((stereo, ended_at))

    def close(self) -> None:
        self._waiting.put((None, time.perf_counter()))
        self._thread.join()

    def _run(self) -> None:
        try:
            with self._container:
                self._write_until_closed()
                self._container.mux(self._stream.encode(None))
        except (av.FFmpegError, OSError) as error:
            log.error("cannot write %s: %s", self._path, error.strerror)

    def _write_until_closed(self) -> None:
        idle_since = None
        while True:
            try:
                stereo, ended_at = self._waiting.get(timeout=_PATIENCE)
            except Empty:
                if idle_since:  # not at the first wait, in case the whole process was held up
                    self._fill(self._sample_at(idle_since - _PATIENCE))
                idle_since = time.perf_counter()
                continue
            if stereo is None:
                self._fill(self._sample_at(ended_at))
                return
            idle_since = None
            self._place(stereo, self._sample_at(ended_at) - len(stereo))

    def _sample_at(self, moment: float) -> int:
        return round((moment - self._began) * SAMPLE_RATE)

    def _place(self, stereo: Floats, start: int) -> None:
        late = start - self._written
        if self._lateness is None or abs(late) > _GAP:
            self._fill(start)
            stereo = stereo[max(-late, 0) :]
            self._lateness = 0 if len(stereo) else None
        else:
            self._lateness += 0.02 * (late - self._lateness)
            if abs(self._lateness) > _DRIFT:  # stretched by one sample, which nobody hears
                places = np.linspace(0, len(stereo) - 1, len(stereo) + int(np.sign(self._lateness)))
                stereo = np.stack([np.interp(places, range(len(stereo)), side) for side in stereo.T], axis=1)
        if len(stereo):
            self._write(stereo)

    def _fill(self, until: int) -> None:
        while self._written < until:
            self._write(np.zeros((min(until - self._written, SAMPLE_RATE), 2), "f4"))
            self._lateness = None

    def _write(self, stereo: Floats) -> None:
        frame = av.AudioFrame.from_ndarray(stereo.astype("f4").reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._written
        self._container.mux(self._stream.encode(frame))
        self._written += len(stereo)
