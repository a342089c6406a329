"""A LangChain output parser that never guesses."""

import json
from collections.abc import AsyncIterator, Iterator, Mapping
from functools import reduce
from operator import add
from pathlib import Path
from typing import Annotated, Any

import pydantic
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import BaseMessage, BaseMessageChunk
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.outputs import ChatGeneration, Generation

from ._jsift import Policy, is_length_stop
from ._rejected import Grounds, Rejected

__all__ = ["JsiftOutputParser"]

_DETAILS = "incomplete_details"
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
            if any(map(_is_length_stop, metadata)):
                raise Rejected(_TRUNCATED)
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
        # Each chunk is asked, because merging turns a repeated stop into "lengthlength".
        is_cut = any(_is_length_stop(message.response_metadata) for message in messages)
        info = {"finish_reason": "length"} if is_cut else None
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


def _is_length_stop(metadata: Mapping[str, Any]) -> bool:
    # Some integrations store the member of an enum.
    words = {key: getattr(value, "name", value) for key, value in metadata.items()}
    # Numbers are left out, because JSON cannot hold a log probability of minus infinity.
    stops = {key: it for key, it in words.items() if isinstance(it, str) or key == _DETAILS}
    return is_length_stop(json.dumps(stops, default=str))
