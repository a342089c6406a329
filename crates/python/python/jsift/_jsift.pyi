from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, final, overload

from typing_extensions import Self

from ._explanation import Explanation
from ._rejected import Fault
from ._response import Reply
from ._turn import Turn

__all__ = [
    "VERSION",
    "Failure",
    "Policy",
    "Quarantine",
    "Records",
    "Rejection",
    "SlicedBatch",
    "Stream",
    "Verdict",
    "Verdicts",
    "classify",
    "extract",
    "parse_action",
    "parse_actions",
    "parse_turn",
    "read_archive",
    "run_command",
    "shared_policy",
    "stop_failure",
]

_Model = TypeVar("_Model")
_Reply: TypeAlias = str | bytes
_Path: TypeAlias = str | PathLike[str]
_References: TypeAlias = Sequence[str] | None

class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = ...) -> object: ...

class _ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = ...) -> object: ...

VERSION: str

@overload
def extract(
    reply: Reply,
    policy: Policy | _Path | None = None,
    *,
    references: _References = None,
    model: type[_Model],
    **settings: Any,
) -> _Model: ...
@overload
def extract(
    reply: Reply,
    policy: Policy | _Path | None = None,
    *,
    references: _References = None,
    **settings: Any,
) -> Any:
    """The one answer in the reply as Python values, or raises `Rejected`. See `Policy`."""

def parse_action(reply: Reply | None, **settings: Any) -> dict[str, Any]:
    """The one tool call as `{"tool", "args"}`; on failure `None`, `{}`, `"error"` and `"feedback"`.

    The settings refine the `tool-call` preset: `tools=[…]`, `repair=True`. See `Policy`.
    """

def parse_actions(reply: Reply, **settings: Any) -> list[dict[str, Any]]:
    """All the tool calls, never only some. Raises `Rejected`, whose `error` is the short code."""

def parse_turn(reply: Reply | None, **settings: Any) -> Turn:
    """The tool calls, possibly none, and the text for the user. `None` is an empty reply.

    Raises `Rejected` if the reply is empty or cut off, or a call is wrong or may be missing.
    Its `feedback` is for the model.
    """

@overload
def read_archive(
    *paths: _Path,
    policy: Policy | None = None,
    all: bool = False,
    field: str | None = None,
    id: str | None = None,
    keep: str | Sequence[str] | None = None,
    references: str | None = None,
    records: str | None = None,
    csv_escape: str | None = None,
    only: Literal["accepted", "rejected"] | None = None,
    values: Literal[True],
    truth: str | None = None,
    match: Literal["exact", "number", "text"] = "exact",
    quarantine: Quarantine | None = None,
    threads: int | None = None,
    max_record_bytes: int | None = None,
) -> Iterator[Any]:
    """The bare answers, with None for each rejection."""

@overload
def read_archive(
    *paths: _Path,
    policy: Policy | None = None,
    all: bool = False,
    field: str | None = None,
    id: str | None = None,
    keep: str | Sequence[str] | None = None,
    references: str | None = None,
    records: str | None = None,
    csv_escape: str | None = None,
    only: Literal["accepted", "rejected"] | None = None,
    values: Literal[False] = False,
    truth: str | None = None,
    match: Literal["exact", "number", "text"] = "exact",
    quarantine: Quarantine | None = None,
    threads: int | None = None,
    max_record_bytes: int | None = None,
) -> Records:
    """Each reply in files or folders as a dict: its place, `reply`, and with a policy its verdict.

    The keywords are the flags of `jsift batch`. With `all`, a reply gives a dict for each of its
    values, with its `index`, or one rejection.
    """

@final
class SlicedBatch:
    """A policy and the flags of `jsift batch`, for Spark. A slice of an archive is JSON text."""

    def __new__(
        cls,
        policy: Policy,
        *,
        all: bool,
        only: str | None,
        keep: str | Sequence[str],
        field: str | None,
        id: str | None,
        references: str | None,
        records: str | None,
        csv_escape: str | None,
        max_record_bytes: int | None,
    ) -> Self: ...
    def columns(self) -> Verdicts: ...
    def slices(
        self, paths: Sequence[_Path], size_for: Callable[[int], int]
    ) -> tuple[list[tuple[str, int, bool]], list[Path]]: ...
    @staticmethod
    def count_lines(slice: str) -> int: ...
    @staticmethod
    def number_lines(slices: Sequence[str], counts: Sequence[int]) -> list[str]: ...
    def verdicts(self, slices: Sequence[str]) -> Iterator[Verdicts]: ...

def shared_policy(policy: Policy | _Path | None = None, **settings: Any) -> Policy: ...
def run_command(args: Sequence[str]) -> int: ...
def stop_failure(metadata: str) -> tuple[str, str] | None: ...
def classify(status: int, body: str | bytes) -> Failure | None:
    """Why a chat server's whole response holds no finished reply, or `None` if it holds one."""

@final
class Failure:
    """Holds none of the server's text, so it is safe to log."""

    @property
    def code(self) -> str:
        """Such as `empty_response`, `http_429` or `quota_spent`."""
    @property
    def is_retryable(self) -> bool: ...
    @property
    def message(self) -> str: ...

