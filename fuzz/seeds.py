"""Writes a fuzz target's first inputs: the decision table's replies, records around them, or calls."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NATIVE_CALLS = ROOT.parent / "shared" / "cases" / "native.jsonl"

# The formats that no model of the native cases writes.
OTHER_CALLS = [
    'Thought: Look it up.\nAction: get_weather\nAction Input: {"city": "Oslo"}\nObservation:',
    "Thought: I know it.\nFinal Answer: It is sunny.",
    '[get_weather(city="Oslo", days=2, metric=True), purge_logs()]',
    "write_file(path='a\\n', content=None, tags=('x', '''y'''), owner={'uid': -7})",
    '<invoke name="get_weather">\n<parameter name="city">Oslo</parameter>\n</invoke>',
    '{"tool_calls": [{"id": "1", "function": {"name": "purge_logs", "arguments": "{}"}}]}',
    '```json\n{"action": "get_weather", "action_input": {"city": "Oslo", "days": 8}}\n```',
    '<tool_call>{"tool_name": "purge_logs", "parameters": null}</tool_call>',
]


def replies_in(cases: Path) -> list[str]:
    return [json.loads(case)["reply"] for case in cases.read_bytes().splitlines()]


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
    replies = replies_in(ROOT / "snapshots" / "cases.jsonl")
    if target == "calls":
        replies = replies_in(NATIVE_CALLS) + replies_in(ROOT / "snapshots" / "calls.jsonl")
        replies += OTHER_CALLS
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
