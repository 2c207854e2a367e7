from django.db import models
from django.db.models import Q

from runs.models import Question, Sitting, Story, Test


class Exclusion(models.Model):
    """Leaves one story, question or sitting out of the totals. Lifting it keeps the row."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="exclusions")
    story = models.ForeignKey(Story, models.CASCADE, null=True, related_name="+")
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="+")
    sitting = models.ForeignKey(Sitting, models.CASCADE, null=True, related_name="+")
    reason = models.TextField()
    at = models.DateTimeField(auto_now_add=True)
    lifted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=[target], condition=Q(lifted_at=None), name=f"one_exclusion_per_{target}"
            )
            for target in ("story", "question", "sitting")
        ]

    @property
    def target(self) -> str:
        if self.story:
            return f"Story {self.story.code}"
        if self.question:
            return f"Question {self.question.code} of story {self.question.story.code}"
        assert self.sitting
        return f"Sitting {self.sitting.label} ({self.sitting.language}) of {self.sitting.run}"
