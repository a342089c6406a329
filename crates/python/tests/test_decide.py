import gc
import json
import pickle
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsift
import pydantic
import pytest

ROOT = Path(__file__).parents[3]
CASES = [json.loads(line) for line in (ROOT / "snapshots/cases.jsonl").read_bytes().splitlines()]


def rejection(call, *args, **settings):
    with pytest.raises(jsift.Rejected) as caught:
        call(*args, **settings)
    return caught.value


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_every_case_as_str_as_bytes_and_after_pickling(case):
    policy = pickle.loads(pickle.dumps(jsift.Policy(**case["policy"])))
    for reply in (case["reply"], case["reply"].encode()):
        if case["status"] == "accept":
            assert jsift.extract(reply, **case["policy"]) == case["value"]
            assert policy.decide(reply).value == case["value"]
        else:
            assert rejection(jsift.extract, reply, **case["policy"]).reason in case["reasons"]
            assert policy.decide(reply).reason in case["reasons"]


def test_values_are_those_of_json_loads():
    text = r'{"a": [1, -0, 1.50, 1e3, 1E400, -12345678901234567890123, true, null], "é\n": "\ud83e\ude81"}'
    assert repr(jsift.extract(text)) == repr(json.loads(text))
    assert jsift.extract(f"[0, -1{'0' * 9000}7]")[1] == -(10**9001) - 7


def test_offsets_index_the_reply_as_given():
    reply = '風🪁 \ud800 {"é": 1,}'
    verdict = jsift.Policy(repair=True).decide(reply)
    assert reply[slice(*verdict.span)] == '{"é": 1,}'
    assert (verdict.value, verdict.repairs) == ({"é": 1}, [("trailing_commas", reply.index(","))])
    assert rejection(jsift.extract, reply).offset == len(reply) - 1
    assert jsift.Policy().decide("風 {}\n".encode()).offset == 4
    assert (jsift.Policy().decide(b"{} \xff").reason, jsift.Policy().decide(b"{} \xff").offset) == (
        "malformed",
        3,
    )
    with pytest.raises(TypeError, match="not NoneType"):
        jsift.extract(None)


def test_a_rejection_travels_and_holds_no_text():
    error = rejection(jsift.extract, '{"ideas": "MARKER"}', keys=["ideas:array"])
    copy = pickle.loads(pickle.dumps(error))
    assert isinstance(copy, ValueError)
    assert (copy.reason, copy.offset, copy.feedback) == ("wrong_type", 10, error.feedback)
    assert (
        "MARKER" not in f"{error} {error!r} {pickle.dumps(error)} {jsift.explain('{MARKER: 1}')!r}"
    )


def test_settings_are_checked_and_never_stale(tmp_path):
    with pytest.raises(ValueError, match="unknown field `key`"):
        jsift.Policy(key=["a"])
    with pytest.raises(ValueError, match="expected unique, tool-call"):
        jsift.Policy("toolcall")
    with pytest.raises(FileNotFoundError):
        jsift.Policy(tmp_path / "none.toml")
    keys, file = ["a"], tmp_path / "policy.toml"
    for key, value in (("a", 1), ("b", 2)):
        keys[0] = key
        file.write_text(f"keys = ['{key}']")
        assert jsift.extract('{"a": 1} {"b": 2}', keys=keys) == {key: value}
        assert jsift.extract('{"a": 1} {"b": 2}', str(file)) == {key: value}


def test_gates():
    ideas = jsift.Policy(ROOT / "examples/ideas/policy.toml")
    reply = (ROOT / "examples/ideas/reply.txt").read_text()
    assert jsift.extract(reply, ideas, references=["wind.md"], select="/ideas/0/score") == 8
    assert rejection(ideas.extract, reply, references=["rain.md"]).path == "/ideas/0/source"
    assert rejection(jsift.extract, "[1, 2]", schema={"maxItems": 1}).rule == "maxItems: 1"


class Idea(pydantic.BaseModel, extra="forbid"):
    title: str = pydantic.Field(min_length=1)
    score: int = pydantic.Field(ge=7)


class Ideas(pydantic.BaseModel):
    ideas: list[Idea]
    note: str | None = None


