import gc
import os
import signal
import subprocess
import sys
from unittest.mock import ANY

import jsift
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pydantic
import pytest

POLICY = jsift.Policy(keys=["n"], repair=True)
REPLIES = [
    [None, "no JSON", f'風 {{"n": {n}, "pad": "{"x" * (n % 40)}"}}', f"{{n: {n}}}", '{"n":1}'][
        n % 5
    ]
    for n in range(3000)
]


def expected(replies, policy=POLICY):
    def row(reply):
        verdict = policy.decide(reply.encode())
        names = ("status", "reason", "offset", "path", "rule", "feedback")
        return {name: getattr(verdict, name) for name in names} | {
            "span": verdict.span and list(verdict.span),
            "value": verdict.json,
            "repairs": [{"name": name, "offset": at} for name, at in verdict.repairs] or None,
        }

    missing = dict.fromkeys(row("")) | {"status": "reject", "reason": "bad_record", "feedback": ANY}
    return [missing if reply is None else row(reply) for reply in replies]


COLUMNS = {
    "list": list,
    "generator": iter,
    "string": pa.array,
    "large string": lambda replies: pa.array(replies, pa.large_string()),
    "string view": lambda replies: pa.array(replies, pa.string_view()),
    "sliced": lambda replies: pa.array(["x", *replies, "y"]).slice(1, len(replies)),
    "chunked": lambda replies: pa.chunked_array([replies[:7], [], replies[7:]], pa.string()),
    "Polars": pl.Series,
    "Polars, shuffled": lambda replies: pl.Series(replies[::-1]).reverse(),
    "pandas": lambda replies: pd.Series(replies, dtype="string[pyarrow]"),
    "binary": lambda replies: pa.array(replies, pa.binary()),
    "large binary": lambda replies: pa.array(replies, pa.large_binary()),
    "binary view": lambda replies: pa.array(replies, pa.binary_view()),
    "binary dictionary": lambda replies: pa.array(replies, pa.binary()).dictionary_encode(),
    "dictionary": lambda replies: pa.array(replies).dictionary_encode(),
    "Polars, categorical": lambda replies: pl.Series(replies, dtype=pl.Categorical),
    "pandas, categorical": lambda replies: pd.Series(replies, dtype="category"),
    "pandas objects": lambda replies: pd.Series(replies, dtype=object),
}


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("threads", [1, 3])
def test_every_kind_of_column_gives_the_verdicts_of_decide(kind, threads):
    verdicts = POLICY.decide_many(COLUMNS[kind](REPLIES), threads=threads)
    gc.collect()  # The values are views of the column, which must outlive its Python object.
    table = pa.table(verdicts)
    table.validate(full=True)
    assert table.to_pylist() == expected(REPLIES)


@pytest.mark.parametrize("kind", [pa.string(), pa.binary()])
def test_values_share_the_memory_of_the_replies(kind):
    column = pa.array(['So: {"n": "long enough for a view"}'], kind)
    values = pa.table(POLICY.decide_many(column))["value"].chunk(0)
    assert values.buffers()[2].address == column.buffers()[2].address


def test_a_table_may_ask_for_other_types():
    verdicts = POLICY.decide_many(['So {"n": 1}'])
    schema = pa.table(verdicts).schema
    schema = schema.set(schema.get_field_index("value"), pa.field("value", pa.string()))
    table = pa.table(verdicts, schema=schema)
    assert (table.schema, table["value"].to_pylist()) == (schema, ['{"n": 1}'])


def test_columns_as_lists():
    verdicts = POLICY.decide_many(['So {"n": 1}', b"\xff"])
    assert len(verdicts) == 2
    assert [verdicts[name] for name in ("status", "reason", "span", "value")] == [
        ["accept", "reject"],
        [None, "bad_record"],
        [(3, 11), None],
        ['{"n": 1}', None],
    ]


