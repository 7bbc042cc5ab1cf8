"""The task queue on Redis. While Redis is down, tasks pass through the database instead."""

import logging
import time
from collections.abc import Callable
from typing import Any

import redis
from django.db import Error, connection
from django.utils import timezone
from django_q.brokers import redis_broker
from django_q.conf import Conf
from django_q.models import OrmQ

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

    def enqueue(self, task: str) -> int:
        return (
            _unless_down(super().enqueue, task)
            or OrmQ.objects.create(key=self.list_key, payload=task, lock=timezone.now()).pk
        )

    def dequeue(self) -> Any:
        if task := self._take_from_database():
            return [(None, task)]
        if time.monotonic() < Broker.rests_until:
            time.sleep(1)  # as long as it waits on Redis
        return _unless_down(super().dequeue)

    def _take_from_database(self) -> str | None:
        """Of two machines that find a task, the one that deletes it has it."""
        try:
            row = OrmQ.objects.filter(key=self.list_key).first()
            return row.payload if row and row.delete()[0] else None
        except Error:
            connection.close()
            return None

    def queue_size(self) -> int:
        return (_unless_down(super().queue_size) or 0) + OrmQ.objects.filter(key=self.list_key).count()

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
        logger.warning("Redis is not available. Tasks go through the database meanwhile. %s", error)
        return None
