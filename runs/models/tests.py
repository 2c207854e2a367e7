"""Tests. Stories and questions are stable identities; what respondents read has revisions."""

import json
from functools import cached_property, lru_cache

from django.db import models
from django.db.models import Count, Min, Q, QuerySet

from runs.models.experiments import MODIFICATION, SCENARIO, Experiment
from runs.models.schemes import Criterion, Scheme, Selection
from tomlab.labs.models import Study, User


@lru_cache(maxsize=64)
def _scheme_of(definition: str) -> Scheme:
    """Schemes cannot be changed, so tests may share one; checking it would slow down each save."""
    return Scheme.model_validate(json.loads(definition))


class Test(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="tests")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    provenance = models.TextField(blank=True)  # who wrote it, and whether it is validated
    # A copy, so that no later version of tomlab changes how a stored test is scored.
    scheme_definition = models.JSONField()
    optional_criteria = models.JSONField(default=list)  # the names of those switched on
    drop_failed_controls = models.BooleanField(default=False)
    experiment_definition = models.JSONField(null=True)  # the templates that make its stories
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_test_name")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def full_scheme(self) -> Scheme:
        return _scheme_of(json.dumps(self.scheme_definition))

    @cached_property
    def scheme(self) -> Scheme:
        """The scheme as this test uses it."""
        return self.full_scheme.without_optional(keep=self.optional_criteria)

    @cached_property
    def experiment(self) -> Experiment | None:
        definition = self.experiment_definition
        return Experiment.model_validate(definition) if definition else None

    def variant_of(self, story: "Story") -> str:
        """In an experiment, the modification that one of its stories is a version of."""
        return str(story.tags.get(MODIFICATION, "")) if self.experiment_definition else ""

    def languages(self) -> list[str]:
        """Those that it can be asked in, in the order in which they were first added."""
        texts = StoryText.objects.filter(story__test=self).values("language")
        counted = texts.annotate(first=Min("pk"), current=Count("pk", filter=Q(is_current=True)))
        return [row["language"] for row in counted.order_by("first") if row["current"]]

    def has_earlier_wordings(self) -> bool:
        return Wording.objects.filter(question__story__test=self, revision__gt=1).exists()

    def current_stories(self) -> models.QuerySet["Story"]:
        """Without those that were removed after they had been answered."""
        current = StoryText.objects.filter(story__test=self, is_current=True)
        return self.stories.filter(pk__in=current.values("story"))

    def current_wordings(self, language: str | None = None) -> models.QuerySet["Wording"]:
        """What a new sitting is asked, in order."""
        wordings = Wording.objects.filter(question__story__test=self, is_current=True)
        if language:
            wordings = wordings.filter(story_text__language=language)
        return _in_order(wordings)


class Story(models.Model):
    test = models.ForeignKey(Test, models.CASCADE, related_name="stories")
    code = models.CharField(max_length=100)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=100, blank=True)
    tags = models.JSONField(default=dict)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["test", "code"], name="one_story_code")]

    @property
    def blind_code(self) -> str:
        """For those who score it. The code of an experiment's story names its modification."""
        return str(self.tags.get(SCENARIO, self.code)) if MODIFICATION in self.tags else self.code


class Question(models.Model):
    class Type(models.TextChoices):
        OPEN = "open", "Open"
        YES_NO = "yes-no", "Yes or no"
        CHOICE = "choice", "Multiple choice"
        BLANK = "blank", "Fill in the blank"
        LINE = "line", "Pick a line"

    story = models.ForeignKey(Story, models.CASCADE, related_name="questions")
    code = models.CharField(max_length=100)
    position = models.PositiveIntegerField()
    role = models.CharField(max_length=100, blank=True)
    type = models.CharField(max_length=20, choices=Type, default=Type.OPEN)
    tags = models.JSONField(default=dict)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["story", "code"], name="one_question_code")]

    @property
    def all_tags(self) -> dict[str, str]:
        return {**self.story.tags, **self.tags}

    def is_in(self, selection: Selection) -> bool:
        return selection.includes(
            role=self.role, kind=self.story.kind, type=self.type, tags=self.all_tags
        )

    def criteria(self, scheme: Scheme) -> list[Criterion]:
        return [criterion for criterion in scheme.criteria if self.is_in(criterion.applies_to)]


class StoryText(models.Model):
    story = models.ForeignKey(Story, models.CASCADE, related_name="texts")
    language = models.CharField(max_length=20)
    revision = models.PositiveIntegerField(default=1)
    is_current = models.BooleanField(default=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["story", "language"], condition=Q(is_current=True), name="one_current_text"
            )
        ]


class Wording(models.Model):
    """A question as it is asked under one text of its story. Once answered, it never changes."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="wordings")
    story_text = models.ForeignKey(StoryText, models.CASCADE, related_name="wordings")
    revision = models.PositiveIntegerField(default=1)
    is_current = models.BooleanField(default=True)
    text = models.TextField()
    options = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question", "story_text"],
                condition=Q(is_current=True),
                name="one_current_wording",
            )
        ]


class Manual(models.Model):
    """How to score a wording. Every wording has one; a change adds a revision."""

    wording = models.ForeignKey(Wording, models.CASCADE, related_name="manuals")
    revision = models.PositiveIntegerField(default=1)
    key = models.TextField(blank=True)
    alternatives = models.JSONField(default=list)
    guidance = models.TextField(blank=True)
    examples = models.JSONField(default=dict)  # a level's value, as text -> example answers
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["wording", "revision"], name="one_manual_revision")
        ]


def latest_manuals(**filters: object) -> dict[int, Manual]:
    """The manual in force for each wording, by the wording's id."""
    return {m.wording_id: m for m in Manual.objects.filter(**filters).order_by("revision")}


def manuals_in_force(test: Test) -> dict[int, Manual]:
    """By the wording's id, for earlier wordings too."""
    return latest_manuals(wording__question__story__test=test)


def wordings_of(test: Test) -> dict[int, Wording]:
    """Every revision, by id, in the test's order."""
    wordings = _in_order(Wording.objects.filter(question__story__test=test))
    return {wording.pk: wording for wording in wordings}


def _in_order(wordings: QuerySet[Wording]) -> QuerySet[Wording]:
    ordered = wordings.order_by("question__story__position", "question__position", "pk")
    return ordered.select_related("question__story", "story_text")
