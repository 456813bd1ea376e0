"""Turns and steps."""

import pytest
from helpers.histories import history, output, user
from helpers.providers import FORMATS

from turnfold import Policy
from turnfold.formats import format_named
from turnfold.formats.decode import Codec
from turnfold.memory.log import Log

pytestmark = pytest.mark.parametrize("format", FORMATS)


def log_of(raws, format):
    codec = Codec(format_named(format), Policy())
    log = Log(codec.wire)
    for at, raw in enumerate(raws):
        log.append(codec.decode(raw, at))
    return log


def test_a_step_is_one_output_with_all_its_results_and_takes_a_turn(format):
    step = output(format, "a", "Looking.", [("left", {}, "L"), ("right", {}, "R")], thought="Both.")
    log = log_of([user(format, "Go"), *step, *output(format, "b", "Done."), user(format, "Thanks")], format)
    assert [len(log.of(each)) for each in log.steps] == [1, len(step), 1, 1]
    assert [each.awaits_model for each in log.steps] == [True, True, False, True]
    assert [log.of(each)[-1].turn for each in log.steps] == [1, 2, 2, 3]
    assert [(r.call.name, r.text) for m in log.messages for r in m.results] == [("left", "L"), ("right", "R")]


def test_a_truncated_log_is_the_log_of_that_prefix(format):
    raws = history(0, format, turns=3)
    log = log_of(raws, format)
    for length in range(len(raws), -1, -1):
        log.truncate(length)
        fresh = log_of(raws[:length], format)
        assert (log.messages, log.steps, log.tokens) == (fresh.messages, fresh.steps, fresh.tokens)
