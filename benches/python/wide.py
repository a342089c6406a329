"""Times every feature, through every interface, on replies of many kinds and sizes."""

import argparse
import gc
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

import wide_command
import wide_python
from interfaces import Rust
from wide_column import Cell, Column, rate
from wide_replies import KINDS, SIZES


class Timing(NamedTuple):
    name: str
    kind: str
    size: str
    rate: float


# The timings of each interface and group of features.
Table = dict[tuple[str, str], list[Timing]]


@cache
def worker() -> Rust:
    return Rust("wide")


def rust_cells(column: Column, _: Path) -> Iterator[Cell]:
    for feature, replies, expected in column.jobs:
        results, seconds = worker().run(feature.policy, feature.way, replies)
        assert all(results) and json.loads(f"[{','.join(results)}]") == expected, feature.name
        yield Cell(feature.group, feature.name, rate(replies, seconds))


INTERFACES: dict[str, Callable[[Column, Path], Iterator[Cell]]] = {
    "Rust": rust_cells,
    "command": wide_command.cells,
    "Python": wide_python.cells,
}


def measure(interfaces: list[str], folder: Path) -> Table:
    table: Table = defaultdict(list)
    # The collector's work would depend on what the benchmark itself keeps.
    gc.disable()
    for size in SIZES:
        for kind in KINDS:
            column = Column(kind, size)
            for interface in interfaces:
                for group, name, speed in INTERFACES[interface](column, folder):
                    table[interface, group].append(Timing(name, kind, size, speed))
    return table


def print_summary(table: Table) -> None:
    print(f"| MB/s | feature | {' | '.join(SIZES)} | slowest at 1 KB |")
    print("|---|---" + "|--:" * len(SIZES) + "|---|")
    for (interface, group), timings in table.items():
        medians = (median(it.rate for it in timings if it.size == size) for size in SIZES)
        worst = min((it for it in timings if it.size == "1 KB"), key=lambda it: it.rate)
        cells = " | ".join(f"{it:.0f}" for it in medians)
        print(f"| {interface} | {group} | {cells} | {worst.rate:.0f}, {worst.kind} |")


def print_all(table: Table) -> None:
    rows = defaultdict(list)
    for (interface, _), timings in table.items():
        for timing in timings:
            rows[f"{interface} | {timing.name}"].append(f"{timing.rate:.0f}")
    columns = [f"{size} {kind}" for size in SIZES for kind in KINDS]
    print(f"\n| MB/s | feature | {' | '.join(columns)} |")
    print("|---|---" + "|--:" * len(columns) + "|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="also print every timing")
    parser.add_argument("--only", choices=INTERFACES, help="time one interface")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = measure([options.only] if options.only else list(INTERFACES), Path(folder))
    print_summary(table)
    if options.full:
        print_all(table)


if __name__ == "__main__":
    main()
