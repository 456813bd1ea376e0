"""A Pydantic AI agent with a long history, a budget of 1,500 tokens and a phone number that the model never sees.

It runs offline, with a stand-in for the model. For a real one, pass "openai:gpt-5" or the like instead.
"""

import asyncio
import re

from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, ToolCallPart, UserPromptPart
from pydantic_ai.models.function import FunctionModel

from turnfold.adapters.pydantic_ai import TurnfoldCapability

TURNS = [("My phone number is 13800138000. Never ring me; send a text.", "Noted.")] + [
    (f"How is the weather on day {day}?", "It stays mild and dry, with a light wind and a few clouds later on.")
    for day in range(79)
]
QUESTION = "Please send the forecast to my phone number."
MASK = re.compile(r"138\*+8000#\w+")


def send_text(phone: str) -> str:
    """Send the forecast as a text message."""
    print("The tool texted", phone)
    return "sent"


def stand_in(messages, info):
    phone = MASK.search(str(messages))[0]
    if messages[-1].parts[0].part_kind == "tool-return":
        return ModelResponse([TextPart(f"I have texted {phone}.")])
    print(f"The model saw {len(messages)} of {2 * len(TURNS) + 1} messages, and the number as {phone}")
    return ModelResponse([ToolCallPart("send_text", {"phone": phone})])


agent = Agent(FunctionModel(stand_in), tools=[send_text], capabilities=[TurnfoldCapability(budget=1500)])

history = []
for asked, said in TURNS:
    history += [ModelRequest([UserPromptPart(asked)]), ModelResponse([TextPart(said)])]
print("Reply:", asyncio.run(agent.run(QUESTION, message_history=history)).output)
