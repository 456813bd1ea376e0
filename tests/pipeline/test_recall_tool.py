"""The tool with which an agent searches the archive and pages through a message."""

import json
import re

import pytest
from helpers.histories import output, user
from helpers.providers import FORMATS, assert_valid, recount, text_of

from turnfold import InputError, Memory, compress, recall_tool
from turnfold.pipeline.recall_tool import answer
from turnfold.pipeline.stateless import conversation_of
from turnfold.recall.tool import declares_recall_tool
from turnfold.text.tokens import count_o200k

every_format = pytest.mark.parametrize("format", FORMATS)
LOG = "".join(f"row {n}: exported {n * 13} records to bucket {n % 7}\n" for n in range(400))


def after_reading(format, text):
    return [user(format, "Read the export log."), *output(format, "r", calls=[("read_file", {"path": "a.log"}, text)])]


def ref_in(view):
    (ref,) = set(re.findall(r"\bm[0-9a-f]{10}\b", text_of(view)))
    return ref


def body(page):
    return page.split("\n", 1)[1].rsplit("\n", 1)[0]


def test_the_schemas_are_what_the_sdks_expect():
    pydantic, chat = pytest.importorskip("pydantic"), pytest.importorskip("openai.types.chat")
    responses, anthropic = pytest.importorskip("openai.types.responses"), pytest.importorskip("anthropic.types")
    kinds = {"chat": chat.ChatCompletionToolParam, "responses": responses.FunctionToolParam}
    for format, kind in (kinds | {"anthropic": anthropic.ToolParam}).items():
        schema = recall_tool(format).schema
        assert pydantic.TypeAdapter(kind).validate_python(schema) == schema
        assert declares_recall_tool([{"type": "web_search"}, schema])
    assert not declares_recall_tool([{"name": "other", "description": "recall_history"}])


@pytest.mark.parametrize(("format", "is_json"), [("chat", True), ("anthropic", False)])
def test_a_two_megabyte_result_can_be_paged_through_from_its_excerpt(format, is_json):
    rows = [f"line {n} of the nightly export, which went as planned" for n in range(37_000)]
    rows[20_500] = "the checksum of shard quokka is 88f1"
    tool, messages = recall_tool(format), after_reading(format, json.dumps(rows) if is_json else "\n".join(rows))
    view = compress(messages, 2000, tools=[tool.schema], format=format)
    assert recount(view, format, tools=[tool.schema]) <= 2000
    assert "shard quokka is 88f1" in tool.run({"ref": ref_in(view), "query": "quokka"}, messages)
    assert "shard quokka is 88f1" in tool.run('{"query": "quokka checksum"}', messages)


def test_an_excerpt_names_the_tool_only_where_it_is_declared():
    assert "recall_history" not in text_of(compress(after_reading("chat", LOG), 1500))


@every_format
def test_an_agent_reads_a_whole_result_in_pages_that_are_never_cut_again(format):
    tool, messages, read = recall_tool(format), after_reading(format, LOG), ""
    ref = ref_in(compress(messages, 1400, tools=[tool.schema], format=format))
    for page in range(1, 100):
        text = tool.run({"ref": ref, "page": page}, messages)
        messages += output(format, f"p{page}", calls=[(tool.name, {"ref": ref, "page": page}, text)])
        view = compress(messages, 1400, tools=[tool.schema], format=format)
        assert_valid(view, format)
        assert text in text_of(view[-1:])
        assert not re.search(r"\bm[0-9a-f]{10}\b", text)
        read += body(text)
        if text.endswith("[End]"):
            break
    assert read == LOG


def test_a_page_that_cannot_fit_gets_no_reference_of_its_own():
    tool, messages = recall_tool(page_tokens=3000), after_reading("chat", LOG)
    ref = ref_in(compress(messages, 900, tools=[tool.schema]))
    messages += output("chat", "p", calls=[(tool.name, {"ref": ref}, tool.run({"ref": ref}, messages))])
    assert ref_in(compress(messages, 900, tools=[tool.schema])) == ref


@pytest.mark.parametrize(
    "text", [LOG, "仓库今天发货，" * 900, "🧪" * 2000, "x" * 9000], ids=["log", "zh", "emoji", "run"]
)
def test_no_answer_is_longer_than_a_page(text):
    tool, messages = recall_tool(page_tokens=100), after_reading("chat", text)
    ref = ref_in(compress(messages, 500, tools=[tool.schema]))
    for arguments in ({"ref": ref}, {"ref": ref, "page": "2"}, {"query": "exported records 仓库 read_file"}):
        assert 10 < count_o200k(tool.run(arguments, messages)) <= 100


def test_a_search_finds_neither_earlier_searches_nor_the_question():
    tool, messages = recall_tool(), [user("chat", "The quokka is called Pim."), *output("chat", "a", "Noted.")]
    messages.append(user("chat", "What is the quokka called?"))
    first = tool.run({"query": "quokka"}, messages)
    messages += output("chat", "s", calls=[(tool.name, {"query": "quokka"}, first)])
    assert tool.run({"query": "quokka"}, messages) == first
    assert re.match(r"turn 1 user \(ref m\w{10}\): The quokka is called Pim\.", first)
    assert "What is" not in first


@pytest.mark.parametrize("arguments", ["", "{", "[1]", "[" * 50_000, {}, {"query": None}, {"page": 2}, None, 7])
def test_unusable_arguments_get_advice_not_an_exception(arguments):
    assert recall_tool().run(arguments, after_reading("chat", "ok")).startswith("Give {")


def test_unknown_erased_and_overrun_get_different_final_answers():
    messages = after_reading("chat", "ok")
    with conversation_of(messages) as (conversation, _):
        ref = conversation.log.messages[-1].ref
        assert "ends at page 1" in answer(conversation, {"ref": ref, "page": 10**30})
        assert "has those words" in answer(conversation, {"ref": ref, "query": "quokka"})
        assert "is not in this conversation" in answer(conversation, {"ref": "m1"}, erased=lambda ref: False)
        assert "was erased" in answer(conversation, {"ref": "m1"}, erased=lambda ref: True)


def test_a_session_answers_as_a_list_does():
    tool, messages = recall_tool(), after_reading("chat", LOG)
    session = Memory().session("s")
    session.add(messages)
    arguments = {"ref": ref_in(session.context(budget=1500, tools=[tool.schema])), "page": 3}
    assert tool.run(arguments, session) == tool.run(arguments, messages)
    assert tool.run(arguments, session).startswith("[Page 3 of ")


def test_bad_settings_are_refused():
    with pytest.raises(InputError, match="format"):
        recall_tool("gemini")
    with pytest.raises(InputError, match="page_tokens"):
        recall_tool(page_tokens=5)
