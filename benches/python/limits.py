"""Times the refusal of input far past each default limit, under a cap on the command's memory."""

import subprocess
import time

from corpus import RELEASE

GIGABYTE = "head -c 1000000000 /dev/zero"
NEXT_RECORD = r"""printf '\n{"reply": "{}"}\n'"""
# What is sent, the command, its cap in MB, and what it must print.
CASES = {
    "An endless reply": ("yes", "extract", 200, "too_large"),
    "The same, streamed": ("yes", "extract --events", 200, "too_large"),
    "Endless tool calls, streamed": (
        "yes '<function=t><parameter=a>'",
        "extract --events --policy tool-call",
        200,
        "too_large",
    ),
    "An endless partial answer": (
        """printf '["'; yes | tr -d '\\n'""",
        "extract --events --partial",
        200,
        "too_large",
    ),
    "60 MB of `[`": (
        "head -c 60000000 /dev/zero | tr '\\0' [",
        "extract --repair",
        200,
        "too_deep",
    ),
    "A line of 1 GB, then a record": (
        f"{NEXT_RECORD}; {GIGABYTE}; {NEXT_RECORD}",
        "batch --threads 1",
        400,
        'record limit"}\n{"line":4,"status":"accept"',
    ),
    "The same in zstd": (
        f"({NEXT_RECORD}; {GIGABYTE}; {NEXT_RECORD}) | zstd -1",
        "batch --threads 1",
        400,
        'record limit"}\n{"line":4,"status":"accept"',
    ),
    "A record of 1 GB inside an object": (
        f"""printf '{{"results": ["'; {GIGABYTE} | tr '\\0' x; printf '", {{"reply": "{{}}"}}]}}'""",
        "batch --threads 1 --records /results",
        400,
        'record limit"}\n{"line":2,"status":"accept"',
    ),
}

if __name__ == "__main__":
    print("| input | memory cap, MB | seconds, with its making |\n|---|--:|--:|")
    for name, (source, command, cap, expected) in CASES.items():
        script = f"({source}) | (ulimit -d {cap * 1000}; {RELEASE / 'jsift'} {command} 2>&1)"
        start = time.perf_counter()
        run = subprocess.run(["bash", "-c", script], check=False, capture_output=True, text=True)
        assert run.returncode == int(command.startswith("extract")), f"{name}: {run.stdout}"
        assert expected in run.stdout, f"{name}: {run.stdout}"
        print(f"| {name} | {cap} | {time.perf_counter() - start:.2f} |")
