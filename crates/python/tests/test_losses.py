"""Nothing of an answer or a setting is lost on the way to Python."""

import json
import signal
import subprocess
import sys
import time
from typing import Any

import jsift
import pydantic
import pytest
from jsift.langchain import JsiftOutputParser
from langchain_core.exceptions import OutputParserException

CLASHES = [
    '{"MARKER": 1, "MARKER": 2}',
    '{"MARKER": 1, "MARKER": true}',
    '{"MARKER": 1, "b": 0, "MARKER": 1, "\\u004dARKER": 2}',
    '{"MARKER": 100000000000000000000.0, "MARKER": 100000000000000000001.0}',
    '{"MARKER\\ud800": 1, "MARKER\\ud801": 2}',
    '{"MARKER\ud800": 1, "MARKER\ud801": 2}',
    '{"a": [' * 40 + '{"MARKER": [], "MARKER": {}}' + "]}" * 40,
]


class Call(pydantic.BaseModel):
    args: Any


def call(args):
    return f'{{"tool": "go", "args": {args}}}'


def finished(reply):
    stream = jsift.Policy().stream()
    stream.push(reply)
    return stream.finish()


@pytest.mark.parametrize("clash", CLASHES, ids=range(len(CLASHES)))
def test_a_repeated_key_with_another_value_is_rejected(clash):
    for read in (
        jsift.extract,
        jsift.parse_actions,
        jsift.Policy().candidates,
        jsift.Policy(model=Call).extract,
        lambda reply: jsift.Policy().decide(reply).value,
        lambda reply: finished(reply).value,
    ):
        with pytest.raises(jsift.Rejected) as caught:
            read(call(clash))
        assert caught.value.reason == "duplicate_key"
        is_call = read is jsift.parse_actions
        advice = "argument must be given once" if is_call else "gave a key more than once"
        assert advice in caught.value.feedback
        assert "MARKER" not in f"{caught.value!r} {caught.value.feedback}"
    failure = jsift.parse_action(call(clash))
    assert "MARKER" not in failure.pop("feedback")
    assert failure == {"tool": None, "args": {}, "error": "ambiguous"}
    events = jsift.Policy().stream().push(f"[{clash}, 1]")
    assert [(it["event"], it.get("reason")) for it in events if "index" in it] == [
        ("rejected_element", "duplicate_key"),
        ("element", None),
    ]


def test_the_offset_is_the_repeated_key():
    reply = '風: {"a": {"b": 1, "b": 2}}'
    with pytest.raises(jsift.Rejected) as caught:
        jsift.extract(reply)
    assert caught.value.offset == reply.rindex('"b"')


def test_a_repeated_key_with_the_same_value_is_kept():
    reply = call('{"a": {"x": 1.0, "y": "é"}, "a": {"y": "\\u00e9", "x": 1}}')
    args = {"a": {"x": 1, "y": "é"}}
    assert jsift.extract(reply, model=Call).args == args
    assert jsift.parse_action(reply)["args"] == args


def test_a_repeated_key_in_an_archive_and_in_langchain(tmp_path):
    path = tmp_path / "replies.jsonl"
    path.write_text("\n".join(json.dumps({"reply": it}) for it in (CLASHES[0], "[1]")))
    first, second = jsift.read_archive(path, policy=jsift.Policy())
    assert (first["reason"], "value" in first, second["value"]) == ("duplicate_key", False, [1])
    with pytest.raises(OutputParserException, match="duplicate_key"):
        JsiftOutputParser().parse(CLASHES[0])


def test_a_long_integer_is_exact_or_rejected():
    reply, args = call(f'{{"n": -1{"0" * 4998}7}}'), {"n": -(10**4999) - 7}
    assert jsift.parse_action(reply)["args"] == jsift.parse_actions(reply)[0]["args"] == args
    assert jsift.parse_action(reply, schema={})["error"] == "bad_args"
    with pytest.raises(jsift.Rejected):
        jsift.extract(reply, model=Call)


def test_a_schema_keeps_its_long_integers():
    policy = jsift.Policy(schema={"items": {"const": 10**20 + 1}})
    assert policy.extract(f"[{10**20 + 1}]") == [10**20 + 1]
    assert policy.decide(f"[{10**20}]").rule == f"const: {10**20 + 1}"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_command_leaves_no_file(tmp_path, name):
    stop = getattr(signal, name)
    if signal.getsignal(stop) == signal.SIG_IGN:
        pytest.skip("the command would inherit that the signal is ignored")
    with subprocess.Popen(
        [sys.executable, "-m", "jsift", "batch", "-o", tmp_path / "out"],
        stdin=subprocess.PIPE,
    ) as command:
        while command.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.01)
        command.send_signal(stop)
        assert command.wait() == 128 + stop
    assert not any(tmp_path.iterdir())
