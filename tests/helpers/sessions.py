"""Short ways to write a session's messages."""


def said(text, **fields):
    return {"role": "user", "content": text, **fields}


def replied(text):
    return {"role": "assistant", "content": text}


def small_talk(turns, start=0):
    """Turns that hold nothing worth remembering."""
    for turn in range(start, start + turns):
        yield said(f"How is the weather looking on day {turn}?")
        yield replied("It stays mild and dry for the most part, with some light wind and a few clouds later on. " * 2)
