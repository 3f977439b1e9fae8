"""What a pool process and its compute process say to each other."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from schemas.problems import Problem


class Order(BaseModel):
    """One claimed unit of work."""

    job_id: str
    claim: int
    shard: int | None
    """A shard of the first unfinished stage, or None for the analysis itself."""
    owner: str
    request: str
    finished_stages: list[str]
    seconds_spent: float


class Warm(BaseModel):
    type: Literal["warm"] = "warm"


class Progress(BaseModel):
    type: Literal["progress"] = "progress"
    fraction: float


class Done(BaseModel):
    """The result or the shard is in storage."""

    type: Literal["done"] = "done"


class Split(BaseModel):
    type: Literal["split"] = "split"
    stage: str
    shards: int
    progress_from: float
    progress_to: float


class Failed(BaseModel):
    type: Literal["failed"] = "failed"
    problem: Problem


class Postponed(BaseModel):
    """The job is not at fault: the storage is down or full, or the worker is stopping."""

    type: Literal["postponed"] = "postponed"


class Crashed(BaseModel):
    type: Literal["crashed"] = "crashed"
    problem: Problem


Outcome = Done | Split | Failed | Postponed | Crashed
Report = Warm | Progress | Outcome
REPORTS: TypeAdapter[Report] = TypeAdapter(Annotated[Report, Field(discriminator="type")])
