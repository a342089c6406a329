"""Times `jsift batch` and its peers as whole processes, on 1 GB of replies in each format."""

import csv
import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from corpus import RELEASE, load, raw_decode_scan

SIZE = 10**9
ROUNDS = 5
JSIFT = f"{RELEASE / 'jsift'} batch"
# The start of the corpus files' names, and their key. Both were used in tuning.
CORPORA = {"zeroeval": "answer", "synthesis": "inputs"}
ID_FIELDS = {"flat": "id", "openai": "custom_id"}


def as_batch_line(record: dict[str, str]) -> object:
    message = {"role": "assistant", "content": record["reply"], "refusal": None}
    body = {
        "id": "chatcmpl-0123456789abcdefghijklmnopqrs",
        "object": "chat.completion",
        "created": 1767225600,
        "model": record["model"],
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 212, "completion_tokens": 180, "total_tokens": 392},
    }
    response = {"status_code": 200, "request_id": "0123456789abcdef0123456789abcdef", "body": body}
    return {
        "id": "batch_req_0123456789",
        "custom_id": record["id"],
        "response": response,
        "error": None,
    }


def python_loop(form: str, source: str, target: str, key: str) -> None:
    with open(source, "rb") as lines, open(target, "wb") as out:
        for line in lines:
            record = orjson.loads(line)
            if form == "flat":
                reply = record["reply"]
            else:
                reply = record["response"]["body"]["choices"][0]["message"]["content"]
            value = raw_decode_scan(reply, key)
            status = "reject" if value is None else "accept"
            verdict = {"id": record[ID_FIELDS[form]], "status": status, "value": value}
            try:
                out.write(orjson.dumps(verdict) + b"\n")
            except TypeError:  # orjson has no integers past 64 bits
                out.write(json.dumps(verdict, separators=(",", ":")).encode() + b"\n")


def run(command: str) -> float:
    """The seconds that a command takes."""
    start = time.perf_counter()
    subprocess.run(["bash", "-o", "pipefail", "-c", command], stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def count_accepted(path: Path) -> int:
    with path.open("rb") as lines:
        return sum(b'"status":"accept"' in line for line in lines)


def shuffled(record: dict[str, str]) -> object:
    """The record with a member of its own and in an order of its own."""
    members = [*record.items(), (f"k{random.randrange(1000)}", "x")]
    return dict(random.sample(members, len(members)))


def write_inputs(records: list[dict[str, str]], folder: Path) -> int:
    """Writes the same replies in every format, and returns how many times they are repeated."""
    random.seed(1)
    layouts = {
        "flat": records,
        "openai": map(as_batch_line, records),
        "shuffled": map(shuffled, records),
    }
    samples = {name: [json.dumps(row) for row in rows] for name, rows in layouts.items()}
    copies = -(-SIZE // sum(map(len, samples["flat"])))
    for name, lines in samples.items():
        (folder / name).write_text(("\n".join(lines) + "\n") * copies)
    (folder / "array").write_text("[" + ",\n".join(samples["flat"] * copies) + "]")
    with (folder / "csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records * copies)
    table = pa.Table.from_pylist(records)
    with pq.ParquetWriter(
        folder / "parquet", table.schema, compression="none", use_dictionary=False
    ) as out:
        for _ in range(copies):
            out.write_table(table)
    run(f"zstd -q {folder / 'flat'} -o {folder / 'zstd'} && sync")
    return copies


def race(corpus: str, key: str, folder: Path) -> None:
    records = [record for file in load(corpus) for record in file.records]
    copies, out = write_inputs(records, folder), folder / "out.jsonl"
    script = f"{sys.executable} {shlex.quote(__file__)}"
    commands = {}
    for form in ID_FIELDS:
        commands[form, "Rust"] = f"{RELEASE / 'pipeline'} {form} {folder / form} OUT {key}"
        commands[form, "Python"] = f"{script} {form} {folder / form} OUT {key}"
    forms = [*ID_FIELDS, "shuffled", "array", "csv", "parquet", "zstd"]
    for form in forms:
        for threads in "12":
            commands[form, threads] = (
                f"{JSIFT} {folder / form} --key {key} --threads {threads} -o OUT"
            )
        commands[form, "avx2"] = f"JSIFT_VECTORS=avx2 {commands[form, '1']}"

    times: dict[tuple[str, str], list[float]] = {name: [] for name in commands}
    ours = set()
    for (form, way), command in commands.items():
        seconds = run(command.replace("OUT", str(out)))
        accepted = count_accepted(out)
        out.unlink()
        if accepted % copies or accepted < 0.7 * len(records) * copies:
            sys.exit(f"{form}, {way} accepted {accepted}, which cannot be right")
        if way == "Python":
            times[form, way].append(seconds)
        elif way != "Rust":
            ours.add(accepted)
    if len(ours) != 1:
        sys.exit("jsift's verdicts differ by format")
    for _ in range(ROUNDS):
        for name, command in commands.items():
            if name[1] != "Python":
                times[name].append(run(command.replace("OUT", os.devnull)))

    median = {name: statistics.median(spent) for name, spent in times.items()}
    print(f"\n| {corpus} | MB/s | ÷ Rust | ÷ Rust, with AVX2 | ÷ Python | 2 threads ÷ 1 |")
    print("|---|--:|--:|--:|--:|--:|")
    for form in forms:
        peer, one = form if form in ID_FIELDS else "flat", median[form, "1"]
        print(
            f"| {form} | {(folder / peer).stat().st_size / 1e6 / one:.0f} "
            f"| {median[peer, 'Rust'] / one:.2f} "
            f"| {median[peer, 'Rust'] / median[form, 'avx2']:.2f} "
            f"| {median[peer, 'Python'] / one:.1f} | {one / median[form, '2']:.2f} |"
        )

    # A forked child starts with its parent's peak, so a small process takes the measure.
    for form in ("flat", "csv", "parquet"):
        run(f"/usr/bin/time -f %M -o {out} {JSIFT} {f'{folder / form} ' * 10} -o {os.devnull}")
        print(f"Peak memory on ten times the {form} file: {int(out.read_text()) / 1000:.0f} MB")


def start_up() -> None:
    reply = str(RELEASE.parents[1] / "examples" / "ideas" / "reply.txt")
    commands = [[str(RELEASE / "jsift"), "extract", reply], ["/bin/cat", reply]]
    times: list[list[float]] = [[], []]
    for _ in range(500):
        for command, spent in zip(commands, times, strict=True):
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            spent.append(time.perf_counter() - start)
    ours, cat = (statistics.median(spent) * 1e3 for spent in times)
    print(f"`jsift extract` on a small reply: {ours:.2f} ms; `cat`: {cat:.2f} ms")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        python_loop(*sys.argv[1:])
    else:
        start_up()
        for corpus, key in CORPORA.items():
            with tempfile.TemporaryDirectory(dir=RELEASE) as scratch:
                race(corpus, key, Path(scratch))
