"""Stepping down, and back up."""

import pytest

from turnfold import container
from turnfold.summarize.steps import Governor


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(container, "memory_limit", lambda: None)
    return Clock()


def test_failures_rest_the_models_for_longer_each_time_until_one_succeeds(clock, caplog):
    governor = Governor(True, clock)
    governor.failed("429")
    assert governor.step() == (1, "429")
    for rest in (10, 20, 40):
        governor.failed("429")
        clock.now += rest - 1
        assert governor.step().level == 2
        clock.now += 1
        assert governor.step().level == 1
    governor.succeeded()
    assert governor.step() == (0, "")
    assert "stepped down to level 2 (rules and templates only): 429" in caplog.text
    assert "stepped back up to level 0" in caplog.text


def test_memory_pressure_takes_each_step_and_does_not_flap(clock, monkeypatch):
    monkeypatch.setattr(container, "memory_limit", lambda: 100)
    governor, levels = Governor(True, clock), []
    for used in (79, 81, 79, 91, 98, 96, 92, 50):
        monkeypatch.setattr(container, "memory_usage", lambda used=used: used)
        clock.now += 2
        levels.append(governor.step().level)
    assert levels == [0, 1, 1, 2, 3, 3, 2, 0]


@pytest.mark.parametrize(("seconds", "level"), [(0.1, 0), (0.5, 1), (2, 2), (5, 3)])
def test_only_lasting_slowness_steps_down(clock, seconds, level):
    governor, unwatched = Governor(True, clock), Governor(False, clock)
    for each in [0.001, 9] * 20:
        governor.timed(each)
    assert governor.step().level == 0
    for _ in range(40):
        governor.timed(seconds)
        unwatched.timed(seconds)
    assert (governor.step().level, unwatched.step().level) == (level, 0)
    clock.now += 61
    assert governor.step().level == 0
