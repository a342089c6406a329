"""The one JSON answer in a language model's reply, or a precise reason why there is none.

>>> import jsift
>>> jsift.extract('Sure! {"ideas": ["kite"]} Hope this helps.', keys=["ideas:array"])
{'ideas': ['kite']}
"""

from typing import Any

from ._explanation import Explanation
from ._jsift import (
    VERSION,
    Failure,
    Policy,
    Quarantine,
    Stream,
    Verdict,
    Verdicts,
    classify,
    extract,
    read_archive,
    shared_policy,
)
from ._rejected import Rejected

__version__ = VERSION
__all__ = [
    "Explanation",
    "Failure",
    "Policy",
    "Quarantine",
    "Rejected",
    "Stream",
    "Verdict",
    "Verdicts",
    "classify",
    "explain",
    "extract",
    "parse_action",
    "parse_actions",
    "read_archive",
]


def parse_action(reply: str | bytes | None, **settings: Any) -> dict[str, Any]:
    """The one tool call as `{"tool", "args"}`; on failure `None`, `{}` and a short `"error"`.

    The settings refine the `tool-call` preset: `tools=["search"]`, `repair=True`.
    """
    return shared_policy("tool-call", **settings).parse_action(reply)


def parse_actions(reply: str | bytes, **settings: Any) -> list[dict[str, Any]]:
    """All the tool calls, never only some. Raises `Rejected`, whose `error` is the short code."""
    return shared_policy("tool-call", **settings).parse_actions(reply)


def explain(reply: str | bytes, policy: Policy | str | None = None, **settings: Any) -> Explanation:
    """What the policy makes of each part of the reply. Print it to see the reply marked."""
    return shared_policy(policy, **settings).explain(reply)
