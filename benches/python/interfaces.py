"""The three interfaces that `wide` and `slow` time: Rust, the command and Python."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import jsift
from corpus import RELEASE

COMMAND = RELEASE / "jsift"
CHUNK = 16

Result = TypeVar("Result")


class Rust:
    """A running benchmark of `benches/src/bin`, which answers one job at a time."""

    def __init__(self, name: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([RELEASE / name], stdin=pipe, stdout=pipe)
        self.replies: list[str] = []

    def run(self, policy: jsift.Policy, way: str, replies: list[str]) -> Any:
        assert self.process.stdin and self.process.stdout
        new = None if replies == self.replies else replies
        self.replies = replies
        job = {"policy": toml(policy), "way": way, "replies": new}
        self.process.stdin.write(json.dumps(job, ensure_ascii=False).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())


@cache
def toml(policy: jsift.Policy) -> str:
    return policy.to_toml()


def command(words: Sequence[str | Path], folder: Path) -> tuple[int, float]:
    """The exit status and processor time of a run in `folder`, which gets its `out` and `err`."""
    with (folder / "out").open("wb") as out, (folder / "err").open("wb") as err:
        process = subprocess.Popen([COMMAND, *words], stdout=out, stderr=err, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, usage.ru_utime + usage.ru_stime


@cache
def start_seconds(folder: Path) -> float:
    """What it costs to start the command."""
    return min(command(["--version"], folder)[1] for _ in range(20))


def timed(job: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def feed(stream: jsift.Stream, reply: str) -> jsift.Stream:
    for start in range(0, len(reply), CHUNK):
        stream.push(reply[start : start + CHUNK])
    return stream


def turn(result: jsift.Turn) -> Any:
    """The calls, or the text if there are none."""
    return result.calls or result.text


# Python's ways to read a reply, under the names of Rust's. Most raise a rejection.
PYTHON: dict[str, Callable[[jsift.Policy, str], Any]] = {
    "decide": jsift.Policy.extract,
    "candidates": jsift.Policy.candidates,
    "turn": lambda policy, reply: turn(policy.parse_turn(reply)),
    "stream": lambda policy, reply: feed(policy.stream(), reply).finish().value,
    "stream_turn": lambda policy, reply: turn(feed(policy.stream(), reply).finish_turn()),
    "partial_events": lambda policy, reply: (
        feed(policy.stream(partial_events=True), reply).finish().value
    ),
}
