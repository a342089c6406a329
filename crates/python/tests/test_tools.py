"""Tool calls, whole turns, and the definitions that gate them."""

import copy
import json
import pickle
from pathlib import Path
from types import MappingProxyType
from typing import Any

import jsift
import pydantic
import pytest
from jsift._jsift import shared_policy
from langchain_core.tools import tool

FILE = Path(__file__).parents[3] / "examples/tools.json"
ANTHROPIC = json.loads(FILE.read_text())
SCHEMA = ANTHROPIC[0]["input_schema"]
FUNCTION = {"name": "get_weather", "parameters": SCHEMA}
KIMI = (
    "<think>Rain?</think>Checking.<|tool_calls_section_begin|><|tool_call_begin|>"
    'functions.get_weather:0<|tool_call_argument_begin|>{"city": "Oslo"}<|tool_call_end|>'
    "<|tool_calls_section_end|>"
)


class McpTool(pydantic.BaseModel, extra="allow"):
    name: str
    title: str | None = None
    schema_: dict[str, Any] = pydantic.Field(alias="inputSchema")


class McpListing(pydantic.BaseModel):
    tools: list[McpTool]


def mcp_tool():
    return McpTool(name="get_weather", inputSchema=copy.deepcopy(SCHEMA))


def call(city, days):
    return (
        f"<tool_call>\n<function=get_weather>\n<parameter=city>\n{city}\n</parameter>\n"
        f"<parameter=days>\n{days}\n</parameter>\n</function>\n</tool_call>\n"
    )


def parsed(city, days):
    return {"tool": "get_weather", "args": {"city": city, "days": days}}


def rejection(parse, *args, **settings):
    with pytest.raises(jsift.Rejected) as caught:
        parse(*args, **settings)
    return caught.value


DEFINITIONS = [
    ANTHROPIC,
    ANTHROPIC[0],
    [{"type": "function", "function": FUNCTION}],
    ({"type": "function", **FUNCTION},),
    {"tools": [{"name": "get_weather", "inputSchema": SCHEMA}]},
    [MappingProxyType(FUNCTION), "stop"],
    [mcp_tool()],
    McpListing(tools=[mcp_tool()]),
    FILE,
    str(FILE),
    FILE.read_text(),
]


@pytest.mark.parametrize("tools", DEFINITIONS)
def test_definitions_give_the_names_the_types_and_the_limits(tools):
    policy = pickle.loads(pickle.dumps(jsift.Policy(tools=tools)))
    for parse in (policy.parse_turn, lambda reply: jsift.parse_turn(reply, tools=tools)):
        assert parse(call(1770, 3)).calls == [parsed("1770", 3)]
        assert rejection(parse, call("Oslo", 8)).error == "bad_args"
        assert rejection(parse, '{"tool": "rm", "args": {}}').error == "unknown_tool"


@tool
def langchain_tool(city: str) -> str:
    """The forecast."""
    return city


@pytest.mark.parametrize(
    "tools",
    [{"go": SCHEMA}, {"go": McpTool}, [McpTool], [call], [langchain_tool], ['{"name": "go"}']],
)
def test_what_may_hold_an_unread_schema_is_refused(tools):
    with pytest.raises((TypeError, ValueError), match="takes names|schema must be under"):
        jsift.parse_turn("", tools=tools)


@pytest.mark.parametrize("tools", ["go", ("go",), {"go"}, {"go": call}, {"go": {}}.keys()])
def test_names_come_in_any_collection(tools):
    assert jsift.parse_action('{"tool": "go", "args": {}}', tools=tools)["tool"] == "go"
    assert jsift.parse_action('{"tool": "rm", "args": {}}', tools=tools)["error"] == "unknown_tool"


def test_a_turn_tells_done_from_broken():
    assert jsift.parse_turn("<think>Hm.</think>It is sunny.") == jsift.Turn([], "It is sunny.")
    assert rejection(jsift.parse_turn, None).reason == "empty"
    assert rejection(jsift.parse_turn, call("Oslo", 1)[:-30], tools=FILE).error == "truncated"
    assert rejection(jsift.parse_turn, b"\xff").error == "bad_json"


def test_a_turn_needs_a_policy_for_calls():
    policy = jsift.Policy(tools=["go"])
    for parse in (lambda: policy.parse_turn("It is sunny."), policy.stream().finish_turn):
        with pytest.raises(TypeError, match="needs the preset `tool-call`"):
            parse()


def test_new_tools_replace_those_of_the_base():
    policy = jsift.Policy(jsift.Policy(tools=[{"name": "go"}]), tools=FILE)
    assert policy.parse_actions(call("Oslo", 1)) == [parsed("Oslo", 1)]
    assert policy.parse_action('{"tool": "go", "args": {}}')["error"] == "unknown_tool"


