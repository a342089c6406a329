"""Times inputs that are built to be slow at two sizes, through Rust, the command and Python.

In linear time, ten times the size takes ten times as long.
"""

import argparse
import gc
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import jsift
from interfaces import PYTHON, Rust, command, start_seconds, timed, toml
from slow_archives import ARCHIVES
from slow_families import Family, families
from slow_replies import expand

SIZES = (25_000, 250_000)
# Growth above this is timed again, in case it was noise.
SUSPECT = 15
RETRIES = 4
# Well below the hundred of quadratic time, and above the 38 of Python's own long multiplication,
# which it needs to make an integer of very many digits.
QUADRATIC = 50
# The clock says nothing about less than this many seconds.
RESOLUTION = {"Rust": 10e-6, "Python": 20e-6, "command": 500e-6}

# The command's words for each way in which it reads one reply.
EXTRACT = {
    "decide": ["extract", "--report"],
    "candidates": ["extract", "--all"],
    "explain": ["explain"],
    "stream": ["extract", "--events"],
    "partial_events": ["extract", "--events", "--partial"],
}
# The same for each way in which it reads the reply as a record. Rust has no rows for these.
BATCH = {
    "record": ["batch", "--why", "--quarantine", "kept", "-o", "out.csv"],
    "column": ["batch", "-o", "out.parquet"],
}
# The ways whose verdict may differ from that of `decide`, each with the way that it must agree with.
TWINS = {"candidates": "candidates", "turn": "turn", "stream_turn": "turn"}


def explained(policy: jsift.Policy, reply: str) -> object:
    """Also has Python turn the offsets of repairs into characters."""
    verdict = policy.decide(reply)
    details = str(policy.explain(reply)), verdict.repairs
    return details if verdict else None


def typed_column(policy: jsift.Policy, reply: str) -> object:
    return policy.extract_many([reply], threads=1)


PYTHON_WAYS = PYTHON | {"explain": explained, "column": typed_column}


class Cost(NamedTuple):
    # None where it cannot be compared with other ways.
    is_accepted: bool | None
    seconds: float
    # The most bytes allocated at once, which only Rust reports.
    memory: int = 0


class Run(NamedTuple):
    interface: str
    label: str
    pattern: str
    # The cost at each of the two sizes.
    measure: Callable[[list[str]], list[Cost]]
    # Runs of one pattern that share this must give the same verdicts.
    twin: str


class Result(NamedTuple):
    run: Run
    verdicts: list[bool | None]
    growth: float
    rate: float
    # In multiples of the input's size.
    memory: float


def in_rust(rust: Rust, policy: jsift.Policy, way: str, texts: list[str]) -> list[Cost]:
    return [Cost(*cost) for cost in rust.run(policy, way, texts)]


def in_python(read: Callable[[str], object], texts: list[str]) -> list[Cost]:
    def is_accepted(text: str) -> bool | None:
        try:
            return read(text) is not None
        except jsift.Rejected as rejected:
            # Python's objects cannot repeat a key, so only it rejects some of these.
            return None if rejected.reason == "duplicate_key" else False

    return [Cost(*timed(partial(is_accepted, text))) for text in texts]


def in_command(words: list[str], path: Path, texts: list[str]) -> list[Cost]:
    costs = []
    for text in texts:
        path.write_bytes(text.encode())
        status, seconds = command([*words, path], path.parent)
        assert status in (0, 1), f"{words} on {text[:80]!r}: {(path.parent / 'err').read_text()}"
        costs.append(Cost(status == 0, seconds - start_seconds(path.parent)))
    return costs


def as_records(words: list[str], folder: Path, texts: list[str]) -> list[Cost]:
    records = [json.dumps({"reply": text}) for text in texts]
    return in_command([*words, "--threads", "1"], folder / "in.jsonl", records)


