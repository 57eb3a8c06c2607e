"""A MODEL of frame times on five chips, from their real compilers: python benchmarks/gpu_model [CASE...].

A case is EFFECT[:PRESET][:draft][:palette][:ROWS], such as tunnel:catacomb:1080. EFFECT may be a scene, or
a cut, as in onyx+halo+smoke. The word scenes stands for every built-in one.
Run .ci/drivers once first. Add --passes for each pass's share.

- A frame is drawn on this machine's GL, which counts each pass's pixels, and the trips of each loop for
  pixels that run in step. Of a cut, the busiest of five frames is taken. Making mipmaps counts as a copy.
- Each shader is compiled by Mesa's real driver for the chip, which gives its instructions, texture reads and
  registers. Both sides of a branch are counted. Windows and macOS have other compilers.
- A pass takes the longest of its arithmetic, its texture reads and its memory traffic. Traffic is the pixels
  that it writes and the textures that it reads, up to four texels of each for a pixel. Caches, compression
  and waiting are left out.
- The chips' rates agree with Intel's own guide for Iris Xe's arithmetic, and with the makers' figures as the
  press reports them for the rest. Iris Xe's memory depends on the laptop, and the UHD 620's count of texture
  units is unconfirmed.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from frames import Draw, draws_of
from loops import variants_of

from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.opening.library import presets_of
from demofx.studio.show.names import BUILT_IN_SCENES

HERE = Path(__file__).parent


class Chip(NamedTuple):
    lanes: int  # of 32-bit arithmetic
    texture_units: int
    gigahertz: float
    gigabytes: float  # a second


CHIPS = {
    "uhd620": Chip(192, 12, 1.1, 34),
    "xe": Chip(768, 48, 1.3, 60),  # its memory gives 51 to 68, by the laptop
    "m1": Chip(1024, 64, 1.28, 68),
    "deck": Chip(512, 32, 1.6, 88),
    "rtx3060": Chip(3584, 112, 1.78, 360),
}
USUAL_CASES = [
    *(
        f"{effect}:{quality}:{rows}"
        for effect in BUILT_IN_EFFECTS
        for quality in ("full", "draft")
        for rows in (1080, 2160)
    ),
    *(f"tunnel:{preset}:1080" for preset in list(presets_of("tunnel"))[1:]),
    *(f"transitions/{effect}:{rows}" for effect in BUILT_IN_EFFECTS for rows in (1080, 2160)),
    "marble:palette",
    "scenes",
    *(f"onyx+halo+{transition}" for transition in ("fade", *BUILT_IN_EFFECTS)),
]

Statistics = dict[str, int]  # slots, lanes and registers; reads and threads, where the compiler says


def compiled(chip: str, programs: list[tuple[str, str]]) -> dict[str, Statistics]:
    """By fragment shader."""
    command = [str(HERE.parent.parent / ".ci/drivers"), "on", chip, str(HERE / "compile.py")]
    done = subprocess.run(command, input=json.dumps(programs), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    return dict(zip((fragment for _, fragment in programs), json.loads(done.stdout), strict=True))


def for_a_pixel(draw: Draw, figure: str, found: dict[str, Statistics], lanes: int) -> float:
    """That of the code with one trip of each loop, and then of the further trips that were measured."""
    once, *twice = (found[text][figure] for text in variants_of(draw.fragment))
    return once + sum(
        (more - once) * trips for more, trips in zip(twice, draw.extra_trips[lanes], strict=True)
    )


def milliseconds(
    draw: Draw, name: str, found: dict[str, dict[str, Statistics]]
) -> tuple[float, float, float]:
    """For its arithmetic, its texture reads and its memory traffic. A pass takes the longest of the three."""
    chip, lanes = CHIPS[name], found[name][draw.fragment]["lanes"]
    slots = for_a_pixel(draw, "slots", found[name], lanes)
    reads = for_a_pixel(draw, "reads", found["deck"], lanes)  # only AMD's compiler counts them
    return (
        draw.pixels * slots / (chip.lanes * chip.gigahertz) / 1e6,
        draw.pixels * reads / (chip.texture_units * chip.gigahertz) / 1e6,
        draw.bytes_moved / chip.gigabytes / 1e6,
    )


def print_passes(draws: list[Draw], found: dict[str, dict[str, Statistics]]) -> None:
    for draw in draws:
        times = {name: milliseconds(draw, name, found) for name in ("xe", "m1", "deck")}
        if max(times["xe"]) >= 0.08:
            xe, m1, deck = (found[name][draw.fragment] for name in times)
            print(
                f"    {draw.name:26} {draw.pixels / 1e6:5.2f} Mpx",
                *("{} {:.2f}/{:.2f}/{:.2f}".format(name, *parts) for name, parts in times.items()),
                f"slots {xe['slots']}/{m1['slots']}/{deck['slots']} reads {deck['reads']}",
                f"SIMD{xe['lanes']} {m1['registers']} registers {m1['threads']} threads",
                *(f"+{trips:.1f} trips" for trips in draw.extra_trips[32]),
                sep=" | ",
            )


def main(cases: list[str], shows_passes: bool) -> None:
    frames = {case: draws_of(case) for case in cases}
    draws = [draw for frame in frames.values() for draw in frame]
    texts = ((draw.vertex, text) for draw in draws for text in (draw.fragment, *variants_of(draw.fragment)))
    programs = list(dict.fromkeys(texts))
    with ThreadPoolExecutor(2) as pool:
        found = dict(zip(CHIPS, pool.map(lambda chip: compiled(chip, programs), CHIPS), strict=True))
    print(f"{'modelled ms at peak':24}", *(f"{name:>8}" for name in CHIPS), "  narrowest on Intel, and on M1")
    for case, frame in frames.items():
        totals = (sum(max(milliseconds(draw, name, found)) for draw in frame) for name in CHIPS)
        simd = min(found[name][draw.fragment]["lanes"] for draw in frame for name in ("xe", "uhd620"))
        threads = min(found["m1"][draw.fragment]["threads"] for draw in frame)
        print(f"{case:24}", *(f"{total:8.1f}" for total in totals), f"  SIMD{simd}, {threads} threads")
        if shows_passes:
            print_passes(frame, found)


words = [word for word in sys.argv[1:] if word != "--passes"] or USUAL_CASES
main(
    [case for word in words for case in (BUILT_IN_SCENES if word == "scenes" else [word])],
    "--passes" in sys.argv,
)