def test_odd_columns():
    assert pl.DataFrame(POLICY.decide_many([])).shape == (0, 9)
    assert POLICY.decide_many(pa.nulls(2))["reason"] == ["bad_record"] * 2
    assert POLICY.decide_many(pl.Series([None]))["reason"] == ["bad_record"]
    assert POLICY.decide_many(pd.Series([float("nan")]))["reason"] == ["bad_record"]
    assert POLICY.decide_many(pa.array([b"\xff", b"?"]))["reason"] == ["bad_record", "no_json"]
    coded = pa.array([b"?", b"\xff", None]).dictionary_encode()
    assert POLICY.decide_many(coded)["reason"] == ["no_json", "bad_record", "bad_record"]
    for width in (np.float16, np.float32):
        assert POLICY.decide_many(pa.array(np.array([np.nan], width)))["reason"] == ["bad_record"]
    mixed = pd.Series(['\ud83d {"n": 1}', b'{"n": 2}', float("nan"), pd.NA], dtype=object)
    assert POLICY.decide_many(mixed)["value"] == ['{"n": 1}', '{"n": 2}', None, None]
    for wrong in (pa.array([1]), pa.array([0.5]), pa.table({"reply": ["a"]}), "one reply", [1]):
        with pytest.raises(TypeError):
            POLICY.decide_many(wrong)


@pytest.mark.parametrize(
    "stop", ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"]
)
def test_a_parquet_column_may_hold_the_length_stop(stop, tmp_path):
    pq.write_table(pa.table({"reply": ['{"n": 1}'], stop: ["MAX_TOKENS"]}), tmp_path / "a.parquet")
    [record] = jsift.read_archive(tmp_path / "a.parquet", policy=POLICY)
    assert record.get("reason") == "truncated"


def test_a_failed_gate_has_its_path_and_rule():
    policy = jsift.Policy(schema={"properties": {"n": {"maximum": 7}}})
    replies = ['{"n": 1}', 'So {"n": 8}', '{"n": 2}']
    rows = pa.table(policy.decide_many(replies)).to_pylist()
    assert rows == expected(replies, policy)
    assert (rows[1]["offset"], rows[1]["path"], rows[1]["rule"]) == (3, "/n", "maximum: 7")


@pytest.mark.parametrize("missing", [float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_value_is_one_bad_record(missing):
    replies = ['{"n": 1}', missing, '{"n": 2}']
    for column in (replies, np.array(replies, dtype=object), pd.Series(replies)):
        assert POLICY.decide_many(column)["reason"] == [None, "bad_record", None]
    assert POLICY.decide_many(pl.Series([float("nan"), None]))["reason"] == ["bad_record"] * 2


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_column_that_would_take_hours(threads):
    program = f"""
import jsift
replies = ["no JSON here " * 800_000] * 2_000_000
print(flush=True)
jsift.Policy().decide_many(replies, threads={threads})
"""
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(1)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_records_refuse_to_go_on_after_a_fork(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"reply": "{}"}\n' * 300_000)
    records = jsift.read_archive(path)
    next(records)
    if (child := os.fork()) == 0:
        signal.alarm(30)
        try:
            list(records)
        except RuntimeError:
            del records
            os._exit(next(jsift.read_archive(path))["line"] - 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert next(records)["line"] == 2


def test_an_archive_is_judged_by_the_model(tmp_path):
    class Count(pydantic.BaseModel):
        n: int

    policy, path = jsift.Policy(model=Count), tmp_path / "a.parquet"
    replies = ['{"n": "1"}', 'So {"n": []}', '{"n": 1} {"n": []} {"n": 3}', '{"n": 1} {"n": 2}']
    pq.write_table(pa.table({"reply": replies}), path)
    records = list(jsift.read_archive(path, policy=policy))
    assert [record["reply"] for record in records] == replies
    for name in ("status", "reason", "offset", "path", "rule"):
        assert [record.get(name) for record in records] == policy.decide_many(replies)[name]
    records = jsift.read_archive(path, policy=policy, all=True)
    assert [(it["line"], it.get("value"), it.get("offset"), it["reply"]) for it in records] == [
        (1, {"n": "1"}, None, replies[0]),
        (2, None, 3, replies[1]),
        (3, None, 9, replies[2]),
        (4, {"n": 1}, None, replies[3]),
        (4, {"n": 2}, None, replies[3]),
    ]
