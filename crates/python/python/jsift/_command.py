"""The `jsift` command."""

import signal
import sys

from ._jsift import run_command


def main() -> int:
    # Python's own handler would run only after the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv)
