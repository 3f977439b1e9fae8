"""The JavaScript of Vega and Vega-Lite, which every page with a chart carries."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from schemas.problems import TryLater
from workers.files import Files

_BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
_first_use = threading.Lock()


def vega_script() -> str:
    with _first_use:
        return _cached_script()


@cache
def _cached_script() -> str:
    """Bundling takes seconds, so the outcome is kept in the user's cache, where that can be written."""
    folder = Files(str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "signalprint"))
    name = f"vl-convert-{version('vl-convert-python')}.js"
    with suppress(FileNotFoundError, TryLater):
        return folder.read(name).decode()
    # In a process of its own: the bundler holds the GIL, and keeps over 100 MB afterwards.
    script = subprocess.run([sys.executable, "-P", "-c", _BUNDLE], capture_output=True, check=True, timeout=100).stdout
    with suppress(TryLater):
        folder.write(name, script)
    return script.decode()
