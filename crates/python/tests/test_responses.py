"""A provider's response in place of a reply."""

import dataclasses
import enum
import json
from pathlib import Path

import jsift
import pydantic
import pytest
from langchain_core.messages import AIMessage

WHOLE = 'Here: {"n": 1}'


def openai(content, stop="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    return {"choices": [{"message": message, "finish_reason": stop}]}


def anthropic(*parts, stop="end_turn"):
    return {"type": "message", "role": "assistant", "content": parts, "stop_reason": stop}


class Sdk(pydantic.BaseModel, extra="allow"):
    pass


@dataclasses.dataclass
class Candidate:
    content: dict
    finish_reason: enum.Enum


Finish = enum.IntEnum("Finish", ["STOP", "MAX_TOKENS"])


def responses(is_cut):
    thought, text = {"type": "thinking", "thinking": '{"n": 0}'}, {"type": "text", "text": WHOLE}
    stop = "length" if is_cut else "stop"
    return [
        openai(WHOLE, stop),
        openai(WHOLE, stop)["choices"][0],
        Sdk(**openai(WHOLE, stop)),
        anthropic(thought, text, stop="max_tokens" if is_cut else "end_turn"),
        {"candidates": [Candidate({"parts": [{"text": WHOLE}]}, Finish(1 + is_cut))]},
        AIMessage(WHOLE, response_metadata={"finish_reason": stop}),
        AIMessage([thought, text], response_metadata={"stop_reason": stop}),
    ]


@pytest.mark.parametrize("response", responses(is_cut=False))
def test_a_finished_response_gives_its_answer(response):
    policy = jsift.Policy(keys=["n"])
    assert jsift.extract(response) == {"n": 1} and policy.candidates(response) == [{"n": 1}]
    for verdict in policy.decide(response), policy.explain(response).verdict:
        assert (verdict.reply, verdict.span) == (WHOLE, (6, 14))
    assert jsift.parse_turn(response) == ([], WHOLE)


@pytest.mark.parametrize(
    "response, reason",
    [(response, "truncated") for response in responses(is_cut=True)]
    + [
        (openai(WHOLE, "content_filter"), "refused"),
        (openai(None, refusal="No."), "refused"),
        (openai(WHOLE, "unheard_of"), "provider_error"),
        ({"error": {"message": "Busy."}}, "provider_error"),
        ({"choices": openai(WHOLE)["choices"] + openai('{"n": 2}')["choices"]}, "ambiguous"),
        ({"n": 1}, "bad_record"),
    ],
)
def test_any_other_is_rejected_whatever_its_text(response, reason):
    policy = jsift.Policy()
    assert policy.decide(response).reason == policy.explain(response).verdict.reason == reason
    for call in jsift.extract, policy.candidates, jsift.parse_actions, jsift.parse_turn:
        with pytest.raises(jsift.Rejected, match=f"^{reason}"):
            call(response)
    assert jsift.parse_action(response)["tool"] is None


def test_a_quarantine_keeps_the_providers_word(tmp_path):
    quarantine, policy = jsift.Quarantine(tmp_path / "kept"), jsift.Policy()
    quarantine.keep(policy.decide(openai(WHOLE, "length")))
    [record] = jsift.read_archive(quarantine.path, policy=policy)
    assert (record["reason"], record["reply"]) == ("truncated", WHOLE)


@pytest.mark.parametrize("given", [None, 1, [WHOLE], Sdk, object()])
def test_what_is_no_response_is_a_type_error(given):
    with pytest.raises(TypeError, match="a reply must be str, bytes or a provider's response"):
        jsift.extract(given)


def test_a_response_that_holds_itself():
    response = openai(WHOLE)
    response["again"] = response
    assert jsift.Policy().decide(response).reason == "bad_record"


ROLL, IDS = {"name": "roll", "arguments": '{"sides": 6}'}, ["a", "b"]
USES = [{"type": "tool_use", "id": id, "name": "roll", "input": {"sides": 6}} for id in IDS]
SAID = {"type": "text", "text": "<think>Dice.</think>Rolling."}


@pytest.mark.parametrize(
    "response",
    [
        openai(SAID["text"], "tool_calls", tool_calls=[{"id": id, "function": ROLL} for id in IDS]),
        anthropic(SAID, *USES, stop="tool_use"),
        anthropic(USES[0], SAID, USES[1], stop="tool_use"),
        AIMessage(
            [SAID, *USES],
            tool_calls=[{"id": id, "name": "roll", "args": {"sides": 6}} for id in IDS],
        ),
        {
            "object": "response",
            "status": "completed",
            "output": [{"type": "message", "content": [SAID]}]
            + [{"type": "function_call", "id": "item", "call_id": id, **ROLL} for id in IDS],
        },
    ],
)
def test_native_calls_keep_their_ids_and_the_text_beside_them(response):
    call = {"tool": "roll", "args": {"sides": 6}}
    assert jsift.parse_turn(response) == ([{**call, "id": id} for id in IDS], "Rolling.")
    assert jsift.parse_actions(response) == [call, call]
    tools = [{"name": "roll", "input_schema": {"properties": {"sides": {"maximum": 4}}}}]
    with pytest.raises(jsift.Rejected, match="maximum: 4"):
        jsift.parse_turn(response, tools=tools)


def test_a_native_call_can_hold_the_answer():
    response = anthropic(USES[0], stop="tool_use")
    assert jsift.extract(response, select="/arguments") == {"sides": 6}


NATIVE = Path(__file__).parents[4] / "shared" / "corpus" / "native"


@pytest.mark.parametrize("path", sorted(NATIVE.glob("*.jsonl")), ids=lambda path: path.stem)
def test_real_responses_have_the_verdicts_of_their_archive(path):
    policy, lines = jsift.Policy(), path.read_bytes().splitlines()
    for record in jsift.read_archive(path, policy=policy):
        if "choice" not in record and "call" not in record:
            verdict = policy.decide(json.loads(lines[record["line"] - 1]))
            assert (verdict.reason, verdict.value) == (record.get("reason"), record.get("value"))
