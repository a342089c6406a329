"""Verdicts for a column of a Spark dataframe. The executors need jsift and pyarrow installed."""

from collections.abc import Iterable, Iterator
from os import PathLike

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, LongType, StringType, StructField, StructType

from ._jsift import Policy

__all__ = ["sift"]

_ADDED = {
    "status": StringType(),
    "reason": StringType(),
    "span": ArrayType(LongType()),
    "value": StringType(),
}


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
