"""How a role is started: its command and its settings."""

import sys

# `-P` keeps the current folder off the path, so that its files shadow none of ours.
API = [sys.executable, "-P", "-m", "service.server"]
WORKER = [sys.executable, "-P", "-m", "workers.jobs.worker"]


def as_environment(**settings: object) -> dict[str, str]:
    """The environment variables of the settings that are given."""
    return {f"SIGNALPRINT_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
