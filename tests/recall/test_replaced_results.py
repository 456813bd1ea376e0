"""A recalled result says so when a later call changed what it shows."""

import json

import pytest
from helpers.histories import output
from helpers.providers import FORMATS
from helpers.sessions import said

from turnfold import Memory


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("order", "street", "reply", "is_replaced"),
    [
        ("A-7781", "Oak Road", {"success": True}, True),
        ("A-7781", "Elm Street", {"success": True}, False),
        ("A-7781", "Oak Road", {"error": "Already shipped"}, False),
        ("A-9999", "Oak Road", {"success": True}, False),
    ],
)
def test_only_a_change_that_took_effect_marks_the_older_record(format, order, street, reply, is_replaced):
    look = (
        "get_order",
        {"order_id": "A-7781"},
        json.dumps({"order_id": "A-7781", "street": "Elm Street", "item": "kettle"}),
    )
    change = ("update_order", {"order_id": order, "street": street}, json.dumps(reply))
    session = Memory().session("chat")
    session.add([said("Check my order"), *output(format, 1, calls=[look]), *output(format, 2, calls=[change])])
    assert next(passage for passage in session.recall("kettle") if "kettle" in passage.text).replaced == is_replaced
