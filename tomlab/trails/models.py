import shutil
import uuid
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from tomlab.jobs.models import Job
from tomlab.labs.models import Study
from tomlab.trails.engine.parameters import Parameters


class Experiment(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="trails_experiments")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    key = models.UUIDField(default=uuid.uuid4, unique=True)  # names its checkpoints' folder
    name = models.CharField(max_length=200)
    preset = models.CharField(max_length=20)
    settings = models.JSONField()
    digest = models.CharField(max_length=64)  # of the settings, which fix the whole result
    summary = models.JSONField(null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "digest"], name="trails_played_once")
        ]

    @property
    def parameters(self) -> Parameters:
        return Parameters(**self.settings)

    @property
    def state(self) -> str:
        return Job.State.DONE.value if self.summary else self.job.state

    @property
    def is_active(self) -> bool:
        return not self.summary and self.job.is_active

    @property
    def folder(self) -> Path:
        return Path(settings.DATA_DIR) / "trails" / self.key.hex

    @property
    def url(self) -> str:
        return reverse("trails-experiment", args=[self.study.slug, self.pk])


class Recording(models.Model):
    """Every game of a finished experiment. In the database, so that a backup holds it."""

    experiment = models.OneToOneField(Experiment, models.CASCADE, primary_key=True)
    data = models.BinaryField()


@receiver(post_delete, sender=Experiment)
def discard_checkpoints(instance: Experiment, **_: object) -> None:
    transaction.on_commit(partial(shutil.rmtree, instance.folder, ignore_errors=True))
