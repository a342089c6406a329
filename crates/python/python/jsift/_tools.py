"""Turns the keyword `tools` into the fields of a policy file."""

import json
import os
from collections.abc import Mapping
from inspect import isroutine
from typing import Any

_WANTED = "`tools` takes names, or definitions as OpenAI, Anthropic, Gemini or MCP list them"


def tool_fields(tools: Any) -> dict[str, Any] | list[str]:
    """The field that gives the definitions; or, if there are only names, those."""
    if isinstance(tools, os.PathLike):
        return {"tools_file": tools}
    if isinstance(tools, str) and _is_json(tools):
        return {"tools": tools.lstrip("\ufeff")}
    if isinstance(tools, str) and tools.endswith(".json"):
        return {"tools_file": tools}
    listed = _listed(_plain(tools))
    if not all(isinstance(tool, str) for tool in listed):
        return {"tools": json.dumps(listed, default=_dump)}
    if any(_is_json(name) for name in listed):
        raise ValueError(f"{_WANTED}; JSON text must be the whole list, and not an item of it")
    return listed


def _is_json(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith(("[", "{"))


def _listed(tools: Any) -> list[Any]:
    if isinstance(tools, str):
        return [tools]
    if not isinstance(tools, Mapping):
        return list(tools)
    # A table of functions by name has nothing more to check.
    if all(isroutine(function) for function in tools.values()):
        return list(tools)
    if isinstance(tools.get("tools"), list | tuple):
        return list(tools["tools"])
    if "functionDeclarations" in tools or "function_declarations" in tools:
        return [tools]
    if isinstance(tools.get("name"), str) or isinstance(tools.get("type"), str):
        return [tools]
    # Its values may hold schemas, which would seem to be checked and would not be.
    raise TypeError(f"{_WANTED}; of a dict by name, pass `list(tools)` or `list(tools.values())`")


def _plain(value: Any) -> Any:
    """An SDK's Pydantic object as it is sent. Anything else stays as it is."""
    if isinstance(value, type) or not hasattr(value, "model_dump"):
        return value
    try:
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    except ValueError as error:
        raise _refusal(value) from error


def _dump(value: object) -> object:
    """What `json` cannot write by itself."""
    plain = dict(value) if isinstance(value, Mapping) else _plain(value)
    if plain is value:
        raise _refusal(value)
    return plain


def _refusal(value: object) -> TypeError:
    return TypeError(f"{_WANTED}, and no object of type `{type(value).__name__}`")
