"""Takes a policy's shape from a Pydantic model, and makes instances of it."""

import json
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from ._faults import Fault, Faults

_MOST_KEYS = 64


class Model:
    """A Pydantic model, or any type that Pydantic can validate, such as `list[Idea]`."""

    def __init__(self, model: Any) -> None:
        import pydantic

        self._model = model
        self._adapter = pydantic.TypeAdapter(model)
        self._schema = self._adapter.json_schema()
        self._invalid = pydantic.ValidationError
        self._synonyms = [names for names, _ in _model_fields(model) if len(names) > 1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._model,)

    def fields(self, is_part: bool) -> dict[str, Any]:
        """The fields of a policy file. A model for a part of the answer says nothing of its shape."""
        # A default or an example may be infinite, which JSON cannot say.
        finite = json.loads(json.dumps(self._schema), parse_constant=lambda _: None)
        properties = finite.get("properties", {})
        for names in self._synonyms:
            if main := next((name for name in names if name in properties), None):
                properties.update({name: properties[main] for name in names})
        return {"types": json.dumps(finite), **({} if is_part else self._shape())}

    def field_keys(self) -> list[str]:
        """Every top-level key that fills a field."""
        if members := _union_members(self._model):
            return [key for member in members for key in Model(member).field_keys()]
        return [name for names, _ in self._object_fields() for name in names]

    def validate(self, answer: str) -> tuple[Any, list[Fault]]:
        """The instance, or else at least one fault."""
        try:
            instance = self._adapter.validate_json(answer)
        except self._invalid as error:
            return None, self._faults.of(error) or [((), "schema")]
        clashes = self._clashes(answer) if self._synonyms else []
        return (None if clashes else instance), clashes

    def _clashes(self, answer: str) -> list[Fault]:
        """Fields that are given under two names with different values. Pydantic would drop one."""
        members = json.loads(answer)
        if not isinstance(members, dict):
            return []
        given = ([name for name in names if name in members] for names in self._synonyms)
        return [
            ((names[0],), "one value under all its names")
            for names in given
            if any(members[name] != members[names[0]] for name in names)
        ]

    @cached_property
    def columns(self) -> object:
        """What `decide_many` and `extract_many` need to know of it."""
        from ._columns import ModelColumns

        return ModelColumns(self._adapter)

    @cached_property
    def _faults(self) -> Faults:
        return Faults(self._adapter.core_schema, self._schema)

    def _shape(self) -> dict[str, Any]:
        """The type and the required keys. Their types are left to Pydantic, which may coerce."""
        if members := _union_members(self._model):
            return _either([Model(member)._shape() for member in members])
        schema, fields = self._root(), self._object_fields()
        if schema.get("type") not in ("object", "array"):
            return {}
        required = [names for names, is_required in fields if is_required]
        keys = [f"{names[0]}:any" for names in required if len(names) == 1][:_MOST_KEYS]
        # With no key certain, any stray object would pass as an instance of defaults.
        some = {
            f"{name}:any": 0 for names in required or [it[0] for it in fields] for name in names
        }
        any_keys = [] if keys else list(some)[:_MOST_KEYS]
        return {"type": schema["type"], "keys": keys, "any_keys": any_keys}

    def _object_fields(self) -> list[tuple[list[str], bool]]:
        schema = self._root()
        return _model_fields(self._model) or [
            ([key], key in schema.get("required", ()))
            for key in {**dict.fromkeys(schema.get("required", ())), **schema.get("properties", {})}
        ]

    def _root(self) -> Any:
        if "$ref" in self._schema:
            return self._schema["$defs"][self._schema["$ref"].rpartition("/")[2]]
        return self._schema


def _union_members(model: Any) -> list[Any]:
    if get_origin(model) is Annotated:
        return _union_members(get_args(model)[0])
    is_union = get_origin(model) in (Union, UnionType)
    return [member for member in get_args(model) if member is not NoneType] if is_union else []


def _either(shapes: list[dict[str, Any]]) -> dict[str, Any]:
    """A shape that every value with one of these shapes has."""
    if len(shapes) == 1:
        return shapes[0]
    if len({shape.get("type") for shape in shapes}) > 1 or not shapes[0]:
        return {}
    keys = [shape["keys"] or shape["any_keys"] for shape in shapes]
    some = list(dict.fromkeys(key for each in keys for key in each))
    is_known = all(keys) and len(some) <= _MOST_KEYS
    return {"type": shapes[0]["type"], "keys": [], "any_keys": some if is_known else []}


def _model_fields(model: Any) -> list[tuple[list[str], bool]]:
    """For each field, the keys that may fill it and whether it is required. A schema has one key."""
    if getattr(model, "__pydantic_root_model__", True):
        return []
    config, fields = model.model_config, []
    by_name = config.get("populate_by_name") or config.get("validate_by_name")
    for name, field in model.model_fields.items():
        alias = field.validation_alias if config.get("validate_by_alias", True) else None
        aliases = getattr(alias, "choices", [alias] if alias else [])
        names = [it if isinstance(it, str) else it.path[0] for it in aliases]
        names += [name] if by_name or not names else []
        fields.append((list(dict.fromkeys(names)), field.is_required()))
    return fields
