from django.db import models
from django.db.models import Exists, OuterRef, QuerySet

from runs.definitions.readiness import placeholder_in
from runs.generation.prompt import paired_scheme
from runs.models import Call, Response, Sitting, Story, Test
from runs.models.tests import latest_manuals
from tomlab.labs.models import User


class Generation(models.Model):
    """Marks a test whose responses are stories that models write. It has a story for each pair."""

    test = models.OneToOneField(Test, models.CASCADE, primary_key=True, related_name="generation")
    brief = models.JSONField()  # the same for every model, so it never changes

    @property
    def has_usual_scheme(self) -> bool:
        return self.test.full_scheme.model_dump() == paired_scheme().model_dump()


class SplitCheck(models.Model):
    """A lead confirmed or corrected how a reply is split. Append-only; the call keeps the reply."""

    sitting = models.ForeignKey(Sitting, models.CASCADE, related_name="split_checks")
    revision = models.PositiveIntegerField()
    before = models.JSONField()  # the stories' texts, in order
    after = models.JSONField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["sitting", "revision"], name="one_split_revision")
        ]


def reply_calls() -> QuerySet[Call]:
    """Those that gave a reply which can be split into stories."""
    return Call.objects.filter(failure="").exclude(sitting__state=Sitting.State.STAGED)


def unchecked_calls() -> QuerySet[Call]:
    """Those whose split no lead has checked, and whose stories no round holds yet."""
    checks = SplitCheck.objects.filter(sitting=OuterRef("sitting"))
    held = Response.objects.filter(sitting=OuterRef("sitting"), holding__isnull=False)
    generated = reply_calls().filter(sitting__run__test__generation__isnull=False)
    return generated.filter(~Exists(checks), ~Exists(held))


class Adoption(models.Model):
    """Marks a test that was made of a generation's accepted stories."""

    test = models.OneToOneField(Test, models.CASCADE, primary_key=True, related_name="adoption")
    generation = models.ForeignKey(Generation, models.SET_NULL, null=True, related_name="adoptions")

    class Meta:
        ordering = ["test"]

    def unfinished(self) -> list[Story]:
        """The stories in which a question still has a [[gap]], or no key."""
        wordings = list(self.test.current_wordings())
        manuals = latest_manuals(wording__question__story__test=self.test)
        lacking = (w for w in wordings if placeholder_in(w) or not manuals[w.pk].key)
        return list(dict.fromkeys(wording.question.story for wording in lacking))
