"""Which policies read each family of slow replies, and in which ways."""

from typing import Any, NamedTuple

import jsift
import slow_replies as replies

TOOLS = [
    {
        "name": "t",
        "input_schema": {"properties": {"a": {"type": "string"}, "b": {"type": "array"}}},
    }
]


def list_of(items: object) -> dict[str, Any]:
    return {"type": "array", "items": items}


def pet(kind: str) -> dict[str, Any]:
    members = {"kind": {"const": kind}, "age": {"type": "integer"}}
    return {"type": "object", "properties": members, "required": ["kind"]}


TREE = {"$ref": "#/$defs/tree"}
SCHEMA = {
    "type": "object",
    "properties": {
        "unique": {"type": "array", "uniqueItems": True},
        "closed": {
            "allOf": [{"properties": {"a": {}}}],
            "patternProperties": {"^x": {"type": "integer"}},
            "unevaluatedProperties": False,
        },
        "numbers": list_of({"type": "number", "multipleOf": 0.7, "minimum": 0.1}),
        "text": {"type": "string", "pattern": "^(a+)+$"},
        "colours": list_of({"enum": ["red", "blue"]}),
        "tree": TREE,
        "pets": list_of({"oneOf": [pet("cat"), pet("dog")]}),
    },
    "$defs": {"tree": {"anyOf": [{"type": "integer"}, list_of(TREE)]}},
}


class Family(NamedTuple):
    patterns: list[str]
    # The first is also given to the command and to Python.
    policies: list[jsift.Policy]
    ways: list[str]


def keyed(**settings: Any) -> jsift.Policy:
    return jsift.Policy(keys=["a"], **settings)


def families() -> dict[str, Family]:
    presets = ["unique", "tool-call", "fenced-plan", "raw-decode", "brace-slice", "first-fence"]
    general = [keyed(repeats="accept", repair=True), *map(jsift.Policy, [*presets, "last"])]
    callers = [jsift.Policy(tools=TOOLS, repair=True, coerce=True), jsift.Policy("tool-call")]
    tags = [["<plan>", "</plan>"]]
    tagged = [
        keyed(within="answer", reasoning_tags=tags),
        keyed(within="answer"),
        keyed(reasoning_tags=tags, repair=True),
    ]
    renamed = {"wrappers": "result", "aliases": {"a": ["b"]}}
    wrapped = [keyed(**renamed), keyed(**renamed, normalize=True), keyed(**renamed, select="/a/0")]
    listed = [jsift.Policy(keys=["a:array"]), keyed(repair=True, reasoning="tagged")]
    whole, streamed = ["decide", "candidates"], ["decide", "partial_events", "record"]

    def with_quoted(units: list[str]) -> list[str]:
        """Each run is also put inside a string, which is as far as most would otherwise get."""
        return [frame % unit for unit in units for frame in ("«%s»", '{"a":"«%s»"}')]

    return {
        **{name: Family(with_quoted(it), general, streamed) for name, it in replies.RUNS.items()},
        "keys": Family(replies.KEYS, general, streamed),
        **{
            name: Family(it, callers, ["turn", "stream_turn", "decide", "stream"])
            for name, it in replies.CALLS.items()
        },
        "your own tags": Family(replies.TAGS, tagged, [*whole, "stream", "explain"]),
        "wrappers and aliases": Family(replies.WRAPPERS, wrapped, [*whole, "partial_events"]),
        "schemas": Family(replies.SCHEMAS, [keyed(schema=SCHEMA)], ["decide", "column"]),
        "coercion": Family(
            replies.COERCIONS,
            [keyed(schema=SCHEMA, coerce=True, repair=True)],
            ["decide", "column"],
        ),
        "repairs": Family(replies.REPAIRS, [keyed(repair=True)], [*streamed, "explain"]),
        "partial answers": Family(replies.PARTS, listed, [*streamed, "partial"]),
    }
