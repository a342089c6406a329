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
    parse_action,
    parse_actions,
    parse_turn,
    read_archive,
    shared_policy,
)
from ._rejected import Fault, Rejected
from ._response import Reply
from ._turn import Turn

__version__ = VERSION
__all__ = [
    "Explanation",
    "Failure",
    "Fault",
    "Policy",
    "Quarantine",
    "Rejected",
    "Stream",
    "Turn",
    "Verdict",
    "Verdicts",
    "classify",
    "explain",
    "extract",
    "parse_action",
    "parse_actions",
    "parse_turn",
    "read_archive",
]


def explain(reply: Reply, policy: Policy | str | None = None, **settings: Any) -> Explanation:
    """What the policy makes of each part of the reply. Print it to see the reply marked."""
    return shared_policy(policy, **settings).explain(reply)
