"""Feature selection, leakage audits and model fingerprints for forecasters."""

from signalprint.client import Client, ServiceError

__all__ = ["Client", "ServiceError"]
