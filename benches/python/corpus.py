"""The corpus of real replies, read in place, and the correct Python way to find an answer."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT.parent / "shared" / "corpus"
RELEASE = ROOT / "target" / "release"

_OPENER = re.compile(r'\{\s*["}]|\[\s*[{"]')
_decode = json.JSONDecoder().raw_decode


@dataclass
class File:
    name: str
    key: str
    records: list[dict[str, str]]

    @property
    def replies(self) -> list[str]:
        return [record["reply"] for record in self.records]


def load(prefix: str = "") -> list[File]:
    files = []
    with (CORPUS / "SOURCES.tsv").open(encoding="utf-8") as sources:
        for row in csv.DictReader(sources, delimiter="\t"):
            if row["file"].startswith("replies/" + prefix):
                path = CORPUS / row["file"]
                records = [json.loads(line) for line in path.read_bytes().splitlines()]
                files.append(File(path.stem, row["required_key"], records))
    return files


def raw_decode_scan(reply: str, key: str) -> Any:
    """The one top-level value with the key, or None."""
    found, at = [], 0
    while opener := _OPENER.search(reply, at):
        try:
            value, at = _decode(reply, opener.start())
        except ValueError:
            return None
        if not key or (isinstance(value, dict) and key in value):
            found.append(value)
    return found[0] if len(found) == 1 else None
