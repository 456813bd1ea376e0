"""What is particular to the Agents SDK: handoffs, typed output, and history that OpenAI holds."""

import asyncio
import json

import pytest

pytest.importorskip("agents")
pytest.importorskip("uvicorn")

from agents import Agent, OpenAIResponsesModel, RunConfig, Runner, SQLiteSession
from helpers.scripted_provider import Step
from openai import AsyncOpenAI
from pydantic import BaseModel

import turnfold
from turnfold.adapters.openai_agents import TurnfoldModel
from turnfold.privacy.detect import MASK

PHONE = "13800138000"


def run(provider, agent, budget=2000, **options):
    model = OpenAIResponsesModel("fake", AsyncOpenAI(base_url=f"{provider.url}/v1", api_key="none"))
    config = RunConfig(model=TurnfoldModel(model, budget))
    return asyncio.run(Runner.run(agent, f"Ring {PHONE}.", run_config=config, **options))


def test_a_run_config_covers_handoffs_and_typed_output(provider):
    class Contact(BaseModel):
        phone: str

    provider.script += [
        Step("One moment.", {"why": "a call"}, tool="transfer_to_phones"),
        lambda seen: Step(json.dumps({"phone": MASK.search(seen)[0]})),
    ]
    result = run(provider, Agent("desk", handoffs=[Agent("phones", output_type=Contact)]))
    assert result.final_output == Contact(phone=PHONE)
    assert PHONE not in provider.everything


def test_handoffs_are_counted(provider):
    with pytest.raises(turnfold.BudgetError):
        run(provider, Agent("desk", handoffs=[Agent("phones", handoff_description="It rings people. " * 200)]), 500)


def test_a_history_held_by_the_provider_is_refused(provider):
    with pytest.raises(turnfold.InputError, match="previous_response_id"):
        run(provider, Agent("desk"), previous_response_id="resp_1")
    assert not provider.bodies


def test_a_named_model_with_the_sdks_own_session(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    agent, session = Agent("desk", model=TurnfoldModel("gpt-5", 2000)), SQLiteSession("ticket")
    provider.script += [Step("Noted."), lambda seen: Step(MASK.search(seen)[0])]

    async def chat():
        for text in (f"Ring {PHONE}.", "Which number?"):
            await Runner.run(agent, text, session=session)
        return await session.get_items()

    assert asyncio.run(chat())[-1]["content"][0]["text"] == PHONE
    assert provider.bodies[-1]["model"] == "gpt-5"
    assert PHONE not in provider.everything
    session.close()
