"""Runs the named benchmarks, or the side-by-side ones, each in a process of its own."""

import subprocess
import sys

DEFAULT = ("selection", "fingerprint")

if __name__ == "__main__":
    for name in sys.argv[1:] or DEFAULT:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
