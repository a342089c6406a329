"""Describes a plain Pydantic model, so that a column's rows can be judged without Python.

It lists the kinds of core schema and the settings whose meaning is known. A model with anything
else, such as a validator, has no plan, and Pydantic judges each of its rows.
"""

import enum
import json
from collections.abc import Mapping
from typing import Any

Schema = Mapping[str, Any]
Plan = tuple[str, Any]

_LIMITS = ("ge", "gt", "le", "lt")
_LENGTHS = ("min_length", "max_length")
_ALWAYS = ("type", "ref", "metadata")
_SETTINGS = {
    "bool": (),
    "int": _LIMITS,
    "float": _LIMITS,
    "str": (*_LENGTHS, "pattern"),
    "date": (),
    "datetime": ("microseconds_precision",),
    "enum": ("cls", "members", "sub_type"),
    "literal": ("expected",),
    "nullable": ("schema",),
    "list": (*_LENGTHS, "items_schema"),
    "model": ("cls", "generic_origin", "schema", "config", "frozen", "root_model"),
    "model-fields": ("fields", "model_name", "from_attributes"),
    "model-field": ("schema", "validation_alias", "serialization_alias", "frozen"),
    "default": ("schema", "default", "default_factory", "copy_default"),
    "definitions": ("schema", "definitions"),
    "definition-ref": ("schema_ref",),
}
# These mean nothing while they are false or empty.
_OFF = ("custom_init", "computed_fields", "default_factory_takes_data", "strict")
_CONFIG = (
    "title",
    "extra_fields_behavior",
    "populate_by_name",
    "validate_by_name",
    "validate_by_alias",
    "serialize_by_alias",
    "from_attributes",
    "hide_input_in_errors",
)
# A recursive model passes the first, and one that repeats its parts very often the second.
_DEEPEST = 40
_MOST_PARTS = 10_000
_LARGEST_LIMIT = 2**53


class _NotPlain(Exception):
    pass


def plan_of(core_schema: Schema) -> Plan | None:
    try:
        return _Planner().plan(core_schema, {}, 0)
    except _NotPlain:
        return None


def _require(condition: object) -> None:
    if not condition:
        raise _NotPlain


def _known_kind(schema: Schema) -> str:
    kind: str = schema["type"]
    _require(kind in _SETTINGS)
    for name, value in schema.items():
        _require(name in _ALWAYS or name in _SETTINGS[kind] or (name in _OFF and not value))
    return kind


class _Planner:
    def __init__(self) -> None:
        self._definitions: dict[str, Schema] = {}
        self._parts = 0

    def plan(self, schema: Schema, config: Schema, depth: int) -> Plan:
        self._parts += 1
        _require(depth < _DEEPEST and self._parts < _MOST_PARTS)
        depth += 1
        match kind := _known_kind(schema):
            case "definitions":
                self._definitions |= {it["ref"]: it for it in schema["definitions"]}
                return self.plan(schema["schema"], config, depth)
            case "definition-ref":
                _require(schema["schema_ref"] in self._definitions)
                return self.plan(self._definitions[schema["schema_ref"]], config, depth)
            case "model":
                config = schema.get("config", {})
                _require(all(name in _CONFIG for name in config))
                return self.plan(schema["schema"], config, depth)
            case "model-fields":
                extra = config.get("extra_fields_behavior", "ignore")
                _require(extra in ("ignore", "forbid"))
                fields = [
                    self._field(name, it, config, depth) for name, it in schema["fields"].items()
                ]
                keys = [key for _, keys, _, _ in fields for key in keys]
                _require(len(keys) == len(set(keys)))
                return "object", (fields, extra == "forbid")
            case "nullable":
                return kind, self.plan(schema["schema"], config, depth)
            case "list":
                _require("items_schema" in schema)
                return kind, (self.plan(schema["items_schema"], config, depth), _lengths(schema))
            case "str":
                _require(type(schema.get("pattern", "")) is str)
                return kind, (_lengths(schema), schema.get("pattern"))
            case "int" | "float":
                return kind, _limits(schema)
            case "enum":
                return _choice([member.value for member in schema["members"]])
            case "literal":
                return _choice(schema["expected"])
            case "bool" | "date" | "datetime":
                return kind, None
        raise _NotPlain

    def _field(
        self, name: str, field: Schema, config: Schema, depth: int
    ) -> tuple[str, list[str], str | None, Plan]:
        """Its name in a dump, the keys that fill it, its default as JSON, and its plan."""
        _known_kind(field)
        schema, default = field["schema"], None
        if _known_kind(schema) == "default":
            schema, default = schema["schema"], _default(schema)
        keys = _alias_keys(field.get("validation_alias", name))
        _require(config.get("validate_by_alias", True))
        if config.get("validate_by_name", config.get("populate_by_name")) and name not in keys:
            keys.append(name)
        dumped = (
            field.get("serialization_alias", name) if config.get("serialize_by_alias") else name
        )
        return dumped, keys, default, self.plan(schema, config, depth)


def _alias_keys(alias: Any) -> list[str]:
    if isinstance(alias, str):
        return [alias]
    paths = alias if isinstance(alias[0], list) else [alias]
    _require(all(len(path) == 1 and isinstance(path[0], str) for path in paths))
    return [path[0] for path in paths]


def _default(schema: Schema) -> str:
    if "default_factory" in schema:
        _require(schema["default_factory"] is list)
        return "[]"
    _require("default" in schema)
    value = schema["default"]
    value = value.value if isinstance(value, enum.Enum) else value
    _require(value is None or type(value) in (bool, int, float, str) or _is_empty_list(value))
    return json.dumps(value)


def _is_empty_list(value: object) -> bool:
    return type(value) is list and not value


def _lengths(schema: Schema) -> tuple[int, int]:
    least, most = schema.get("min_length", 0), schema.get("max_length", _LARGEST_LIMIT)
    _require(all(type(it) is int and 0 <= it <= _LARGEST_LIMIT for it in (least, most)))
    return least, most


def _limits(schema: Schema) -> list[float]:
    """`ge`, `gt`, `le` and `lt`, as floats that are exactly the limits."""
    given = [schema[name] for name in _LIMITS if name in schema]
    _require(all(type(it) in (int, float) and abs(it) < _LARGEST_LIMIT for it in given))
    return [float(schema.get(name, "-inf" if name[0] == "g" else "inf")) for name in _LIMITS]


def _choice(values: list[Any]) -> Plan:
    if all(type(value) is str for value in values):
        return "strings", values
    _require(all(type(value) is int for value in values))
    return "integers", [str(value) for value in values]
