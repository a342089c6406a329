"""A model gives one verdict through every call, and its faults read as a JSON Schema's."""

import dataclasses
import datetime
import enum
import json
import pickle
import traceback
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple

import jsift
import pydantic
import pytest
from pydantic import BaseModel, Field
from pydantic_core import PydanticCustomError, PydanticKnownError
from typing_extensions import TypedDict


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Item(BaseModel, extra="forbid"):
    qty: int = Field(ge=1, le=7)
    size: Size = Size.SMALL
    code: str = Field("ab", min_length=2, pattern="^[a-z]*$")
    price: float = Field(1, gt=0, lt=9.5)
    count: int | None = None


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(le=9)


class Dog(BaseModel):
    kind: Literal["dog"]
    name: str


class Order(BaseModel):
    items: list[Item] = Field(max_length=9)
    stock: dict[str, int] = {}
    tagged: Annotated[Cat | Dog, Field(discriminator="kind")] | None = None
    untagged: Cat | Dog | None = None
    either: int | list[int] = 0
    pair: tuple[int, str] = (0, "")
    parts: list["Order"] = []


def streamed(policy, reply):
    stream = policy.stream()
    for character in reply:
        stream.push(character)
    return stream.finish()


def outcome(policy, reply):
    """The instance or the rejection's facts, on which every call must agree."""

    def facts(it):
        return it.reason, it.offset, it.feedback, it.faults

    def raised(call):
        try:
            return call()
        except jsift.Rejected as rejected:
            assert rejected.__context__ is None
            assert "SECRET" not in "".join(traceback.format_exception_only(rejected))
            assert "SECRET" not in repr(facts(rejected))
            assert facts(pickle.loads(pickle.dumps(rejected))) == facts(rejected)
            return facts(rejected)

    extracted = raised(lambda: policy.extract(reply))
    assert raised(lambda: policy.candidates(reply)[0]) == extracted
    for verdict in policy.decide(reply), policy.explain(reply).verdict, streamed(policy, reply):
        assert (verdict.instance if verdict else facts(verdict)) == extracted
    return extracted


def faults(model, answer):
    reason, _, _, found = outcome(jsift.Policy(model=model), f"風: {json.dumps(answer)}")
    assert reason == "invalid"
    return found


def test_a_verdict_has_the_instance_and_the_plain_value():
    policy, reply = jsift.Policy(model=Item), 'So {"qty": "2"}'
    assert outcome(policy, reply) == Item(qty=2)
    assert policy.decide(reply).value == {"qty": "2"}
    assert jsift.Policy().decide(reply).instance is None
    assert outcome(policy, '{"qty": 1, "count": 1, "count": 2}')[0] == "duplicate_key"


def test_an_explanation_blames_the_model():
    explanation = jsift.explain('{"qty": 8}', model=Item)
    assert explanation.rule == "the chosen value must fit the model"
    assert "invalid" in str(explanation) and "maximum: 7" in str(explanation)


