"""The Celery application. Its tasks only wake a worker; the database says what there is to do."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tomlab.settings")

app = Celery("tomlab")
app.config_from_object("django.conf:settings", namespace="CELERY")


def _work(job_id: int) -> None:
    from tomlab.jobs.leases import work_and_disconnect

    work_and_disconnect(job_id)


work_task = app.task(name="tomlab.work")(_work)


def _chores() -> None:
    from tomlab.jobs.workers import do_sent_chores

    do_sent_chores()


chores_task = app.task(name="tomlab.chores")(_chores)
