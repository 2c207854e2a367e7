"""What machines made of the answers. Nothing here is read for a score or for the raters' kappa."""

from django.db import models

from runs.models import Connection, Response, Test
from tomlab.jobs.models import Job


class Look(models.Model):
    """One training of the classifier on a test's scores. A finished one replaces the last."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="looks")
    job = models.OneToOneField(Job, models.CASCADE, related_name="look")
    digest = models.CharField(max_length=32, blank=True)  # of the scores that it learnt from
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]


class Prediction(models.Model):
    look = models.ForeignKey(Look, models.CASCADE, related_name="predictions")
    response = models.ForeignKey(Response, models.CASCADE, related_name="+")
    criterion = models.CharField(max_length=50)
    value = models.PositiveSmallIntegerField()  # by a model that never saw this text's score
    chances = models.TextField()  # JSON, by level; identical answers' scores have a say in these


class Judge(models.Model):
    """A language model as an extra rater of one test."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="judges")
    job = models.OneToOneField(Job, models.CASCADE, related_name="judge")
    label = models.CharField(max_length=220)  # in exports
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="+")
    settings = models.JSONField()  # a `JudgeSettings`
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
    answer_digest = models.CharField(max_length=32, default="")  # these two: see `lapsing`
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
