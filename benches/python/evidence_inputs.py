"""Replies whose right verdict is known: the decision cases, and real replies altered."""

import json
import random
import re
from collections import defaultdict
from typing import Any

from corpus import ROOT, File, raw_decode_scan
from evidence_peers import Record, Shape

SEED = 5
SAMPLE = 1500

# Cases labelled "reject" that have one reading which a lenient parser may fairly give.
READINGS: dict[str, Any] = {
    "two-equal-envelopes": {"ideas": [{"title": "Kite"}]},
    "only-in-string": {"ideas": []},
    "broken-correction": {"ideas": [1]},
    "broken-unrelated-object": {"ideas": [{"title": "Kite"}]},
    "closed-early": {"ideas": [1], "more": [2]},
    "raw-newline": {"answer": "a\nb"},
    "bad-escape": {"answer": "\\(x\\)"},
    "leading-zero": {"answer": 7},
    "malformed-becomes-empty-object": {"river": "Aln", "bridges": 3},
    "nan-literal": {"certainty": "NaN"},
    "quote-closes-the-answer-early": {"answer": 'It ends with "}" here'},
    "quote-ends-string-in-pretty-json": {"a": 'Type "} to close', "b": 2},
    "inner-object-in-blockquote": {"a": 2, "child": {"a": 1}},
    "closed-early-without-comma": {"a": 1, "b": 2},
    "array-closed-early": [1, 2, 3],
    "early-quote-then-the-closer-below": {"a": 'x"} y'},
    "placeholder-before-an-early-quote": {"a": 'x"} {name} y'},
    "arrow-in-the-second-string": {"a": "\to go", "b": "$a \\to b$"},
    "encoded-list-without-repair": [1, 2],
    "broken-with-the-second-key": {"a": 1, "b": 2},
    "repair-mixed-quotes": {"a": "x", "b": "y"},
    "repair-unescaped-quote": {"a": 'say "hi" now'},
    "repair-colours-are-no-comments": {"colors": ["#ff0000", "#00ff00"]},
}


def decision_cases() -> dict[str, dict[Shape, list[Record]]]:
    """The cases that ask only for a shape, as `plain`, `repair` or `lenient`, then by shape."""
    groups: dict[str, dict[Shape, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for line in (ROOT / "snapshots" / "cases.jsonl").read_bytes().splitlines():
        case = json.loads(line)
        policy, name, reply = case["policy"], case["name"], case["reply"]
        if set(policy) - {"keys", "type", "repair"} or isinstance(policy.get("repair"), list):
            continue
        group, truth = "plain", case.get("value")
        if name in READINGS:
            group, truth = "lenient", READINGS[name]
        elif case.get("reasons") in (["latex_escape"], ["lost_backslash"]):
            group, truth = "lenient", json.loads(re.sub(r'\\+(?!")', r"\\\\", reply))
        elif case["status"] == "accept" and policy.get("repair"):
            group = "repair"
        shape = Shape(tuple(policy.get("keys", ())), policy.get("type", "any"))
        groups[group][shape].append({"id": name, "reply": reply, "truth": truth})
    return groups


# Reasoning markers, and escapes that may be LaTeX: with either, the right value is open to doubt.
_DOUBTFUL = re.compile(r"</?think|<\||(?<!\\)(?:\\\\)*\\(?:[bfrt]|n(?:eq?|u|ot|abla|mid)\b)")


def answer_span(reply: str, key: str) -> tuple[int, int] | None:
    """Where the reply's one valid answer stands, by Python's `json` alone."""
    value = raw_decode_scan(reply, key)
    if value is None or reply.count(f'"{key}"') != 1 or _DOUBTFUL.search(reply):
        return None
    for opener in re.finditer(r"\{", reply):
        try:
            found, end = json.JSONDecoder().raw_decode(reply, opener.start())
        except ValueError:
            continue
        if found == value:
            return opener.start(), end
    return None


def altered(files: list[File]) -> dict[str, list[Record]]:
    """A seeded sample of the replies that need the key `answer`, under each alteration."""
    replies = [reply for file in files if file.key == "answer" for reply in file.replies]
    pool = [(reply, span) for reply in replies if (span := answer_span(reply, "answer"))]
    rng = random.Random(SEED)
    sets: dict[str, list[Record]] = defaultdict(list)
    for number, (reply, (start, end)) in enumerate(rng.sample(pool, SAMPLE)):
        text = reply[start:end]
        value = json.loads(text)
        other = value | {"answer": f"{value['answer']}1"}
        rival = json.dumps(other)
        if reply[:start].rstrip().endswith(("```", "```json")):
            rival = f"```json\n{rival}\n```"
        pair = [reply, rival]
        rng.shuffle(pair)
        wrapped = f'{reply[:start]}{{"status": oops, "example": {text}}}{reply[end:]}'
        variants = {
            "unaltered": (reply, value),
            "cut short": (reply[: rng.randrange(start + 1, end)], None),
            "second answer": ("\n\n".join(pair), None),
            "draft in reasoning": (f"<think>\nA first try:\n{rival}\n</think>\n\n{reply}", value),
            "broken container": (wrapped, None),
            "corrected": (f"{reply}\n\nWait, that is wrong. The right answer:\n{rival}", other),
        }
        for name, (changed, truth) in variants.items():
            sets[name].append({"id": str(number), "reply": changed, "truth": truth})
    return sets
