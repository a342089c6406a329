"""One column of `wide`: replies of one kind and size, and what each feature must make of them."""

import json
from typing import Any, NamedTuple

import pyarrow as pa
from wide_features import features
from wide_replies import cases


class Cell(NamedTuple):
    # Its row in the summary, and in the full table.
    group: str
    name: str
    megabytes_per_second: float


class Column:
    def __init__(self, kind: str, size: str) -> None:
        self.kind, self.cases = kind, list(cases(kind, size))
        self.replies = [case.reply for case in self.cases]
        self.calls = [case.call for case in self.cases]
        self.jobs = [
            (feature, list(map(feature.reply, self.cases)), list(map(feature.result, self.cases)))
            for feature in features(kind)
        ]

    def fills(self, table: pa.Table, copies: int = 1) -> bool:
        """True if the typed `value` of the verdicts holds these answers."""
        values: list[Any] = table["value"][: len(self.calls)].to_pylist()
        if self.kind == "nesting":
            # Its type is a union, which a column holds as JSON text.
            values = [it | {"args": {"x": json.loads(it["args"]["x"])}} for it in values]
        return len(table) == len(values) * copies and values == self.calls


def rate(replies: list[str], seconds: float) -> float:
    return len("".join(replies).encode()) / 1e6 / seconds
