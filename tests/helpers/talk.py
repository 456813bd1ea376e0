"""Short conversations, pushed out of view by small talk."""

from itertools import cycle

import turnfold
from turnfold.languages import language_of
from turnfold.pipeline.stateless import conversation_of

_SMALL_TALK = {
    "en": (
        "Tell me a fun fact about {}.",
        "People have studied {0} for ages, and there is a great deal to read on {0}.",
    ),
    "zh": ("随便聊聊{}吧。", "关于{0}，人们已经研究了很久，可以读的东西非常多，{0}也一直很有意思。"),
}
_SUBJECTS = {"en": ["owls", "rivers", "moss", "clouds", "salt"], "zh": ["猫头鹰", "河流", "苔藓", "云", "盐"]}
_GO_ON = {"en": "Okay, go on.", "zh": "好，继续。"}


def chat(*texts):
    return [{"role": role, "content": text} for role, text in zip(cycle(("user", "assistant")), texts)]


def after_small_talk(*texts, turns=20, ask=None):
    language = language_of(texts)
    filler = [line.format(_SUBJECTS[language][turn % 5]) for turn in range(turns) for line in _SMALL_TALK[language]]
    return chat(*texts, *["OK."] * (len(texts) % 2), *filler, ask or _GO_ON[language])


def memory_of(*texts, budget=400, turns=20, **settings):
    view = turnfold.compress(after_small_talk(*texts, turns=turns), budget=budget, policy=turnfold.Policy(**settings))
    assert view.report.folded.stop > len(texts)
    return view.report.memory


def facts_of(*texts, **settings):
    with conversation_of(chat(*texts), policy=turnfold.Policy(**settings)) as (conversation, _):
        return conversation.facts()


def current(facts, kind="state"):
    return [fact for fact in facts if fact.kind == kind and fact.replaced_at is None]
