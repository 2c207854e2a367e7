"""Key matching, markers, second looks and machine raters."""

import secrets

from django.db import models

from runs.models import Connection, Manual, Response, Test
from scoring.models.ratings import Slot
from tomlab.jobs.models import Job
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


class Look(models.Model):
    """One training of the classifier on a test's scores. A finished one replaces the last."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="looks")
    job = models.OneToOneField(Job, models.CASCADE, related_name="look")
    digest = models.CharField(max_length=32, blank=True)  # of the scores that it learnt from
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]


def finished_look(test: Test) -> Look | None:
    return test.looks.exclude(finished_at=None).last()


class Prediction(models.Model):
    look = models.ForeignKey(Look, models.CASCADE, related_name="predictions")
    response = models.ForeignKey(Response, models.CASCADE, related_name="+")
    criterion = models.CharField(max_length=50)
    value = models.PositiveSmallIntegerField()  # by a model that never saw this text's score
    chances = models.TextField()  # JSON, by level; identical answers' scores have a say in these


class Judge(models.Model):
    """A machine rater: a language model as an extra rater of one test."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="judges")
    job = models.OneToOneField(Job, models.CASCADE, related_name="judge")
    label = models.CharField(max_length=220)  # in exports
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="+")
    settings = models.JSONField()  # a `MachineRaterSettings`
    served_as = models.JSONField(default=list)
    tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["test", "label"], name="one_judge_label")]

    def __str__(self) -> str:
        return self.label


class Verdict(models.Model):
    """Kept for each response, so that a reason that quotes an answer is erased along with it."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="verdicts", db_index=False)
    response = models.ForeignKey(Response, models.CASCADE, related_name="+")
    card = models.CharField(max_length=32)  # equal for the verdicts of one call
    answer_digest = models.CharField(max_length=32, default="")  # it lapses if these two change
    scale = models.TextField(default="")
    criterion = models.CharField(max_length=50)
    value = models.PositiveSmallIntegerField(null=True)  # None is no rating
    reason = models.TextField(blank=True)  # without a value: the reply, as it came
    problem = models.TextField(blank=True)  # why there is no value
    manual_revision = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judge", "response", "criterion"], name="one_verdict")
        ]