@pytest.mark.parametrize(
    "members, path, rule",
    [
        ({"items": [{}]}, "/items/0/qty", "required"),
        ({"items": [{"qty": "SECRET"}]}, "/items/0/qty", 'type: "integer"'),
        ({"items": [{"qty": 8}]}, "/items/0/qty", "maximum: 7"),
        ({"items": [{"qty": 1, "price": 0}]}, "/items/0/price", "exclusiveMinimum: 0"),
        ({"items": [{"qty": 1, "price": 10}]}, "/items/0/price", "exclusiveMaximum: 9.5"),
        ({"items": [{"qty": 1, "size": "SECRET"}]}, "/items/0/size", 'enum: ["small","large"]'),
        ({"items": [{"qty": 1, "code": "a"}]}, "/items/0/code", "minLength: 2"),
        ({"items": [{"qty": 1, "code": "SECRET"}]}, "/items/0/code", 'pattern: "^[a-z]*$"'),
        ({"items": [{"qty": 1, "count": []}]}, "/items/0/count", 'type: ["integer","null"]'),
        ({"items": [{"qty": 1, "SECRET": 1}]}, "/items/0", "additionalProperties: false"),
        ({"items": [{"qty": 1}] * 10}, "/items", "maxItems: 9"),
        ({"items": {}}, "/items", 'type: "array"'),
        ({"stock": {"SECRET": []}}, "/stock/*", 'type: "integer"'),
        ({"tagged": {"kind": "cat", "lives": 10}}, "/tagged/lives", "maximum: 9"),
        ({"untagged": {"kind": "cat", "lives": 10}}, "/untagged/lives", "maximum: 9"),
        ({"untagged": {"kind": "dog"}}, "/untagged/name", "required"),
        ({"untagged": {"kind": "SECRET"}}, "/untagged/kind", 'enum: ["cat","dog"]'),
        ({"untagged": {}}, "/untagged/kind", "required"),
        ({"untagged": 1}, "/untagged", 'type: ["object","null"]'),
        ({"either": {}}, "/either", 'type: ["integer","array"]'),
        ({"either": [1, {}]}, "/either/1", 'type: "integer"'),
        ({"pair": [1, []]}, "/pair/1", 'type: "string"'),
        ({"parts": [{"items": [{"qty": 0}]}]}, "/parts/0/items/0/qty", "minimum: 1"),
    ],
)
def test_a_fault_reads_as_the_schemas(members, path, rule):
    answer = {"items": [], **members}
    assert faults(Order, answer) == [jsift.Fault(path, rule)]
    by_schema = jsift.Policy(schema=Order.model_json_schema()).decide(json.dumps(answer))
    assert by_schema.faults == [(path, rule)]
    assert by_schema.feedback == jsift.Policy(model=Order).decide(json.dumps(answer)).feedback


def test_a_discriminator_names_its_choices():
    def fault(pet):
        return faults(Order, {"items": [], "tagged": pet})

    assert fault({"kind": "SECRET"}) == [("/tagged/kind", 'enum: ["cat","dog"]')]
    assert fault({}) == [("/tagged/kind", "required")]


def test_every_fault_is_named_up_to_five():
    assert faults(Item, {"qty": 0, "code": "a"}) == [
        ("/qty", "minimum: 1"),
        ("/code", "minLength: 2"),
    ]
    assert len(faults(list[Item], [{}] * 20)) == 5


class Point(NamedTuple):
    x: int
    y: int


class Named(TypedDict):
    name: str


@dataclasses.dataclass
class Box:
    side: int


def in_field(kind, **field):
    return pydantic.create_model("Holder", v=(kind, Field(**field)))


@pytest.mark.parametrize(
    "model, answer, fault",
    [
        (in_field(Point), {"v": [1, []]}, ("/v/1", 'type: "integer"')),
        (in_field(Named), {"v": {}}, ("/v/name", "required")),
        (in_field(Box), {"v": {"side": []}}, ("/v/side", 'type: "integer"')),
        (in_field(set[int]), {"v": [1, []]}, ("/v/1", 'type: "integer"')),
        (in_field(dict[int, int]), {"v": {"SECRET": 1}}, ("/v", "propertyNames")),
        (in_field(dict[int, int]), {"v": {"77": []}}, ("/v/*", 'type: "integer"')),
        (in_field(dict[str, int], min_length=1), {"v": {}}, ("/v", "minProperties: 1")),
        (in_field(datetime.date), {"v": "SECRET"}, ("/v", 'format: "date"')),
        (in_field(Decimal, le=Decimal("2.5")), {"v": 3}, ("/v", "maximum: 2.5")),
        (in_field(Literal["only"]), {"v": "SECRET"}, ("/v", 'const: "only"')),
        (in_field(int, alias="a/b"), {"a/b": []}, ("/a~1b", 'type: "integer"')),
        (
            in_field(int, validation_alias=pydantic.AliasPath("list", 0)),
            {"list": [[]]},
            ("/list/0", 'type: "integer"'),
        ),
        (
            in_field(datetime.date, ge=datetime.date(2020, 1, 2)),
            {"v": "2019-01-01"},
            ("/v", 'minimum: "2020-01-02"'),
        ),
    ],
)
def test_the_faults_of_other_types(model, answer, fault):
    assert faults(model, answer) == [fault]


