"""Verdicts in Spark, on files or on a column. The executors need jsift and pyarrow installed."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import ArrayType, BooleanType, LongType, StringType, StructField, StructType

from ._jsift import Policy, SlicedBatch
from ._tasks import bytes_per_task, local_paths, share_out

__all__ = ["sift", "sift_archive"]

_ADDED = {
    "status": StringType(),
    "reason": StringType(),
    "span": ArrayType(LongType()),
    "value": StringType(),
}

_TYPES = {pa.int64(): LongType(), pa.bool_(): BooleanType(), pa.large_string(): StringType()}


def sift_archive(
    spark: SparkSession,
    *paths: str | PathLike[str],
    policy: Policy | str | PathLike[str],
    all: bool = False,
    only: Literal["accepted", "rejected"] | None = None,
    keep: str | Sequence[str] = (),
    field: str | None = None,
    id: str | None = None,
    references: str | None = None,
    records: str | None = None,
    csv_escape: str | None = None,
    max_record_bytes: int | None = None,
    task_bytes: int | None = None,
    columns: Sequence[str] | None = None,
    output: str | PathLike[str] | None = None,
) -> DataFrame:
    """The verdicts of `jsift batch` on files or folders, which the executors read themselves.

    The driver and every executor must see the files under the same paths. The columns are those
    of `jsift batch -o verdicts.csv`, and the keywords are its flags. A task reads about
    `task_bytes`: several small files, or a part of a plain file of JSON Lines or Parquet.

    `columns` names those that are wanted. With `output`, a new folder that every executor sees, the
    tasks write the verdicts there as Parquet at once, and the result reads that folder.
    """
    if not paths:
        raise TypeError("give the path of at least one file or folder")
    if task_bytes is not None and task_bytes < 1:
        raise ValueError("task_bytes must be at least 1")
    # The job itself does not pickle, so each task makes its own.
    new_job = partial(
        SlicedBatch,
        Policy(policy),
        all=all,
        only=only,
        keep=keep,
        field=field,
        id=id,
        references=references,
        records=records,
        csv_escape=csv_escape,
        max_record_bytes=max_record_bytes,
    )
    job = new_job()
    every = pa.table(job.columns())
    wanted = every.select(list(columns or every.column_names)).schema
    files = [file for path in paths for file in local_paths(path)]
    tasks = _plan(spark, job, files, task_bytes)

    def decide(task: int, text: pa.DataType) -> Iterator[pa.RecordBatch]:
        kinds = [text if kind == pa.large_string() else kind for kind in wanted.types]
        schema = pa.schema(zip(wanted.names, kinds, strict=True))
        for verdicts in new_job().verdicts(tasks[task]):
            yield from pa.table(verdicts).select(wanted.names).cast(schema).to_batches()

    schema = StructType([StructField(column.name, _TYPES[column.type]) for column in wanted])
    if output is None:
        return _run_tasks(spark, len(tasks), decide, schema)
    if "://" in str(output):
        raise ValueError("output must be a plain path that every executor sees")
    folder = Path(output).absolute()
    folder.mkdir(parents=True)

    def write(task: int, _: pa.DataType) -> Iterator[pa.RecordBatch]:
        # A task may fail or run twice. Readers skip a name that starts with a dot.
        partial_file = folder / f".{uuid4()}"
        with pq.ParquetWriter(partial_file, wanted, use_dictionary=False) as writer:
            for batch in decide(task, pa.large_string()):
                writer.write_batch(batch)
        partial_file.replace(folder / f"part-{task:05}.parquet")
        yield pa.record_batch({"task": [task]})

    _run_tasks(spark, len(tasks), write, "task long").collect()
    (folder / "_SUCCESS").touch()
    return spark.read.schema(schema).parquet(f"file://{folder}")


def _plan(
    spark: SparkSession, job: SlicedBatch, paths: list[str], task_bytes: int | None
) -> list[list[str]]:
    """The slices that each task reads."""

    def size_for(total: int) -> int:
        return task_bytes or bytes_per_task(total, spark.sparkContext.defaultParallelism)

    listed, skipped = job.slices(paths, size_for)
    # Spark leaves a `_SUCCESS` beside the files that it writes.
    if unknown := [str(path) for path in skipped if not path.name.startswith("_")]:
        note = f"skipping {len(unknown)} files of no known format, such as {unknown[0]!r}"
        warnings.warn(note, stacklevel=3)
    slices, sizes, needs_counting = zip(*listed, strict=True)
    uncounted = [at for at, needs in enumerate(needs_counting) if needs]

    def count(task: int, _: pa.DataType) -> Iterator[pa.RecordBatch]:
        at = uncounted[task]
        yield pa.record_batch({"at": [at], "lines": [SlicedBatch.count_lines(slices[at])]})

    counts = [0] * len(slices)
    if uncounted:
        for at, lines in _run_tasks(spark, len(uncounted), count, "at long, lines long").collect():
            counts[at] = lines
    return share_out(SlicedBatch.number_lines(slices, counts), sizes, size_for(sum(sizes)))


def _run_tasks(
    spark: SparkSession,
    count: int,
    work: Callable[[int, pa.DataType], Iterator[pa.RecordBatch]],
    schema: StructType | str,
) -> DataFrame:
    """One partition for each task. `work` gets its number, and the type that Spark wants text in."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for task in batch["id"].to_pylist():
                yield from work(task, batch["text"].type)

    tasks = spark.range(count, numPartitions=count).withColumn("text", functions.lit(""))
    return tasks.mapInArrow(run, schema)


