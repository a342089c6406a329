import gc

import jsift
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

POLICY = jsift.Policy(keys=["n"], repair=True)
REPLIES = [
    [None, "no JSON", f'風 {{"n": {n}, "pad": "{"x" * (n % 40)}"}}', f"{{n: {n}}}", '{"n":1}'][
        n % 5
    ]
    for n in range(3000)
]


def expected(replies):
    def row(reply):
        if reply is None:
            return {"status": "reject", "reason": "bad_record", "span": None, "value": None}
        verdict = POLICY.decide(reply.encode())
        span = verdict.span and list(verdict.span)
        return {
            "status": verdict.status,
            "reason": verdict.reason,
            "span": span,
            "value": verdict.json,
        }

    return [row(reply) for reply in replies]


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


def test_values_share_the_memory_of_the_replies():
    column = pa.array(['So: {"n": "long enough for a view"}'])
    values = pa.table(POLICY.decide_many(column))["value"].chunk(0)
    assert values.buffers()[2].address == column.buffers()[2].address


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
    assert pl.DataFrame(POLICY.decide_many([])).shape == (0, 4)
    assert POLICY.decide_many(pa.nulls(2))["reason"] == ["bad_record"] * 2
    assert POLICY.decide_many(pl.Series([None]))["reason"] == ["bad_record"]
    assert POLICY.decide_many(pd.Series([float("nan")]))["reason"] == ["bad_record"]
    assert POLICY.decide_many(pa.array([b"\xff", b"?"]))["reason"] == ["bad_record", "no_json"]
    mixed = pd.Series(['\ud83d {"n": 1}', b'{"n": 2}', float("nan"), pd.NA], dtype=object)
    assert POLICY.decide_many(mixed)["value"] == ['{"n": 1}', '{"n": 2}', None, None]
    for wrong in (pa.array([1]), pa.table({"reply": ["a"]}), "one reply", [1]):
        with pytest.raises(TypeError):
            POLICY.decide_many(wrong)


@pytest.mark.parametrize(
    "stop", ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"]
)
def test_a_parquet_column_may_hold_the_length_stop(stop, tmp_path):
    pq.write_table(pa.table({"reply": ['{"n": 1}'], stop: ["MAX_TOKENS"]}), tmp_path / "a.parquet")
    [record] = jsift.read_archive(tmp_path / "a.parquet", policy=POLICY)
    assert record.get("reason") == "truncated"
