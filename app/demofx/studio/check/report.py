"""Runs each check in another process, so that a driver that crashes or hangs is a finding like any other."""

import platform
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version

from demofx.core.errors import DemofxError
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.check import devices, pictures
from demofx.studio.check.finding import Finding
from demofx.studio.live.background.workers import Worker

_PATIENCE = 300  # seconds for one check; software GL on a slow machine needs a good part of that
_IF_IT_BREAKS = "Mend what that names. If you cannot, send us this report."

Check = Callable[[], Finding]


def _of_graphics(device: int | None) -> Iterator[tuple[str, Check]]:
    for effect in BUILT_IN_EFFECTS:
        if effect in pictures.KNOWN_ANSWERS:
            yield f"classic {effect}", partial(pictures.classic_hash, device, effect)
        else:
            yield f"classic {effect}", partial(pictures.likeness, device, effect, classic=True)
    for effect in BUILT_IN_EFFECTS:
        yield effect, partial(pictures.likeness, device, effect, classic=False)
    yield "a frame", partial(pictures.speed, device)
    yield "encoders", partial(devices.encoders, device)


def _passes(worker: Worker, name: str, check: Check) -> bool:
    try:
        found = worker.start(check).result(_PATIENCE)
    except TimeoutError:
        worker.stop()
        found = DemofxError(f"no answer in {_PATIENCE} s")
    if isinstance(found, DemofxError):
        found = Finding("FAIL", str(found), _IF_IT_BREAKS)
    print(f"{found.verdict:5} {name:15} {found.seen}")
    if found.advice:
        print(f"{'':21} {found.advice}")
    return bool(found.verdict != "FAIL")


def print_report(device: int | None) -> bool:
    """Tells whether nothing failed."""
    print(f"demofx {version('demofx')}, Python {platform.python_version()}, {platform.platform()}\n")
    with closing(Worker()) as worker:
        passed = [_passes(worker, "graphics", partial(pictures.driver, device))]
        if passed[0]:
            passed += [_passes(worker, name, check) for name, check in _of_graphics(device)]
        for name, check in {
            "window": devices.window,
            "sound": devices.sound_output,
            "MIDI": devices.midi,
        }.items():
            worker.stop()  # each starts as it would in the window
            passed.append(_passes(worker, name, check))
    print(
        f"\n{passed.count(False)} of {len(passed)} checks failed." if False in passed else "\nNothing failed."
    )
    return all(passed)
