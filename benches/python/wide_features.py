"""The features that read one reply: for each, a policy, a way to read, and a reply that needs it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jsift
import pydantic
from wide_replies import TYPES, Case


@dataclass
class Feature:
    # A row of the summary, and one of the full table.
    group: str
    name: str
    policy: jsift.Policy
    way: str = "decide"
    reply: Callable[[Case], str] = lambda case: case.reply
    result: Callable[[Case], Any] = lambda case: case.call


def model_of(kind: str) -> type[pydantic.BaseModel]:
    args = pydantic.create_model("Args", x=(TYPES[kind][0], ...))
    return pydantic.create_model("Call", tool=(str, ...), args=(args, ...))


def sloppy(case: Case) -> str:
    """With a trailing comma, and with its strings' line breaks written raw."""
    raw_breaks = "\\\\".join(part.replace("\\n", "\n") for part in case.answer.split("\\\\"))
    return case.around(raw_breaks[:-1] + ",}")


def mistyped(case: Case) -> str:
    """With a number for the tool's name, and its numbers or else a whole list in quotes."""
    argument = case.argument
    if isinstance(case.value, str):
        pass
    elif "qty" in argument:
        argument = re.sub(r'("qty": ?)(\d+)', r'\1"\2"', argument)
    elif "[" not in argument[1:]:
        argument = re.sub(r"-?\d[\d.e-]*", r'"\g<0>"', argument)
    return case.around(f'{{"tool":7,"args":{{"x":{argument}}}}}')


def raw(case: Case) -> str:
    return case.value if isinstance(case.value, str) else case.argument


def gemma(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{gemma(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(gemma, value)) + "]"
    return f'<|"|>{value}<|"|>' if isinstance(value, str) else json.dumps(value)


def hermes(case: Case) -> str:
    return f'<tool_call>\n{{"name": "a", "arguments": {case.args}}}\n</tool_call>'


def qwen(case: Case) -> str:
    call = f"<function=a>\n<parameter=x>\n{raw(case)}\n</parameter>\n</function>"
    return f"<tool_call>\n{call}\n</tool_call>"


def after_prose(call: Callable[[Case], str]) -> Callable[[Case], str]:
    return lambda case: f"{case.prose}\n{call(case)}"


FORMATS: dict[str, Callable[[Case], str]] = {
    "JSON in tags": hermes,
    "JSON after a marker": lambda case: f"[TOOL_CALLS]a[ARGS]{case.args}",
    "raw text in tags": qwen,
    "Python's literals": lambda case: f"<|python_start|>[a(x={case.value!r})]<|python_end|>",
    "Gemma's literals": lambda case: f"<|tool_call>call:a{{x:{gemma(case.value)}}}<tool_call|>",
}


def final_text(case: Case) -> str:
    return f"It is {case.prose}{raw(case)}, I think."


def twice(case: Case) -> list[Any]:
    return [case.call, case.call]


def features(kind: str) -> list[Feature]:
    def keyed(**settings: Any) -> jsift.Policy:
        return jsift.Policy(keys=["tool"], **settings)

    schema = model_of(kind).model_json_schema()
    args = schema["$defs"]["Args"] | {"$defs": schema["$defs"]}
    plain, tools = keyed(), jsift.Policy(tools=[{"name": "a", "input_schema": args}])
    return [
        Feature("deciding", "`unique`", plain),
        Feature("deciding", "`first`", jsift.Policy("first", keys=["tool"])),
        Feature("deciding", "repair, none needed", keyed(repair=True)),
        Feature(
            "deciding",
            "all answers",
            plain,
            "candidates",
            lambda case: f"{case.reply}\n\n{case.around(case.answer)}",
            twice,
        ),
        Feature("repair", "repair", keyed(repair=True), reply=sloppy),
        Feature(
            "parts and tags", "`select`", keyed(select="/args"), result=lambda c: {"x": c.value}
        ),
        Feature(
            "parts and tags",
            "`wrappers`",
            keyed(wrappers="result"),
            reply=lambda case: case.around(f'{{"result":{case.answer}}}'),
            result=lambda case: {"result": case.call},
        ),
        Feature(
            "parts and tags",
            "`within`",
            keyed(within="answer"),
            reply=lambda case: f"{case.prose}<answer>{case.answer}</answer>",
        ),
        Feature(
            "parts and tags",
            "`reasoning_tags`",
            keyed(reasoning_tags=[["<plan>", "</plan>"]]),
            reply=lambda case: f"<plan>{case.prose}</plan>{case.answer}",
        ),
        Feature("checks", "`allow`", keyed(allow={"/tool": ["a"]})),
        Feature("checks", "`schema`", keyed(schema=schema)),
        Feature(
            "coercion",
            "`coerce`",
            keyed(schema=schema, coerce=True),
            reply=mistyped,
            result=lambda case: case.call | {"tool": "7"},
        ),
        Feature("typed answers", "`extract`", keyed(schema=schema), TYPES[kind][1]),
        Feature("tool calls", "bare JSON, no tools", jsift.Policy("tool-call")),
        *(
            Feature("tool calls", name, tools, reply=after_prose(it))
            for name, it in FORMATS.items()
        ),
        Feature("turns", "two calls", tools, "turn", after_prose(lambda c: hermes(c) * 2), twice),
        Feature("turns", "a final answer", tools, "turn", final_text, final_text),
        Feature("streams", "a stream", plain, "stream"),
        *(
            Feature(
                "streamed calls", name, tools, "stream_turn", after_prose(it), lambda c: [c.call]
            )
            for name, it in [("streamed JSON in tags", hermes), ("streamed raw text", qwen)]
        ),
        Feature("partial answers", "partial events", plain, "partial_events"),
        Feature("partial answers", "`partial`", plain, "partial"),
        Feature("`explain`", "`explain`", plain, "explain"),
    ]
