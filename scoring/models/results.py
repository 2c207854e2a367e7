from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import models, transaction
from django.db.models import Q

from runs.models import Question, Sitting, Story, Test
from scoring.models.plans import AnalysisPlan
from tomlab.core.text import counted
from tomlab.jobs.models import Job
from tomlab.labs.models import Study, UnstagedManager, User

# The reasons for an exclusion that a report may print. What a lead types could name someone.
GROUNDS = {
    "attention": "Failed attention checks",
    "unfinished": "Did not finish",
    "ineligible": "Did not meet the inclusion criteria",
    "careless": "Too fast or careless",
    "duplicate": "Took part more than once",
    "familiar": "Knew the test already",
    "help": "Suspected outside help",
    "trial": "A trial or pilot",
    "technical": "A technical fault",
    "wording": "An error in the wording",
    "translation": "An error in the translation",
    "ambiguous": "Ambiguous",
    "difficulty": "Too easy or too hard",
    "unreliable": "Could not be scored reliably",
}


class Exclusion(models.Model):
    """Leaves a story, question, sitting or scenario out of totals. Lifting it keeps the row."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="exclusions")
    story = models.ForeignKey(Story, models.CASCADE, null=True, related_name="+")
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="+")
    sitting = models.ForeignKey(Sitting, models.CASCADE, null=True, related_name="+")
    scenario = models.TextField(default="")  # of an experiment: all its versions, later ones too
    ground = models.CharField(max_length=20, choices=GROUNDS, blank=True, default="")
    reason = models.TextField()  # the lead's own words, which no report or bundle holds
    at = models.DateTimeField(auto_now_add=True)
    lifted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            *(
                models.UniqueConstraint(
                    fields=[kind], condition=Q(lifted_at=None), name=f"one_exclusion_per_{kind}"
                )
                for kind in ("story", "question", "sitting")
            ),
            models.UniqueConstraint(
                fields=["test", "scenario"],
                condition=Q(lifted_at=None) & ~Q(scenario=""),
                name="one_exclusion_per_scenario",
            ),
        ]

    @property
    def why(self) -> str:
        """For the lab's own pages."""
        return ". ".join(filter(None, [GROUNDS.get(self.ground), self.reason]))

    @property
    def target(self) -> str:
        if self.scenario:
            return f"Scenario {self.scenario}"
        if self.story:
            return f"Story {self.story.code}"
        if self.question:
            return f"Question {self.question.code} of story {self.question.story.code}"
        assert self.sitting
        return f"Sitting {self.sitting.label} ({self.sitting.language}) of {self.sitting.run}"


# By a flag's name under an online run.
FLAGS = {
    "fast": "left stories too soon to have read them",
    "pasted": "pasted text",
    "left the tab": "left the tab repeatedly",
    "same answer": "shared a long answer with someone else",
}


class ExclusionRule(models.Model):
    """Leaves every person's sitting that it fits out of all tests' totals, later ones too.

    Lifting it keeps the row, so that the methods can say what changed after results were seen.
    """

    class Kind(models.TextChoices):
        UNFINISHED = "unfinished", "Did not finish"
        ATTENTION = "attention", "Failed attention checks"
        FLAG = "flag", "Was flagged"
        CONTROLS = "controls", "Got control questions wrong"
        ATTRIBUTE = "attribute", "Has an attribute"

    class Relation(models.TextChoices):
        IS = "is", "is"
        IS_NOT = "is not", "is not"
        BELOW = "below", "is below"
        ABOVE = "above", "is above"

    study = models.ForeignKey(Study, models.CASCADE, related_name="exclusion_rules")
    kind = models.CharField(max_length=20, choices=Kind)
    at_least = models.PositiveSmallIntegerField(default=1)  # checks or control questions
    flag = models.CharField(max_length=20, choices={name: name for name in FLAGS}, blank=True)
    attribute = models.CharField(max_length=200, blank=True)
    relation = models.CharField(max_length=10, choices=Relation, blank=True)
    value = models.CharField(max_length=200, blank=True)
    plan = models.ForeignKey(AnalysisPlan, models.SET_NULL, null=True, related_name="rules")
    at = models.DateTimeField(auto_now_add=True)
    lifted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "kind", "at_least", "flag", "attribute", "relation", "value"],
                condition=Q(lifted_at=None),
                name="one_exclusion_rule",
            )
        ]

    @property
    def why(self) -> str:
        return f"By rule: {self.description}"

    @property
    def description(self) -> str:
        """As the report prints it, within a sentence."""
        match self.kind:
            case self.Kind.ATTENTION:
                return f"failed at least {counted(self.at_least, 'attention check')}"
            case self.Kind.CONTROLS:
                return f"got at least {counted(self.at_least, 'control question')} wrong"
            case self.Kind.FLAG:
                return FLAGS.get(self.flag, "was flagged for any reason")
            case self.Kind.ATTRIBUTE:
                return f"{self.attribute} {self.get_relation_display()} {self.value}"
        return "did not finish"


