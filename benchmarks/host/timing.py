"""How every measurement times its work, and starts other processes."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median

from demofx.core.gl.context import create_headless

Work = Callable[[], object]
context = cache(create_headless)

# .ci/drivers starts Python through a loader. A child needs the same one to reach the same driver.
_STARTED_AS = Path("/proc/self/cmdline").read_text().split("\0")[:-1]
LOADER = _STARTED_AS[: len(_STARTED_AS) - len(sys.orig_argv)]


def timed(
    *works: Work,
    rounds: int = 1,
    clock: Callable[[], float] = time.perf_counter,
    average: Callable[[list[float]], float] = median,
) -> list[float]:
    """Each one's milliseconds. They take turns, so that a slow moment of the machine's falls on all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, own in zip(works, times, strict=True):
            began = clock()
            work()
            own.append(1000 * (clock() - began))
    return list(map(average, times))


def compare(name: str, work: Work, baseline: Work, rounds: int = 21) -> None:
    timed(work, baseline, rounds=2)  # these compile
    ours, theirs = timed(work, baseline, rounds=rounds)
    print(f"{name}: {ours:.2f} ms against {theirs:.2f}, {ours / theirs:.2f} times")


def python(*words: object) -> str:
    """Runs Python on this process's driver, and gives its output."""
    done = subprocess.run([*LOADER, sys.executable, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def command_seconds(*words: object) -> float:
    """From starting `demofx` to its end."""
    return timed(lambda: python("-m", "demofx", *words), rounds=3)[0] / 1000