def test_a_call_has_an_id_only_if_the_model_wrote_one():
    turn = jsift.parse_turn(KIMI)
    oslo = {"tool": "get_weather", "args": {"city": "Oslo"}}
    assert (turn.calls, turn.text) == ([{**oslo, "id": "functions.get_weather:0"}], "Checking.")
    assert type(turn) is jsift.Turn and pickle.loads(pickle.dumps(turn)) == turn
    assert jsift.parse_actions(KIMI) == [jsift.parse_action(KIMI)] == [oslo]
    reply = call("Oslo", 1) + call("Rome", 2)
    assert jsift.parse_turn(reply, tools=FILE).calls == jsift.parse_actions(reply, tools=FILE)


def test_feedback_names_the_argument_and_not_its_value():
    reply = call("MARKER", 8)
    failure = jsift.parse_action(reply, tools=ANTHROPIC)
    assert list(failure) == ["tool", "args", "error", "feedback"]
    for feedback in failure["feedback"], rejection(jsift.parse_turn, reply, tools=FILE).feedback:
        assert "`days`" in feedback and "MARKER" not in feedback


def test_a_stream_reports_each_call_and_finishes_with_the_turn():
    policy = jsift.Policy(tools=ANTHROPIC)
    stream = policy.stream()
    for reply in (call("風", 1) + call("Rome", 2), KIMI):
        stream.reset()
        events = [event for byte in reply.encode() for event in stream.push(bytes([byte]))]
        turn = stream.finish_turn()
        assert turn.calls and turn == policy.parse_turn(reply)
        assert [event for event in events if event["event"] == "call"] == [
            {"event": "call", "provisional": True, "index": index, **expected}
            for index, expected in enumerate(turn.calls)
        ]
    stream.reset()
    stream.push(reply := "風 " + call("Oslo", 8))
    whole = rejection(policy.parse_turn, reply)
    streamed = rejection(stream.finish_turn)
    assert (streamed.error, streamed.offset) == ("bad_args", whole.offset)


@pytest.mark.parametrize("tools", [FILE, ANTHROPIC, [mcp_tool()], {"go": call}, {"go"}, ("go",)])
def test_the_same_tools_share_a_policy(tools):
    first = shared_policy("tool-call", tools=tools)
    assert shared_policy("tool-call", tools=copy.deepcopy(tools)) is first


def test_a_change_to_the_tools_is_noticed(tmp_path):
    def allows(tools, days):
        return "error" not in jsift.parse_action(call("Oslo", days), tools=tools)

    dicts, objects = copy.deepcopy(ANTHROPIC), [mcp_tool()]
    for tools, schema in (dicts, dicts[0]["input_schema"]), (objects, objects[0].schema_):
        assert allows(tools, 7)
        schema["properties"]["days"]["maximum"] = 6
        assert allows(tools, 6) and not allows(tools, 7)
    objects[0].name = "other"
    assert not allows(objects, 1)
    objects.append(mcp_tool())
    assert allows(objects, 1)

    file = tmp_path / "tools.json"
    for limit in (7, 6):
        file.write_text(FILE.read_text().replace("7", str(limit)))
        assert allows(file, limit) and not allows(file, limit + 1)


def test_an_archive_gives_every_call_or_one_rejection(tmp_path):
    replies = [call("Oslo", 1) + call("Rome", 2), call("Oslo", 1) + call("Rome", 8)]
    path = tmp_path / "turns.jsonl"
    path.write_text("".join(json.dumps({"reply": reply}) + "\n" for reply in replies))
    records = list(jsift.read_archive(path, policy=jsift.Policy(tools=FILE), all=True))
    assert [(it["line"], it.get("index"), it.get("value"), it["reply"]) for it in records] == [
        (1, 0, parsed("Oslo", 1), replies[0]),
        (1, 1, parsed("Rome", 2), replies[0]),
        (2, None, None, replies[1]),
    ]
    # A copy for each value would take memory in the square of the reply's length.
    assert records[0]["reply"] is records[1]["reply"]
    with pytest.raises(TypeError, match="needs a `policy`"):
        jsift.read_archive(path, all=True)


def test_a_value_that_no_dict_can_hold_rejects_all_of_its_reply(tmp_path):
    path = tmp_path / "reply.txt"
    path.write_text('{"a": 1} {"a": 1, "a": 2}')
    records = jsift.read_archive(path, policy=jsift.Policy(), all=True)
    assert [record.get("reason") for record in records] == ["duplicate_key"]


@pytest.mark.parametrize("key", ["functionDeclarations", "function_declarations"])
def test_a_gemini_tool_holds_definitions(key):
    types = {"city": {"type": "STRING"}, "days": {"type": "INTEGER"}}
    definition = {"name": "get_weather", "parameters": {"type": "OBJECT", "properties": types}}
    assert jsift.parse_action(call(2024, 3), tools={key: [definition]}) == parsed("2024", 3)
