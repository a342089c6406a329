"""The Python calls beside their peers, with Python objects built on both sides."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jsift
import json_repair
import orjson
import pyarrow as pa
from corpus import RELEASE, File, load, raw_decode_scan
from langchain_core.utils.json import parse_json_markdown

Runner = Callable[[list[str]], int]


def race(runners: list[Runner], replies: Any, rounds: int) -> list[float]:
    """Each runner's median seconds. They take turns, and each must repeat its own count."""
    counts = [run(replies) for run in runners]
    times: list[list[float]] = [[] for _ in runners]
    for _ in range(rounds):
        for run, count, spent in zip(runners, counts, times, strict=True):
            start = time.perf_counter()
            accepted = run(replies)
            spent.append(time.perf_counter() - start)
            assert accepted == count
    return [statistics.median(spent) for spent in times]


def by_extract(keys: list[str], replies: list[str]) -> int:
    accepted = 0
    for reply in replies:
        try:
            # As with the peers, each value is freed before the next is built.
            jsift.extract(reply, keys=keys) if keys else jsift.extract(reply)
            accepted += 1
        except ValueError:
            pass
    return accepted


def by_parser(parse: Callable[[str], object], replies: list[str]) -> int:
    accepted = 0
    for reply in replies:
        try:
            parse(reply)
            accepted += 1
        except (ValueError, RecursionError):
            pass
    return accepted


def by_raw_decode(key: str, replies: list[str]) -> int:
    accepted = 0
    for reply in replies:
        accepted += raw_decode_scan(reply, key) is not None
    return accepted


def by_orjson(brackets: str, replies: list[str]) -> int:
    accepted, opener, closer = 0, brackets[0], brackets[1]
    for reply in replies:
        try:
            orjson.loads(reply[reply.find(opener) : reply.rfind(closer) + 1])
            accepted += 1
        except ValueError:
            pass
    return accepted


def check(file: File, policy: jsift.Policy) -> None:
    for verdict in map(policy.decide, file.replies):
        try:
            assert verdict.json is None or verdict.value == json.loads(verdict.json)
        except jsift.Rejected as rejection:  # An object cannot hold a key's two values.
            assert rejection.reason == "duplicate_key"


def rust_rates() -> dict[str, float]:
    table = subprocess.run([RELEASE / "race"], capture_output=True, text=True, check=True).stdout
    rows = [line.split("|") for line in table.splitlines() if line.startswith("| ")][1:]
    return {row[1].strip(): float(row[7].split()[0]) for row in rows}


def strict(files: list[File]) -> None:
    print("| file | raw_decode | orjson slice | jsift.extract | Policy.extract | ", end="")
    print("extract / raw_decode | extract / orjson | Arrow / Rust |\n|---" + "|--:" * 7 + "|")
    rust = rust_rates()
    for file in files:
        keys = [file.key] if file.key else []
        policy, megabytes = jsift.Policy(keys=keys), len("".join(file.replies).encode()) / 1e6
        check(file, policy)
        runners: list[Runner] = [
            partial(by_raw_decode, file.key),
            partial(by_orjson, "[]" if file.name == "nerre-arrays" else "{}"),
            partial(by_extract, keys),
            partial(by_parser, policy.extract),
        ]
        rates = [megabytes / seconds for seconds in race(runners, file.replies, 15)]
        [arrow] = race([partial(by_column, policy)], pa.array(file.replies), 31)
        ratios = [rates[2] / rates[0], rates[2] / rates[1], megabytes / arrow / rust[file.name]]
        cells = [f"{rate:.0f}" for rate in rates] + [f"{ratio:.2f}" for ratio in ratios]
        print(f"| {file.name} | {' | '.join(cells)} |")


def by_column(policy: jsift.Policy, column: Any) -> int:
    return len(policy.decide_many(column, threads=1))


def repairing(files: list[File]) -> None:
    policy = jsift.Policy(keys=["answer"])
    replies = [reply for file in files if file.key == "answer" for reply in file.replies]
    malformed = [reply for reply in replies if policy.decide(reply).reason == "malformed"]
    runners: list[Runner] = [
        partial(by_parser, partial(jsift.extract, keys=["answer"], repair=True)),
        partial(by_parser, json_repair.loads),
        partial(by_parser, parse_json_markdown),
    ]
    print(
        "\n| with repair | replies | jsift MB/s | / json_repair | / LangChain |\n|---"
        + "|--:" * 4
        + "|"
    )
    # The corpus is in hash order, so every tenth reply is a fair sample.
    for name, sample in (("ZeroEval", replies[::10]), ("its malformed", malformed[::10])):
        ours, *peers = race(runners, sample, 1)
        ratios = " | ".join(f"{peer / ours:.0f}" for peer in peers)
        print(
            f"| {name} | {len(sample)} | {len(''.join(sample).encode()) / 1e6 / ours:.0f} | {ratios} |"
        )


def one_small_reply() -> None:
    reply = 'Here is my answer:\n```json\n{"reasoning": "Six crates hold seven plums each.", "answer": "42"}\n```\nOK'
    policy = jsift.Policy(keys=["answer"])
    assert len(reply) == 100 and policy.decide(reply)
    [seconds] = race([partial(by_parser, policy.decide)], [reply] * 100_000, 15)
    print(f"\n`decide` on a reply of 100 bytes: {seconds * 1e4:.0f} ns")


if __name__ == "__main__":
    corpus = load()
    strict(corpus)
    repairing(corpus)
    one_small_reply()
