"""Chores by way of the queue, for an installation with a scheduler beside its workers."""

import logging
from datetime import UTC, datetime
from typing import Any

from django.db import connection

from tomlab import pulses
from tomlab.jobs.chores import do_chores

_log = logging.getLogger(__name__)
EVERY_SECONDS = 60
OVERDUE_SECONDS = 300


def run_scheduler() -> None:
    """Celery's beat, in this thread, until it is interrupted."""
    from celery.beat import Service
    from celery.signals import after_task_publish

    from tomlab.celery import app, chores_task

    app.conf.beat_schedule = {
        "chores": {
            "task": chores_task.name,
            "schedule": EVERY_SECONDS,
            "last_run_at": datetime(2000, 1, 1, tzinfo=UTC),  # so that it begins at once
            "options": {"expires": EVERY_SECONDS},  # the next one will do
        }
    }
    after_task_publish.connect(_note_sending)
    # The plain scheduler keeps no file: there is nothing to catch up on after a restart.
    Service(app, max_interval=5, scheduler_cls="celery.beat:Scheduler").start()


def _note_sending(**_: Any) -> None:
    pulses.beat(pulses.of_this_host("scheduler"))


def do_sent_chores() -> None:
    try:
        do_chores()
    finally:
        connection.close()
    pulses.beat(pulses.CHORES)
    _log.info("Did the chores that the scheduler sent.")


def do_overdue_chores() -> None:
    """The scheduler may be down, or its message may wait behind long jobs."""
    if not pulses.is_recent(pulses.CHORES, OVERDUE_SECONDS):
        _log.warning("No chores came from the scheduler for five minutes; doing them unasked.")
        do_chores()
