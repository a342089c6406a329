"""The exception for a reply without an answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Fault(NamedTuple):
    """A place where an answer breaks a schema, a model or another gate, in the policy's words."""

    path: str
    """A JSON pointer into the answer. A key that only the reply spells is shown as `*`."""
    rule: str
    """A JSON Schema keyword with its bound, such as `maximum: 7`."""


class Grounds(NamedTuple):
    """What a rejection says, as plain data."""

    reason: str
    message: str
    feedback: str
    offset: int | None = None
    path: str | None = None
    rule: str | None = None
    error: str | None = None
    faults: Sequence[Fault] = ()


class Rejected(ValueError):
    """A reply has no answer. It holds offsets and the policy's words, never the reply's text."""

    # Its one argument has the fields of `Grounds`, and works each out only when it is asked for.
    __module__ = "jsift"
    args: tuple[Grounds]

    @property
    def reason(self) -> str:
        """A stable code, such as `ambiguous`."""
        return self.args[0].reason

    @property
    def offset(self) -> int | None:
        """The index into the reply at which the trouble is."""
        return self.args[0].offset

    @property
    def feedback(self) -> str:
        """A few sentences to send back to the model for a retry."""
        return self.args[0].feedback

    @property
    def path(self) -> str | None:
        """Where in the answer the first fault is."""
        return self.args[0].path

    @property
    def rule(self) -> str | None:
        """The rule that the first fault breaks."""
        return self.args[0].rule

    @property
    def faults(self) -> list[Fault]:
        """Every fault that a gate or the model found, up to five."""
        return list(self.args[0].faults)

    @property
    def error(self) -> str | None:
        """From `parse_actions` or `parse_turn`, the short code that is fit to show the model."""
        return self.args[0].error

    def __str__(self) -> str:
        return self.args[0].message

    def __repr__(self) -> str:
        return f"Rejected({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rejected, (Grounds(*(getattr(self.args[0], name) for name in Grounds._fields)),)
