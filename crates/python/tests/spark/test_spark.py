import json
import re
import subprocess
import sys
from pathlib import Path

import jsift
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from jsift.spark import sift
from pyspark.sql import functions

ROOT = Path(__file__).parents[4]
POLICY = jsift.Policy(keys=["ideas:array"], repair=True)


def test_two_executors_give_the_verdicts_of_the_command(spark, tmp_path):
    cases = (ROOT / "snapshots/cases.jsonl").read_bytes().splitlines()
    replies = [None, '風 {"ideas": ["🪁"]}', *(json.loads(case)["reply"] for case in cases)] * 4
    source, output = tmp_path / "replies", tmp_path / "verdicts"
    source.mkdir()
    for part in range(4):
        ids = range(part * len(replies), (part + 1) * len(replies))
        pq.write_table(pa.table({"id": ids, "reply": replies}), source / f"{part}.parquet")

    # Worked out in the same task as the verdict: the command line of the JVM that ran it.
    process = functions.expr("reflect('java.lang.System', 'getProperty', 'sun.java.command')")
    verdicts = sift(spark.read.parquet(str(source)), "reply", POLICY)
    verdicts.withColumn("process", process).write.parquet(str(output))
    rows = pq.read_table(output).sort_by("id").to_pylist()

    executors = {re.search(r"--executor-id (\d+)", row["process"])[1] for row in rows}
    assert executors == {"0", "1"}
    assert [row["reply"] for row in rows] == replies * 4

    command = [sys.executable, "-m", "jsift", "batch", source, "--key", "ideas:array", "--repair"]
    lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    fields = ("id", "status", "reason", "span", "value")
    for row, line in zip(rows, lines, strict=True):
        row["value"] = row["value"] and json.loads(row["value"])
        assert [row[name] for name in fields] == [json.loads(line).get(name) for name in fields]
    assert {None, "bad_record", "ambiguous", "truncated"} <= {row["reason"] for row in rows}


@pytest.mark.parametrize("large", ["false", "true"])
def test_odd_columns_are_kept(spark, large):
    names = ["a.b `c`", "n", "n", "value", "at"]
    frame = spark.sql(
        """select 'So {"ideas": []}', 1, named_struct('x', array(2)), map('k', 1.5), now()"""
    ).toDF(*names)
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", large)
    try:
        verdicts = sift(frame, "A.b `c`", POLICY, prefix="j.")
        [row] = verdicts.collect()
    finally:
        spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")
    assert verdicts.columns == [*names, "j.status", "j.reason", "j.span", "j.value"]
    assert verdicts.dtypes[:5] == frame.dtypes
    assert row[:4] == frame.first()[:4]
    assert row[5:] == ("accept", None, [3, 16], '{"ideas": []}')


def test_no_rows_and_a_preset(spark):
    assert sift(spark.sql("select 'x' as reply where false"), "reply", "tool-call").collect() == []


def test_mistakes_are_found_on_the_driver(spark):
    frame = spark.sql("select 'x' as reply, 1 as n, 'y' as Status, 'a' as twice, 'b' as twice")
    with pytest.raises(ValueError, match="no column is named 'text'"):
        sift(frame, "text", POLICY)
    with pytest.raises(ValueError, match="more than one column"):
        sift(frame, "twice", POLICY)
    with pytest.raises(TypeError, match="'n' holds int, not strings"):
        sift(frame, "n", POLICY)
    with pytest.raises(ValueError, match=r"already has \['status'\]; set a prefix"):
        sift(frame, "reply", POLICY)
