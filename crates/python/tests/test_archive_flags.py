import json

import jsift
import pydantic
import pytest

RECORDS = [
    {"id": "right", "reply": '{"n": 1}', "gold": {"n": 1}, "meta": {"task": "a"}},
    {"id": "wrong", "reply": '{"n": 2}', "gold": {"n": 1}, "meta": {"task": "b"}},
    {"id": "none", "reply": "No.", "gold": {"n": 1}, "meta": {"task": "c"}},
    {"id": "large", "reply": '{"n": 99}', "gold": None, "meta": {"task": "d"}},
]


class Small(pydantic.BaseModel):
    n: int = pydantic.Field(le=9)


@pytest.fixture
def archive(tmp_path):
    path = tmp_path / "replies.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    return path


def test_fields_are_kept_with_and_without_a_policy(archive):
    for policy in (None, jsift.Policy(), jsift.Policy(model=Small)):
        records = jsift.read_archive(archive, policy=policy, keep="/meta/task", threads=1)
        assert [record["task"] for record in records] == list("abcd")


def test_a_score_follows_the_model_s_verdict(archive):
    def scores(policy):
        records = list(jsift.read_archive(archive, policy=policy, truth="gold"))
        assert not any(" " in name for record in records for name in record)
        return [record["correct"] for record in records]

    assert scores(jsift.Policy()) == [True, False, False, False]
    assert scores(jsift.Policy(model=Small)) == [True, False, False, True]


def test_only_values_and_quarantine_follow_the_model_s_verdict(archive, tmp_path):
    policy, quarantine = jsift.Policy(model=Small), jsift.Quarantine(tmp_path / "kept")
    values = jsift.read_archive(archive, policy=policy, values=True)
    assert list(values) == [{"n": 1}, {"n": 2}, None, None]
    accepted = jsift.read_archive(
        archive, policy=policy, only="accepted", keep=["/meta/task"], quarantine=quarantine
    )
    assert [record["id"] for record in accepted] == ["right", "wrong"]
    again = jsift.read_archive(quarantine.path, keep=["/meta/task"])
    assert [(it["id"], it["task"], it["reply"]) for it in again] == [
        ("none", "c", "No."),
        ("large", "d", '{"n": 99}'),
    ]


def test_a_record_over_the_limit_is_bad(archive):
    records = jsift.read_archive(archive, policy=jsift.Policy(), max_record_bytes=10)
    assert {record["reason"] for record in records} == {"bad_record"}


@pytest.mark.parametrize(
    ("keywords", "error"),
    [
        ({"truth": "gold"}, TypeError),
        ({"policy": jsift.Policy(), "only": "all"}, ValueError),
        ({"policy": jsift.Policy(), "truth": "gold", "match": "near"}, ValueError),
    ],
)
def test_a_mistaken_keyword_is_an_error(archive, keywords, error):
    with pytest.raises(error):
        jsift.read_archive(archive, **keywords)
