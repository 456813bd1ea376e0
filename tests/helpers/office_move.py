"""An invented chat with tool calls and corrections, for the inspector to show."""

import json
from datetime import datetime, timedelta

from helpers.histories import output

_FINISHES = ("oak", "walnut", "white", "black", "birch")


def _search(kind):
    items = [
        {"sku": f"{kind[:2].upper()}-{200 + n}", "finish": _FINISHES[n % 5], "price": 120 + 15 * n, "stock": 60 - n}
        for n in range(40)
    ]
    return "search_catalog", {"query": kind}, json.dumps({"items": items})


def _call(name, arguments, **result):
    return name, arguments, json.dumps(result)


_TURNS = [
    (
        "Hi, my name is Dana Whitlock. I need to furnish a new office.",
        "Happy to help. How many people will work there?",
    ),
    ("12 people.", "And what budget do you have in mind?"),
    ("My budget is $9,000.", "Noted. Shall we start with desks?"),
    ("Never place an order without asking me first.", "Of course. I will confirm each one with you."),
    ("Show me standing desks.", _search("desk"), "The DE-205 in oak costs $195, and 55 are in stock."),
    ("Is the frame steel?", "Yes, powder-coated steel, with a five-year warranty."),
    ("Now find some chairs.", _search("chair"), "The CH-203 in black costs $165, and has a lumbar support."),
    ("Do they come assembled?", "They come flat-packed. Assembly is $10 a piece."),
    ("What about lamps?", _search("lamp"), "The LA-202 in white costs $150."),
    ("Too expensive, forget the lamps.", "All right, no lamps."),
    ("The delivery address is 48 Alder Street.", "Thanks. Which day suits you?"),
    ("Thursday.", "Thursday it is. What number can the driver text?"),
    ("My phone number is 415-867-2341.", "Got it."),
    ("Do you have shelves too?", _search("shelf"), "The SH-210 in oak costs $270, and matches the desks."),
    ("How tall is that one?", "It is 190 cm tall and 80 cm wide."),
    ("Any cabinets that lock?", _search("cabinet"), "The CA-207 in white costs $225, and comes with two keys."),
    ("I will think about the cabinets.", "Take your time."),
    (
        "Please order 12 of the DE-205 desks.",
        _call("create_order", {"sku": "DE-205", "quantity": 12}, order_id="OF-73310", total=2340),
        "Order OF-73310 is placed, for $2,340.",
    ),
    (
        "Order 12 of the CH-203 chairs as well.",
        _call("create_order", {"sku": "CH-203", "quantity": 12}, order_id="OF-73318", total=1980),
        "Order OF-73318 is placed, for $1,980.",
    ),
    ("Show me meeting tables.", _search("table"), "The TA-230 in oak costs $570, and seats ten."),
    ("Finance got back to me: change the budget to $7,500.", "Understood, the budget is now $7,500."),
    ("Are there whiteboards?", _search("whiteboard"), "The WH-202 costs $150, and is magnetic."),
    ("Sorry, change the delivery address to 84 Alder Street.", "Done: both orders go to 84 Alder Street."),
    ("Have a look at rugs, please.", _search("rug"), "The RU-204 costs $180, and is made for castors."),
    ("Can you do partitions?", _search("partition"), "The PA-208 in black costs $240 a panel."),
    ("And sofas for the lobby?", _search("sofa"), "The SO-236 costs $660, and seats three."),
    ("Will the driver carry it all upstairs?", "Yes, if the building has a lift."),
    ("Good. Please have him text 415-867-2341 an hour before.", "I have added that to both orders."),
    ("Great, thanks.",),
]


def office_move():
    messages = [{"role": "system", "content": "You are the sales assistant of an office furniture shop."}]
    for turn, (asked, *steps) in enumerate(_TURNS):
        added = [{"role": "user", "content": asked}]
        for step in steps:
            added += output("chat", turn, step) if isinstance(step, str) else output("chat", turn, calls=[step])
        time = datetime(2025, 9, 15, 9) + timedelta(minutes=3 * turn, days=turn // 20)
        messages += [message | {"timestamp": time.isoformat()} for message in added]
    return messages
