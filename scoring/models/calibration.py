"""Practice has tables of its own, so that no score, export or kappa can count it by mistake."""

import uuid

from django.db import models

from runs.models import Test, Wording
from scoring.models.ratings import Rater, Slot


class Calibration(models.Model):
    test = models.ForeignKey(Test, models.CASCADE, related_name="calibrations")
    number = models.PositiveIntegerField()  # counts up within the test
    pass_mark = models.PositiveSmallIntegerField(null=True)  # in percent of the answers
    opened_at = models.DateTimeField(null=True)  # from then on its cards are fixed
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["test", "number"], name="one_calibration")]

    def __str__(self) -> str:
        return f"{self.test}, calibration {self.number}"

    @property
    def state(self) -> str:
        return "closed" if self.closed_at else "open" if self.opened_at else "draft"


class PracticeCard(models.Model):
    """One answer to practise on. Those that share a `story_card` are shown as one card."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    calibration = models.ForeignKey(Calibration, models.CASCADE, related_name="cards")
    wording = models.ForeignKey(Wording, models.CASCADE, related_name="+")
    # A card made from a decided answer goes when that answer is erased.
    slot = models.ForeignKey(Slot, models.CASCADE, null=True, related_name="+")
    story_card = models.UUIDField(null=True)
    text = models.TextField()
    reference = models.JSONField()  # a criterion's name -> its value; empty for mere context
    explanation = models.TextField()

    class Meta:
        ordering = ["pk"]


class Trainee(models.Model):
    calibration = models.ForeignKey(Calibration, models.CASCADE, related_name="trainees")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    attempt = models.PositiveIntegerField(default=1)
    done_at = models.DateTimeField(null=True)  # they reached the pass mark, or else the last card

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["calibration", "rater"], name="one_trainee")]


def held_back() -> models.QuerySet[Trainee]:
    """Those who get no real card of a test until they reach its calibration's pass mark."""
    return Trainee.objects.filter(
        done_at=None, calibration__pass_mark__isnull=False, calibration__closed_at=None
    )


class PracticeRating(models.Model):
    """Append-only."""

    trainee = models.ForeignKey(Trainee, models.CASCADE, related_name="ratings", db_index=False)
    card = models.ForeignKey(PracticeCard, models.CASCADE, related_name="ratings")
    attempt = models.PositiveIntegerField()
    values = models.JSONField()
    matches = models.BooleanField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trainee", "attempt", "card"], name="one_practice")
        ]
