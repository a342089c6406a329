"""Times every feature, through every interface, on replies of many kinds and sizes."""

import csv
import dataclasses
import gzip
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jsift
import pyarrow as pa
import pyarrow.parquet as pq
from batch import as_batch_line
from corpus import RELEASE
from wide_replies import KINDS, SIZES, Case, cases

ARCHIVE_BYTES = 20_000_000
ROUNDS = 3

Cells = Iterator[tuple[str, str]]


def rate(replies: list[str], job: Callable[[], object]) -> str:
    """MB of replies a second, at the median of a few rounds."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return f"{len(''.join(replies).encode()) / 1e6 / statistics.median(times):.0f}"


def rust(column: list[Case]) -> Cells:
    text = json.dumps([dataclasses.asdict(case) for case in column])
    run = subprocess.run(
        [RELEASE / "wide"], input=text, stdout=subprocess.PIPE, text=True, check=True
    )
    for row in run.stdout.splitlines():
        name, cell = row.split("\t")
        yield name, cell


def archives(replies: list[str], copies: int) -> Iterator[tuple[str, bytes]]:
    records = [{"id": str(n), "model": "m", "reply": reply} for n, reply in enumerate(replies)]
    lines = [json.dumps(record, ensure_ascii=False).encode() for record in records]
    plain = b"\n".join(lines) + b"\n"
    yield "JSON Lines", plain * copies
    yield "the same in ASCII", "".join(json.dumps(r) + "\n" for r in records).encode() * copies
    batch = (json.dumps(as_batch_line(record), ensure_ascii=False) + "\n" for record in records)
    yield "OpenAI batch", "".join(batch).encode() * copies
    yield "JSON array", b"[" + b",\n".join(lines * copies) + b"]"
    yield "gzip", gzip.compress(plain, 3) * copies
    yield "zstd", pa.compress(plain, "zstd", asbytes=True) * copies
    rows = io.StringIO()
    csv.writer(rows).writerows(record.values() for record in records)
    yield "CSV", b"id,model,reply\r\n" + rows.getvalue().encode() * copies
    table = io.BytesIO()
    pq.write_table(
        pa.concat_tables([pa.Table.from_pylist(records)] * copies), table, use_dictionary=False
    )
    yield "Parquet", table.getvalue()


def command(column: list[Case], path: Path) -> Cells:
    def run(*words: str, out: int = subprocess.DEVNULL) -> bytes:
        line = [str(RELEASE / "jsift"), *words, str(path), "--key", "tool", "--threads", "1"]
        return subprocess.run(line, stdout=out, stderr=subprocess.DEVNULL, check=True).stdout

    replies = [case.reply for case in column]
    copies = max(1, round(ARCHIVE_BYTES / sum(len(reply.encode()) + 100 for reply in replies)))
    answers = "".join(case.answer + "\n" for case in column).encode() * copies
    for name, content in archives(replies, copies):
        path.write_bytes(content)
        assert run("batch", "--values", out=subprocess.PIPE) == answers, name
        yield f"`batch`, {name}", rate(replies * copies, lambda: run("batch"))
    path.write_bytes(next(archives(replies, copies))[1])
    report = json.loads(run("compare", "--json", out=subprocess.PIPE))
    assert report["policies"][0]["accepted"] == len(replies) * copies
    yield "`compare`, six policies", rate(replies * copies, lambda: run("compare", "--json"))


def streamed(policy: jsift.Policy, reply: str) -> jsift.Verdict:
    stream = policy.stream()
    for start in range(0, len(reply), 64):
        stream.push(reply[start : start + 64])
    return stream.finish()


def python(column: list[Case]) -> Cells:
    policy, replies = jsift.Policy(keys=["tool"]), [case.reply for case in column]
    values = [json.loads(case.answer) for case in column]
    assert [policy.decide(reply).json for reply in replies] == [case.answer for case in column]
    assert [streamed(policy, reply).value for reply in replies] == values
    assert list(map(policy.extract, replies)) == list(map(jsift.parse_action, replies)) == values
    arrow = pa.array(replies)
    gated = jsift.Policy(policy, schema={"properties": {"args": {"required": ["x"]}}})
    for each in (policy, gated):
        assert each.decide_many(arrow)["status"] == ["accept"] * len(replies)
    jobs: dict[str, Callable[[], Any]] = {
        "`decide`": lambda: all(map(policy.decide, replies)),
        "`decide_many`, Arrow": lambda: policy.decide_many(arrow, threads=1),
        "the same with a schema": lambda: gated.decide_many(arrow, threads=1),
        "stream of 64 characters": lambda: all(streamed(policy, reply) for reply in replies),
        "`extract`": lambda: all(map(policy.extract, replies)),
        "`parse_action`": lambda: all(map(jsift.parse_action, replies)),
    }
    for name, job in jobs.items():
        yield f"Python {name}", rate(replies, job)
    answers = [case.answer for case in column]
    yield "`json.loads`, MB/s of bare answers", rate(answers, lambda: all(map(json.loads, answers)))


def main(parts: list[str]) -> None:
    columns = [(kind, size) for size in SIZES for kind in KINDS]
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory(dir=RELEASE) as folder:
        for kind, size in columns:
            column = list(cases(kind, size))
            cells = {
                "rust": rust(column),
                "command": command(column, Path(folder, "archive")),
                "python": python(column),
            }
            for name, cell in (cell for part in parts or cells for cell in cells[part]):
                rows.setdefault(name, []).append(cell)
    print("| MB/s | " + " | ".join(f"{size} {kind}" for kind, size in columns) + " |")
    print("|---" + "|--:" * len(columns) + "|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
