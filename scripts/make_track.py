"""Synthesises the example show's music: 24 seconds at 120 BPM in A minor, as a groove, a lift and a drop."""

from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float64]

OUTPUT = Path(__file__).parent.parent / "examples/show/track.opus"
RATE = 48_000
BEAT = 0.5  # seconds
BEATS = 48
# A bar each, as MIDI notes: the bass, then the chord. They are Am9, Fmaj7, Cadd9 and G6.
BARS = [(33, (57, 60, 64, 71)), (29, (57, 60, 64, 65)), (36, (55, 60, 62, 64)), (31, (55, 59, 62, 64))]
ARPEGGIO = (0, 2, 3, 1, 2, 0, 3, 2)  # notes of the chord

random = np.random.default_rng(13)


def times(seconds: float) -> Signal:
    return np.arange(round(seconds * RATE)) / RATE


def envelope(t: Signal, attack: float, decay: float, release: float = 0.02) -> Signal:
    return np.asarray(np.minimum(t / attack, 1) * np.exp(-t / decay) * np.minimum((t[-1] - t) / release, 1))


def noise(seconds: float, low: float, high: float) -> Signal:
    white = random.standard_normal(len(times(seconds)))
    hertz = np.fft.rfftfreq(len(white), 1 / RATE) + 1
    band = np.fft.irfft(np.fft.rfft(white) / (1 + (low / hertz) ** 4) / (1 + (hertz / high) ** 4), len(white))
    return band / float(band.std())


def saw(note: float, t: Signal, cutoff: Signal | float) -> Signal:
    """Summed from its harmonics, so it does not alias, through a low pass that may move."""
    hertz = 440 * 2 ** ((note - 69) / 12)
    wave = np.zeros(len(t))
    for harmonic in range(1, min(int(9000 / hertz), 24) + 1):
        wave += np.sin(2 * np.pi * harmonic * hertz * t) / harmonic / (1 + (harmonic * hertz / cutoff) ** 3)
    return wave


def kick() -> Signal:
    t = times(0.3)
    turns = 48 * t + 130 * 0.025 * (1 - np.exp(-t / 0.025))
    body = np.tanh(1.6 * np.sin(2 * np.pi * turns) * envelope(t, 0.0005, 0.1, 0.08))
    return np.asarray(body + 0.06 * noise(0.3, 1500, 6000) * envelope(t, 0.0003, 0.004))


def hat(decay: float) -> Signal:
    return noise(0.25, 7000, 13_000) * envelope(times(0.25), 0.001, decay)


def clap() -> Signal:
    t = times(0.3)
    bursts = np.where(t < 0.02, np.exp(-(t % 0.01) / 0.003), np.exp(-(t - 0.02) / 0.05))
    return noise(0.3, 900, 4000) * bursts * envelope(t, 0.0005, 1)


def pluck(note: float, seconds: float, brightness: float, attack: float = 0.003) -> Signal:
    t = times(seconds)
    return saw(note, t, brightness * (0.3 + np.exp(-t / 0.07))) * envelope(t, attack, seconds * 0.7)


def add(bus: Signal, beat: float, sound: Signal, gain: float, pan: float = 0) -> None:
    stretch = bus[round(beat * BEAT * RATE) :][: len(sound)]
    stretch += gain * np.outer(sound[: len(stretch)], [1 - pan, 1 + pan])


def add_drums(drums: Signal) -> None:
    for beat in range(BEATS):
        if not 28 <= beat < 32:  # a bar's rest before the drop
            add(drums, beat, kick(), 0.62)
            add(drums, beat + 0.5, hat(0.06 if beat >= 32 else 0.025), 0.045, 0.2)
        if beat >= 16:
            add(drums, beat + 0.25, hat(0.012), 0.018, -0.4)
            add(drums, beat + 0.75, hat(0.012), 0.026, -0.4)
        if beat % 2 and (16 <= beat < 28 or beat >= 32):
            add(drums, beat, clap(), 0.1)
    for step in range(16):
        add(drums, 28 + step / 4, clap(), (0.02 + 0.004 * step) * (1 if step % 4 else 1.5))
    add(drums, 24, noise(4, 2000, 9000) * (times(4) / 4) ** 3, 0.04)
    for beat, pan in ((16, -0.3), (32, -0.7), (32, 0.7)):
        add(drums, beat, noise(2, 4000, 11_000) * envelope(times(2), 0.002, 0.5), 0.035, pan)


def add_bar(bass: Signal, synths: Signal, bar: int) -> None:
    (root, chord), section, first = BARS[bar % 4], bar // 4, 4 * bar
    t = times(4 * BEAT + 0.2)
    for note in chord:
        for side in (-1, 1):
            pad = saw(note + 0.07 * side, t, 600 + 130 * bar) * envelope(t, 0.12, 6, 0.25)
            add(synths, first, pad, 0.028, 0.8 * side)
        for beat in (0, 0.75, 1.5, 2.5, 3.25) if section == 2 else ():
            add(synths, first + beat, pluck(note + 12, 0.22, 3200), 0.04, random.uniform(-0.5, 0.5))
    for step in range(4) if bar != 7 else ():
        add(bass, first + step + 0.5, pluck(root, 0.24, 450 + 250 * section, 0.012), 0.2)
    for step in range(16) if section else ():
        note = chord[ARPEGGIO[step % 8]] + 12
        add(synths, first + step / 4, pluck(note, 0.16, 900 + 220 * bar), 0.06, 0.4 * (-1) ** step)


def with_space(dry: Signal) -> Signal:
    """A dotted-eighth echo from side to side, and a hall made of decaying noise."""
    delay, size = round(0.75 * BEAT * RATE), 1 << 21
    echoed = dry.copy()
    echoed[delay:] += 0.3 * dry[:-delay, ::-1]
    hall = np.stack([noise(2, 300, 5000) * envelope(times(2), 0.03, 0.35) for _ in "LR"], axis=1)
    wet = np.fft.irfft(np.fft.rfft(echoed, size, axis=0) * np.fft.rfft(hall, size, axis=0), axis=0)[
        : len(dry)
    ]
    return echoed + 0.35 * wet * float(dry.std() / wet.std())


def compose() -> Signal:
    t = times(BEATS * BEAT)
    drums, bass, synths = np.zeros((3, len(t), 2))
    add_drums(drums)
    for bar in range(BEATS // 4):
        add_bar(bass, synths, bar)
    ducking = 1 - 0.65 * np.exp(-((((t + 0.01) % BEAT) / 0.13) ** 2)) * np.minimum(
        (t + 0.01) % BEAT / 0.01, 1
    )
    mix: Signal = np.tanh(1.2 * (drums + bass + with_space(synths) * ducking[:, None]))
    return np.asarray(mix * np.minimum((t[-1] - t) / 0.2, 1)[:, None] * 0.85 / float(np.abs(mix).max()))


def main() -> None:
    OUTPUT.parent.mkdir(exist_ok=True)
    frame = av.AudioFrame.from_ndarray(compose().astype("f4").reshape(1, -1), "flt", "stereo")
    frame.sample_rate, frame.pts = RATE, 0
    with av.open(str(OUTPUT), "w", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", RATE, {"b": "112k", "vbr": "constrained"}, layout="stereo")
        container.mux([*stream.encode(frame), *stream.encode(None)])


if __name__ == "__main__":
    main()
