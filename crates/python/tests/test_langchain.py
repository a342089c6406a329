import asyncio
import pickle
import subprocess
import sys
import traceback

import jsift
import pydantic
import pydantic.v1
import pytest
from jsift.langchain import JsiftOutputParser, JsiftPydanticOutputParser
from langchain_core.exceptions import ModelRefusalError, OutputParserException
from langchain_core.language_models import FakeListChatModel, FakeStreamingListLLM
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.output_parsers import JsonOutputParser, PydanticOutputParser
from langchain_core.outputs import Generation


class Ideas(pydantic.BaseModel):
    ideas: list[str]


class OldIdeas(pydantic.v1.BaseModel):
    ideas: list[str]


async def gather(chain):
    return [value async for value in chain.astream("Ideas?")]


PARSER = JsiftOutputParser(pydantic_object=Ideas)
CALLS = {
    "invoke": lambda chain: [chain.invoke("Ideas?")],
    "ainvoke": lambda chain: [asyncio.run(chain.ainvoke("Ideas?"))],
    # The first item only, so that a guess before an error would show.
    "first of stream": lambda chain: [next(chain.stream("Ideas?"))],
    "stream": lambda chain: list(chain.stream("Ideas?")),
    "astream": lambda chain: asyncio.run(gather(chain)),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
each_model = pytest.mark.parametrize("model", [FakeListChatModel, FakeStreamingListLLM])


@each_call
@each_model
def test_the_one_answer_comes_once(call, model):
    reply = '<think>{"ideas": []}</think> Like {"a": 1}:\n```json\n{"ideas": ["kite"]}\n```'
    assert call(model(responses=[reply]) | PARSER) == [{"ideas": ["kite"]}]


@each_call
@each_model
@pytest.mark.parametrize(
    ("reply", "reason"),
    [('{"ideas": ["MARKER', "truncated"), ('{"ideas": ["MARKER"]} {"ideas": []}', "ambiguous")],
)
def test_a_rejection_has_feedback_and_no_text(call, model, reply, reason):
    with pytest.raises(OutputParserException, match=f"^{reason}") as caught:
        call(model(responses=[reply]) | PARSER)
    error = caught.value
    assert error.observation == jsift.Policy(model=Ideas).decide(reply).feedback
    assert (error.__cause__.reason, error.llm_output) == (reason, reply)
    assert "MARKER" not in "".join(traceback.format_exception(error))


@each_call
@pytest.mark.parametrize(
    "metadata",
    [
        {"finish_reason": "length"},
        {"finish_reason": "MAX_TOKENS"},
        {"stop_reason": "max_tokens"},
        {"stopReason": "max_tokens"},
        {"done_reason": "length"},
        {"incomplete_details": {"reason": "max_output_tokens"}},
    ],
)
def test_a_length_stop_rejects_even_whole_json(call, metadata):
    message = AIMessage('{"ideas": []} But wait', response_metadata=metadata)
    with pytest.raises(OutputParserException, match="^truncated"):
        call(FakeMessagesListChatModel(responses=[message]) | PARSER)


def test_stops_in_chunks_and_generations():
    def chunks(stop):
        yield AIMessageChunk([{"type": "text", "text": '{"ideas": []}', "index": 0}])
        yield from [AIMessageChunk("", response_metadata={"finish_reason": stop})] * 2

    assert list(PARSER.transform(chunks("stop"))) == [{"ideas": []}]
    with pytest.raises(OutputParserException, match="^truncated"):
        list(PARSER.transform(chunks("length")))
    with pytest.raises(OutputParserException, match="^truncated"):
        PARSER.parse_result([Generation(text="[]", generation_info={"finish_reason": "length"})])
    with pytest.raises(OutputParserException, match="^empty"):
        list(PARSER.transform(iter([])))
    assert PARSER.parse_result([Generation(text='{"ideas": []}')], partial=True) is None


@pytest.mark.parametrize("model", [None, Ideas, OldIdeas])
def test_it_stands_in_for_langchains_parser(model):
    ours, theirs = JsiftOutputParser(pydantic_object=model), JsonOutputParser(pydantic_object=model)
    assert ours.get_format_instructions() == theirs.get_format_instructions()
    reply = '```json\n{"ideas": [1], "more": null}\n```'
    assert (
        ours.invoke(reply) == theirs.invoke(reply) == pickle.loads(pickle.dumps(ours)).parse(reply)
    )
    if model:
        assert ours.parse('{"a": 1} {"ideas": []}') == {"ideas": []}
    for parser in (ours, theirs):
        with pytest.raises(ModelRefusalError):
            parser.invoke(AIMessage([{"type": "refusal", "refusal": "No."}]))


def test_policies_and_diffs():
    lenient = JsiftOutputParser(pydantic_object=Ideas, policy=jsift.Policy(repair=True))
    assert lenient.parse("[1] {ideas: ['kite'],}") == {"ideas": ["kite"]}
    assert JsiftOutputParser(policy="tool-call").parse('{"name": "go"}')["tool"] == "go"
    assert list(JsiftOutputParser(diff=True).stream('{"a": 1}')) == list(
        JsonOutputParser(diff=True).stream('{"a": 1}')
    )
    with pytest.raises(ValueError, match="expected unique"):
        JsiftOutputParser(policy="toolcall")


@pytest.mark.parametrize("diff", [False, True])
@pytest.mark.parametrize("call", [CALLS["stream"], CALLS["astream"]])
@each_model
def test_partial_objects_are_langchains(call, model, diff):
    llm = model(responses=['```json\n{"ideas": ["kite", "sail"], "by": {"name": "Al"}}\n```'])
    ours = call(llm | JsiftOutputParser(partial=True, diff=diff))
    assert len(ours) > 10
    assert ours == call(llm | JsonOutputParser(diff=diff))


def test_a_partial_stream_ends_in_the_answer_or_raises():
    parser = JsiftOutputParser(partial=True)
    chunks = ['<think>{"n": 0}</think>{"n": 1', "2}", ' {"n": 3}']
    assert list(parser.transform(iter(chunks[:2]))) == [{}, {"n": 12}]
    with pytest.raises(OutputParserException, match="^ambiguous"):
        list(parser.transform(iter(chunks)))
    assert list(parser.transform(iter(["Maybe {", "} or\n</think>", '{"n": 1}']))) == [{"n": 1}]
    assert list(parser.transform(iter(['I would say {"n"', ": 1}"]))) == [{"n": 1}]
    assert parser.parse_result([Generation(text='{"a": "x')], partial=True) == {"a": "x"}


@pytest.mark.parametrize("model", [Ideas, OldIdeas])
def test_it_stands_in_for_langchains_pydantic_parser(model):
    ours = JsiftPydanticOutputParser(pydantic_object=model)
    theirs = PydanticOutputParser(pydantic_object=model)
    assert ours.get_format_instructions() == theirs.get_format_instructions()
    assert ours.OutputType is model
    reply, answer = '{"ideas": ["kite"]}', model(ideas=["kite"])
    assert pickle.loads(pickle.dumps(ours)).invoke('Not {"a": 1}: ' + reply) == answer
    assert list(ours.transform(iter(reply))) == [answer]
    growing = JsiftPydanticOutputParser(pydantic_object=model, partial=True)
    assert list(growing.transform(iter(reply))) == list(theirs.transform(iter(reply)))

    unfit = '{"ideas": [["MARKER"]]}'
    with pytest.raises(OutputParserException, match="^invalid") as caught:
        ours.invoke(unfit)
    assert caught.value.observation == caught.value.__cause__.feedback
    assert "MARKER" not in "".join(traceback.format_exception(caught.value))


def test_jsift_alone_imports_no_extra():
    code = "import jsift, sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"langchain_core", "pyarrow", "pydantic", "pyspark"} & set(modules)


@pytest.mark.parametrize(
    ("metadata", "reason"),
    [
        ({"finish_reason": "content_filter"}, "refused"),
        ({"finish_reason": 2}, "provider_error"),
        ({"status": "failed"}, "provider_error"),
        ({"done": False}, "provider_error"),
    ],
)
def test_only_a_finished_reply_is_parsed(metadata, reason):
    with pytest.raises(OutputParserException, match=f"^{reason}"):
        PARSER.invoke(AIMessage('{"ideas": []}', response_metadata=metadata))
