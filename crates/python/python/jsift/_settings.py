"""Turns keyword arguments into the fields of a policy file."""

import json
import os
from collections.abc import Mapping
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from ._model import Model

_LISTS = ("keys", "any_keys", "optional_keys", "wrappers", "droppable", "reference_paths")
_FUNCTION = (FunctionType, MethodType, BuiltinFunctionType)


def prepare(
    policy: object, settings: Mapping[str, Any] | None
) -> tuple[object, dict[str, Any], Model | None]:
    """What to start from, the fields to lay over it, and the model if there is one."""
    fields = {name: value for name, value in (settings or {}).items() if value is not None}
    if policy is not None and "preset" in fields:
        raise TypeError("give a policy or a preset, not both")
    base = fields.pop("preset", "unique") if policy is None else policy
    for name in _LISTS:
        if name in fields:
            fields[name] = [fields[name]] if isinstance(fields[name], str) else list(fields[name])
    if "tools" in fields:
        fields["allow"] = {**fields.get("allow", {}), "/tool": _tool_names(fields.pop("tools"))}
    if "reference_paths" in fields:
        fields["references"] = fields.pop("reference_paths")
    if isinstance(fields.get("schema"), os.PathLike):
        fields["schema_file"] = fields.pop("schema")
    elif not isinstance(fields.get("schema", ""), str):
        fields["schema"] = json.dumps(fields["schema"])
    model = Model(fields.pop("model")) if "model" in fields else None
    # With `select` the model describes a part of the answer, and not its shape.
    shape = model.shape() if model and "select" not in fields else {}
    return base, {**shape, **fields}, model


def _tool_names(tools: Any) -> list[str]:
    """Refuses definitions, whose schemas would seem to be checked and would not be."""
    advice = "`tools` takes only names; to check the arguments too, give a `schema` for the call"
    # A table of functions by name has nothing more to check.
    if isinstance(tools, Mapping) and not all(isinstance(it, _FUNCTION) for it in tools.values()):
        raise TypeError(f"{advice}, or else pass `list(tools)`")
    names: list[Any] = [tools] if isinstance(tools, str | os.PathLike) else list(tools)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(advice)
    if any(name.lstrip().startswith(("[", "{")) for name in names):
        raise ValueError(advice)
    return names


def snapshot(settings: dict[str, Any] | None) -> object:
    """A copy of the keyword arguments to know them again by."""
    # Only nested numbers need `_Exactly`, which would slow the usual `repair=True`.
    return settings and {
        name: value if isinstance(value, int) else _copy(value) for name, value in settings.items()
    }


def _copy(value: object) -> object:
    """Containers are copied, so that a later change shows. All else equals only what it is now."""
    if isinstance(value, dict):
        return {name: _copy(item) for name, item in value.items()}
    if isinstance(value, list | tuple | set):
        return type(value)(_copy(item) for item in value)
    if isinstance(value, int | float):
        return _Exactly(value)
    return value if isinstance(value, str | type | None) else object()


class _Exactly:
    """To Python `True` equals `1`. To a schema it does not."""

    def __init__(self, number: float) -> None:
        self._number = number

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self._number) and other == self._number

    def __hash__(self) -> int:
        return hash(self._number)
