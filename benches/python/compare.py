"""`jsift compare` with its six default policies, by processor time, and against an earlier build."""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from corpus import CORPUS, RELEASE

POLICIES = ["unique", "unique+repair", "raw-decode", "brace-slice", "first-fence", "last"]
COPIES = 8
ROUNDS = 15


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(command: Path, arguments: list[str]) -> tuple[dict[str, Any], float]:
    """The report without its timings, and the processor time that it took."""
    start = processor_seconds()
    output = subprocess.check_output([command, "compare", "--json", "--threads", "1", *arguments])
    seconds = processor_seconds() - start
    report = json.loads(output)
    for policy in report["policies"]:
        del policy["nanoseconds_per_reply"]
    return report, seconds


def race(name: str, archive: Path, flags: list[str], earlier: list[Path]) -> None:
    ours, arguments = RELEASE / "jsift", [str(archive), *flags]
    expected, _ = compare(ours, arguments)
    alone = [compare(ours, [*arguments, "--policy", policy])[0] for policy in POLICIES]
    assert expected["policies"] == [report["policies"][0] for report in alone]

    runs = [(ours, [*arguments, "--policy", "unique"], alone[0])]
    runs += [(command, arguments, expected) for command in [ours, *earlier]]
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(ROUNDS):
        for (command, given, wanted), samples in zip(runs, times, strict=True):
            report, seconds = compare(command, given)
            assert report == wanted, f"{command} gave other counts"
            samples.append(seconds)
    one, six, *others = (1e9 * median(samples) / expected["records"] for samples in times)
    cells = "".join(f" {other:.0f} ({other / six:.2f} times) |" for other in others)
    print(f"| {name} | {expected['records']} | {one:.0f} | {six:.0f} |{cells}")


def main() -> None:
    earlier = [Path(command) for command in sys.argv[1:]]
    print(
        "| archive | replies | `unique`, ns a reply | six policies |" + " earlier |" * len(earlier)
    )
    print("|---|--:|--:|--:|" + "--:|" * len(earlier))
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "replies.jsonl"
        for name, prefix, flags in [
            ("all replies", "", []),
            ("ZeroEval, `--key answer`", "zeroeval", ["--key", "answer"]),
        ]:
            files = sorted((CORPUS / "replies").glob(f"{prefix}*.jsonl"))
            archive.write_bytes(b"".join(file.read_bytes() for file in files) * COPIES)
            race(name, archive, flags, earlier)


if __name__ == "__main__":
    main()
