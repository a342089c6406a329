"""`jsift.spark` beside a Python UDF, from files to Parquet. The argument is the size in MB."""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import jsift
import pyarrow as pa
import pyarrow.parquet as pq
from corpus import load, raw_decode_scan
from jsift.spark import sift, sift_archive
from pyspark.sql import DataFrame, SparkSession, functions

KEY, CORES, ROUNDS = "answer", 2, 3
COLUMNS = "id long, reply string"


@dataclass
class Way:
    """A way to get each record's `id` and `value`, and the values that one copy must give."""

    write: Callable[[Path], object]
    values: list[str | None]
    seconds: list[float] = field(default_factory=list)
    busy_seconds: list[float] = field(default_factory=list)


def ways(spark: SparkSession, path: Path, replies: list[str], *, selects: bool) -> dict[str, Way]:
    """`value` is the whole object or, if the job `selects`, its member `KEY`."""
    policy = jsift.Policy(keys=[KEY], select=f"/{KEY}") if selects else jsift.Policy(keys=[KEY])

    def scan(reply: str) -> str | None:
        value = raw_decode_scan(reply, KEY)
        return None if value is None else json.dumps(value[KEY] if selects else value)

    def read() -> DataFrame:
        return spark.read.schema(COLUMNS).load(str(path), format=path.suffix[1:])

    def by_udf(*, arrow: bool) -> DataFrame:
        return read().withColumn("value", functions.udf(scan, "string", useArrow=arrow)("reply"))

    sifted, scanned = policy.decide_many(replies)["value"], [scan(reply) for reply in replies]

    def by_spark(frame: Callable[[], DataFrame]) -> Callable[[Path], object]:
        return lambda output: frame().select("id", "value").write.parquet(str(output))

    def by_tasks(output: Path) -> DataFrame:
        return sift_archive(spark, path, policy=policy, columns=["id", "value"], output=output)

    return {
        "sift_archive with output": Way(by_tasks, sifted),
        "sift_archive": Way(by_spark(lambda: sift_archive(spark, path, policy=policy)), sifted),
        "sift": Way(by_spark(lambda: sift(read(), "reply", policy)), sifted),
        "Python UDF": Way(by_spark(lambda: by_udf(arrow=False)), scanned),
        "Python UDF over Arrow": Way(by_spark(lambda: by_udf(arrow=True)), scanned),
    }


def write_inputs(parquet: Path, lines: Path, replies: list[str], copies: int) -> None:
    """A folder with a file for each copy, and one large file of JSON Lines."""
    parquet.mkdir()
    with lines.open("w", encoding="utf-8") as out:
        for copy in range(copies):
            ids = range(copy * len(replies), (copy + 1) * len(replies))
            table = pa.table({"id": ids, "reply": replies})
            pq.write_table(table, parquet / f"{copy}.parquet")
            out.writelines(json.dumps(record) + "\n" for record in table.to_pylist())


def start(folder: Path) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    spark = (
        SparkSession.builder.master(f"local[{CORES}]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.memory", "4g")
        # Over TCP, a large `mapInArrow` can stall for good on some kernels.
        .config("spark.python.unix.domain.socket.enabled", "true")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.warehouse.dir", str(folder / "warehouse"))
        .getOrCreate()
    )
    spark.sparkContext.addPyFile(str(Path(__file__).with_name("corpus.py")))
    return spark


def busy_seconds(process: Path = Path("/proc/self")) -> float:
    """The processor time of a process and all below it: the JVM and its workers. Linux only."""
    try:
        ticks = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:15]))
        children = " ".join(file.read_text() for file in process.glob("task/*/children")).split()
    except (FileNotFoundError, ProcessLookupError):
        # A thread or a child has just ended.
        return busy_seconds(process) if process.exists() else 0
    return ticks / os.sysconf("SC_CLK_TCK") + sum(
        busy_seconds(Path("/proc", it)) for it in children
    )


def run(way: Way, output: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    busy, began = busy_seconds(), time.perf_counter()
    way.write(output)
    way.seconds.append(time.perf_counter() - began)
    way.busy_seconds.append(busy_seconds() - busy)


def check(way: Way, output: Path, copies: int) -> None:
    """Every record is there once, with its value. Only line breaks may differ."""
    written = pq.read_table(output)
    written = written.set_column(0, "id", written["id"].cast(pa.int64())).sort_by("id")
    assert written["id"].to_pylist() == list(range(len(way.values) * copies))
    first = written["value"][: len(way.values)]
    for value, expected in zip(first.to_pylist(), way.values, strict=True):
        assert (value and json.loads(value)) == (expected and json.loads(expected))
    assert written["value"].equals(pa.chunked_array(first.chunks * copies))


def report(job: str, timed: dict[str, Way], rows: int, megabytes: float) -> None:
    # The first round warms up the JVM and the Python workers.
    medians = {
        name: (statistics.median(way.seconds[1:]), statistics.median(way.busy_seconds[1:]))
        for name, way in timed.items()
    }
    least, least_busy = medians["sift_archive with output"]
    for name, (seconds, busy) in medians.items():
        wall = f"{megabytes / seconds:.0f} | {rows / seconds:.0f} | {seconds / least:.2f}"
        print(f"| {job} | {name} | {wall} | {busy:.2f} | {busy / least_busy:.2f} |", flush=True)


def main(wanted: float) -> None:
    replies = [reply for file in load() if file.key == KEY for reply in file.replies]
    whole = len("".join(replies).encode()) / 1e6
    copies = CORES * max(1, round(wanted / whole / CORES))
    replies = replies[:: max(1, round(whole * copies / wanted))]
    rows, megabytes = len(replies) * copies, len("".join(replies).encode()) * copies / 1e6
    print(f"{rows} replies, {megabytes:.0f} MB, {CORES} cores\n")
    print("| input | value | way | MB/s | replies/s | time ratio | CPU seconds | CPU ratio |")
    print("|---" * 3 + "|--:" * 5 + "|")
    with tempfile.TemporaryDirectory() as path, start(folder := Path(path)) as spark:
        inputs = {"Parquet": folder / "in.parquet", "JSON Lines": folder / "in.json"}
        write_inputs(inputs["Parquet"], inputs["JSON Lines"], replies, copies)
        for name, source in inputs.items():
            for selects in (True, False):
                timed = ways(spark, source, replies, selects=selects)
                for turn in range(1 + ROUNDS):
                    for way in timed.values():
                        run(way, folder / "out")
                        if turn == 0:
                            check(way, folder / "out", copies)
                report(f"{name} | {f'/{KEY}' if selects else 'whole'}", timed, rows, megabytes)


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 300)
