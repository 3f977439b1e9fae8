"""What the client raises about the service."""

from typing import Any


class SignalprintError(Exception):
    """The base of the errors here."""


class ServiceUnreachable(SignalprintError, ConnectionError):
    """No answer came."""


class ServiceError(SignalprintError):
    """The service said no. `problem` is its RFC 9457 document; `errors` says what is wrong at each JSON pointer."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem["status"]
        self.detail: str = problem["detail"]
        self.errors: dict[str, str] = {item["pointer"]: item["detail"] for item in problem.get("errors", [])}

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """The explanation, then each place in the request that it does not name itself."""
        places = [
            f"  at {pointer}" if detail in self.detail else f"  at {pointer}: {detail}"
            for pointer, detail in self.errors.items()
            if pointer not in self.detail
        ]
        return [self.detail, *places]


class JobFailed(ServiceError):
    """The job was accepted, then failed or was cancelled."""

    def __init__(self, problem: dict[str, Any], job_id: str) -> None:
        super().__init__(problem)
        self.args = (problem, job_id)
        self.job_id = job_id
