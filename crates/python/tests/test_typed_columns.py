import json
import subprocess
import sys

import jsift
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

INTEGER, NUMBER, STRING = ({"type": name} for name in ("integer", "number", "string"))


def closed(**properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


def table(schema, replies, **settings):
    result = pa.table(jsift.Policy(schema=schema, **settings).extract_many(replies))
    result.validate(full=True)
    return result


@pytest.mark.parametrize(
    ("part", "value", "kind", "cell"),
    [
        (INTEGER, "20e-1", pa.int64(), 2),
        (INTEGER, "-9223372036854775808.0", pa.int64(), -(2**63)),
        (INTEGER | {"maximum": 2**64}, str(2**64), pa.string(), str(2**64)),
        (NUMBER, str(2**60), pa.float64(), 2.0**60),
        (STRING, r'"a\n\u98a8"', pa.string(), "a\n風"),
        ({"type": ["boolean", "null"]}, "null", pa.bool_(), None),
        ({"enum": ["a", None]}, '"a"', pa.string(), "a"),
        ({"enum": [1, 2.5]}, "1", pa.float64(), 1.0),
        ({"anyOf": [STRING, {"type": "null"}]}, '"a"', pa.string(), "a"),
        ({"anyOf": [STRING, INTEGER]}, '"a"', pa.string(), '"a"'),
        ({"oneOf": [closed(a=STRING), closed(b=STRING)]}, '{"b": ""}', pa.string(), '{"b": ""}'),
        ({"allOf": [NUMBER, INTEGER]}, "1", pa.int64(), 1),
        ({"type": "object"}, '{"n": 1.50}', pa.string(), '{"n": 1.50}'),
        ({"type": "array"}, '[1, "a"]', pa.list_(pa.string()), ["1", '"a"']),
        ({"items": INTEGER}, "[]", pa.list_(pa.int64()), []),
        (
            {"type": "array", "prefixItems": [NUMBER], "maxItems": 1},
            "[1]",
            pa.list_(pa.float64()),
            [1],
        ),
        ({"type": "array", "prefixItems": [NUMBER]}, "[1]", pa.list_(pa.string()), ["1"]),
        ({"$ref": "#"}, '{"x": {}}', pa.string(), '{"x": {}}'),
        ({}, "[1]", pa.string(), "[1]"),
    ],
)
def test_each_part_has_its_type(part, value, kind, cell):
    column = table(closed(x=part), [f'{{"x": {value}}}', "none", "{}"])["value"]
    assert column.type == pa.struct({"x": kind})
    assert column.to_pylist() == [{"x": cell}, None, {"x": None}]


@pytest.mark.parametrize(
    ("item", "reason", "path", "rule"),
    [
        (f'{{"n": {2**63}}}', "invalid", "/1/n", f"maximum: {2**63 - 1}"),
        ('{"n": -1e30}', "invalid", "/1/n", f"minimum: {-(2**63)}"),
        (f'{{"f": {2**53 + 1}}}', "invalid", "/1/f", "a 64-bit float must hold it"),
        ('{"n": "1"}', "invalid", "/1/n", 'type: "integer"'),
        ('{"n": 1.5}', "invalid", "/1/n", 'type: "integer"'),
        ('{"other": 1}', "invalid", "/1", "additionalProperties"),
        ('{"f": 1e999}', "invalid", "/1/f", "a 64-bit float must hold it"),
        ('{"n": 1, "n": 2}', "duplicate_key", None, None),
    ],
)
def test_what_a_column_would_change_is_rejected(item, reason, path, rule):
    schema = {"type": "array", "items": closed(s=STRING, n=INTEGER, f=NUMBER)}
    replies = ['[{"s": "a"}]', f'[{{"s": "b"}}, {item}]', '[{"s": "c", "n": 1, "n": 1}]']
    first, wrong, last = table(None, replies, types=json.dumps(schema)).to_pylist()
    assert (wrong["reason"], wrong["path"], wrong["rule"]) == (reason, path, rule)
    assert [first["value"], wrong["value"], last["value"]] == [
        [{"s": "a", "n": None, "f": None}],
        None,
        [{"s": "c", "n": 1, "f": None}],
    ]


ORDER = {
    "type": "object",
    "properties": {"id": INTEGER, "items": {"items": {"$ref": "#/$defs/item"}}},
    "$defs": {"item": {"type": "object", "properties": {"sku": STRING}}},
}
ORDERS = [
    'So: {"id": 1, "items": [{"sku": "a"}, {"a/b": [1.50], "sku": "b"}], "note": "x"}',
    "No idea.",
    f'{{"note": 1, "id": {2**70}}}',
    '{"items": [], "id": 2}',
]
VALUES = [{"id": 1, "items": [{"sku": "a"}, {"sku": "b"}]}, None, None, {"id": 2, "items": []}]


def test_members_that_the_schema_does_not_name_are_kept_beside_the_value():
    rows = table(ORDER, ORDERS)
    assert rows["value"].to_pylist() == VALUES
    assert rows["extra"].to_pylist() == ['{"/items/1/a~1b":[1.50],"/note":"x"}', None, None, None]
    assert "extra" not in table(closed(a=STRING), []).column_names


def test_polars_pandas_and_lists_get_the_same_values():
    policy = jsift.Policy(schema=ORDER)
    assert policy.extract_many(ORDERS)["value"] == VALUES
    assert pl.DataFrame(policy.extract_many(pl.Series(ORDERS)))["value"].to_list() == VALUES
    frame = pa.table(policy.extract_many(pd.Series(ORDERS))).to_pandas(types_mapper=pd.ArrowDtype)
    assert frame["value"].struct.field("id").dropna().to_list() == [1, 2]


def test_the_type_follows_select_and_coercion():
    assert table(ORDER, ORDERS[:1], select="/items/0")["value"].to_pylist() == [{"sku": "a"}]
    [row] = table(closed(n=INTEGER), ['{"n": "2"}'], coerce=True).to_pylist()
    assert row["value"] == {"n": 2} and len(row["repairs"]) == 1
    assert jsift.Policy().extract_many(['So {"a": 1}'])["value"] == ['{"a": 1}']


def test_a_vast_or_deep_schema_ends_in_json_text():
    halves = {
        str(n): closed(**{it: {"$ref": f"#/$defs/{n + 1}"} for it in "ab"}) for n in range(40)
    }
    types = json.dumps({"$ref": "#/$defs/0", "$defs": halves | {"40": {}}})
    verdicts = jsift.Policy(types=types).extract_many(['{"a":' * 30 + "{}" + "}" * 30])
    [value] = pa.table(verdicts)["value"].to_pylist()
    for _ in range(20):
        value = value["a"]
    assert value == '{"a":' * 10 + "{}" + "}" * 10


@pytest.mark.parametrize("flags", [[], ["--all"], ["--keep", "extra"]])
def test_batch_writes_the_same_columns_to_parquet(flags, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(ORDER))
    pq.write_table(pa.table({"reply": ORDERS, "extra": list("abcd")}), tmp_path / "in.parquet")
    arguments = ["batch", "in.parquet", "--schema", "schema.json", "-o", "out.parquet", *flags]
    command = [sys.executable, "-m", "jsift", *arguments]
    summary = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    names = ["status", "value", "extra", "reason", "path", "rule"]
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(names).to_pylist() == table(ORDER, ORDERS).select(names).to_pylist()
    assert pl.read_parquet(tmp_path / "out.parquet")["value"].to_list() == VALUES
    assert "invalid" in summary.stderr
