"""The Celery app. Its one message says only that work is ready, so losing or repeating it is harmless."""

from contextlib import suppress

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

QUEUE = "signalprint:wake"
TASK = "signalprint.work"


def create_celery(redis_url: str) -> Celery:
    app = Celery("signalprint", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=_broker_url(redis_url),
        broker_transport_options={"ack_emulation": False, "socket_connect_timeout": 1, "max_retries": 0},
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        accept_content=["json"],
        # It touches only tasks that are acknowledged late, but Celery warns on each reconnection without it.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        # A pool process reports in only when warm, and a first start compiles every kernel.
        worker_proc_alive_timeout=1800,
    )
    return app


def announce(app: Celery, count: int = 1) -> None:
    # The reaper replaces a message that could not be sent.
    with suppress(OperationalError, RedisError):
        for _ in range(count):
            app.send_task(TASK, ignore_result=True)


def _broker_url(redis_url: str) -> str:
    """Celery spells a socket's URL in its own way."""
    if redis_url.startswith("unix://"):
        return redis_url.replace("unix://", "redis+socket://", 1).replace("?db=", "?virtual_host=")
    return redis_url
