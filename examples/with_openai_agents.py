"""An OpenAI agent with a long history, a budget of 1,500 tokens and a phone number that the model never sees.

It runs offline, with a stand-in for the model. For a real one, pass "gpt-5" or the like instead.
"""

import asyncio
import re

from agents import Agent, Runner, function_tool, set_tracing_disabled
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from turnfold.adapters.openai_agents import TurnfoldModel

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


def stand_in(call):
    phone = MASK.search(str(call.input))[0]
    if call.input[-1].get("type") == "function_call_output":
        return [assistant_message(f"I have texted {phone}.")]
    print(f"The model saw {len(call.input)} of {2 * len(TURNS) + 1} messages, and the number as {phone}")
    return [function_call("send_text", {"phone": phone}, call_id="call_1")]


set_tracing_disabled(True)
model = TurnfoldModel(ScriptedModel([ModelStep.respond(stand_in)] * 2), budget=1500)
agent = Agent("forecaster", model=model, tools=[function_tool(send_text)])

history = []
for asked, said in TURNS:
    history += [{"role": "user", "content": asked}, {"role": "assistant", "content": said}]
result = asyncio.run(Runner.run(agent, [*history, {"role": "user", "content": QUESTION}]))
print("Reply:", result.final_output)
