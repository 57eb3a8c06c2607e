"""The governor, on a model of a card that waits for vsync."""

import math
from types import SimpleNamespace

import pytest

from demofx.studio.live.window import frame_timing
from demofx.studio.live.window.governor import Governor

TIMERS = {
    "true": lambda work, interval: work,
    "zero": lambda work, interval: 0,
    "with vsync": lambda work, interval: interval,
}
every_rate = pytest.mark.parametrize("rate", [30, 50, 60, 144])
every_timer = pytest.mark.parametrize("timer", TIMERS.values(), ids=TIMERS)


def run(governor, draft_seconds, seconds, rate=60, timer=TIMERS["true"]):
    """Each frame's level and interval. `draft_seconds` is the work of a draft frame with all its pixels."""
    frames = []
    while seconds > 0:
        work = draft_seconds * governor.level.cost
        interval = math.ceil(work * rate) / rate
        frames.append((governor.level, interval))
        governor.observe(interval, timer(work, interval), rate)
        seconds -= interval
    return frames


@every_rate
@every_timer
def test_a_machine_that_keeps_up_is_left_alone(rate, timer):
    assert {level for level, _ in run(Governor(), 0.004, 30, rate, timer)} == {(False, 1)}


@every_rate
@every_timer
def test_missed_frames_lower_the_level_which_settles_and_comes_back(rate, timer):
    governor = Governor()
    frames = run(governor, 0.04, 300, rate, timer)
    late = frames[len(frames) // 2 :]
    assert sum(interval > level.budget(rate) for level, interval in late) < 0.01 * len(late)
    assert {level.factor for level, _ in late} <= {0.6, 0.7, 0.85, 1} and governor.level.factor < 1
    governor.forget_trials()
    run(governor, 0.001, 30, rate, timer)
    assert governor.level == (False, 1)


def test_it_takes_draft_before_it_lowers_the_scale():
    assert {level for level, _ in run(Governor(), 0.01, 20)[200:]} == {(True, 1)}


def test_with_a_true_timer_it_never_tries_a_level_that_would_miss():
    governor = Governor("full")
    assert {level.factor for level, _ in run(governor, 0.01, 20)[200:]} == {0.7}
    run(governor, 0.005 / 3, 3)
    assert governor.level.factor == 1


def test_one_hitch_does_not_lower_the_scale():
    governor = Governor()
    for work in [0.005] * 10 + [2.0] + [0.005] * 10:
        governor.observe(max(work, 1 / 60), work, 60)
    assert governor.level == (False, 1)


@pytest.mark.parametrize("overshoot", [0, 0.0016])
def test_the_frame_timing_keeps_its_rate_though_sleeps_run_over(monkeypatch, overshoot):
    clock = SimpleNamespace(now=100.0)
    clock.perf_counter = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds + overshoot * bool(seconds))
    monkeypatch.setattr(frame_timing, "time", clock)
    cap = frame_timing.FrameCap()
    for _ in range(1440):
        clock.now += 0.002
        cap.wait(144)
    assert 1440 / (clock.now - 100) == pytest.approx(144 / 0.95, rel=0.005)
