from django.db import models

from scoring.rating.models import Slot
from tomlab.labs.models import User


class Decision(models.Model):
    """Append-only: the last one for a slot and criterion holds."""

    slot = models.ForeignKey(Slot, models.CASCADE, related_name="decisions", db_index=False)
    criterion = models.CharField(max_length=50)
    revision = models.PositiveIntegerField()  # counts up within the card
    value = models.PositiveSmallIntegerField()
    reason = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["slot", "criterion", "revision"], name="one_decision")
        ]
