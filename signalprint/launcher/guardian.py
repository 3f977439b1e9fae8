"""Outlives a killed launcher just long enough to end what it started.

Reads the id of each process group as it starts, and again as it ends. The input closes when the launcher is gone.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress


def main(socket_folder: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        groups ^= {int(line)}
    for group in groups:
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
    shutil.rmtree(socket_folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
