"""Writes a provider's response as the JSON that its server sent, or near enough."""

import dataclasses
import json
from collections.abc import Mapping
from enum import Enum
from typing import Any, ClassVar, Protocol, TypeAlias


class _Dumps(Protocol):
    def model_dump(self) -> Any: ...


class _HasDict(Protocol):
    def to_dict(self) -> Any: ...


class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]


Reply: TypeAlias = str | bytes | Mapping[str, Any] | _Dumps | _HasDict | _Dataclass
"""A reply's text, or a provider's response that holds it."""


# Most of a response is of exactly these types, which spares it the slower tests.
_SCALARS = frozenset({str, int, float, bool, type(None)})
_SEQUENCES = (list, tuple)
_encode = json.JSONEncoder(check_circular=False).encode


def to_json(response: object) -> str:
    """The JSON of a dict, an SDK's object or a LangChain message."""
    members = _members(response)
    if members is None:
        kind = type(response).__name__
        raise TypeError(f"a reply must be str, bytes or a provider's response, not {kind}")
    try:
        return _encode(_plain(members))
    except RecursionError:
        return "null"  # It holds itself, or is too deep to be read.


def _members(value: Any) -> Mapping[Any, Any] | None:
    if type(value) is dict or isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if hasattr(value, "model_dump"):
        # An SDK builds its objects from whatever the server sent, so types may be off.
        dumped = value.model_dump(warnings=False)
    elif dataclasses.is_dataclass(value):
        dumped = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    else:
        dumped = value.to_dict() if hasattr(value, "to_dict") else None
    return dumped if isinstance(dumped, Mapping) else None


def _plain(value: Any) -> Any:
    if type(value) is dict:
        return {str(k): v if type(v) in _SCALARS else _plain(v) for k, v in value.items()}
    if isinstance(value, _SEQUENCES):
        return [item if type(item) in _SCALARS else _plain(item) for item in value]
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if value is None or isinstance(value, str | int | float):
        return value
    members = _members(value)
    return str(value) if members is None else _plain(dict(members))
