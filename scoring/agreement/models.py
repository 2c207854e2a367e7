from django.db import models

from tomlab.labs.models import Study


class Threshold(models.Model):
    """The kappa that a study aims for, where its lead has set one."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    kappa = models.FloatField()
