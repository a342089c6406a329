"""Turns keyword arguments into the fields of a policy file."""

import json
import os
from collections.abc import Mapping
from typing import Any

from ._model import Model
from ._tools import tool_fields

_LISTS = ("keys", "any_keys", "optional_keys", "wrappers", "droppable", "reference_paths")


def prepare(
    policy: object, settings: Mapping[str, Any] | None
) -> tuple[object, dict[str, Any], Model | None]:
    """What to start from, the fields to lay over it, and the model if there is one."""
    fields = {name: value for name, value in (settings or {}).items() if value is not None}
    if policy is not None and "preset" in fields:
        raise TypeError("give a policy or a preset, not both")
    for name in _LISTS:
        if name in fields:
            fields[name] = [fields[name]] if isinstance(fields[name], str) else list(fields[name])
    if "tools" in fields:
        tools = tool_fields(fields.pop("tools"))
        if isinstance(tools, list):
            fields["allow"] = {**fields.get("allow", {}), "/tool": tools}
        else:
            fields.update(tools)
    usual = "tool-call" if "tools" in fields or "tools_file" in fields else "unique"
    base = fields.pop("preset", usual) if policy is None else policy
    if "reference_paths" in fields:
        fields["references"] = fields.pop("reference_paths")
    if isinstance(fields.get("schema"), os.PathLike):
        fields["schema_file"] = fields.pop("schema")
    for name in ("schema", "types"):
        if not isinstance(fields.get(name, ""), str):
            fields[name] = json.dumps(fields[name])
    model = Model(fields.pop("model")) if "model" in fields else None
    return base, fields, model
