"""The same replies in each kind of file and record that jsift reads."""

import csv
import gzip
import io
import json
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from batch import as_batch_line

Records = list[dict[str, Any]]


def lines(records: list[Any]) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def files(records: Records, copies: int) -> Iterator[tuple[str, bytes]]:
    plain = lines(records)
    array = b"[" + b",\n".join(plain.splitlines() * copies) + b"]"
    yield "JSON Lines in ASCII", "".join(json.dumps(it) + "\n" for it in records).encode() * copies
    yield "JSON array", array
    yield "records in an object", b'{"config": {"seed": 1}, "results": ' + array + b"}"
    yield "gzip", gzip.compress(plain, 3) * copies
    yield "zstd", pa.compress(plain, "zstd", asbytes=True) * copies
    rows = io.StringIO()
    csv.writer(rows).writerows(record.values() for record in records)
    yield "CSV", b"id,model,reply\r\n" + rows.getvalue().encode() * copies
    table, parquet = pa.concat_tables([pa.Table.from_pylist(records)] * copies), io.BytesIO()
    pq.write_table(table, parquet, use_dictionary=False)
    yield "Parquet", parquet.getvalue()


def completion(reply: str) -> dict[str, Any]:
    message = {"role": "assistant", "content": reply}
    return {"model": "m", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def otel(reply: str) -> dict[str, Any]:
    parts = [{"type": "text", "content": reply}]
    messages = [{"role": "assistant", "parts": parts, "finish_reason": "stop"}]
    value = {"stringValue": json.dumps(messages, ensure_ascii=False)}
    return {"name": "chat m", "attributes": [{"key": "gen_ai.output.messages", "value": value}]}


def bedrock_log(reply: str) -> dict[str, Any]:
    message = {"role": "assistant", "content": [{"text": reply}]}
    body = {"output": {"message": message}, "stopReason": "end_turn"}
    return {"requestId": "r", "modelId": "m", "output": {"outputBodyJson": body}}


def events(reply: str) -> dict[str, Any]:
    def event(delta: dict[str, str], stop: str | None) -> str:
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": stop}]}
        return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n"

    pieces = (event({"content": reply[at : at + 200]}, None) for at in range(0, len(reply), 200))
    return {"response": "".join(pieces) + event({}, "stop") + "data: [DONE]\n\n"}


# Each makes a record of a reply.
LAYOUTS: dict[str, Callable[[str], object]] = {
    "OpenAI batch": lambda reply: as_batch_line({"id": "1", "model": "m", "reply": reply}),
    "LangChain": lambda reply: {
        "content": reply,
        "response_metadata": {"finish_reason": "stop", "model_name": "m"},
        "type": "ai",
        "tool_calls": [],
    },
    "lm-eval": lambda reply: {"doc_id": 1, "doc": {"q": "?"}, "target": "1", "resps": [[reply]]},
    "Inspect": lambda reply: {"id": 1, "epoch": 1, "input": "?", "output": completion(reply)},
    "OpenTelemetry": otel,
    "Bedrock log": bedrock_log,
    "TGI": lambda reply: {"generated_text": reply, "details": {"finish_reason": "eos_token"}},
    "SGLang": lambda reply: {"text": reply, "meta_info": {"finish_reason": {"type": "stop"}}},
    "llama.cpp": lambda reply: {"content": reply, "id_slot": 0, "stop": True, "stop_type": "eos"},
    "Python's `repr`": lambda reply: {"response": repr(completion(reply))},
    "saved events": events,
}
