"""Random samples of a round's cards, and the assisted rating that rests on them."""

from django.db import models

from runs.models import Response, Test
from scoring.models.ratings import Round, Slot
from tomlab.jobs.models import Job


class Sample(models.Model):
    """Of one test's answers in a round. Raters' pages never read this table or the next."""

    class Purpose(models.TextChoices):
        KEY_AUDIT = "key audit"  # of matched answers
        START = "start"  # of an assisted round, for its kappa
        AUDIT = "audit"  # of its cards with fewer than two raters, stratified by source

    round = models.ForeignKey(Round, models.CASCADE, related_name="samples")
    test = models.ForeignKey(Test, models.CASCADE, related_name="samples")
    purpose = models.CharField(max_length=20, choices=Purpose)
    seed = models.CharField(max_length=32)
    # An audit has a row for each size from the outset, and each adds to the draws of those before.
    size = models.PositiveIntegerField()
    is_drawn = models.BooleanField(default=True)
    # Once an audit is rated: of so many scores, double rating would have changed about, and at most
    scores = models.PositiveIntegerField(null=True)
    changed = models.FloatField(null=True)
    bound = models.FloatField(null=True)

    class Meta:
        ordering = ["pk"]

    @property
    def changed_share(self) -> float:
        return (self.changed or 0) / (self.scores or 1)

    @property
    def bound_share(self) -> float:
        return (self.bound or 0) / (self.scores or 1)


class Draw(models.Model):
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="draws")
    slot = models.ForeignKey(Slot, models.CASCADE, related_name="draws")
    # An audit draws responses, so that a card's chance grows with how many it stands for.
    response = models.ForeignKey(Response, models.CASCADE, null=True, related_name="+")
    probability = models.FloatField(null=True)  # of being drawn by now; 0.1.0 kept no record


class AssistanceQuerySet(models.QuerySet["Assistance"]):
    def applied(self) -> "AssistanceQuerySet":
        """Without those that had nothing to save, whose cards were dealt as in any round."""
        return self.exclude(stage=Assistance.Stage.ALL_TWICE, learnt_from=0)


class Assistance(models.Model):
    """How one test's cards fare in an assisted round."""

    class Stage(models.TextChoices):
        FIRST_RATINGS = "first ratings"
        AUDIT = "audit"
        PASSED = "passed"
        ALL_TWICE = "all twice"  # no audit passed, or there was nothing to save
        STOPPED = "stopped"  # by a lead, who had the rest rated twice

    round = models.ForeignKey(Round, models.CASCADE, related_name="assistances")
    test = models.ForeignKey(Test, models.CASCADE, related_name="assistances")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="assistance")
    tolerance = models.FloatField()
    machine_scores = models.BooleanField()
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.FIRST_RATINGS)
    learnt_from = models.PositiveIntegerField(default=0)  # cards rated at the last training

    objects = AssistanceQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["round", "test"], name="one_assistance")]

    @property
    def is_under_way(self) -> bool:
        return self.stage in UNDER_WAY

    @property
    def problem(self) -> str:
        """Why its job cannot go on, if it cannot."""
        return self.job.message if self.is_under_way else ""

    def audits(self) -> list[Sample]:
        """One for each size. A list of rounds prefetches their samples."""
        own = self.test_id, Sample.Purpose.AUDIT
        return [one for one in self.round.samples.all() if (one.test_id, one.purpose) == own]

    @property
    def passed_audit(self) -> Sample | None:
        if self.stage != self.Stage.PASSED:
            return None
        return [sample for sample in self.audits() if sample.is_drawn][-1]


UNDER_WAY = (Assistance.Stage.FIRST_RATINGS, Assistance.Stage.AUDIT)
