"""The built-in rolling summary."""

from turnfold import Memory


def test_a_standing_rule_outlasts_the_turns_that_the_summary_covers():
    session = Memory().session("long")
    for text in ["Never call me before noon.", *(f"Please order {n} boxes of paper." for n in range(2, 60))]:
        session.add([{"role": "user", "content": text}, {"role": "assistant", "content": "Done."}])
    points = session.summary().points
    assert (points[0].kind, points[0].turn) == ("rule", 1)
    assert "Never call me before noon" in points[0].text
    assert all(point.turn > 29 for point in points[1:])
