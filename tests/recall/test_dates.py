"""Days named in a question."""

from datetime import date

import pytest

from turnfold.recall.dates import named_days

TODAY = date(2024, 5, 15)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 3rd march, 2023", "2023-03-03", "2023-03-03"),
        ("on sept 9", "2023-09-09", "2023-09-09"),
        ("in february", "2024-02-01", "2024-02-29"),
        ("around july 2021", "2021-07-01", "2021-07-31"),
        ("in 2022", "2022-01-01", "2022-12-31"),
        ("时间是2024-04-17的", "2024-04-17", "2024-04-17"),
        ("two weeks ago", "2024-04-28", "2024-05-04"),
        ("last friday", "2024-05-10", "2024-05-10"),
        ("yesterday", "2024-05-14", "2024-05-14"),
        ("2023年4月8号", "2023-04-08", "2023-04-08"),
        ("十一月", "2023-11-01", "2023-11-30"),
        ("三天前", "2024-05-12", "2024-05-12"),
        ("上周一", "2024-05-06", "2024-05-06"),
        ("上周五", "2024-05-10", "2024-05-10"),
        ("前天", "2024-05-13", "2024-05-13"),
    ],
)
def test_a_named_time_is_a_span_of_days(text, first, last):
    spans, _ = named_days(text, TODAY)
    assert [tuple(date.fromordinal(day).isoformat() for day in span) for span in spans] == [(first, last)]


@pytest.mark.parametrize(
    "text", ["may i ask", "february 31", "13月", "0000年", "2024-99-99", "many years ago", "order 2023"]
)
def test_what_is_no_date_names_no_days(text):
    assert named_days(text, TODAY)[0] == []
