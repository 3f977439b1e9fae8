"""The command of each role. `-P` keeps the current folder off the path, so that its files shadow none of ours."""

import sys

API = [sys.executable, "-P", "-m", "service.server"]
WORKER = [sys.executable, "-P", "-m", "workers.jobs.worker"]
