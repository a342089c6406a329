"""Partial answers in 4-byte chunks, beside parsing the growing buffer again with jiter."""

import json
import statistics
import time
from collections.abc import Callable
from typing import Any

import jiter
import jsift

CHUNK = 4
ROUNDS = 31
POLICY = jsift.Policy(keys=["ideas"])
IDEA = {"title": "Post by kite", "why": "The valley has wind on most days.", "score": 8}


def events(chunks: list[bytes]) -> Any:
    stream = POLICY.stream(partial_events=True)
    for chunk in chunks:
        stream.push(chunk)
    return stream.partial()


def snapshots(chunks: list[bytes]) -> Any:
    stream = POLICY.stream()
    for chunk in chunks:
        stream.push(chunk)
        value = stream.partial()
    return value


def reparsing(chunks: list[bytes]) -> Any:
    buffer = b""
    for chunk in chunks:
        buffer += chunk
        value = jiter.from_json(buffer, partial_mode="trailing-strings")
    return value


def race(answer: Any, runners: list[Callable[[list[bytes]], Any]]) -> list[float]:
    """The median nanoseconds a push of each runner. They take turns."""
    reply = json.dumps(answer).encode()
    chunks = [reply[at : at + CHUNK] for at in range(0, len(reply), CHUNK)]
    times: list[list[int]] = [[] for _ in runners]
    for _ in range(ROUNDS):
        for run, laps in zip(runners, times, strict=True):
            start = time.thread_time_ns()
            value = run(chunks)
            laps.append(time.thread_time_ns() - start)
            assert value == answer
    return [statistics.median(laps) / len(chunks) for laps in times]


def main() -> None:
    print("| reply | events | `partial()` | jiter | jiter ÷ events |\n|---|--:|--:|--:|--:|")
    for name, answer in {
        "10 KB of ideas": {"ideas": [IDEA] * 120},
        "10 KB in one string": {"ideas": "The valley has wind on most days.\n" * 286},
    }.items():
        ours, whole, theirs = race(answer, [events, snapshots, reparsing])
        print(f"| {name} | {ours:.0f} | {whole:.0f} | {theirs:.0f} | {theirs / ours:.0f} |")


if __name__ == "__main__":
    main()
