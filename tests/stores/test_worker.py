"""`turnfold worker` as a process of its own."""

import os
import subprocess

import pytest

pytest.importorskip("redis")
pytest.importorskip("uvicorn")

from helpers.fake_provider import FakeProvider, Reply, serving
from helpers.histories import history
from helpers.serve import TURNFOLD
from helpers.servers import Server, wait_until
from helpers.sessions import said

from turnfold import Memory, Policy


def test_it_frees_idle_sessions_and_stops_when_asked(redis, archive_url):
    Memory(redis.url, archive=archive_url).session("chat").add(messages := history(1))
    with Server([*TURNFOLD, "worker", "--store", redis.url, "--archive", archive_url, "--idle-seconds", 0]) as worker:
        wait_until(lambda: not redis.client.keys("*:log"))
        worker.process.terminate()
        assert worker.process.wait(30) == 0
    assert Memory(redis.url, archive=archive_url).session("chat").messages() == messages


def test_another_worker_writes_the_summary_that_a_dead_one_began(redis):
    fact = "The office moves to the harbour building."
    asked, model = [], FakeProvider(reply=Reply(fact))

    def worker(url):
        settings = {"TURNFOLD_LLM_URL": f"{url}/v1", "TURNFOLD_LLM_MODEL": "fake", "TURNFOLD_SUMMARY_TIMEOUT": "3"}
        return Server([*TURNFOLD, "worker", "--store", redis.url, "--lease-seconds", 1], env=os.environ | settings)

    async def never_answers(scope, receive, send):
        if scope["type"] == "http":
            asked.append(scope["path"])
            while (await receive())["type"] != "http.disconnect":
                pass

    with serving(never_answers) as hung_url, serving(model) as url:
        memory = Memory(redis.url, policy=Policy(llm_url=f"{url}/v1", llm_model="fake"))
        session = memory.session("chat")
        with worker(hung_url):
            wait_until(lambda: redis.client.exists("turnfold:summarizer"))
            for text in (fact, "Who packs?", "And when?", "Good."):
                session.add([said(text), {"role": "assistant", "content": "Noted."}])
            wait_until(lambda: asked)
        assert (len(memory.store.summaries), len(model.received)) == (1, 0)
        with worker(url):
            wait_until(lambda: fact in [point.text for point in session.summary().points if point.model])
            wait_until(lambda: not len(memory.store.summaries))


def test_with_no_worker_a_process_writes_its_own_summaries(redis):
    with serving(model := FakeProvider()) as url:
        memory = Memory(redis.url, policy=Policy(llm_url=f"{url}/v1", llm_model="fake"))
        memory.session("chat").add(history(1, turns=5, tools=False))
        assert memory.wait_for_summaries(30)
    assert model.received


@pytest.mark.parametrize(("store", "cause"), [("chat.db", "serves a Redis"), ("redis://127.0.0.1:1", "nothing to do")])
def test_a_worker_with_no_work_says_so(store, cause, tmp_path):
    result = subprocess.run([*TURNFOLD, "worker", "--store", store], capture_output=True, text=True, cwd=tmp_path)
    assert (result.returncode, cause in result.stderr) == (1, True)
