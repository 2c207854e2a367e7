"""The Celery application. Its tasks only wake a worker; the database says what there is to do."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tomlab.settings")

app = Celery("tomlab")
app.config_from_object("django.conf:settings", namespace="CELERY")

WORK_TASK = "tomlab.work"
