"""An account of a verdict."""

from dataclasses import dataclass, field

from ._jsift import Verdict


@dataclass(frozen=True)
class Explanation:
    """`str()` shows the reply with its parts marked; `repr()` holds none of its text."""

    verdict: Verdict
    parts: list[tuple[tuple[int, int], str, str]]
    """For each part of the reply its span, its role's code, and a few words on it."""
    rule: str
    """The rule that decided."""
    hints: list[str] = field(repr=False)
    """What would change the verdict."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text
