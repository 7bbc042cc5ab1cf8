"""The task queue on Redis. It only makes work start sooner, so nothing fails or waits while Redis is down."""

import logging
import time
from collections.abc import Callable
from typing import Any

import redis
from django_q.brokers import redis_broker
from django_q.conf import Conf

PATIENCE_SECONDS = 3
REST_SECONDS = 10

logger = logging.getLogger(__name__)


class Broker(redis_broker.Redis):
    # For the whole process, which makes a new broker for each task that it queues.
    rests_until = 0.0

    @staticmethod
    def get_connection(list_key: str | None = None) -> redis.Redis:
        return redis.from_url(
            Conf.REDIS, socket_connect_timeout=PATIENCE_SECONDS, socket_timeout=PATIENCE_SECONDS
        )

    def enqueue(self, task: str) -> int | None:
        return _unless_down(super().enqueue, task)

    def dequeue(self) -> Any:
        time.sleep(max(Broker.rests_until - time.monotonic(), 0))
        return _unless_down(super().dequeue)

    def queue_size(self) -> int:
        return _unless_down(super().queue_size) or 0

    def ping(self) -> bool:
        return bool(_unless_down(self.connection.ping))

    def set_stat(self, key: str, value: str, timeout: int) -> None:
        _unless_down(super().set_stat, key, value, timeout)


def _unless_down(call: Callable[..., Any], *arguments: Any) -> Any:
    if time.monotonic() < Broker.rests_until:
        return None
    try:
        return call(*arguments)
    except redis.RedisError as error:
        Broker.rests_until = time.monotonic() + REST_SECONDS
        logger.warning("Redis is not available. Pictures are still described; other tasks wait. %s", error)
        return None
