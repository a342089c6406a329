"""What typed columns need of a Pydantic model: the type of its dumps, the dumps, and its plan."""

from functools import cached_property
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import PydanticOmit, to_json

from ._plan import plan_of


class ModelColumns:
    def __init__(self, adapter: TypeAdapter[Any]) -> None:
        self._adapter = adapter
        self.plan = plan_of(adapter.core_schema)

    @cached_property
    def schema(self) -> str:
        schema = self._adapter.json_schema(
            mode="serialization", by_alias=False, schema_generator=_DumpSchema
        )
        return to_json(schema, inf_nan_mode="null").decode()

    def dump(self, instance: Any) -> str:
        """`model_dump(mode="json")` as text. `model_dump_json` would write an infinity as null."""
        # Pydantic's warnings quote the value.
        dumped = self._adapter.serializer.to_python(instance, mode="json", warnings=False)
        return to_json(dumped).decode()


class _DumpSchema(GenerateJsonSchema):
    """The schema of what `model_dump` really gives, which the usual one only documents."""

    def emit_warning(self, kind: str, detail: str) -> None:
        """The user did not ask for this schema, and its warnings have no bearing on the types."""

    def generate_inner(self, schema: Any) -> dict[str, Any]:
        try:
            return super().generate_inner(schema)
        except PydanticOmit:
            # `SkipJsonSchema` hides a field that is dumped all the same.
            return super().generate_inner({**schema, "metadata": {}})

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}

    def ser_schema(self, schema: Any) -> dict[str, Any] | None:
        described = super().ser_schema(schema)
        module = getattr(schema.get("function"), "__module__", None) or ""
        # A serializer with no return type may give anything. Pydantic's own keep to their schema.
        is_unknown = "function" in schema and module.partition(".")[0] != "pydantic"
        return {} if described is None and is_unknown else described

    def model_schema(self, schema: Any) -> dict[str, Any]:
        outer = self.by_alias
        self.by_alias = schema.get("config", {}).get("serialize_by_alias", False)
        try:
            return _closed(super().model_schema(schema))
        finally:
            self.by_alias = outer

    def dataclass_schema(self, schema: Any) -> dict[str, Any]:
        return _closed(super().dataclass_schema(schema))

    def typed_dict_schema(self, schema: Any) -> dict[str, Any]:
        return _closed(super().typed_dict_schema(schema))


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    """A dump has no other members, unless the model keeps them."""
    return {"additionalProperties": False, **schema} if "properties" in schema else schema
