"""Trains demofx/studio/sound/accents.py: scripts/fit_accents.py AUDIO_FOLDER ANNOTATION_FOLDER [more such
pairs]

benchmarks/beats.py says how the two are matched, and what the shipped weights have heard.
"""

import sys
from pathlib import Path

import numpy as np

from demofx.studio.sound.accents import GROUPS, WEIGHTS_FILE, Array, Network, features_of
from demofx.studio.sound.onsets import DELAY, loudness_and_rises
from demofx.studio.sound.spectra import TICK_RATE

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from beats import annotated, bands_of

HIDDEN, STEPS, BATCH, RATE, DECAY = 24, 4000, 512, 0.006, 0.03
DROPPED = 0.2  # of the groups of bands, at random, so that it leans on no single one
LONGEST = 60 * TICK_RATE  # from the middle of a recording
SPREAD = 1.3  # ticks round a beat that count as one


def example(recording: Path, annotation: Path) -> tuple[Array, Array]:
    bands = bands_of(recording)
    ticks = np.arange(len(bands))[max(len(bands) - LONGEST, 0) // 2 :][:LONGEST]
    away = np.abs(ticks[:, None] - TICK_RATE * np.loadtxt(annotation, usecols=0) - DELAY).min(axis=1)
    return features_of(*loudness_and_rises(bands[ticks])), np.exp(-0.5 * (away / SPREAD) ** 2)


def trained(features: Array, wanted: Array) -> Network:
    """By Adam with weight decay (Loshchilov and Hutter, 2019), on the cross-entropy."""
    rng, count = np.random.default_rng(0), features.shape[1]
    network = Network(
        rng.normal(0, 0.1, (count, HIDDEN)), np.zeros(HIDDEN), rng.normal(0, 0.1, HIDDEN), np.full(1, -2.0)
    )
    means, squares = ([np.zeros_like(one) for one in network] for _ in range(2))
    for step in range(1, STEPS + 1):
        rows, kept = rng.integers(0, len(features), BATCH), rng.random((BATCH, len(GROUPS))) > DROPPED
        batch = features[rows] * np.tile(kept, count // len(GROUPS)) / (1 - DROPPED)
        hidden = network.hidden_layer(batch)
        error = (network.chances(hidden) - wanted[rows]) / BATCH
        back = np.outer(error, network.output) * (hidden > 0)
        gradients = batch.T @ back, back.sum(axis=0), error @ hidden, error.sum(keepdims=True)
        for weights, gradient, mean, square in zip(network, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.005 * (gradient**2 - square)
            spread = np.sqrt(square / (1 - 0.995**step)) + 1e-7
            weights -= RATE * (1 - step / STEPS) * (mean / spread + DECAY * weights)
    return network


def main(folders: list[Path]) -> None:
    pairs = zip(folders[::2], folders[1::2], strict=True)
    examples = [example(*clip) for pair in pairs for clip in annotated(*pair)]
    network = trained(*map(np.concatenate, zip(*examples, strict=True)))
    np.savez(WEIGHTS_FILE, **{name: one.astype("f4") for name, one in network._asdict().items()})
    print(f"trained on {len(examples)} recordings")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
