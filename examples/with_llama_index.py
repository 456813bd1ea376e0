"""A LlamaIndex agent with a long history, a budget of 1,500 tokens and a phone number that the model never sees.

It runs offline, with a stand-in for the model. For a real one, pass any function-calling LLM as `llm`.
"""

import asyncio
import re

from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage, MockFunctionCallingLLM

from turnfold.adapters.llama_index import TurnfoldAgent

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


def stand_in(messages, **options):
    phone = MASK.search(str([message.content for message in messages]))[0]
    if messages[-1].role == "tool":
        return ChatMessage(role="assistant", content=f"I have texted {phone}.")
    print(f"The model saw {len(messages)} of {2 * len(TURNS) + 1} messages, and the number as {phone}")
    call = ToolCallBlock(tool_call_id="call_1", tool_name="send_text", tool_kwargs={"phone": phone})
    return ChatMessage(role="assistant", blocks=[call])


agent = TurnfoldAgent(budget=1500, llm=MockFunctionCallingLLM(response_generator=stand_in), tools=[send_text])


async def main():
    history = []
    for asked, said in TURNS:
        history += [ChatMessage(role="user", content=asked), ChatMessage(role="assistant", content=said)]
    print("Reply:", await agent.run(QUESTION, chat_history=history))


asyncio.run(main())
