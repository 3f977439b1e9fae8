"""The Python client. pandas is imported only when a DataFrame goes in or comes out."""

from signalprint.client.client import Client
from signalprint.client.errors import ServiceError

__all__ = ["Client", "ServiceError"]