@final
class Policy:
    """A preset's name, a policy file or another policy, refined by the fields of a policy file.

    Beside those: `model`, a Pydantic model; `schema` as a dict or a path; `reference_paths` for
    the file's `references`; and `tools`, as names or as OpenAI, Anthropic, Gemini or MCP definitions
    (dicts, an SDK's objects, JSON text or a path). Definitions make `tool-call` the default preset.
    It pickles, and is safe in threads.
    """

    def __new__(cls, policy: Policy | _Path | None = None, **settings: Any) -> Self: ...
    @staticmethod
    def from_toml(text: str) -> Policy: ...
    def to_toml(self) -> str: ...
    def extract(self, reply: Reply, *, references: _References = None) -> Any:
        """The one answer as Python values or an instance of the model, or raises `Rejected`."""

    def decide(self, reply: Reply, *, references: _References = None) -> Verdict:
        """The verdict on a reply or a provider's response. It raises no rejection."""

    def decide_many(
        self,
        replies: Iterable[_Reply | float | None] | _ArrowStream | _ArrowArray,
        *,
        references: _References = None,
        threads: int | None = None,
    ) -> Verdicts:
        """The verdicts on a list or an Arrow column of strings, on all cores and without the GIL."""

    def extract_many(
        self,
        replies: Iterable[_Reply | float | None] | _ArrowStream | _ArrowArray,
        *,
        references: _References = None,
        threads: int | None = None,
    ) -> Verdicts:
        """Like `decide_many`, with `value` as an Arrow struct or list that follows the model or schema."""

    def candidates(self, reply: Reply, *, references: _References = None) -> list[Any]:
        """Every value with the shape, or raises `Rejected` if one may be missing."""

    def parse_action(self, reply: Reply | None) -> dict[str, Any]: ...
    def parse_actions(self, reply: Reply) -> list[dict[str, Any]]: ...
    def parse_turn(self, reply: Reply | None) -> Turn: ...
    def explain(self, reply: Reply, *, references: _References = None) -> Explanation: ...
    def stream(self, *, partial_events: bool = False) -> Stream: ...

@final
class Verdict:
    """What a policy decided; true if it accepted. Offsets index `reply`."""

    def __bool__(self) -> bool: ...
    @property
    def accepted(self) -> bool: ...
    @property
    def status(self) -> Literal["accept", "reject"]: ...
    @property
    def value(self) -> Any:
        """The answer as Python values. Raises `Rejected` if a repeated key has different values."""
    @property
    def instance(self) -> Any:
        """The instance of the policy's model that `extract` gives, or None."""
    @property
    def reply(self) -> str | bytes:
        """The reply as it was given, or the one in a provider's response."""
    @property
    def json(self) -> str | None: ...
    @property
    def span(self) -> tuple[int, int] | None: ...
    @property
    def repairs(self) -> list[tuple[str, int]]: ...
    @property
    def fallback(self) -> bool: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def offset(self) -> int | None: ...
    @property
    def feedback(self) -> str | None: ...
    @property
    def path(self) -> str | None: ...
    @property
    def rule(self) -> str | None: ...
    @property
    def faults(self) -> list[Fault]: ...

@final
class Verdicts:
    """The verdicts on a column of replies. Index it for one column as a list, or pass it to
    `pyarrow.table` or `polars.DataFrame`."""

    def __len__(self) -> int: ...
    def __getitem__(self, name: str, /) -> list[Any]: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

@final
class Stream:
    """A reply that arrives in chunks. Every event but `lost` is provisional."""

    def push(self, chunk: _Reply) -> list[dict[str, Any]]: ...
    def partial(self) -> Any:
        """The answer so far as plain values, or None. It is provisional until `finish` accepts."""

    def events(self) -> list[dict[str, Any]]:
        """The events of the latest `push`, or the partial events of `finish`."""

    def finish(self, *, references: _References = None) -> Verdict: ...
    def finish_turn(self) -> Turn:
        """What `parse_turn` gives for the whole reply."""

    def reset(self) -> None: ...
    @property
    def lost(self) -> bool: ...

@final
class Quarantine:
    """Keeps rejected replies, redacted, in one new private file in a folder."""

    def __new__(cls, folder: _Path) -> Self: ...
    def keep(self, verdict: Verdict) -> None:
        """Keeps the verdict's reply if it was rejected. Raises `OSError` if the write fails."""

    @property
    def path(self) -> Path | None: ...

@final
class Records(Iterator[dict[str, Any]]):
    def __iter__(self) -> Self: ...
    def __next__(self) -> dict[str, Any]: ...

@final
class Rejection:
    @property
    def reason(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def feedback(self) -> str: ...
    @property
    def offset(self) -> int | None: ...
    @property
    def path(self) -> str | None: ...
    @property
    def rule(self) -> str | None: ...
    @property
    def faults(self) -> list[Fault]: ...
    @property
    def error(self) -> str | None: ...
