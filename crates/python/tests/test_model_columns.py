"""With a model, a column has the verdicts of `extract`, whether Rust or Pydantic judged a row."""

import datetime
import enum
import json
import math
import random
import threading
from decimal import Decimal
from typing import Annotated, Any, Literal

import jsift
import pyarrow as pa
import pydantic
import pytest
from jsift._model import Model
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import SkipJsonSchema


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


# Each type, with JSON that it accepts.
SCALARS = [
    (bool, ["true", "false", '"true"']),
    (int, ["0", "-7", '"2"', "3.0"]),
    (Annotated[int, Field(ge=1, lt=10)], ["1", "9", '"2"']),
    (float, ["1.5", "2", '"2.25"', "0.30000000000000004", "-0.0", "-0e0", "4.5e-7"]),
    (Annotated[float, Field(gt=0, le=2.5)], ["2.5", "0.001", '"1"', "25e-1"]),
    (str, ['"a"', '""', r'"\u98a8\n"']),
    (Annotated[str, Field(min_length=2, max_length=3, pattern="^[a-z風]")], ['"ab"', '"風風風"']),
    (Colour, ['"red"', r'"\u0062lue"']),
    (Literal["a", "2"], ['"a"', '"2"']),
    (Literal[1, 2], ["1", "2"]),
    (datetime.date, ['"2024-02-29"']),
    (datetime.datetime, ['"2024-02-29T23:59:59"', '"0001-01-01T00:00:00Z"']),
]
ODD_NUMBERS = [
    "0",
    "-0",
    "1",
    "2",
    "10",
    "-1",
    "2.0",
    "2.5",
    "2.50001",
    "1e2",
    "1E-2",
    "1e-400",
    "1e15",
    "1.0000000000000001",
    "9007199254740993",
]
ODD = [
    *ODD_NUMBERS,
    *(f'"{it}"' for it in ODD_NUMBERS),
    *["null", "true", "false", "[]", "{}", "[1]", "[[2]]", "1e999"],
    *(json.dumps(it) for it in ["", " 2", "+2", "02", "1_0", "2.", ".5", "two", "2 kg", "inf"]),
    *(json.dumps(it) for it in ["-Infinity", "yes", "True", "RED", "red", "abcd", "A1", "\ud800"]),
    *(json.dumps(it) for it in ["2023-02-29", "0000-01-01", "2024-01-01T24:00:00", "2024-01-01"]),
    *(json.dumps(it) for it in ["2024-01-01T23:59:60Z", "2024-01-01T00:00:00+01:00", "0x1F"]),
    r'"\u0032"',
    '{"x": 1, "x": 2}',
    '[{"x": 1, "x": 1}]',
    "[" * 120 + "]" * 120,
]


def random_type(rng, depth):
    """A type, and a function that writes JSON which mostly fits it."""
    shape = rng.choice(["scalar"] * 4 + ["optional", "list", "model"]) if depth < 3 else "scalar"
    if shape == "model":
        kind, write = random_model(rng, depth)
    elif shape == "scalar":
        kind, good = rng.choice(SCALARS)
        write = lambda: rng.choice(good)
    else:
        inner, part = random_type(rng, depth + 1)
        lengths = Field(min_length=rng.choice([None, 1]), max_length=rng.choice([None, 2]))
        kind, write = {
            "optional": (inner | None, lambda: rng.choice([part(), "null"])),
            "list": (
                Annotated[list[inner], lengths],
                lambda: f"[{', '.join(part() for _ in range(rng.choice([0, 1, 1, 2, 2, 3])))}]",
            ),
        }[shape]
    return kind, lambda: rng.choice(ODD) if rng.random() < 0.1 else write()


def random_model(rng, depth=0):
    fields, writers = {}, {}
    for name in "abcd"[: rng.randint(1, 4)]:
        kind, writers[name] = random_type(rng, depth + 1)
        other = name.upper()
        alias = rng.choice(
            [{}, {}, {"alias": other}, {"validation_alias": AliasChoices(other, name)}]
        )
        defaults = {int: 5, float: 1, str: "x", Colour: Colour.RED}
        default = rng.choice([..., defaults.get(kind)])
        fields[name] = (kind, Field(default, **alias))
    config = ConfigDict(
        extra=rng.choice(["ignore", "forbid"]),
        populate_by_name=rng.random() < 0.5,
        serialize_by_alias=rng.random() < 0.3,
    )
    model = create_model(f"Model{depth}", __config__=config, **fields)

    def write():
        members = [
            (
                name.upper() if field.validation_alias and rng.random() < 0.9 else name,
                writers[name](),
            )
            for name, field in model.model_fields.items()
            for _ in range(rng.choices([0, 1, 2], [3, 40, 1])[0])
        ]
        members += [(rng.choice("xyaA"), rng.choice(ODD)) for _ in range(2) if rng.random() < 0.07]
        rng.shuffle(members)
        return "{" + ", ".join(f'"{key}": {value}' for key, value in members) + "}"

    return model, write


