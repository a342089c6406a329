"""Times `jsift batch` and its peers as whole processes, file to file, on 1 GB of each format."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson
from corpus import RELEASE, load, raw_decode_scan

SIZE = 10**9
ROUNDS = 3
JSIFT = f"{RELEASE / 'jsift'} batch --key answer"
PATHS = {
    "flat": ("id", "reply"),
    "openai": ("custom_id", "response.body.choices[1].message.content"),
}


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


def python_loop(form: str, source: str, target: str) -> None:
    with open(source, "rb") as lines, open(target, "wb") as out:
        for line in lines:
            record = orjson.loads(line)
            if form == "flat":
                reply = record["reply"]
            else:
                reply = record["response"]["body"]["choices"][0]["message"]["content"]
            value = raw_decode_scan(reply, "answer")
            status = "reject" if value is None else "accept"
            verdict = {"id": record[PATHS[form][0]], "status": status, "value": value}
            try:
                out.write(orjson.dumps(verdict) + b"\n")
            except TypeError:  # orjson has no integers past 64 bits
                out.write(json.dumps(verdict, separators=(",", ":")).encode() + b"\n")


def duckdb_regex(form: str, source: str, target: str) -> None:
    import duckdb

    key, reply = PATHS[form]
    duckdb.execute(f"""
        set threads = 1; set enable_progress_bar = false;
        copy (select id, if(json_valid(v) and json_exists(v, 'answer'), 'accept', 'reject') as status, v
              from (select {key} as id, regexp_extract({reply}, '(?s)\\{{.*\\}}') as v
                    from read_ndjson('{source}')))
        to '{target}' (format json)""")


def run(command: str) -> tuple[float, float]:
    """Seconds, and the peak memory of the command's largest process in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(["bash", "-o", "pipefail", "-c", command], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def count_accepted(path: Path) -> int:
    with path.open("rb") as lines:
        return sum(b'"status":"accept"' in line for line in lines)


def race(form: str, folder: Path) -> None:
    records = [record for file in load("zeroeval") for record in file.records]
    sample = b"".join(
        json.dumps(r if form == "flat" else as_batch_line(r)).encode() + b"\n" for r in records
    )
    copies = -(-SIZE // len(sample))
    source, out = folder / "in.jsonl", folder / "out.jsonl"
    with source.open("wb") as file:
        file.writelines(sample for _ in range(copies))
    run(f"zstd -qf {source} && sync")
    script = f"{sys.executable} {shlex.quote(__file__)}"
    commands = {
        "jsift, 1 thread": f"{JSIFT} {source} --threads 1 -o {out}",
        "jsift, 2 threads": f"{JSIFT} {source} --threads 2 -o {out}",
        "jsift, 2 threads, zstd": f"{JSIFT} {source}.zst --threads 2 -o {out}",
        "Rust pipeline": f"{RELEASE / 'pipeline'} {form} {source} {out}",
        "Python loop": f"{script} python_loop {form} {source} {out}",
        "DuckDB, regular expression": f"{script} duckdb_regex {form} {source} {out}",
        "cat": f"cat {source} > {out}",
        "zstd -d": f"zstd -dc {source}.zst > /dev/null",
    }
    print(f"\n| {form}, {len(sample) * copies / 1e9:.2f} GB | MB/s | accepted |\n|---|--:|--:|")
    times: dict[str, list[float]] = {name: [] for name in commands}
    accepted = {}
    for lap in range(ROUNDS):
        for name, command in commands.items():
            if lap > 0 and command.startswith(script):
                continue
            out.unlink(missing_ok=True)
            times[name].append(run(command)[0])
            if lap == 0 and name not in ("cat", "zstd -d"):
                accepted[name] = count_accepted(out)
                if accepted[name] % copies or accepted[name] < 0.7 * len(records) * copies:
                    sys.exit(f"{name} accepted {accepted[name]}, which cannot be right")
    for name, spent in times.items():
        print(
            f"| {name} | {len(sample) * copies / 1e6 / statistics.median(spent):.0f} | {accepted.get(name, '')} |"
        )

    # A forked child starts with its parent's peak, so a small process takes the measure.
    peak = f"/usr/bin/time -f %M -o {out} {JSIFT} > /dev/null"
    for gigabytes in (1, 10):
        run(f"cat {f'{source} ' * gigabytes} | {peak}")
        print(f"Peak memory on {gigabytes} GB from a pipe: {int(out.read_text()) / 1000:.0f} MB")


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
        {"python_loop": python_loop, "duckdb_regex": duckdb_regex}[sys.argv[1]](*sys.argv[2:])
    else:
        start_up()
        for form in PATHS:
            with tempfile.TemporaryDirectory(dir=RELEASE) as scratch:
                race(form, Path(scratch))
