"""Recall in a session: its own threads, and the user's other sessions."""

from dataclasses import replace
from itertools import chain, zip_longest

from turnfold.messages import Message
from turnfold.pipeline.recall_tool import Arguments, answer
from turnfold.privacy.credentials import strike_secrets
from turnfold.privacy.masks import handle_of
from turnfold.recall.index import Index
from turnfold.recall.question import Kind, read_questions
from turnfold.records import Passage
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.log.documents import passage_of, query_terms
from turnfold.sessions.sharing.inheritance import NOTHING, inherited
from turnfold.text.terms import terms

_HITS_ELSEWHERE = 6
_NO_INDEX = Index()


def search(pool: Pool, live: Live, query: str, limit: int) -> list[Passage]:
    """Scores from different indexes do not compare, so the lists take turns, led by the one that matches best."""
    query = live.masker.copy().mask(query) if live.policy.mask else query
    threads = sorted(live.transcript.threads.values(), key=lambda thread: thread is not live.transcript.thread)
    lists = [thread.conversation().search(query, limit) for thread in threads]
    inherited(pool, live, thorough=True)
    lists += [_search_elsewhere(pool, live, query, limit)] if _has_others(live) else []
    wanted = set(query_terms(query))
    lists.sort(key=lambda found: -len(wanted.intersection(terms(found[0].text))) if found else 0)
    return [passage for passage in chain.from_iterable(zip_longest(*lists)) if passage][:limit]


def passages_for(pool: Pool, live: Live, message: Message, *, has_room: bool) -> list[Passage]:
    """For a view. A mere remark brings in the user's other sessions only until this one first folds."""
    if not _has_others(live):
        return []
    kind = max(question.kind for question in read_questions(message.text, _NO_INDEX, None))
    is_worth_it = kind > (Kind.VAGUE if has_room else Kind.REMARK)
    if not is_worth_it:
        return []
    inherited(pool, live)
    return _search_elsewhere(pool, live, message.text, _HITS_ELSEWHERE)


def _has_others(live: Live) -> bool:
    return bool(live.inheritance and live.inheritance.heritage and live.inheritance.heritage.updated)


def _search_elsewhere(pool: Pool, live: Live, query: str, limit: int) -> list[Passage]:
    wanted = query_terms(query if live.policy.mask else live.masker.copy().mask(query))
    hits = pool.store.search(live.key.user, wanted, limit, exclude=live.key.session)
    replaced = (live.inheritance or NOTHING).gone_records
    found = [replace(passage_of(hit, wanted), replaced=(hit.session, hit.record) in replaced) for hit in hits]
    if live.policy.mask:
        return found
    live.look_up(*(passage.text for passage in found))
    return [replace(passage, text=live.masker.restore(passage.text)) for passage in found]


def answer_tool(pool: Pool, live: Live, arguments: Arguments, page_tokens: int) -> str:
    return answer(
        live.transcript.thread.conversation(),
        arguments,
        page_tokens,
        search=lambda query: search(pool, live, query, 10),
        elsewhere=lambda ref: _message_elsewhere(pool, live, ref),
        erased=lambda ref: pool.store.was_erased(erasure_mark(ref, live.masker.key)),
    )


def erasure_mark(ref: str, key: bytes) -> str:
    """What is left of an erased message: enough to tell its owner that it was, and nothing for anyone else."""
    return handle_of(f"erased:{ref}", key) + handle_of(f"{ref}:erased", key)


def _message_elsewhere(pool: Pool, live: Live, ref: str) -> Message | None:
    for thread in live.transcript.threads.values():
        if message := next((each for each in thread.conversation().log.messages if each.ref == ref), None):
            return message
    for hit in pool.store.search(live.key.user, [ref], 1, exclude=live.key.session) if live.key.user else ():
        with pool.visiting(live.key._replace(session=hit.session)) as other:
            if not (message := other.transcript.message_in(hit.record)):
                continue
            text = strike_secrets(message.whole_text, other.transcript.secrets)
            results = tuple(replace(result, text="") for result in message.results)
            return replace(message, text=text, calls=(), results=results) if message.ref == ref else None
    return None