def sift(
    dataframe: DataFrame, column: str, policy: Policy | str | PathLike[str], *, prefix: str = ""
) -> DataFrame:
    """The dataframe with `status`, `reason`, `span` and `value` added, each behind `prefix`.

    `column` is the plain name of a string column, with no backticks. The new columns are the first
    of `Policy.decide_many`. A preset's name or a policy file is read once, on the driver. A model
    travels as a pickle, like any class that a UDF uses.
    """
    names, added = dataframe.columns, [prefix + name for name in _ADDED]
    index = _locate(dataframe, column, added)
    rules = Policy(policy)

    # `mapInArrow` looks columns up by name, which fails on dots, backticks and repeats.
    numbered = dataframe.toDF(*(f"_{at}" for at in range(len(names))))
    new = [StructField(name, kind) for name, kind in _ADDED.items()]
    schema = StructType([*numbered.schema, *new])

    def decide(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            replies = batch.column(index)
            # Spark already runs a task on each core.
            verdicts = pa.table(rules.decide_many(replies, threads=1))
            table = pa.Table.from_batches([batch])
            for name in _ADDED:
                values = verdicts[name]
                # Spark reads no string views, and wants offsets as wide as those it sent.
                table = table.append_column(
                    name, values if name == "span" else values.cast(replies.type)
                )
            yield from table.to_batches()

    return numbered.mapInArrow(decide, schema).toDF(*names, *added)


def _locate(dataframe: DataFrame, column: str, added: list[str]) -> int:
    """The column's index, with names compared as the session compares them."""
    is_exact = str(dataframe.sparkSession.conf.get("spark.sql.caseSensitive")).lower() == "true"
    fold = str if is_exact else str.lower
    names = [fold(name) for name in dataframe.columns]
    if fold(column) not in names:
        raise ValueError(f"no column is named {column!r}; the columns are {dataframe.columns}")
    if names.count(fold(column)) > 1:
        raise ValueError(f"more than one column is named {column!r}")
    index = names.index(fold(column))
    kind = dataframe.schema[index].dataType
    if not isinstance(kind, StringType):
        raise TypeError(f"the column {column!r} holds {kind.simpleString()}, not strings")
    if taken := [name for name in added if fold(name) in names]:
        raise ValueError(f"the dataframe already has {taken}; set a prefix for the new columns")
    return index
