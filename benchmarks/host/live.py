"""The window's session, with no window."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle, pairwise
from statistics import mean

from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.live.background.variation_search import VariationSearch
from demofx.studio.live.background.workers import ShaderCacheWarmer, thumbnail
from demofx.studio.live.performing.choosing import choose
from demofx.studio.live.performing.editor import Editor
from demofx.studio.live.performing.history import REDO, UNDO
from demofx.studio.live.performing.morph import Morph
from demofx.studio.live.performing.opener import openings
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.show.events import Cue
from host.material import SMALL, show_of
from host.timing import LOADER, Work, context, timed

FRAME = 1000 / 60  # ms


@contextmanager
def session_of(*effects: str) -> Iterator[tuple[Session, Work]]:
    """A session at 360p, and what draws its next frame."""
    screen = (ctx := context()).simple_framebuffer(SMALL)

    def frame() -> None:
        session.advance(1 / 60)
        session.renderer.show(screen)
        session.work_ahead(has_time_to_spare=False)
        ctx.finish()

    with closing(ShaderCacheWarmer()) as warmer:
        warm = (lambda *_: None) if LOADER else warmer  # a helper cannot reach the drivers of .ci/drivers
        with closing(Session(ctx, openings(effects, {}), SMALL, 1, False, warm)) as session:
            frame()
            yield session, frame


def frames_until_loaded(session: Session, frame: Work, change: Work) -> list[float]:
    """Their times, when paced at 60 a second. The first includes the change."""
    times = [sum(timed(change, frame))]
    while session.is_loading:
        time.sleep(max(FRAME - times[-1], 0) / 1000)
        times += timed(frame)
    return times + timed(frame)


def changes() -> None:
    """The slowest frame of a change of scene, against the two scenes' usual frames together.
    For a cold compile on software GL, set MESA_SHADER_CACHE_DIR to a new folder.
    """
    effects = "marble", "smoke", "tunnel", "trails"
    for how in ("built when chosen", "made ready ahead"):
        with session_of(*effects) as (session, frame):
            session.renderer.quality = "draft"
            while "ahead" in how and not all(session.cueing.is_ready(Cue(number)) for number in (2, 3, 4)):
                session.work_ahead(has_time_to_spare=True)
                time.sleep(0.002)  # for the loading thread
            usual = timed(frame, rounds=15)
            for number, pair in enumerate(pairwise(effects), 2):
                times = frames_until_loaded(session, frame, partial(choose, session, number))
                worst = max(times + timed(frame, rounds=62, average=max))
                usual += timed(frame, rounds=15)
                print(f"{' to '.join(pair)}, {how}: {worst:.0f} ms, {worst / sum(usual[-2:]):.2f} times")


def presets() -> None:
    """Over all of an effect's presets: the longest wait for one, the slowest frame, and a mean thumbnail."""
    for effect in BUILT_IN_EFFECTS:
        names = list(presets_of(effect))[::-1]
        with session_of(effect) as (session, frame):
            choose_preset = Editor(session, session.on_air.id).choose_preset
            runs = [frames_until_loaded(session, frame, partial(choose_preset, name)) for name in names]
        wait = max(sum(max(one, FRAME) for one in run[:-1]) for run in runs)
        print(f"{effect}: up to {wait:.0f} ms, slowest frame {max(map(max, runs)):.0f} ms")
    for effect in BUILT_IN_EFFECTS:  # last, since these make another context current
        pictures = (partial(thumbnail, {"effect": effect, "preset": name}) for name in presets_of(effect))
        print(f"{effect}, a thumbnail: {mean(timed(*pictures)):.0f} ms")


def edits_of(session: Session) -> list[Work]:
    editor, morph, positions = Editor(session, session.on_air.id), Morph(), cycle([0.3, 0.4, 0.45])
    effect = editor.scene.definition.effect
    morph.remember(LIBRARY.find_preset(effect, list(presets_of(effect))[1]).scene)
    return [
        lambda: editor.set({"react": next(positions)}, gesture=object()),
        *(partial(session.go_back, direction, editor.slot_id) for direction in (UNDO, REDO)),
        lambda: morph.move(editor, next(positions)),
    ]


def tweaking() -> None:
    """A value's change, undo, redo and a step of the morph, in a show of 300 scenes against one of 3.
    Then the wait for a grid of variations, with its helper's start; that is left out under .ci/drivers.
    """
    with session_of(show_of(300)) as (long, _), session_of(show_of(3)) as (short, _):
        times = timed(*edits_of(long), *edits_of(short), rounds=101)
    for name, many, few in zip(("a change", UNDO, REDO, "a morph step"), times[:4], times[4:], strict=True):
        print(f"{name}: {many:.2f} ms against {few:.2f}, {many / few:.2f} times")

    def fill(search: VariationSearch) -> None:
        while search.is_busy:
            search.update()
            time.sleep(FRAME / 1000)

    for effect in () if LOADER else ("marble", "tunnel"):
        with closing(VariationSearch(seed=0)) as search:
            search.begin(LIBRARY.open_scene(effect))
            print(
                f"{effect}: {timed(partial(fill, search))[0] / 1000:.1f} s for {len(search.found)} variations"
            )
