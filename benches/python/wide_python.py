"""Python's rows of `wide`."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jsift
import pyarrow as pa
from interfaces import PYTHON, timed
from wide_archives import completion, lines
from wide_column import Cell, Column, rate
from wide_features import model_of

GROUPS = {
    "deciding": "`extract`",
    "tool calls": "tool calls and turns",
    "turns": "tool calls and turns",
    "streams": "streams",
    "streamed calls": "streams",
    "partial answers": "partial answers",
}


def measure(replies: list[str], job: Callable[[], Any], is_right: Callable[[Any], bool]) -> float:
    """The better of two runs, the first of which is checked."""
    result, first = timed(job)
    assert is_right(result)
    del result
    return rate(replies, min(first, timed(job)[1]))


def each(read: Callable[[Any], Any], replies: list[Any]) -> Callable[[], list[Any]]:
    return lambda: list(map(read, replies))


def cells(column: Column, folder: Path) -> Iterator[Cell]:
    for feature, replies, results in column.jobs:
        if feature.way in PYTHON:
            job = each(partial(PYTHON[feature.way], feature.policy), replies)
            group = GROUPS.get(feature.group, "`extract`, other policies")
            yield Cell(group, feature.name, measure(replies, job, results.__eq__))

    replies, calls = column.replies, column.calls
    answers = [case.answer for case in column.cases]
    policy, typed = jsift.Policy(keys=["tool"]), jsift.Policy(model=model_of(column.kind))
    arrow, path = pa.array(replies), folder / "in.jsonl"
    path.write_bytes(lines([{"reply": reply} for reply in replies]))
    jobs: dict[str, tuple[Callable[[], Any], Callable[[Any], bool]]] = {
        "`decide`": (each(policy.decide, replies), lambda got: [it.json for it in got] == answers),
        "a provider's response": (each(policy.extract, [*map(completion, replies)]), calls.__eq__),
        "a Pydantic model": (
            each(typed.extract, replies),
            lambda got: [it.model_dump() for it in got] == calls,
        ),
        "`decide_many`": (
            lambda: policy.decide_many(arrow, threads=1),
            lambda got: got["value"] == answers,
        ),
        "`extract_many`": (
            lambda: typed.extract_many(arrow, threads=1),
            lambda got: column.fills(pa.table(got)),
        ),
        "`read_archive`": (
            lambda: list(jsift.read_archive(path, policy=policy, threads=1)),
            lambda got: [it["value"] for it in got] == calls,
        ),
    }
    for name, (job, is_right) in jobs.items():
        yield Cell(name, name, measure(replies, job, is_right))
    name = "`json.loads` of the bare answer, for scale"
    yield Cell(name, name, measure(answers, each(json.loads, answers), calls.__eq__))
