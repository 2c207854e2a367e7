import secrets
from functools import cached_property

from django.db import models
from django.urls import reverse

from runs.definitions.vocabulary import language_name
from runs.portal.plan import OnlinePlan
from runs.portal.route import Route
from runs.responses import Run, Sitting

QUOTED_LETTERS = 4
_CODE_LETTERS = "ACDEFHJKLMNPRTUVWXY34679"  # none that is easily taken for another


def new_key() -> str:
    return secrets.token_urlsafe(16)


def new_code(letters: int) -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(letters))


def new_personal_code() -> str:
    """55 bits: too many to guess, and few enough to write down."""
    return as_personal_code(new_code(12))


def as_personal_code(typed: str) -> str:
    letters = "".join(filter(str.isalnum, typed.upper()))
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"


class Portal(models.Model):
    """An online run's way in."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="portal")
    key = models.CharField(max_length=32, unique=True, default=new_key)  # in the shared link
    salt = models.CharField(max_length=32, default=new_key)
    plan_definition = models.JSONField()
    is_open = models.BooleanField(default=False)
    admitted = models.PositiveIntegerField(default=0)  # so that no label is used twice

    @cached_property
    def plan(self) -> OnlinePlan:
        return OnlinePlan.model_validate(self.plan_definition)

    @property
    def path(self) -> str:
        return reverse("take-part", args=[self.key])


class Consent(models.Model):
    """A text that participants were asked to agree to. A change adds a version."""

    portal = models.ForeignKey(Portal, models.CASCADE, related_name="consents", db_index=False)
    language = models.CharField(max_length=20)
    version = models.PositiveIntegerField()
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["portal", "language", "version"], name="one_consent")
        ]

    @property
    def language_name(self) -> str:
        return language_name(self.language)


class PersonalLink(models.Model):
    portal = models.ForeignKey(Portal, models.CASCADE, related_name="links", db_index=False)
    number = models.PositiveIntegerField()
    key = models.CharField(max_length=32, unique=True, default=new_key)
    group = models.CharField(max_length=50, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["portal", "number"], name="one_link_number")]

    @property
    def path(self) -> str:
        return reverse("take-part", args=[self.key])


class Participant(models.Model):
    """Someone who has agreed to take part. They have a sitting from when they get a place."""

    class State(models.TextChoices):
        ENTERING = "entering", "Not started"
        SCREENED_OUT = "screened out", "Not eligible"
        ANSWERING = "answering", "Under way"
        FINISHED = "finished", "Finished"
        ABANDONED = "abandoned", "Dropped out"

    portal = models.ForeignKey(Portal, models.CASCADE, related_name="participants", db_index=False)
    key = models.CharField(max_length=32, unique=True, default=new_key)  # in their own link
    personal_code = models.CharField(max_length=14, unique=True, default=new_personal_code)
    code = models.CharField(max_length=8)  # their completion code; it opens nothing
    state = models.CharField(max_length=20, choices=State, default=State.ENTERING)
    consent = models.ForeignKey(Consent, models.RESTRICT, related_name="participants")
    consented_at = models.DateTimeField(auto_now_add=True)
    sitting = models.OneToOneField(Sitting, models.CASCADE, null=True, related_name="participant")
    language = models.CharField(max_length=20)
    group = models.CharField(max_length=50, blank=True)
    condition = models.CharField(max_length=50, blank=True)
    about = models.JSONField(default=dict)  # demographics, by the question's name
    route_definition = models.JSONField(null=True)
    position = models.PositiveIntegerField(default=0)  # the furthest step that they have reached
    reached = models.CharField(max_length=120, blank=True)  # that step, in the lead's words
    started_at = models.DateTimeField(null=True)
    turned_at = models.DateTimeField(null=True)  # when they last sent a page
    seen_at = models.DateTimeField(null=True)  # when they last sent or opened anything
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["portal", "state"], name="participant_by_state")]

    @cached_property
    def route(self) -> Route:
        return Route.model_validate(self.route_definition)

    @property
    def path(self) -> str:
        return reverse("participant-resume", args=[self.key])

    @property
    def label(self) -> str:
        return self.sitting.label if self.sitting else f"Code {self.code}"

    @property
    def language_name(self) -> str:
        return language_name(self.language)

    @property
    def code_to_quote(self) -> str:
        """The whole code proves that they finished, so until then they see only its start."""
        return self.code if self.state == self.State.FINISHED else self.code[:QUOTED_LETTERS]

    @property
    def seconds(self) -> float | None:
        """How long the test took them, if they finished it."""
        if self.state == self.State.FINISHED and self.started_at and self.ended_at:
            return (self.ended_at - self.started_at).total_seconds()
        return None

    @property
    def minutes(self) -> float | None:
        return None if self.seconds is None else self.seconds / 60


HOLDING_A_PLACE = (Participant.State.ANSWERING, Participant.State.FINISHED)


class Entry(models.Model):
    """A used panel id, personal link or consent form, as a salted hash. Each admits one person.

    It outlives an erasure, so that someone who has seen the test cannot take it afresh.
    """

    portal = models.ForeignKey(Portal, models.CASCADE, related_name="entries", db_index=False)
    digest = models.CharField(max_length=64)
    participant = models.OneToOneField(
        Participant, models.SET_NULL, null=True, related_name="entry"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["portal", "digest"], name="one_entry")]


class PanelIds(models.Model):
    """What a panel calls a participant. In a table of its own, which no export of answers reads."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="panel_ids")
    person = models.CharField(max_length=100)
    study = models.CharField(max_length=100, blank=True)
    session = models.CharField(max_length=100, blank=True)


class Visit(models.Model):
    """What a participant did on one step, answers to the test apart."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="visits", db_index=False
    )
    step = models.PositiveIntegerField()
    stamp = models.BigIntegerField(default=0)  # of the newest answers stored, in milliseconds
    seconds = models.FloatField(default=0)
    pastes = models.PositiveIntegerField(default=0)
    absences = models.PositiveIntegerField(default=0)  # times that they left the tab
    chosen = models.PositiveSmallIntegerField(null=True)  # in an attention check
    passed = models.BooleanField(null=True)
    story = models.PositiveIntegerField(default=0)  # counted from 1; 0 on other steps
    words = models.PositiveIntegerField(default=0)  # in that story, once the step is sent

    class Meta:
        ordering = ["step"]
        constraints = [models.UniqueConstraint(fields=["participant", "step"], name="one_visit")]
