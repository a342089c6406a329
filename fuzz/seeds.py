"""Writes a fuzz target's first inputs: the decision table's replies, or records around them."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def archives(reply: str) -> Iterator[str]:
    message = {"role": "assistant", "content": reply}
    call = {"function": {"name": "search", "arguments": reply}}
    completion = {"choices": [{"message": message, "finish_reason": "stop"}], "model": "m"}
    records: list[object] = [
        {"id": 1, "reply": reply},
        {"custom_id": "a", "response": {"status_code": 200, "body": completion}, "error": None},
        {"choices": [{"message": {"tool_calls": [call, call]}}, {"text": reply}]},
        {"type": "message", "content": [{"type": "text", "text": reply}], "stop_reason": None},
        {"candidates": [{"content": {"parts": [{"text": reply}]}, "finishReason": "STOP"}]},
        {"object": "response", "output": [{"type": "message", **message}]},
        {"output": {"message": {"content": [{"text": reply}]}}, "stopReason": "end_turn"},
        {"messages": [{"role": "user", "content": "?"}, message]},
    ]
    yield from (json.dumps(record) + "\n" for record in records)
    yield json.dumps(records[:2], indent=1)
    yield 'id,reply\r\n1,"' + reply.replace('"', '""') + '"\r\n'


def main(target: str, folder: Path) -> None:
    cases = (ROOT / "snapshots" / "cases.jsonl").read_bytes().splitlines()
    replies = [json.loads(case)["reply"] for case in cases]
    seeds = [reply.encode() for reply in replies]
    if target == "records":
        seeds = [archive.encode() for reply in replies[::20] for archive in archives(reply)]
        seeds += [gzip.compress(seeds[0]), seeds[0].decode().encode("utf-16")]
    if target == "csv":
        cells = [reply.replace('"', quote) for reply in replies[::20] for quote in ('""', '\\"')]
        seeds = [f'1,"{cell}"\n2,b\r\n'.encode() for cell in cells]
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        # Every target takes its settings from the first two bytes.
        (folder / f"seed-{number}").write_bytes(bytes([number % 256, number % 5]) + seed)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