class Instrument(models.Model):
    """The lead's word that a test is a published instrument, so that its norms apply."""

    test = models.OneToOneField(Test, models.CASCADE, related_name="+")
    name = models.CharField(max_length=50)


class OwnNorm(models.Model):
    """A published result that a lead has typed in, in percent of the scale's maximum."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="norms")
    scale = models.TextField()
    group = models.CharField(max_length=100)
    citation = models.CharField(max_length=200)
    percent = models.FloatField()
    sd = models.FloatField(null=True)
    n = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["test", "scale", "group", "citation"], name="one_norm")
        ]


class SavedComparison(models.Model):
    """A comparison for the report. Only its design is kept: its numbers follow the data."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="comparisons")
    design = models.JSONField()
    digest = models.CharField(max_length=64)
    plan = models.ForeignKey(AnalysisPlan, models.SET_NULL, null=True, related_name="comparisons")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["test", "digest"], name="one_comparison")]


class GroupLabel(models.Model):
    """The place of a factor's level in a study's tables and figures, and what they call it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="group_labels")
    factor = models.TextField()
    level = models.TextField()
    label = models.CharField(max_length=100, blank=True)  # none: the level itself
    position = models.PositiveIntegerField()

    class Meta:
        ordering = ["position", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "factor", "level"], name="one_group_label")
        ]


class Snapshot(models.Model):
    """A study's results, frozen under a name."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots")
    name = models.CharField(max_length=100)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    is_staged = models.BooleanField(default=False, db_default=False)  # it is still being stored

    objects = UnstagedManager["Snapshot"]()

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_snapshot_name")]

    def __str__(self) -> str:
        return self.name


class FrozenTest(models.Model):
    """All of a test's results that belongs to no one sitting, as compressed JSON."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="tests")
    test = models.ForeignKey(Test, models.SET_NULL, null=True, related_name="+")
    original_test_id = models.BigIntegerField()  # in its pages' addresses, which outlive the test
    packed = models.BinaryField()
    erased = models.PositiveIntegerField(default=0)  # sittings taken out since

    class Meta:
        ordering = ["pk"]


class FrozenSitting(models.Model):
    """All that a snapshot holds of one sitting, so that deleting this row erases it."""

    frozen_test = models.ForeignKey(FrozenTest, models.CASCADE, related_name="sittings")
    sitting_id = models.BigIntegerField(db_index=True)  # no foreign key: it outlives the run
    packed = models.BinaryField()

    class Meta:
        ordering = ["pk"]


class Printout(models.Model):
    """What a job makes of results. Its file is kept only until it can be downloaded."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    # Without a constraint, since frozen results of a deleted test can be printed too.
    test = models.ForeignKey(Test, models.CASCADE, null=True, related_name="+", db_constraint=False)
    frozen = models.ForeignKey(Snapshot, models.CASCADE, null=True, related_name="+")
    sharing = models.JSONField(null=True)  # a bundle's; a report has none
    # A digest of the results that it shows. It is empty until the file is whole.
    state = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def kind(self) -> str:
        if self.file:
            return "table"
        if "freeze_as" in self.job.arguments:
            return "snapshot"
        return "report" if self.sharing is None else "bundle"

    @property
    def file(self) -> str:
        """A table's, such as ratings.xlsx."""
        return str(self.job.arguments.get("file", ""))

    @property
    def path(self) -> Path:
        """Of its one file, or of a zip file. After a restore, the id alone may be another's."""
        return _printout_folder() / f"{self.pk}-{self.job.created_at:%Y%m%d%H%M%S%f}"


def _printout_folder() -> Path:
    return Path(settings.DATA_DIR, "printouts")


def discard_printouts(study_id: int) -> None:
    """With its job gone, a worker that is making one stores nothing."""
    Job.objects.filter(pk__in=Printout.objects.filter(job__study=study_id).values("job")).delete()
    transaction.on_commit(clear_printout_files)


def clear_printout_files() -> None:
    """Those whose printout is gone. They hold answers."""
    there = set(_printout_folder().glob("*"))  # first, so that a new one is never taken for one
    for path in there and there - {one.path for one in Printout.objects.select_related("job")}:
        with suppress(OSError):  # on Windows, while it is open: the next upkeep takes it
            path.unlink()