def test_a_model_gives_the_shape_and_the_instance():
    reply = '{"example": 1}\n{"ideas": [{"title": "Kite", "score": "8"}]}'
    kite = Idea(title="Kite", score=8)
    assert jsift.extract(reply, model=Ideas) == Ideas(ideas=[kite])
    assert pickle.loads(pickle.dumps(jsift.Policy(model=Ideas))).extract(reply).ideas == [kite]
    assert jsift.extract('{"n": 1} [{"title": "Kite", "score": 8}]', model=list[Idea]) == [kite]

    error = rejection(jsift.extract, reply.replace('"8"', '8, "MARKER": 1'), model=Ideas)
    assert (error.reason, error.path, error.rule) == (
        "invalid",
        "/ideas/0",
        "additionalProperties: false",
    )
    assert error.__context__ is None and "MARKER" not in "".join(
        traceback.format_exception_only(error)
    )


def test_the_schema_of_a_model_is_a_gate():
    policy = jsift.Policy(schema=Ideas.model_json_schema())
    assert policy.decide('{"ideas": [{"title": "a", "score": 7}], "note": null}')
    assert policy.decide('{"ideas": [{"title": "a", "score": 6}]}').rule == "minimum: 7"


def test_tool_calls():
    assert jsift.parse_action('{"name": "go", "input": {"n": 1}}') == {
        "tool": "go",
        "args": {"n": 1},
    }
    failure = jsift.parse_action(None)
    assert failure.pop("feedback") and failure == {"tool": None, "args": {}, "error": "bad_json"}
    assert jsift.parse_action("{tool: 'rm'}", tools=["go"], repair=True)["error"] == "unknown_tool"
    assert [call["tool"] for call in jsift.parse_actions('[{"tool": "a"}, {"tool": "b"}]')] == [
        "a",
        "b",
    ]
    assert rejection(jsift.parse_actions, '{"tool": "a"} {"tool"').error == "truncated"
    assert jsift.Policy().candidates('{"a": 1} {"a": 2}') == [{"a": 1}, {"a": 2}]


def test_explain():
    explanation = jsift.explain('風 {"payload": {"a": 1}}', keys=["a"])
    assert explanation.verdict.reason == "no_match"
    assert explanation.parts == [((2, 23), "other", "a value without the shape")]
    assert explanation.hints == ["the key is there, one level down, under `payload`"]
    assert "^^^ a value without the shape" in str(explanation)


def test_streaming():
    stream = jsift.Policy(keys=["a:array"], reasoning="tagged").stream()
    events = [event for byte in '{"a": ["風", 2]}'.encode() for event in stream.push(bytes([byte]))]
    assert [event["value"] for event in events if event["event"] == "element"] == ["風", 2]
    assert stream.finish().value == {"a": ["風", 2]}
    stream.reset()
    assert stream.push('{"a": []} {"a": []}')[-1] == {
        "event": "lost",
        "provisional": False,
        "reason": "ambiguous",
    }
    assert stream.lost


def test_quarantine_and_archives(tmp_path):
    records = list(jsift.read_archive(ROOT / "examples/replies.jsonl"))
    assert records[0] == {"line": 1, "id": "bare", "model": "alpha", "reply": '{"answer": 42}'}
    quarantine, strict = jsift.Quarantine(tmp_path / "kept"), jsift.Policy(keys=["answer"])
    for record in records:
        quarantine.keep(strict.decide(record["reply"]))
    again = jsift.read_archive(quarantine.path, policy=jsift.Policy(strict, repair=True))
    assert [record.get("reason") for record in again] == [
        "ambiguous",
        "truncated",
        None,
        None,
        "no_json",
    ]
    with pytest.raises(ValueError, match="no record has a reply at /said"):
        list(jsift.read_archive(quarantine.path, field="said"))


def test_one_policy_in_many_threads():
    policy = jsift.Policy(keys=["n"])
    with ThreadPoolExecutor(4) as pool:
        numbers = pool.map(lambda n: policy.extract(f'{" " * 300_000}{{"n": {n}}}')["n"], range(40))
    assert list(numbers) == list(range(40))


def test_the_command_and_the_stubs(tmp_path):
    def run(*command):
        return subprocess.run(
            command, check=False, input="So [1, 2,]", capture_output=True, text=True, cwd=tmp_path
        )

    command = Path(sys.executable).with_name("jsift")
    assert run(command, "extract", "--repair", "--type", "array").stdout == "[1, 2]\n"
    assert run(command, "extract").returncode == 1
    stubtest = run(sys.executable, "-m", "mypy.stubtest", "jsift._jsift")
    assert stubtest.returncode == 0, stubtest.stdout


