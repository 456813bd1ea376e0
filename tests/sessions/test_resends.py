import random

import pytest
from helpers.providers import text_of
from helpers.sessions import replied, said, small_talk

from turnfold import BudgetError, Memory

TALK = [*small_talk(3), said("My order is JD20240801123456."), replied("Found it."), said("Thanks")]


@pytest.fixture
def session():
    session = Memory().session("chat", user="ann")
    session.compress(TALK, 2000)
    return session


def values(session):
    return " ".join(fact.value for fact in session.facts())


def test_a_resend_adds_nothing(session):
    session.add(replied("Welcome"))
    longer = [*TALK, replied("Welcome"), said("Thanks")]
    for _ in range(2):
        assert session.compress(longer, 2000) == longer
    assert session.messages() == longer


def test_an_edit_is_a_branch_that_can_be_left_again(session):
    edited = [*TALK[:6], said("My order is JD20240801999999.")]
    assert session.compress(edited, 2000) == session.messages(current=True) == edited
    assert "999999" in values(session)
    assert "123456" not in values(session) + str(session.recall("JD20240801123456"))
    session.compress(TALK, 2000)
    assert "123456" in values(session)
    assert "999999" not in values(session)
    assert session.messages() == [*TALK, edited[-1]]


def test_a_regenerated_reply_replaces_the_last(session):
    assert session.compress(TALK[:7], 2000) == TALK[:7]
    session.add(replied("It has shipped."))
    assert session.context(2000) == [*TALK[:7], replied("It has shipped.")]


def test_a_history_trimmed_from_the_front_is_a_continuation(session):
    more = [replied("Welcome"), said("Bye")]
    assert session.compress([*TALK[7:], *more], 2000) == session.messages() == [*TALK, *more]


def test_a_changed_system_prompt_is_a_continuation(session):
    prompts = [{"role": "system", "content": f"The time is 10:0{at}"} for at in (1, 2)]
    for prompt in prompts * 2:
        assert session.compress([prompt, *TALK], 2000) == [prompt, *TALK]
    assert session.messages() == [*TALK, *prompts]


@pytest.mark.parametrize("side", [[said("Write a title for this chat")], [TALK[2], replied("Rain."), said("Oh")]])
def test_no_overlap_is_a_thread_that_retires_nothing(session, side):
    assert session.compress(side, 2000) == side
    assert "123456" in values(session)
    assert "123456" in session.recall("order")[0].text
    assert session.compress(TALK, 2000) == TALK
    assert session.messages() == [*TALK, *side]


def test_moved_cache_marks_are_no_edit():
    def marked(messages):
        block = {"type": "text", "text": messages[-1]["content"], "cache_control": {"type": "ephemeral"}}
        return [*messages[:-1], said([block])]

    session, talk = Memory().session("chat"), [said("Text 13800138000"), *TALK[1:]]
    for end in range(1, len(talk) + 1, 2):
        view = session.compress(marked(talk[:end]), 2000, format="anthropic")
        assert str(view).count("cache_control") == 1
        assert "13800138000" not in text_of(view)
    assert len(session.messages()) == len(talk)


def test_after_any_edits_and_failures_a_cold_process_agrees(tmp_path):
    rng, talk = random.Random(8), [said("Hello")]
    warm = Memory(tmp_path / "chat.db").session("chat", user="ann")
    for step in range(80):
        kept = talk[: rng.choice([len(talk)] * 4 + [rng.randrange(len(talk)) | 1])]
        talk = [*kept, replied(f"Noted {rng.randrange(2)}. " * 9), said(f"My budget is ${rng.randrange(3)}000.")]
        if step % 5 == 0:
            with pytest.raises(BudgetError):
                warm.compress([*kept[: len(kept) // 2], said("never stored"), said("13800138000")], 4)
        view = warm.compress(talk, 400)
        assert warm.messages(current=True) == talk
        with Memory(tmp_path / "chat.db") as memory:
            cold = memory.session("chat", user="ann")
            assert (cold.context(400), cold.facts(), cold.messages()) == (view, warm.facts(), warm.messages())
