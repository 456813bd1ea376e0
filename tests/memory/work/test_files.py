import pytest

from turnfold.memory.work.reading.shell import read_command

CODE = "import os\n\n" + "".join(f"def step_{n}(row):\n    return clean_row(row, {n})\n\n" for n in range(12))
CONFIG = ("read_file", {"path": "app.yaml"}, "Contents of app.yaml:\n     1\thost: db.internal\n     2\tpool: 5")


@pytest.mark.parametrize(
    ("command", "touched"),
    [
        ("sed -n '1,40p' src/a.py", [("src/a.py", "read")]),
        ("head -n 20 a.txt 2>/dev/null", [("a.txt", "read")]),
        ("cd repo && sed -i 's/a > b/c/' x.py y.py", [("x.py", "changed"), ("y.py", "changed")]),
        ("cat <<'EOF' > new.py\nrm keep.py\nprint(1 > 0)\nEOF\npython new.py", [("new.py", "written")]),
        ("echo done >> notes.md 2>&1", [("notes.md", "changed")]),
        ("mv old.py new.py", [("old.py", "removed"), ("new.py", "written")]),
        ("git checkout -- a.py", [("a.py", "restored")]),
        ("apply_patch <<'P'\n*** Begin Patch\n*** Delete File: b.py\n*** End Patch\nP", [("b.py", "removed")]),
        ("grep 'a > b' *.py", []),
        ("rm $TARGET", []),
    ],
)
def test_the_files_that_a_command_touches(command, touched):
    assert [(touch.path, touch.verb) for touch in read_command(command)[1]] == touched


@pytest.mark.parametrize(
    "edit",
    [
        ("editor", {"command": "str_replace", "path": "app.yaml", "old_str": "pool: 5", "new_str": "pool: 20"}),
        ("MultiEdit", {"file_path": "app.yaml", "edits": [{"old_string": "pool: 5", "new_string": "pool: 20"}]}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Update File: app.yaml\n-pool: 5\n+pool: 20\n*** End Patch"}),
        ("replace", {"path": "app.yaml", "diff": "<<<<<<< SEARCH\npool: 5\n=======\npool: 20\n>>>>>>> REPLACE"}),
        ("apply_diff", {"diff": "--- a/app.yaml\n+++ b/app.yaml\n@@ -2 +2 @@\n-pool: 5\n+pool: 20"}),
    ],
)
def test_an_edit_replaces_the_lines_that_it_removed(run, edit):
    memory = run(CONFIG, (*edit, "Done")).memory()
    assert "read by read_file: app.yaml (host: db.internal)" in memory
    assert f"changed by {edit[0]}: app.yaml (pool: 20)" in memory


def test_nothing_read_is_trusted_after_an_edit_of_unknown_reach(run):
    assert "pool: 5" not in run(CONFIG, ("bash", {"command": "sed -i s/5/9/ app.yaml"}, "")).memory()


@pytest.mark.parametrize(
    "refusal",
    ["Error: read-only", "No replacement was performed.", "String to replace not found.\nString: pool", "false"],
)
def test_a_failed_edit_changes_nothing(run, refusal):
    memory = run(CONFIG, ("edit", {"path": "app.yaml", "old": "pool: 5", "new": "pool: 9"}, refusal)).memory()
    assert "pool: 5" in memory
    assert "changed by" not in memory


@pytest.mark.parametrize("result", [CODE, {"content": CODE}, [{"type": "text", "text": CODE}]])
def test_code_is_remembered_by_what_it_defines_and_uses(run, result):
    memory = run(("read_file", {"path": "steps.py"}, result)).memory()
    assert memory.startswith("[File] read by read_file: steps.py (def step_0, def step_1")
    assert memory.endswith("mentions clean_row)")


def test_the_definition_that_is_asked_about_comes_first(run):
    assert "def step_9" in run(("read_file", {"path": "steps.py"}, CODE), then="Now fix step_9.").memory(20)


def test_a_listing_keeps_the_names_that_bear_on_the_request(run):
    names = [f"tests/test_{word}_{n}.py" for n in range(9) for word in ("cart", "login", "search")]
    listing = ("bash", {"command": "find tests"}, "\n".join([*names[:12], "tests/test_invoice.py", *names[12:]]))
    assert "tests/test_invoice.py" in run(listing, task="The invoice total is wrong.").memory(25)


def test_a_file_changed_long_ago_is_still_listed(run):
    later = [("bash", {"command": f"curl service/{n}"}, f"reply {n}") for n in range(600)]
    assert "written by write_file: a.py" in run(("write_file", {"path": "a.py", "content": "x"}, "ok"), *later).memory(
        300
    )
