from django.apps import AppConfig
from django.db.backends.signals import connection_created

from tomlab.core.database import line_up_writers, set_planning


class JobsConfig(AppConfig):
    name = "tomlab.jobs"
    upkeep = ["tomlab.jobs.steps.retry_failed"]

    def ready(self) -> None:
        connection_created.connect(line_up_writers)
        connection_created.connect(set_planning)
