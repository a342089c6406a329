"""The command's rows of `wide`."""

import csv
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from interfaces import command, start_seconds, toml
from wide_archives import LAYOUTS, files, lines
from wide_column import Cell, Column
from wide_features import model_of

ARCHIVE_BYTES = 2_000_000
KEY = ["--key", "tool"]

csv.field_size_limit(ARCHIVE_BYTES)


@dataclass
class Archive:
    """A file with so many copies of some replies that the command's start does not count."""

    folder: Path
    replies: list[str]

    def __post_init__(self) -> None:
        size = len("".join(self.replies).encode())
        self.copies = max(1, round(ARCHIVE_BYTES / (size + 100 * len(self.replies))))
        self.count, self.bytes = len(self.replies) * self.copies, size * self.copies
        self.records = [{"id": "1", "model": "m", "reply": reply} for reply in self.replies]

    def write(self, records: list[Any]) -> None:
        (self.folder / "in").write_bytes(lines(records) * self.copies)

    def rate(self, words: list[str], is_right: Callable[[str], bool]) -> float:
        """The better of two runs. `is_right` is given what the first one printed."""
        line = [*words, "in", "--threads", "1"]
        status, first = command(line, self.folder)
        assert status == 0 and is_right(self.read("out")), f"{words}: {self.read('err')}"
        seconds = min(first, command(line, self.folder)[1]) - start_seconds(self.folder)
        return self.bytes / 1e6 / seconds

    def read(self, name: str) -> str:
        return (self.folder / name).read_bytes().decode()

    def values(self, words: list[str], expected: list[Any]) -> float:
        def is_right(out: str) -> bool:
            first = out[: len(out) // self.copies]
            return out == first * self.copies and parsed(first) == expected

        return self.rate(["batch", "--values", *words], is_right)


def parsed(out: str) -> Any:
    return json.loads("[" + out[:-1].replace("\n", ",") + "]")


def policies(column: Column, folder: Path) -> Iterator[Cell]:
    for feature, replies, results in column.jobs:
        if feature.way in ("decide", "candidates"):
            archive = Archive(folder, replies)
            archive.write(archive.records)
            (folder / "policy.toml").write_text(toml(feature.policy), encoding="utf-8")
            words = ["--policy", "policy.toml"]
            if feature.way == "candidates":
                words, results = [*words, "--all"], [it for several in results for it in several]
            groups = {"deciding": "`batch`", "tool calls": "`batch`, tool calls"}
            group = groups.get(feature.group, "`batch`, other policies")
            yield Cell(group, feature.name, archive.values(words, results))


def inputs(column: Column, archive: Archive) -> Iterator[Cell]:
    for name, content in files(archive.records, archive.copies):
        (archive.folder / "in").write_bytes(content)
        yield Cell("`batch`, other files", name, archive.values(KEY, column.calls))
    for name, layout in LAYOUTS.items():
        archive.write([layout(reply) for reply in archive.replies])
        yield Cell("`batch`, responses and logs", name, archive.values(KEY, column.calls))


def outputs(column: Column, archive: Archive) -> Iterator[Cell]:
    def is_right(values: list[Any]) -> bool:
        first = [
            json.loads(it) if isinstance(it, str) else it for it in values[: len(column.calls)]
        ]
        return len(values) == archive.count and first == column.calls

    def from_csv(_: str) -> bool:
        with (archive.folder / "out.csv").open(encoding="utf-8-sig", newline="") as rows:
            return is_right([row["value"] for row in csv.DictReader(rows)])

    def from_parquet(_: str) -> bool:
        return is_right(pq.read_table(archive.folder / "out.parquet")["value"].to_pylist())

    def from_typed_parquet(_: str) -> bool:
        return column.fills(pq.read_table(archive.folder / "out.parquet"), archive.copies)

    archive.write(archive.records)
    schema = json.dumps(model_of(column.kind).model_json_schema())
    (archive.folder / "schema.json").write_text(schema, encoding="utf-8")
    for name, words, check in [
        ("to CSV", ["-o", "out.csv"], from_csv),
        ("to Parquet", ["-o", "out.parquet"], from_parquet),
        ("to typed Parquet", ["-o", "out.parquet", "--schema", "schema.json"], from_typed_parquet),
    ]:
        yield Cell("`batch`, to a table", name, archive.rate(["batch", *KEY, *words], check))


def reports(column: Column, archive: Archive) -> Iterator[Cell]:
    def are_correct(out: str) -> bool:
        return out.count('"correct":true}\n') == archive.count

    def lacks_key(_: str) -> bool:
        return "100.0%  lacked the key `tools`" in archive.read("err")

    def are_accepted(out: str) -> bool:
        return bool(json.loads(out)["policies"][0]["accepted"] == archive.count)

    def has_page(out: str) -> bool:
        return are_accepted(out) and "</html>" in archive.read("page.html")

    golds = zip(archive.records, column.calls, strict=True)
    archive.write([record | {"gold": gold} for record, gold in golds])
    truth = ["batch", *KEY, "--truth", "gold"]
    yield Cell("`batch --truth`", "`--truth`", archive.rate(truth, are_correct))
    archive.write(archive.records)
    why = ["batch", "--key", "tools", "--why"]
    yield Cell("`batch --why`", "`--why`, all rejected", archive.rate(why, lacks_key))
    compare = ["compare", *KEY, "--json"]
    yield Cell("`compare`", "six policies", archive.rate(compare, are_accepted))
    # The two policies then differ on every reply.
    (archive.folder / "part.toml").write_text('select = "/args"', encoding="utf-8")
    page = ["--policy", "unique", "--policy", "part.toml", "--html", "page.html", "--examples", "9"]
    yield Cell("`compare`", "two policies, a page", archive.rate([*compare, *page], has_page))


def cells(column: Column, folder: Path) -> Iterator[Cell]:
    yield from policies(column, folder)
    archive = Archive(folder, column.replies)
    for part in (inputs, outputs, reports):
        yield from part(column, archive)
