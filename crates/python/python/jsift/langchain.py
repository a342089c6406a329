"""LangChain output parsers that never guess."""

import json
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from enum import Enum
from functools import reduce
from operator import add
from pathlib import Path
from typing import Annotated, Any, Generic

import pydantic
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import BaseMessage, BaseMessageChunk
from langchain_core.output_parsers import JsonOutputParser, PydanticOutputParser
from langchain_core.outputs import ChatGeneration, Generation
from langchain_core.utils.pydantic import TBaseModel

from ._jsift import Policy, Stream, stop_failure
from ._rejected import Grounds, Rejected

__all__ = ["JsiftOutputParser", "JsiftPydanticOutputParser"]

_NOT_ARRIVED = "Your reply did not arrive. Reply with exactly one JSON value."
_TRUNCATED = Grounds(
    "truncated",
    "truncated: the model stopped at its length limit",
    "Your reply ended before it was complete. "
    "Reply with exactly one JSON value, short enough to finish.",
)
_UNFIT = Grounds(
    "invalid",
    "invalid: the answer does not fit the model",
    "Your answer does not fit the schema. Reply with exactly one corrected JSON value.",
)


class JsiftOutputParser(JsonOutputParser):
    """Stands in for `JsonOutputParser`, and like it returns plain values and validates no model.

    A rejection is an `OutputParserException` with the feedback as its `observation`, and the
    `jsift.Rejected` as its `__cause__`. A stream yields once, when the reply is whole, unless
    `partial` is set.
    """

    model_config = pydantic.ConfigDict(arbitrary_types_allowed=True)

    policy: Policy | str | Path | None = None
    """A policy, a preset's name or a policy file. `pydantic_object` sets its shape."""
    partial: bool = False
    """Whether a stream also yields the answer so far. That is provisional: it may yet raise."""
    _policy: Policy = pydantic.PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        self._policy = self._make_policy()

    def _make_policy(self) -> Policy:
        model: Any = self.pydantic_object
        if model is not None and not issubclass(model, pydantic.BaseModel):
            # Pydantic 2 cannot read a `pydantic.v1` model, so its keys are handed over.
            schema = model.schema()
            shape = {name: schema[name] for name in ("type", "required") if name in schema}
            shape["properties"] = {name: {} for name in schema.get("properties", ())}
            model = Annotated[Any, pydantic.WithJsonSchema(shape)]
        # The TOML has the model's shape without the model, so `extract` gives plain values.
        return Policy.from_toml(Policy(self.policy, model=model).to_toml())

    def parse_result(self, result: list[Generation], *, partial: bool = False) -> Any:
        """The one answer. A `partial` reply gives None, unless the parser's `partial` is set."""
        generation = result[0]
        if partial:
            return self._so_far(self._policy.stream(), generation.text) if self.partial else None
        # The base class raises LangChain's own error for a message that is marked as a refusal.
        JsonOutputParser.parse_result(self, [generation.model_copy(update={"text": "{}"})])
        metadata = [generation.generation_info or {}]
        if isinstance(generation, ChatGeneration):
            metadata.append(generation.message.response_metadata)
        try:
            if grounds := _failure(metadata):
                raise Rejected(grounds)
            return self._extract(generation.text)
        except Rejected as rejected:
            raise OutputParserException(
                str(rejected), observation=rejected.feedback, llm_output=generation.text
            ) from rejected

    def _extract(self, reply: str) -> Any:
        return self._policy.extract(reply)

    def _so_far(self, stream: Stream, text: str) -> Any:
        """What to show once `stream` has `text` too, or None."""
        stream.push(text)
        return stream.partial()

    def _transform(self, input: Iterator[str | BaseMessage]) -> Iterator[Any]:
        reply = _Reply(self)
        for chunk in input:
            yield from reply.push(chunk)
        yield from reply.finish()

    async def _atransform(self, input: AsyncIterator[str | BaseMessage]) -> AsyncIterator[Any]:
        reply = _Reply(self)
        async for chunk in input:
            for update in reply.push(chunk):
                yield update
        for update in reply.finish():
            yield update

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
            generation = Generation(text="".join(map(_text, chunks)), generation_info=info)
        return self.parse_result([generation])

    @property
    def _type(self) -> str:
        return "jsift_output_parser"


class JsiftPydanticOutputParser(
    JsiftOutputParser, PydanticOutputParser[TBaseModel], Generic[TBaseModel]
):
    """Stands in for `PydanticOutputParser`: it returns an instance of `pydantic_object`.

    An answer that does not fit is rejected as `invalid`, with feedback. With `partial`, a stream
    also yields each partial answer that fits.
    """

    pydantic_object: Annotated[type[TBaseModel], pydantic.SkipValidation()]
    """The model to validate with. It also sets the policy's shape."""

    def _make_policy(self) -> Policy:
        if issubclass(self.pydantic_object, pydantic.BaseModel):
            return Policy(self.policy, model=self.pydantic_object)
        return super()._make_policy()

    def _extract(self, reply: str) -> Any:
        value = super()._extract(reply)
        if issubclass(self.pydantic_object, pydantic.BaseModel):
            return value
        if (instance := self._instance(value)) is None:
            raise Rejected(_UNFIT)
        return instance

    def _so_far(self, stream: Stream, text: str) -> Any:
        value = super()._so_far(stream, text)
        return None if value is None else self._instance(value)

    def _instance(self, value: Any) -> TBaseModel | None:
        """None in place of LangChain's error, which quotes the reply."""
        try:
            return self._parse_obj(value)
        except OutputParserException:
            return None

    @property
    def _type(self) -> str:
        return "jsift_pydantic_output_parser"


class _Reply:
    """One streamed reply, and what a parser yields for it: each value that differs from the last."""

    def __init__(self, parser: JsiftOutputParser) -> None:
        self._parser = parser
        self._stream = parser._policy.stream()
        self._chunks: list[str | BaseMessage] = []
        self._shown: Any = None

    def push(self, chunk: str | BaseMessage) -> Iterator[Any]:
        self._chunks.append(chunk)
        if self._parser.partial:
            value = self._parser._so_far(self._stream, _text(chunk))
            if value is not None and value != self._shown:
                yield self._show(value)

    def finish(self) -> Iterator[Any]:
        value = self._parser._finish(self._chunks)
        if self._shown is None or value != self._shown:
            yield self._show(value)

    def _show(self, value: Any) -> Any:
        earlier, self._shown = self._shown, value
        return self._parser._diff(earlier, value) if self._parser.diff else value


def _text(chunk: str | BaseMessage) -> str:
    return chunk if isinstance(chunk, str) else ChatGeneration(message=chunk).text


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
