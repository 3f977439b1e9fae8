"""Errors, as RFC 9457 problem documents and as the exceptions that carry them."""

from http import HTTPStatus

from schemas.base import Answer

PROBLEM_MEDIA_TYPE = "application/problem+json"


class FieldProblem(Answer):
    pointer: str
    """A JSON pointer into the request, such as /data/target."""
    detail: str


class Problem(Answer):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldProblem] = []

    @classmethod
    def of(cls, status: int, detail: str, errors: list[FieldProblem] | None = None) -> "Problem":
        return cls(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors or [])


class Refusal(Exception):
    """An error whose message is meant for the caller: it says what, where and what next."""

    status = 400

    def __init__(self, detail: str, *, pointer: str = "") -> None:
        super().__init__(detail)
        self.detail = detail
        self.pointer = pointer

    def problem(self) -> Problem:
        is_about_the_request = self.status in (400, 413, 422)
        errors = [FieldProblem(pointer=self.pointer, detail=self.detail)] if is_about_the_request else []
        return Problem.of(self.status, self.detail, errors)


class NotFound(Refusal):
    status = 404

    def __init__(self, detail: str, *, item_id: str) -> None:
        super().__init__(detail)
        self.item_id = item_id


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class InvalidInput(Refusal):
    status = 422


class TryLater(Refusal):
    """Nothing is wrong with the request; the same one can succeed later."""

    status = 503


class TooManyJobs(TryLater):
    status = 429


class StorageFull(TryLater):
    status = 507
