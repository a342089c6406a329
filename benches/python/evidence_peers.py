"""The peers' verdicts, and their scores beside jsift's by way of `jsift compare`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import json_repair
from corpus import RELEASE
from instructor.utils import extract_json_from_codeblock
from langchain_core.output_parsers import JsonOutputParser

JSIFT = os.path.abspath(os.environ.get("JSIFT", RELEASE / "jsift"))
LLM_JSON = os.environ.get("LLM_JSON", str(RELEASE / "llm_json"))

STRICT, REPAIR = "unique", "unique+repair"
BASELINES = ["raw-decode", "brace-slice", "first-fence", "first", "last"]
PARSERS: dict[str, Callable[[str], Any]] = {
    "json_repair": json_repair.loads,
    "LangChain": JsonOutputParser().parse,
    "Instructor": lambda reply: json.loads(extract_json_from_codeblock(reply)),
}
PEERS = [*PARSERS, "llm_json"]
COLUMNS = [STRICT, REPAIR, *PEERS, *BASELINES]
TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}

Record = dict[str, Any]


@dataclass(frozen=True)
class Shape:
    keys: tuple[str, ...] = ()
    kind: str = "any"

    def flags(self) -> list[str]:
        return [f"--key={key}" for key in self.keys] or [f"--type={self.kind}"]

    def fits(self, value: Any) -> bool:
        if not self.keys:
            return type(value) in TYPES.get(self.kind, (dict, list))
        for key in self.keys:
            name, kind = key.rsplit(":", 1) if ":" in key else (key, "any")
            if not isinstance(value, dict) or name not in value:
                return False
            if kind != "any" and type(value[name]) not in TYPES[kind]:
                return False
        return True


def parse(peer: str, reply: str) -> Any:
    """A Python peer's value, or None. JSON cannot carry NaN or Infinity, so they become strings."""
    try:
        return json.loads(json.dumps(PARSERS[peer](reply)), parse_constant=str)
    except Exception:  # noqa: BLE001 - whatever a peer raises is its rejection
        return None


def by_llm_json(replies: list[str]) -> list[Any]:
    values: list[Any] = []
    while rest := replies[len(values) :]:
        lines = "".join(json.dumps(reply) + "\n" for reply in rest).encode()
        done = subprocess.run([LLM_JSON], input=lines, capture_output=True, check=False)
        values += [json.loads(line).get("value") for line in done.stdout.splitlines()]
        if b"overflowed its stack" in done.stderr:
            values.append(None)
        else:
            done.check_returncode()
    return values


def peer_values(replies: list[str]) -> dict[str, list[Any]]:
    with ProcessPoolExecutor() as pool:
        values = {p: list(pool.map(partial(parse, p), replies, chunksize=20)) for p in PARSERS}
    return values | {"llm_json": by_llm_json(replies)}


@dataclass
class Scores:
    """`jsift compare --json`, and the columns' verdicts wherever any two differ."""

    report: Record
    disagreements: list[dict[str, Record]]

    def accepted(self, column: str) -> int:
        return int(self.report["policies"][COLUMNS.index(column)]["accepted"])

    def count(self, column: str, outcome: str) -> int:
        return int(self.report["policies"][COLUMNS.index(column)]["truth"][outcome]["count"])


def write_lines(path: Path, records: list[Record]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def compare(records: list[Record], shape: Shape) -> Scores:
    """Scores every column on records of `id`, `reply` and, if it is known, `truth`."""
    command = [JSIFT, "compare", "replies.jsonl", "--json", *shape.flags()]
    command += [f"--policy={policy}" for policy in (STRICT, REPAIR, *BASELINES)]
    command += ["--disagreements=differ.jsonl"]
    if "truth" in records[0]:
        command.append("--truth=truth")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_lines(folder / "replies.jsonl", records)
        for peer, values in peer_values([record["reply"] for record in records]).items():
            verdicts = [
                {"id": record["id"], "status": "accept", "value": value}
                if shape.fits(value)
                else {"id": record["id"], "status": "reject"}
                for record, value in zip(records, values, strict=True)
            ]
            write_lines(folder / f"{peer}.jsonl", verdicts)
            command.append(f"--against={peer}.jsonl")
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
        differ = [json.loads(line) for line in (folder / "differ.jsonl").read_bytes().splitlines()]
    report = json.loads(done.stdout)
    report["policies"].sort(key=lambda policy: COLUMNS.index(policy["name"]))
    return Scores(report, [{v["name"]: v for v in line["verdicts"]} for line in differ])
