"""The operator's settings, from `SIGNALPRINT_*` environment variables."""

import os
import re
import sys
from typing import Annotated, Literal, NoReturn

import psutil
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_LEASE_SECONDS = 8

_TOKEN_ENTRY = re.compile(r"(?P<owner>[a-z0-9][a-z0-9_-]{0,62}):(?P<token>[A-Za-z0-9._~+/=-]{16,})")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SIGNALPRINT_", env_ignore_empty=True, hide_input_in_errors=True)

    redis_url: str = Field(pattern=r"^(redis|rediss|unix)://", repr=False)
    storage_url: str = Field(repr=False)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    tokens: Annotated[dict[str, str], NoDecode] = Field({}, repr=False)
    """Each token's owner."""
    api_processes: int = Field(2, ge=1)
    max_queued_jobs: int = Field(1000, ge=1)

    workers: int = Field(default_factory=lambda: min(_cores(), 4), ge=1)
    quick_workers: int = Field(1, ge=0)
    threads: int = Field(default_factory=lambda: min(_cores(), 16), ge=1)
    lease_seconds: int = Field(DEFAULT_LEASE_SECONDS, ge=2)
    job_seconds: float = Field(6 * 3600, gt=0)
    job_memory_mb: int = Field(default_factory=lambda: psutil.virtual_memory().total * 3 // 4 // 2**20, gt=0)
    retention_days: float | None = Field(None, gt=0)

    @property
    def slots(self) -> int:
        return self.workers + self.quick_workers

    @field_validator("tokens", mode="before")
    @classmethod
    def _owners_by_token(cls, text: str | dict[str, str]) -> dict[str, str]:
        if isinstance(text, dict):
            return text
        entries = [_TOKEN_ENTRY.fullmatch(entry.strip()) for entry in text.split(",")]
        owners = {entry["token"]: entry["owner"] for entry in entries if entry}
        if len(owners) < len(entries):
            raise ValueError(
                "must be owner:token pairs between commas, with lower-case owners and different tokens of 16 or more "
                "URL-safe characters"
            )
        return owners


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        refuse_to_start("\n".join(f"SIGNALPRINT_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors()))


def refuse_to_start(reason: str) -> NoReturn:
    """The exit status tells a supervisor that starting again will not help."""
    print(reason, file=sys.stderr)
    sys.exit(os.EX_CONFIG)
