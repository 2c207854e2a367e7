from django.db import models

from runs.models import Response
from scoring.rating.models import Assignment


class Guess(models.Model):
    """A card on which its rater is asked, after the round, whether a person or a model wrote it."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="guess")
    # The one that was drawn: its source is the right answer, even where the card has twins.
    response = models.ForeignKey(Response, models.CASCADE, related_name="+")
    says_model = models.BooleanField(null=True)
    at = models.DateTimeField(null=True)
