"""Takes a policy's shape from a Pydantic model, and makes instances of it."""

import json
from typing import Any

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
        schema = self._schema
        if "$ref" in schema:
            schema = schema["$defs"][schema["$ref"].rpartition("/")[2]]
        if schema.get("type") not in ("object", "array"):
            return {}
        required = [f"{key}:any" for key in schema.get("required", [])[:_MOST_KEYS]]
        # With every field optional, any stray object would pass as an instance of defaults.
        optional = [f"{key}:any" for key in schema.get("properties", {})][:_MOST_KEYS]
        return {"type": schema["type"], "keys": required, "any_keys": [] if required else optional}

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
