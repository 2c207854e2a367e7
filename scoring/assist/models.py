import secrets

from django.db import models

from runs.models import Manual, Test
from scoring.rating.models import Slot
from tomlab.labs.models import Study

USUAL_AUDIT_SHARE = 0.1


def _new_seed() -> str:
    return secrets.token_hex(16)


class Matching(models.Model):
    """How a test's answers are matched to its keys. Without a row, they are not."""

    class Mode(models.TextChoices):
        OFF = "off"
        STRICT = "strict"
        TOLERANT = "tolerant"

    test = models.OneToOneField(Test, models.CASCADE, related_name="+")
    mode = models.CharField(max_length=20, choices=Mode, default=Mode.OFF)
    audit_share = models.FloatField(default=USUAL_AUDIT_SHARE)
    # Fixes the audit's draw, so that neither a later round nor switching off and on draws again.
    seed = models.CharField(max_length=32, default=_new_seed)
    changed_at = models.DateTimeField(auto_now=True)


class AuditedAnswer(models.Model):
    """What the matcher said of an answer when it was drawn. Raters' pages never read this table."""

    slot = models.OneToOneField(Slot, models.CASCADE, related_name="+")
    manual = models.ForeignKey(Manual, models.RESTRICT, related_name="+", db_index=False)
    mode = models.CharField(max_length=20, choices=Matching.Mode)
    value = models.PositiveSmallIntegerField()


class MarkerList(models.Model):
    """A study's uncertainty markers."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    is_on = models.BooleanField(default=False)
    words = models.JSONField()  # by language
    highlights = models.BooleanField(default=False)


class Highlighting(models.Model):
    """A time during which the desk highlighted markers, for the methods paragraph."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    began_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
