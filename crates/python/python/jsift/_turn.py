"""What a model said in one turn."""

from typing import Any, NamedTuple


class Turn(NamedTuple):
    """A turn without calls is the model's final answer."""

    calls: list[dict[str, Any]]
    """Each has `tool` and `args`, and `id` if the model or its provider gave one."""
    text: str
    """The words for the user, without reasoning or the calls' markup."""
