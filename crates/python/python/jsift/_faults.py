"""Words Pydantic's errors as the faults of a JSON Schema.

An error's location mixes the model's keys with the reply's keys and with the labels of a union's
branches. To tell them apart it is followed through the model's core schema. Only what the model
itself spells gets into a fault.
"""

from collections.abc import Iterator, Mapping
from itertools import groupby, islice
from typing import Any, NamedTuple

from ._rules import EXTRA_KEY, Rules, choices, wanted_type, with_bound

Schema = Mapping[str, Any]
Location = tuple[str | int, ...]
Path = tuple[str, ...]
Fault = tuple[Path, str]

_MOST_FAULTS = 5
_MOST_ERRORS = 2000
# Schemas that add no step to a location, and the member of each that holds the next.
_INNER = ("schema", "json_schema", "lax_schema", "arguments_schema")


class _Error(NamedTuple):
    """One of Pydantic's errors, with what is left of its location."""

    steps: Location
    kind: str
    context: Mapping[str, Any]

    def past(self, count: int) -> "_Error":
        return self._replace(steps=self.steps[count:])


class _Place(NamedTuple):
    """What a model says of one value."""

    schema: Schema
    """The schema that gives the value its structure."""
    validators: list[str]
    """The names of the functions that check it."""
    other_types: list[str]
    """`null`, if it may be that."""


class Faults:
    """Finds the faults for one model."""

    def __init__(self, core_schema: Schema, json_schema: Schema) -> None:
        self._root = core_schema
        parts = list(_parts([core_schema, json_schema]))
        self._rules = Rules(parts)
        self._definitions = {
            part["ref"]: part
            for part in parts
            if isinstance(part, dict) and isinstance(part.get("ref"), str)
        }

    def of(self, error: Any) -> list[Fault]:
        """The first few faults in a `ValidationError`."""
        details = error.errors(include_input=False, include_url=False)[:_MOST_ERRORS]
        errors = [_Error(it["loc"], it["type"], it.get("ctx", {})) for it in details]
        try:
            return list(islice(_distinct(self._within(self._root, (), errors)), _MOST_FAULTS))
        except RecursionError:
            return [((), "schema")]

    def _within(self, schema: Schema, path: Path, errors: list[_Error]) -> Iterator[Fault]:
        """The faults of the value at `path`, which `schema` describes."""
        place = self._place(schema)
        if place.schema["type"] == "union" and all(error.steps for error in errors):
            yield from self._in_union(place, path, errors)
            return
        for step, group in groupby(errors, lambda error: _step(place.schema, error)):
            if step is None:
                yield from (self._fault(place, path, error) for error in group)
            else:
                inner = [error.past(step.length) for error in group]
                yield from self._within(step.schema, path + step.path, inner)

    def _place(self, schema: Schema) -> _Place:
        validators, other_types = [], []
        while True:
            if isinstance(function := schema.get("function"), dict):
                validators.append(getattr(function["function"], "__name__", ""))
            if schema["type"] == "nullable":
                other_types = ["null"]
            inner = next((it for it in map(schema.get, _INNER) if isinstance(it, dict)), None)
            if schema["type"] == "definition-ref":
                schema = self._definitions[schema["schema_ref"]]
            elif schema["type"] == "chain":
                schema = schema["steps"][0]
            elif schema["type"] == "union" and len(schema["choices"]) == 1:
                schema = _branches(schema)[0]
            elif inner:
                schema = inner
            else:
                return _Place(schema, validators, other_types)

    def _in_union(self, union: _Place, path: Path, errors: list[_Error]) -> Iterator[Fault]:
        """The faults of the one branch that the value was meant for, or else of the union."""
        by_label = groupby(errors, lambda error: error.steps[0])
        failures = [[error.past(1) for error in group] for _, group in by_label]
        branches = _branches(union.schema)
        if len(failures) != len(branches):  # Branches that share a label cannot be told apart.
            yield path, "anyOf"
            return
        tried = list(zip(branches, failures, strict=True))
        of_its_type = [(branch, errors) for branch, errors in tried if not _lacked_type(errors)]
        meant = [(branch, errors) for branch, errors in of_its_type if self._fits(branch, errors)]
        if not of_its_type:
            types = [*map(_lacked_type, failures), *union.other_types]
            yield path, with_bound("type", list(dict.fromkeys(types)))
        elif len(meant) == 1 or len(of_its_type) == 1:
            branch, errors = (meant or of_its_type)[0]
            yield from self._within(branch, path, errors)
        else:
            yield self._missed_tag(path, of_its_type) or (path, "anyOf")

    def _tags(self, branch: Schema) -> dict[Location, list[Any]]:
        """Where the branch has a member with fixed values, and those."""
        fields = _fields(self._place(branch).schema)
        allowed = ((paths, choices(self._place(field).schema)) for paths, field in fields)
        return {path: values for paths, values in allowed if values for path in paths}

    def _fits(self, branch: Schema, errors: list[_Error]) -> bool:
        """Whether the value has the branch's tags, or else its required keys."""
        if tags := self._tags(branch):
            return not any(error.steps in tags for error in errors)
        return not any(error.kind == "missing" and len(error.steps) == 1 for error in errors)

    def _missed_tag(self, path: Path, tried: list[tuple[Schema, list[_Error]]]) -> Fault | None:
        """The fault of a tag that every branch has, and that none accepts."""
        tags = [self._tags(branch) for branch, _ in tried]
        for error in tried[0][1]:
            is_tag = all(error.steps in each for each in tags)
            if is_tag and all(any(it.steps == error.steps for it in own) for _, own in tried):
                allowed = [value for each in tags for value in each[error.steps]]
                rule = "required" if error.kind == "missing" else with_bound("enum", allowed)
                return path + tuple(map(str, error.steps)), rule
        return None

    def _fault(self, place: _Place, path: Path, error: _Error) -> Fault:
        if error.steps and error.kind not in EXTRA_KEY:
            # A validator checked something of its own, to which the model knows no way.
            error = _Error((), "value_error", {})
        if place.other_types and (lacked := _lacked_type([error])):
            return path, with_bound("type", [lacked, *place.other_types])
        if error.kind in ("union_tag_invalid", "union_tag_not_found"):
            path += _discriminator(place.schema)
        return path, self._rules.rule(error.kind, error.context, place.schema, place.validators)


