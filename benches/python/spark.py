"""`jsift.spark.sift` beside a Python UDF, from Parquet to Parquet. The argument is the size in MB."""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import jsift
import pyarrow as pa
import pyarrow.parquet as pq
from corpus import load, raw_decode_scan
from jsift.spark import sift
from pyspark.sql import DataFrame, SparkSession, functions

KEY, CORES, ROUNDS = "answer", 2, 3
POLICY = jsift.Policy(keys=[KEY])
Way = Callable[[DataFrame], DataFrame]


def scan(reply: str) -> str | None:
    value = raw_decode_scan(reply, KEY)
    return None if value is None else json.dumps(value)


def by_udf(frame: DataFrame, *, arrow: bool) -> DataFrame:
    return frame.withColumn("value", functions.udf(scan, "string", useArrow=arrow)("reply"))


def write_input(folder: Path, replies: list[str], copies: int) -> None:
    folder.mkdir()
    for copy in range(copies):
        ids = range(copy * len(replies), (copy + 1) * len(replies))
        pq.write_table(pa.table({"id": ids, "reply": replies}), folder / f"{copy}.parquet")


def start(folder: Path) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    spark = (
        SparkSession.builder.master(f"local[{CORES}]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.memory", "4g")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.warehouse.dir", str(folder / "warehouse"))
        .getOrCreate()
    )
    spark.sparkContext.addPyFile(str(Path(__file__).with_name("corpus.py")))
    return spark


def run(spark: SparkSession, way: Way, folder: Path, counts: tuple[int, int]) -> float:
    """The job's seconds. It must write these numbers of rows and of values."""
    frame, output = spark.read.parquet(str(folder / "in")), folder / "out"
    began = time.perf_counter()
    way(frame).write.mode("overwrite").parquet(str(output))
    seconds = time.perf_counter() - began
    values = pq.read_table(output, columns=["value"])["value"]
    assert (len(values), len(values) - values.null_count) == counts
    return seconds


def main(wanted: float) -> None:
    replies = [reply for file in load() if file.key == KEY for reply in file.replies]
    whole = len("".join(replies).encode()) / 1e6
    copies = CORES * max(1, round(wanted / whole / CORES))
    replies = replies[:: max(1, round(whole * copies / wanted))]
    rows, megabytes = len(replies) * copies, len("".join(replies).encode()) * copies / 1e6
    sifted = sum(POLICY.decide(reply).accepted for reply in replies)
    scanned = sum(scan(reply) is not None for reply in replies)
    ways: dict[str, tuple[Way, int]] = {
        "sift": (lambda frame: sift(frame, "reply", POLICY), sifted),
        "Python UDF": (lambda frame: by_udf(frame, arrow=False), scanned),
        "Python UDF over Arrow": (lambda frame: by_udf(frame, arrow=True), scanned),
        # What Parquet alone costs, which no way can beat.
        "copy, no parsing": (lambda frame: frame.withColumn("value", frame.reply), len(replies)),
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    with tempfile.TemporaryDirectory() as path, start(folder := Path(path)) as spark:
        write_input(folder / "in", replies, copies)
        for _ in range(1 + ROUNDS):
            for name, (way, accepted) in ways.items():
                times[name].append(run(spark, way, folder, (rows, accepted * copies)))

    # The first round warms up the JVM and the Python workers.
    medians = {name: statistics.median(spent[1:]) for name, spent in times.items()}
    print(f"{rows} replies, {megabytes:.0f} MB, {CORES} cores\n")
    print("| way | values | MB/s | replies/s | time / sift | core-hours for a billion |")
    print("|---" + "|--:" * 5 + "|")
    for name, seconds in medians.items():
        rates = f"{megabytes / seconds:.1f} | {rows / seconds:.0f}"
        ratio, hours = seconds / medians["sift"], seconds * CORES / rows * 1e9 / 3600
        print(f"| {name} | {ways[name][1] * copies} | {rates} | {ratio:.2f} | {hours:.1f} |")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 300)
