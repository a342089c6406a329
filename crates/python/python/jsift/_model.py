"""Takes a policy's shape from a Pydantic model, and makes instances of it."""

import json
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from ._rejected import Grounds, Rejected

_MOST_KEYS = 64


class Model:
    """A Pydantic model, or any type that Pydantic can validate, such as `list[Idea]`."""

    def __init__(self, model: Any) -> None:
        import pydantic

        self._model = model
        self._adapter = pydantic.TypeAdapter(model)
        self._schema = self._adapter.json_schema()

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._model,)

    def shape(self) -> dict[str, Any]:
        """The type and the required keys. Their types are left to Pydantic, which may coerce."""
        if members := _union_members(self._model):
            return _either([Model(member).shape() for member in members])
        schema = self._schema
        if "$ref" in schema:
            schema = schema["$defs"][schema["$ref"].rpartition("/")[2]]
        if schema.get("type") not in ("object", "array"):
            return {}
        fields = _model_fields(self._model) or [
            ([key], key in schema.get("required", ()))
            for key in {**dict.fromkeys(schema.get("required", ())), **schema.get("properties", {})}
        ]
        required = [names for names, is_required in fields if is_required]
        keys = [f"{names[0]}:any" for names in required if len(names) == 1][:_MOST_KEYS]
        # With no key certain, any stray object would pass as an instance of defaults.
        some = {
            f"{name}:any": 0 for names in required or [it[0] for it in fields] for name in names
        }
        any_keys = [] if keys else list(some)[:_MOST_KEYS]
        return {"type": schema["type"], "keys": keys, "any_keys": any_keys}

    def validate(self, answer: str) -> Any:
        import pydantic

        try:
            return self._adapter.validate_json(answer)
        except pydantic.ValidationError as error:
            first = error.errors(include_input=False)[0]
        # Raised out here, so that Pydantic's error, which quotes the reply, is not its context.
        names = json.dumps(self._schema)
        steps = (
            s if isinstance(s, int) or f"{json.dumps(s)}:" in names else "*" for s in first["loc"]
        )
        path, rule = "".join(f"/{step}" for step in steps), first["type"]
        message = f"invalid: the answer does not fit the model (`{rule}` at `{path or '/'}`)"
        feedback = (
            f"The value at {path or '/'} broke the rule `{rule}`. "
            "Reply with exactly one corrected JSON value."
        )
        raise Rejected(Grounds("invalid", message, feedback, path=path, rule=rule))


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
