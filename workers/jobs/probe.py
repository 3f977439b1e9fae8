"""A container's health check: succeeds if a worker on this host has a warm slot."""

import socket
import sys

from workers.jobs.leases import Leases
from workers.jobs.ledger import Ledger
from workers.settings import load_settings

if __name__ == "__main__":
    slots = Leases(Ledger(load_settings().redis_url)).warm_slots()
    is_warm = any(slot.endswith(f"@{socket.gethostname()}") for slot in slots)
    sys.exit(0 if is_warm else "No worker on this host is warm.")