def reply_runs(family: Family, rust: Rust, folder: Path) -> Iterator[Run]:
    first, policy_flag = family.policies[0], ["--policy", "policy.toml"]
    (folder / "policy.toml").write_text(toml(first), encoding="utf-8")
    for pattern, way in product(family.patterns, family.ways):
        twin = way if way in BATCH else TWINS.get(way, "decide")
        if way in BATCH:
            measure = partial(as_records, BATCH[way] + policy_flag, folder)
            yield Run("command", way, pattern, measure, f"{twin} 0")
        else:
            for number, policy in enumerate(family.policies):
                measure = partial(in_rust, rust, policy, way)
                yield Run("Rust", f"{way}, policy {number}", pattern, measure, f"{twin} {number}")
        if way in EXTRACT:
            measure = partial(in_command, EXTRACT[way] + policy_flag, folder / "reply")
            yield Run("command", way, pattern, measure, f"{twin} 0")
        if way in PYTHON_WAYS:
            measure = partial(in_python, partial(PYTHON_WAYS[way], first))
            yield Run("Python", way, pattern, measure, f"{twin} 0")


def archive_runs(name: str, folder: Path) -> Iterator[Run]:
    """Every run must read its archive to the end."""
    patterns, file, commands = ARCHIVES[name]
    path, policy = folder / file, jsift.Policy()

    def read_archive(text: str) -> object:
        path.write_bytes(text.encode())
        return list(jsift.read_archive(path, policy=policy, threads=1)) or None

    for pattern in patterns:
        for words in commands:
            measure = partial(in_command, [*words, "--threads", "1"], path)
            yield Run("command", " ".join(words), pattern, measure, name)
        yield Run("Python", "read_archive", pattern, partial(in_python, read_archive), name)


def check_agreement(results: list[Result]) -> None:
    known: dict[tuple[str, str, int], bool] = {}
    for run, verdicts, *_ in results:
        for size, verdict in enumerate(verdicts):
            if verdict is not None:
                expected = known.setdefault((run.pattern, run.twin, size), verdict)
                assert verdict == expected, f"{run[:3]} disagrees with another way"


def result_of(run: Run) -> Result:
    texts = [expand(run.pattern, size) for size in SIZES]
    costs = run.measure(texts)
    small, large = (cost.seconds for cost in costs)
    floor, verdicts = RESOLUTION[run.interface], [cost.is_accepted for cost in costs]
    for _ in range(RETRIES):
        if large <= SUSPECT * max(small, floor):
            break
        again = run.measure(texts)
        assert [it.is_accepted for it in again] == verdicts, run
        small, large = min(small, again[0].seconds), min(large, again[1].seconds)
    size = len(texts[1].encode())
    rate = size / 1e6 / max(large, floor)
    return Result(run, verdicts, large / max(small, floor), rate, costs[1].memory / size)


def print_row(name: str, results: list[Result]) -> None:
    def slowest(interface: str) -> str:
        rates = [it.rate for it in results if it.run.interface == interface]
        return f"{min(rates):.0f}" if rates else ""

    growth, memory = max(it.growth for it in results), max(it.memory for it in results)
    cells = [name, len(results), f"{growth:.0f}", *map(slowest, RESOLUTION)]
    print("|", *(f"{cell} |" for cell in [*cells, f"{memory:.0f}" if memory else ""]), flush=True)


def describe(result: Result) -> str:
    run, _, growth, rate, memory = result
    figures = f"growth {growth:.0f}, {rate:.1f} MB/s, memory {memory:.0f}"
    return f"{figures}: {run.interface}, {run.label}, {run.pattern[:110]!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help="the rows to time [default: all]")
    parser.add_argument("--slowest", type=int, default=0, help="list so many of the slowest runs")
    options = parser.parse_args()
    results = []
    # The collector's work would depend on what the benchmark itself keeps.
    gc.disable()
    print("| runs of | timings | worst growth | slowest MB/s: Rust | Python | command | memory |")
    print("|---" + "|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder, rust = Path(name), Rust("slow")
        rows = {name: reply_runs(it, rust, folder) for name, it in families().items()}
        rows |= {name: archive_runs(name, folder) for name in ARCHIVES}
        for name in options.families or rows:
            row = [result_of(run) for run in rows[name]]
            check_agreement(row)
            print_row(name, row)
            results += row
    for result in sorted(results, key=lambda it: it.rate)[: options.slowest]:
        print(describe(result))
    if quadratic := [describe(it) for it in results if it.growth > QUADRATIC]:
        sys.exit("\n".join(["These grow faster than their input:", *quadratic]))


if __name__ == "__main__":
    main()