def assert_agrees(policy, replies, threads=1):
    decided = pa.table(policy.decide_many(pa.array(replies), threads=threads))
    extracted = pa.table(policy.extract_many(replies, threads=threads))
    decided.validate(full=True)
    extracted.validate(full=True)
    for reply, text, typed in zip(replies, decided.to_pylist(), extracted.to_pylist(), strict=True):
        try:
            instance = policy.extract(reply)
            wanted = {"status": "accept", "reason": None}
            value = pydantic.TypeAdapter(type(instance)).dump_python(instance, mode="json")
            assert text["value"] == policy.decide(reply).json
        except jsift.Rejected as rejected:
            wanted = {it: getattr(rejected, it) for it in ("reason", "path", "rule", "feedback")}
            wanted |= {"offset": policy.decide(reply.encode()).offset, "value": None}
            value = None
        assert {name: text[name] for name in wanted} == wanted, reply
        assert {name: typed[name] for name in wanted} == wanted, reply
        assert typed["value"] == value, reply


@pytest.fixture
def asked(monkeypatch):
    """The answers that Pydantic is asked about."""
    answers, validate = [], Model.validate
    monkeypatch.setattr(
        Model, "validate", lambda self, it: answers.append(it) or validate(self, it)
    )
    return answers


@pytest.mark.parametrize("seed", range(60))
def test_random_plain_models(seed, asked):
    rng = random.Random(seed)
    model, write = random_model(rng)
    policy = jsift.Policy(model=model, wrappers=["data"] if seed % 5 == 0 else None)
    forms = ["%s", "So: %s.", '{"data": %s}' if seed % 5 == 0 else "```json\n%s\n```"]
    replies = [rng.choice(forms) % write() for _ in range(300)]
    policy.extract_many(replies)
    assert len(asked) < 0.8 * len(replies), "the plan was not used"
    assert_agrees(policy, replies, threads=1 + seed % 2)


class Item(BaseModel):
    qty: int = Field(ge=1)
    tags: list[str] = Field(default_factory=list)


def test_pydantic_words_each_kind_of_fault_once(asked):
    replies = ['{"qty": 1}', '{"qty": "2"}', '{"qty": 0}', 'So {"qty": -1}', '{"qty": "two"}'] * 200
    verdicts = jsift.Policy(model=Item).extract_many(replies, threads=1)
    assert asked == ['{"qty": 0}', '{"qty": "two"}']
    assert verdicts["value"][:3] == [{"qty": 1, "tags": []}, {"qty": 2, "tags": []}, None]
    assert verdicts["offset"][:5] == [None, None, 0, 3, 0]
    assert_agrees(jsift.Policy(model=list[Item]), ['[{"qty": "1"}]', '[{"qty": 1}, {"qty": 0}]'])


def test_a_float_with_an_exponent_needs_no_pydantic(asked):
    policy = jsift.Policy(model=list[float])
    assert policy.extract_many(["[4.5e-07, 1E+3, 2]"])["value"] == [[4.5e-07, 1000, 2]]
    assert asked == []


def test_whatever_is_not_plain_goes_to_pydantic():
    threads = set()

    class Checked(BaseModel):
        s: str

        @pydantic.field_validator("s")
        @classmethod
        def upper(cls, text):
            threads.add(threading.get_ident())
            assert text != "2"
            return text.upper()

    class Started(BaseModel):
        s: str

        def model_post_init(self, _):
            self.s += "!"

    class Computed(BaseModel):
        s: str

        @pydantic.computed_field
        def size(self) -> int:
            return len(self.s)

    def model(kind, **config):
        return create_model("Model", __config__=ConfigDict(**config), s=kind)

    replies = ['{"s": " a "}', '{"s": "2"}', '{"s": 2}', '{"s": "2", "t": 1}'] * 150
    for each in [
        *(Checked, Started, Computed),
        *(model(str, str_strip_whitespace=True), model(str, coerce_numbers_to_str=True)),
        *(model(int, strict=True), model(pydantic.StrictInt), model(Decimal)),
        model(Annotated[int, Field(multiple_of=3)]),
        model(Annotated[int, pydantic.PlainSerializer(str, return_type=str)]),
        create_model("Hidden", s=(str, ...), t=(SkipJsonSchema[int], 7)),
    ]:
        assert_agrees(jsift.Policy(model=each), replies, threads=3)
    assert threads == {threading.get_ident()}


def test_parts_with_no_single_type_are_json_text_and_extra_members_are_kept():
    class Tree(BaseModel, extra="allow"):
        size: float
        either: int | str
        names: dict[str, Any] = {}
        unknown: Annotated[int, pydantic.PlainSerializer(lambda n: [n])] = 1
        kids: list["Tree"] = []

    kid = {"size": 1.0, "either": 2, "names": {}, "unknown": [1], "kids": []}
    reply = '{"size": "inf", "either": "a", "kids": [{"size": 1, "either": 2}], "more": true}'
    [row] = pa.table(jsift.Policy(model=Tree).extract_many([reply])).to_pylist()
    assert [json.loads(it) for it in row["value"].pop("kids")] == [kid]
    assert row["value"] == {"size": math.inf, "either": '"a"', "names": "{}", "unknown": "[1]"}
    assert row["extra"] == '{"/more":true}'


def test_an_integer_past_64_bits_is_rejected_only_where_it_must_be_typed():
    policy, replies = jsift.Policy(model=Item), [f'{{"qty": {2**63}}}']
    assert policy.decide_many(replies)["status"] == ["accept"]
    assert policy.extract_many(replies)["rule"] == [f"maximum: {2**63 - 1}"]
