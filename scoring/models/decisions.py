from django.db import models
from django.db.models import Q

from runs.models import Test, Upload
from scoring.models.ratings import Card, Rater, Slot
from tomlab.labs.models import User


class Way(models.TextChoices):
    """Who settles a difference."""

    LEAD = "lead"
    THIRD_RATER = "third rater"
    DISCUSSION = "discussion"
    IMPORTED = "imported"  # a file's final score


class _StoredManager(models.Manager["Decision"]):
    """Leaves out the final scores of an upload that is not stored yet, or no longer."""

    def get_queryset(self) -> models.QuerySet["Decision"]:
        unstored = Upload.objects.exclude(state=Upload.State.STORED)
        return super().get_queryset().exclude(upload__in=unstored)


class Decision(models.Model):
    """Append-only: the last one for a slot and criterion holds."""

    slot = models.ForeignKey(Slot, models.CASCADE, related_name="decisions", db_index=False)
    criterion = models.CharField(max_length=50)
    revision = models.PositiveIntegerField()  # counts up within the card
    value = models.PositiveSmallIntegerField(null=True)  # None reopens the decision before it
    reason = models.TextField()
    way = models.CharField(max_length=20, choices=Way, default=Way.LEAD)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = _StoredManager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["slot", "criterion", "revision"], name="one_decision")
        ]


class Referral(models.Model):
    """A lead passed a disputed card to a third rater or, without one, to its own two raters."""

    card = models.ForeignKey(Card, models.CASCADE, related_name="referrals")
    third_rater = models.ForeignKey(Rater, models.CASCADE, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)  # the card was settled, or taken back

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["card"], condition=Q(ended_at=None), name="one_open_referral"
            )
        ]

    @property
    def way(self) -> Way:
        return Way.THIRD_RATER if self.third_rater_id else Way.DISCUSSION


class Post(models.Model):
    """One entry in a discussion. Append-only."""

    class Kind(models.TextChoices):
        COMMENT = "comment"
        PROPOSAL = "proposal"  # its author stands by it
        CONFIRMATION = "confirmation"  # the partner does too, which decides the card

    client_id = models.UUIDField(unique=True)
    referral = models.ForeignKey(Referral, models.CASCADE, related_name="posts")
    number = models.PositiveIntegerField()  # counts up within the card
    author = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    text = models.TextField(blank=True)
    values = models.JSONField(default=list)  # a proposal's judgements
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]


class Recheck(models.Model):
    """A standing score that was sent back to be judged blind, and what came of it.

    A change to it is a `Decision`. The imported cards of identical answers share one `public_id`.
    """

    public_id = models.UUIDField(db_index=True)
    test = models.ForeignKey(Test, models.CASCADE, related_name="rechecks")
    slot = models.ForeignKey(Slot, models.CASCADE, related_name="+")
    criterion = models.CharField(max_length=50)
    blind_value = models.PositiveSmallIntegerField(null=True)  # before the standing one was shown
    before = models.PositiveSmallIntegerField(null=True)
    value = models.PositiveSmallIntegerField(null=True)  # None while it waits
    reason = models.TextField(blank=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["slot", "criterion"], condition=Q(value=None), name="one_slot_recheck"
            )
        ]
