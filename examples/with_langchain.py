"""A LangChain agent with a long history, a budget of 1,500 tokens and a phone number that the model never sees.

It runs offline, with a stand-in for the model. For a real one, pass "openai:gpt-5" or the like instead.
"""

import re

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langsmith import tracing_context

from turnfold.adapters.langchain import TurnfoldMiddleware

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


class StandIn(BaseChatModel):
    _llm_type = "stand-in"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *args, **options):
        phone = MASK.search(str(messages))[0]
        if messages[-1].type == "tool":
            reply = AIMessage(f"I have texted {phone}.")
        else:
            print(f"The model saw {len(messages)} of {2 * len(TURNS) + 1} messages, and the number as {phone}")
            reply = AIMessage("", tool_calls=[{"name": "send_text", "args": {"phone": phone}, "id": "call_1"}])
        return ChatResult(generations=[ChatGeneration(message=reply)])


agent = create_agent(StandIn(), [send_text], middleware=[TurnfoldMiddleware(budget=1500)])

history = [message for asked, said in TURNS for message in (("user", asked), ("assistant", said))]
with tracing_context(enabled=False):
    result = agent.invoke({"messages": [*history, ("user", QUESTION)]})
print("Reply:", result["messages"][-1].text)