@pytest.mark.parametrize(
    "fail, rule",
    [
        (lambda text: ValueError(text), "validator: is_known"),
        (lambda text: PydanticCustomError(text, text), "validator: is_known"),
        (lambda text: PydanticKnownError("string_pattern_mismatch", {"pattern": text}), "pattern"),
        (lambda text: pydantic.TypeAdapter(dict[str, int]).validate_python({text: []}), None),
    ],
)
def test_a_validator_cannot_echo_the_reply(fail, rule):
    def is_known(text):
        raise fail(text)

    model = in_field(Annotated[str, pydantic.AfterValidator(is_known)])
    assert faults(model, {"v": "SECRET"}) == [("/v", rule or "validator: is_known")]


def test_wrappers_and_aliases():
    names = {"wrappers": ["result"], "aliases": {"qty": ["quantity"], "size": ["Size"]}}
    large = Item(qty=2, size="large")
    for policy in (
        jsift.Policy(model=Item, **names),
        jsift.Policy(jsift.Policy(model=Item), **names),
    ):
        assert outcome(policy, '{"quantity": 2, "Size": "large"}') == large
        assert outcome(policy, '{"result": {"quantity": 2, "size": "large"}, "n": 1}') == large
        assert outcome(policy, '{"result": {"qty": 8}}')[3] == [("/result/qty", "maximum: 7")]
        assert outcome(policy, '{"result": {"qty": 1, "quantity": 2}}')[0] == "duplicate_key"
        assert outcome(policy, '{"qty": 1, "result": {"qty": 2}}')[0] == "ambiguous"
        assert policy.decide('{"result": {"qty": 1}}').value == {"result": {"qty": 1}}
    with pytest.raises(ValueError, match="none of the policy's keys"):
        jsift.Policy(model=Item, aliases={"weight": ["mass"]})


@pytest.mark.parametrize(
    "settings, reply",
    [
        ({}, '{"qty": 1, "size": "LARGE"}'),
        ({"select": "/it"}, '{"it": {"qty": 1, "size": "LARGE"}}'),
        ({"wrappers": "it", "aliases": {"size": ["s"]}}, '{"it": {"qty": 1, "s": "LARGE"}}'),
    ],
)
def test_a_model_leads_coercion(settings, reply):
    assert not jsift.Policy(model=Item, **settings).decide(reply)
    policy = pickle.loads(pickle.dumps(jsift.Policy(model=Item, coerce=True, **settings)))
    assert outcome(policy, reply) == Item(qty=1, size="large")
    assert [name for name, _ in policy.decide(reply).repairs] == ["enum_case"]


def test_what_json_and_pydantic_spell_differently():
    assert jsift.extract('{"v": 1}', model=in_field(float, default=float("inf"))).v == 1
    assert jsift.extract(r'{"v": "\ud800"}', model=in_field(str)).v == "\ufffd"


def test_the_policy_for_a_generic_type_is_kept():
    assert jsift.shared_policy(model=list[Item]) is jsift.shared_policy(model=list[Item])
    one, other = in_field(int), in_field(int)
    assert type(jsift.extract('{"v": 1}', model=one | other)) is one
    assert type(jsift.extract('{"v": 1}', model=other | one)) is other


def test_wrappers_with_a_model_that_has_no_keys():
    assert jsift.extract('{"r": {"a": 1}}', model=dict[str, int], wrappers="r") == {"a": 1}
    with pytest.raises(ValueError, match="`select` takes a list"):
        jsift.Policy(model=list[Item], wrappers="r")


def test_a_field_s_names_agree_and_are_all_coerced():
    class Named(pydantic.BaseModel, populate_by_name=True):
        code: str = pydantic.Field(alias="Code")

    policy = jsift.Policy(model=Named, coerce=True)
    replies = ['{"Code": "a", "code": "b"}', '{"Code": "a", "code": "a"}', '{"code": 5}']
    assert [policy.decide(reply).reason for reply in replies] == ["invalid", None, None]
    assert policy.extract_many(replies)["value"] == [None, {"code": "a"}, {"code": "5"}]
