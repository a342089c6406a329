"""A LangChain output parser that never guesses."""

import json
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from enum import Enum
from functools import reduce
from operator import add
from pathlib import Path
from typing import Annotated, Any

import pydantic
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import BaseMessage, BaseMessageChunk
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.outputs import ChatGeneration, Generation

from ._jsift import Policy, stop_failure
from ._rejected import Grounds, Rejected

__all__ = ["JsiftOutputParser"]

_NOT_ARRIVED = "Your reply did not arrive. Reply with exactly one JSON value."
_TRUNCATED = Grounds(
    "truncated",
    "truncated: the model stopped at its length limit",
    "Your reply ended before it was complete. "
    "Reply with exactly one JSON value, short enough to finish.",
)


class JsiftOutputParser(JsonOutputParser):
    """Stands in for `JsonOutputParser`, and like it returns plain values and validates no model.

    A rejection is an `OutputParserException` with the feedback as its `observation`, and the
    `jsift.Rejected` as its `__cause__`. A stream yields once, when the reply is whole.
    """

    model_config = pydantic.ConfigDict(arbitrary_types_allowed=True)

    policy: Policy | str | Path | None = None
    """A policy, a preset's name or a policy file. `pydantic_object` sets its shape."""
    _policy: Policy = pydantic.PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        model: Any = self.pydantic_object
        if model is not None and not issubclass(model, pydantic.BaseModel):
            # Pydantic 2 cannot read a `pydantic.v1` model, so its keys are handed over.
            schema = model.schema()
            shape = {name: schema[name] for name in ("type", "required") if name in schema}
            shape["properties"] = {name: {} for name in schema.get("properties", ())}
            model = Annotated[Any, pydantic.WithJsonSchema(shape)]
        # The TOML has the model's shape without the model, so `extract` gives plain values.
        self._policy = Policy.from_toml(Policy(self.policy, model=model).to_toml())

    def parse_result(self, result: list[Generation], *, partial: bool = False) -> Any:
        """The one answer. A `partial` reply gives None, as what follows may overturn it."""
        if partial:
            return None
        generation = result[0]
        # The base class raises LangChain's own error for a message that is marked as a refusal.
        super().parse_result([generation.model_copy(update={"text": "{}"})])
        metadata = [generation.generation_info or {}]
        if isinstance(generation, ChatGeneration):
            metadata.append(generation.message.response_metadata)
        try:
            if grounds := _failure(metadata):
                raise Rejected(grounds)
            return self._policy.extract(generation.text)
        except Rejected as rejected:
            raise OutputParserException(
                str(rejected), observation=rejected.feedback, llm_output=generation.text
            ) from rejected

    def _transform(self, input: Iterator[str | BaseMessage]) -> Iterator[Any]:
        yield self._finish(list(input))

    async def _atransform(self, input: AsyncIterator[str | BaseMessage]) -> AsyncIterator[Any]:
        yield self._finish([chunk async for chunk in input])

    def _finish(self, chunks: list[str | BaseMessage]) -> Any:
        messages = [chunk for chunk in chunks if isinstance(chunk, BaseMessage)]
        # Each chunk is asked, because merging runs their stop reasons together.
        metadata = (message.response_metadata for message in messages)
        info = next((each for each in metadata if _failure([each])), None)
        generation: Generation
        if len(messages) == len(chunks) == 1:
            generation = ChatGeneration(message=messages[0], generation_info=info)
        elif chunks and all(isinstance(chunk, BaseMessageChunk) for chunk in chunks):
            generation = ChatGeneration(message=reduce(add, messages), generation_info=info)
        else:
            texts = (c if isinstance(c, str) else ChatGeneration(message=c).text for c in chunks)
            generation = Generation(text="".join(texts), generation_info=info)
        value = self.parse_result([generation])
        return self._diff(None, value) if self.diff else value

    @property
    def _type(self) -> str:
        return "jsift_output_parser"


def _failure(metadata: Iterable[Mapping[str, Any]]) -> Grounds | None:
    """The grounds to reject a reply that, by any of its metadata, did not finish."""
    for each in metadata:
        if failure := stop_failure(json.dumps(_plain(each))):
            reason, meaning = failure
            grounds = Grounds(reason, f"{reason}: {meaning}", _NOT_ARRIVED)
            return _TRUNCATED if reason == "truncated" else grounds
    return None


def _plain(value: Any, depth: int = 3) -> Any:
    """As much of the metadata as can hold a stop reason, in JSON's types."""
    # Some integrations store the member of an enum, which may be an integer too.
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, Mapping):
        return {str(key): _plain(it, depth - 1) for key, it in value.items()} if depth else None
    if isinstance(value, (list, tuple)):
        return [it for it in value if isinstance(it, str)]
    return value if value is None or isinstance(value, (str, int, float)) else str(value)
