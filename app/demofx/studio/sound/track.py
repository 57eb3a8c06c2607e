"""A sound file, heard tick by tick."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, pairwise, repeat, tee
from pathlib import Path
from typing import NamedTuple

import numpy as np

from demofx.core.clock import TICK
from demofx.core.effect.inputs import BEATS_A_BAR, SILENCE, AudioFeatures
from demofx.studio.show.sound import SAMPLE_RATE
from demofx.studio.sound.analysis import Analyser
from demofx.studio.sound.beat_sounds import BeatSound, body_and_rise, thinned, with_sounds
from demofx.studio.sound.beats import Beat, track_beats
from demofx.studio.sound.decoding import even_blocks, excerpts, length_of, stereo_blocks
from demofx.studio.sound.onsets import BEAT_BANDS
from demofx.studio.sound.spectra import HOP, TICK_RATE, Downmix, Floats, Framer, magnitudes
from demofx.studio.sound.structure import Bar, find_bars
from demofx.studio.sound.tempo import MINUTE

_CHUNK = 15 * HOP  # samples analysed at once: few enough to fit inside a frame's time
_EXCERPTS = 16
_HITS = ("bass_hit", "mid_hit", "high_hit")
_LEEWAY = SAMPLE_RATE // 1000  # samples that it takes to tell that a sound has begun


class _Count(NamedTuple):
    """The fields of `AudioFeatures` that count the music."""

    beat: float | None = None
    bar: float | None = None
    bpm: float | None = None
    energy: float = 0.0


def chunks_of(path: Path) -> Generator[Floats, None, None]:
    """Mono samples. A tick hears what came before it, so tick 0's are silence."""
    with closing(stereo_blocks(path, 0, SAMPLE_RATE)) as blocks:
        yield from map(Downmix().mono, even_blocks(chain([np.zeros((HOP, 2), "f4")], blocks), _CHUNK))


def _bands(framer: Framer, samples: Floats) -> Floats:
    return BEAT_BANDS.amplitudes(magnitudes(framer.frames(samples)))


def beats_in(chunks: Iterable[Floats]) -> Iterator[tuple[Beat, BeatSound]]:
    framer = Framer()
    ahead, behind = tee((thinned(chunk), _bands(framer, chunk)) for chunk in chunks)
    return with_sounds(track_beats(bands for _, bands in ahead), behind)


def _loudest(path: Path) -> float:
    """A track's greatest loudness, from excerpts, so that a quiet opening is known as one before the rest is
    heard.
    """
    sounds = (
        _bands(Framer(), Downmix().mono(excerpt)) for excerpt in excerpts(path, _EXCERPTS, TICK_RATE * HOP)
    )
    return float(np.percentile([body_and_rise(bands)[0].sum() for bands in sounds] or [0], 90))


def bars_in(path: Path, chunks: Iterable[Floats]) -> Iterator[Bar]:
    return find_bars(beats_in(chunks), _loudest(path))


def _counted(bars: Iterator[Bar]) -> Iterator[tuple[float, _Count]]:
    """The counts at each beat's tick.

    They begin with the first beat that is heard, whose bar's downbeat is 0.
    """
    count = _Count()
    for bar in bars:
        missing = 0 if bar.is_whole else max(BEATS_A_BAR - len(bar.beats), 0)
        for place, beat in enumerate(bar.beats, missing):
            share, bpm = (
                place / (len(bar.beats) + missing),
                MINUTE / beat.period if beat.is_heard else count.bpm,
            )
            if count.beat is not None and count.bar is not None:
                count = _Count(count.beat + 1, int(count.bar) + (not place) + share, bpm)
            elif bpm:
                count = _Count(place, share, bpm)
            yield beat.tick, count._replace(energy=bar.energy)


def _counts(bars: Iterator[Bar]) -> Iterator[_Count]:
    """The counts at each tick."""
    tick = 0
    for (start, last), (end, following) in pairwise(chain([(-1.0, _Count())], _counted(bars))):
        while tick < end:
            if last.beat is None or last.bar is None or following.bar is None:
                yield _Count(energy=following.energy if start < 0 else last.energy)
            else:
                share = (tick - start) / (end - start)
                yield last._replace(beat=last.beat + share, bar=last.bar + share * (following.bar - last.bar))
            tick += 1


def _analyse(chunks: Iterable[Floats]) -> Iterator[AudioFeatures]:
    framer, analyser = Framer(), Analyser()
    for chunk in chunks:
        frames = framer.frames(chunk)
        yield from analyser.analyse(frames, magnitudes(frames))
    yield from repeat(SILENCE)


def _anticipated(now: AudioFeatures, following: AudioFeatures) -> AudioFeatures:
    """An onset takes some milliseconds to show. If the next tick's has already begun, this tick has it."""
    rising = {name: hit for name in _HITS if (hit := getattr(following, name)) > getattr(now, name)}
    if not rising:
        return now
    coming = np.abs(following.wave[-HOP:])
    before = np.abs(now.wave[:-HOP]).max()
    so_far = max(np.abs(now.wave[-HOP:]).max(), coming[:_LEEWAY].max())
    return now._replace(**rising) if so_far > before + 0.15 * abs(coming.max() - before) else now


class Track:
    """Always analysed from its beginning, so a tick sounds the same however it was reached."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.length = length_of(path)  # flicks
        self._rewind()

    def _rewind(self) -> None:
        self._chunks = chunks_of(self.path)
        near, ahead = tee(self._chunks)
        self._ticks = zip(pairwise(_analyse(near)), _counts(bars_in(self.path, ahead)), strict=True)
        self._tick, self._heard = -1, SILENCE

    @property
    def next_tick(self) -> int:
        """An earlier one means hearing it again from its beginning."""
        return self._tick + 1

    def features_at(self, tick: int) -> AudioFeatures:
        if tick < self._tick:
            self.close()
            self._rewind()
        while self._tick < tick:
            pair, count = next(self._ticks)
            self._tick += 1
            if self._tick == tick:
                heard = _anticipated(*pair) if tick * TICK <= self.length else SILENCE
                self._heard = heard._replace(**count._asdict())
        return self._heard

    def close(self) -> None:
        self._chunks.close()