def _lacked_type(errors: list[_Error]) -> str | None:
    """The type that the value itself should have had."""
    return None if errors[0].steps else wanted_type(errors[0].kind)


class _Step(NamedTuple):
    """The way from a value to one of its parts."""

    length: int
    """How much of a location it takes."""
    path: Path
    schema: Schema


_ANYTHING: Schema = {"type": "any"}


def _step(schema: Schema, error: _Error) -> _Step | None:
    """The next step of the error's location, if there is one and the model explains it."""
    if not error.steps:
        return None
    first, kind = error.steps[0], schema["type"]
    if kind == "tagged-union":
        tagged = (
            it for tag, it in schema["choices"].items() if first in (tag, str(tag), repr(tag))
        )
        return _Step(1, (), next(tagged, _ANYTHING))
    if kind == "dict":
        if error.steps[1:2] == ("[key]",):
            return _Step(2, (), {"type": "property-name"})
        return _Step(1, ("*",), schema.get("values_schema", _ANYTHING))
    if isinstance(first, int) and kind in ("list", "set", "frozenset", "generator", "deque"):
        return _Step(1, (str(first),), schema.get("items_schema", _ANYTHING))
    if isinstance(first, int) and kind == "tuple":
        items = schema["items_schema"] or [_ANYTHING]
        return _Step(1, (str(first),), items[min(first, len(items) - 1)])
    fields = _fields(schema)
    if isinstance(first, int) and first < len(fields):
        return _Step(1, (str(first),), fields[first][1])
    for paths, field in fields:
        for path in paths:
            if error.steps[: len(path)] == path:
                return _Step(len(path), tuple(map(str, path)), field)
    if "extras_schema" in schema:
        return _Step(1, ("*",), schema["extras_schema"])
    return None


def _fields(schema: Schema) -> list[tuple[list[Location], Schema]]:
    """For each field of a model, typed dict, dataclass or named tuple, its paths and its schema."""
    fields = schema.get("fields") or schema.get("arguments_schema") or {}
    named = fields.items() if isinstance(fields, dict) else ((it["name"], it) for it in fields)
    return [
        ([*_paths(field.get("validation_alias") or field.get("alias")), (name,)], field["schema"])
        for name, field in named
    ]


def _paths(alias: Any) -> list[Location]:
    """An alias is a key, a path or a list of paths."""
    if isinstance(alias, str):
        return [(alias,)]
    if not isinstance(alias, list):
        return []
    return [tuple(path) for path in alias] if isinstance(alias[0], list) else [tuple(alias)]


def _discriminator(union: Schema) -> Path:
    """Where the tag stands. Pydantic lists the field's name and then its alias."""
    paths = _paths(union.get("discriminator"))
    return tuple(map(str, paths[-1])) if paths else ()


def _branches(union: Schema) -> list[Schema]:
    return [it[0] if isinstance(it, tuple) else it for it in union["choices"]]


def _distinct(faults: Iterator[Fault]) -> Iterator[Fault]:
    seen = set()
    for fault in faults:
        if fault not in seen:
            seen.add(fault)
            yield fault


def _parts(schema: Any) -> Iterator[Any]:
    """Every value inside a schema."""
    pending, seen = [schema], set()
    while pending:
        yield (part := pending.pop())
        if isinstance(part, dict | list | tuple) and id(part) not in seen:
            seen.add(id(part))
            pending.extend(part.values() if isinstance(part, dict) else part)
