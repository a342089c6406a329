"""Files that release 0.1.0 wrote still open."""

from pathlib import Path

import jsift

RELEASED = Path(__file__).parents[2] / "cli/tests/command/release-0.1.0"


def test_a_printed_preset_opens():
    answer = jsift.Policy(RELEASED / "tool-call.toml").extract('{"name": "stop"}')
    assert answer == {"tool": "stop", "args": {}}


def test_a_policy_with_every_field_opens():
    policy = jsift.Policy(RELEASED / "every-field.toml")
    reply = "```\n{result: {colour: 'teal', source: 'sky.md'}}\n```"
    assert policy.extract(reply, references=["sky.md"]) == {"colour": "teal", "source": "sky.md"}


def test_a_quarantine_file_opens():
    rows = jsift.read_archive(RELEASED / "quarantine.jsonl", policy=jsift.Policy(repair=True))
    assert [(row["id"], row.get("value"), row.get("reason")) for row in rows] == [
        ("a", {"answer": 1}, None),
        (2, None, "no_json"),
        ("c", None, "truncated"),
    ]