def test_the_deepest_value_converts_on_a_small_stack():
    script = """
import threading, jsift
def depth():
    value, levels = jsift.extract('[{"a":' * 2000 + "0" + "}]" * 2000, max_depth=4096), 0
    while value:
        value, levels = value[0]["a"], levels + 1
    print(levels)
threading.stack_size(1 << 20)
threading.Thread(target=depth).start()
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"2000\n"


def test_a_kept_policy_tells_true_from_one():
    assert jsift.extract('{"a": 1}', schema={"properties": {"a": {"const": 1}}}) == {"a": 1}
    with pytest.raises(jsift.Rejected):
        jsift.extract('{"a": 1}', schema={"properties": {"a": {"const": True}}})


def test_a_stream_of_bytes_counts_bytes():
    reply, stream = '風 {"a": 1}'.encode(), jsift.Policy().stream()
    stream.push(reply)
    assert stream.finish().span == (4, 12)


def test_a_bad_setting_is_named():
    with pytest.raises(ValueError, match='^bad setting `key = "a"`: unknown field'):
        jsift.Policy(key="a")
    endless = []
    endless.append(endless)
    for setting, error, message in [
        ({"pick": "best"}, ValueError, '`pick = "best"`: unknown variant `best`, expected one of'),
        ({"max_depth": True}, ValueError, "`max_depth = true`: invalid type"),
        ({"max_bytes": 2**64}, ValueError, "`max_bytes`: the number is out of range"),
        ({"keys": ["a", None]}, ValueError, "`keys`: it holds `None`"),
        ({"keys": endless}, ValueError, "`keys`: it is nested too deeply"),
        ({"within": object()}, TypeError, "`within`: it cannot be of type `object`"),
    ]:
        with pytest.raises(error, match=f"^bad setting {message}"):
            jsift.Policy(**setting)


def test_settings_may_be_any_iterable():
    policy = jsift.Policy(allow={"/a": {"x"}}, reasoning_tags=iter([("<r>", "</r>")]))
    assert policy.extract('<r>{"a": "y"}</r> {"a": "x"}') == {"a": "x"}
    assert policy.decide('{"a": "y"}').reason == "not_allowed"


@pytest.mark.parametrize(
    ("alias", "answer"),
    [
        ("N", '{"N": 1}'),
        ("N", '{"n": 1}'),
        (pydantic.AliasChoices("a", "b"), '{"b": 1}'),
        (pydantic.AliasPath("list", 0), '{"list": [1]}'),
    ],
)
def test_a_model_is_found_under_any_of_its_names(alias, answer):
    class Count(pydantic.BaseModel, populate_by_name=True):
        n: int = pydantic.Field(validation_alias=alias)

    assert jsift.extract('Not {"other": 2} but ' + answer, model=Count).n == 1


def test_a_union_has_the_shape_of_its_members():
    cat, dog = (
        pydantic.create_model("Cat", lives=(int, 9)),
        pydantic.create_model("Dog", tricks=int),
    )
    assert jsift.extract('{"z": 1} {"tricks": 2}', model=cat | dog) == dog(tricks=2)
    with pytest.raises(jsift.Rejected, match="no_match"):
        jsift.extract('{"z": 1}', model=cat | None)


@pytest.mark.parametrize("keyword", ["policy", "preset"])
def test_a_policy_file_is_read_again_whatever_its_name(tmp_path, monkeypatch, keyword):
    monkeypatch.chdir(tmp_path)
    for key in "ab":
        (tmp_path / "rules").write_text(f"keys = ['{key}']")
        assert jsift.extract('{"a": 1} {"b": 1}', **{keyword: "rules"}) == {key: 1}


@pytest.mark.parametrize("collecting", [False, True])
def test_a_large_answer_leaves_the_collector_as_it_was(collecting):
    gc.enable() if collecting else gc.disable()
    try:
        assert len(jsift.extract("[" + "[]," * 400_000 + "0]")) == 400_001
        assert gc.isenabled() == collecting
    finally:
        gc.enable()
