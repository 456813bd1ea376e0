"""What memory leaves out because the view already says it."""

import pytest
from helpers.histories import output
from helpers.sessions import said

from turnfold import compress

REQUEST = "Make the importer read packed histories. Leave the settings alone. Run the tests after."


def memory_after(result):
    steps = [("bash", {"command": "make test"}, result), ("bash", {"command": "cat log"}, "waiting\n" * 3000)]
    messages = [said(REQUEST), *(each for at, step in enumerate(steps) for each in output("chat", at, calls=[step]))]
    view = compress(messages, budget=3000)
    assert REQUEST in view[0]["content"]
    return view.report.memory


def test_a_request_that_stays_in_view_is_not_repeated_in_pieces():
    memory = memory_after("built " * 2000)
    assert "make test" in memory and "importer" not in memory and "[Intent]" not in memory


@pytest.mark.parametrize("line", ["tests/test_io.py::test_{} PASSED [ 9%]", "test_{} (io.Tests) ... ok", "✓ reads {}"])
def test_a_tally_stands_for_the_tests_that_passed(line):
    passed = "\n".join(line.format(f"case_{at}") for at in range(300))
    memory = memory_after(f"{passed}\nFAILED test_packed - KeyError: 'size'\n1 failed, 300 passed")
    assert "KeyError: 'size'" in memory and "1 failed, 300 passed" in memory and "case_" not in memory
