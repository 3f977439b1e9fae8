"""Feature selection, leakage audits and model fingerprints for forecasters."""

from signalprint.client.client import Client
from signalprint.client.errors import JobFailed, ServiceError, ServiceUnreachable, SignalprintError
from signalprint.client.jobs import Job
from signalprint.client.report import Report
from signalprint.client.results import FeaturesResult, FingerprintResult, LeakageResult, Result, SelectionResult

__all__ = [
    "Client",
    "FeaturesResult",
    "FingerprintResult",
    "Job",
    "JobFailed",
    "LeakageResult",
    "Report",
    "Result",
    "SelectionResult",
    "ServiceError",
    "ServiceUnreachable",
    "SignalprintError",
]
