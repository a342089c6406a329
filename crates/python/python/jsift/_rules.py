"""JSON Schema's words for the kinds of Pydantic's errors."""

import json
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, get_args

# A longer bound is left out of a rule.
_LONGEST_BOUND = 80
_LONGEST_CHOICES = 1000

_TYPES = {
    "integer": "int_type int_parsing int_from_float",
    "number": "float_type float_parsing decimal_type decimal_parsing",
    "boolean": "bool_type bool_parsing",
    "null": "none_required",
    "string": "string_type bytes_type date_type time_type datetime_type time_delta_type "
    "uuid_type url_type",
    "array": "list_type tuple_type set_type frozen_set_type iterable_type deque_type "
    "arguments_type named_tuple_type",
    "object": "dict_type mapping_type model_type model_attributes_type dataclass_type",
}
_FORMATS = {
    "date": "date_parsing date_from_datetime_parsing date_from_datetime_inexact",
    "time": "time_parsing",
    "date-time": "datetime_parsing datetime_from_date_parsing timezone_aware",
    "duration": "time_delta_parsing",
    "uuid": "uuid_parsing",
    "uri": "url_parsing url_syntax_violation",
}
_TYPE_BY_KIND = {kind: name for name, kinds in _TYPES.items() for kind in kinds.split()}
EXTRA_KEY = ("extra_forbidden", "unexpected_keyword_argument")
_FIXED = {
    "missing": "required",
    "missing_argument": "required",
    "missing_keyword_only_argument": "required",
    "union_tag_not_found": "required",
    **dict.fromkeys(EXTRA_KEY, "additionalProperties: false"),
    **{kind: f'type: "{name}"' for kind, name in _TYPE_BY_KIND.items()},
    **{kind: f'format: "{name}"' for name, kinds in _FORMATS.items() for kind in kinds.split()},
}
# The keyword, and the member of the error's context that holds the bound.
_BOUNDED = {
    "greater_than": ("exclusiveMinimum", "gt"),
    "greater_than_equal": ("minimum", "ge"),
    "less_than": ("exclusiveMaximum", "lt"),
    "less_than_equal": ("maximum", "le"),
    "multiple_of": ("multipleOf", "multiple_of"),
    "string_too_short": ("minLength", "min_length"),
    "string_too_long": ("maxLength", "max_length"),
    "string_pattern_mismatch": ("pattern", "pattern"),
    "too_short": ("minItems", "min_length"),
    "too_long": ("maxItems", "max_length"),
    "decimal_max_digits": ("maxDigits", "max_digits"),
    "decimal_max_places": ("maxDecimalPlaces", "decimal_places"),
}
_COUNTED = {"dict": "Properties", "str": "Length"}


class Rules:
    """Words the errors of one model."""

    def __init__(self, parts: Iterable[Any]) -> None:
        """`parts` are the values in the model's schemas."""
        from pydantic_core import to_jsonable_python
        from pydantic_core.core_schema import ErrorType

        self._kinds = frozenset(get_args(ErrorType))
        # A validator can raise an error with a bound that it took from the reply.
        self._bounds: dict[object, object] = {}
        for part in parts:
            if isinstance(part, date | time | timedelta):
                self._bounds[part] = self._bounds[str(part)] = text = to_jsonable_python(part)
                self._bounds[text] = text
            elif isinstance(part, str | int | float | Decimal) and not isinstance(part, bool):
                self._bounds[part] = part

    def rule(
        self,
        kind: str,
        context: Mapping[str, Any],
        schema: Mapping[str, Any],
        validators: list[str],
    ) -> str:
        """The rule that a value broke. `validators` names the functions that check it."""
        if schema["type"] == "property-name":
            return "propertyNames"
        if kind.startswith("union_tag") and callable(schema.get("discriminator")):
            return "oneOf"
        if kind in _FIXED:
            return _FIXED[kind]
        if kind in _BOUNDED:
            keyword, name = _BOUNDED[kind]
            keyword = keyword.replace("Items", _COUNTED.get(schema["type"], "Items"))
            bound = context.get(name)
            is_own = isinstance(bound, str | int | float | Decimal | date | time | timedelta)
            return with_bound(keyword, self._bounds.get(bound) if is_own else None)
        if kind in ("literal_error", "enum", "union_tag_invalid"):
            allowed = choices(schema)
            if kind == "literal_error" and len(allowed) == 1:
                return with_bound("const", allowed[0])
            return with_bound("enum", allowed or None)
        if kind in self._kinds and kind not in ("value_error", "assertion_error"):
            return kind
        # A validator's message, and even its error's kind, may quote the reply. Its name does not.
        names = [name for name in validators if name.isidentifier()]
        return f"validator: {' or '.join(names)}" if names else "validator"


def wanted_type(kind: str) -> str | None:
    """The JSON type that a value lacks, if the error is about that."""
    return _TYPE_BY_KIND.get(kind)


def choices(schema: Mapping[str, Any]) -> list[Any]:
    """The values that a literal, an enum or a union's tag may have."""
    member = {"literal": "expected", "enum": "members", "tagged-union": "choices"}
    allowed = schema[member[schema["type"]]] if schema["type"] in member else ()
    return [it.value if isinstance(it, Enum) else it for it in allowed]


def with_bound(keyword: str, bound: object) -> str:
    if isinstance(bound, Decimal):
        text = str(bound)
    else:
        text = json.dumps(bound, separators=(",", ":"), ensure_ascii=False, default=str)
    longest = _LONGEST_CHOICES if keyword == "enum" else _LONGEST_BOUND
    return keyword if bound is None or len(text) > longest else f"{keyword}: {text}"
