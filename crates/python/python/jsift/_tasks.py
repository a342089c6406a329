"""Shares the files of an archive out among a cluster's tasks."""

import glob
import math
import os
import re
from collections.abc import Sequence
from os import PathLike
from urllib.parse import urlsplit
from urllib.request import url2pathname

MOST_TASK_BYTES = 128 << 20
LEAST_TASK_BYTES = 4 << 20

# One letter is a drive of Windows.
_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+):/")


def local_paths(path: str | PathLike[str]) -> list[str]:
    """The absolute paths that a path, a `file:` URL or a pattern with wildcards stands for."""
    name = os.fspath(path)
    if url := _URL.match(name):
        parts = urlsplit(name, allow_fragments=False)
        if parts.scheme != "file" or parts.netloc not in ("", "localhost") or parts.query:
            # The rest of a URL may hold a key.
            raise ValueError(
                f"jsift cannot read this {url[1]}: URL; it reads files that the driver and every "
                "executor see under the same path. Mount the storage, or read it with Spark and "
                "use `sift`"
            )
        name = url2pathname(parts.path)
    if not name:
        raise ValueError("a path is empty")
    matches = [] if os.path.exists(name) else sorted(glob.glob(name))
    # An executor has a working folder of its own.
    return [os.path.join(os.getcwd(), match) for match in matches or [name]]


def bytes_per_task(total: int, cores: int) -> int:
    """A size that gives every core as many tasks as the others."""
    tasks = cores * max(1, math.ceil(total / MOST_TASK_BYTES / cores))
    return max(LEAST_TASK_BYTES, math.ceil(total / tasks))


def share_out(slices: Sequence[str], sizes: Sequence[int], task_bytes: int) -> list[list[str]]:
    """The slices in their order, in runs of about `task_bytes`."""
    tasks: dict[int, list[str]] = {}
    before = 0
    for piece, size in zip(slices, sizes, strict=True):
        tasks.setdefault((before + size // 2) // task_bytes, []).append(piece)
        before += size
    return list(tasks.values())
