"""Rounds, their cards and the ratings on them; and who has seen what."""

import uuid

from django.db import models
from django.db.models import Max, Q

from runs.models import Manual, Response, Sitting, StoryText, Test, Upload, Wording
from tomlab.labs.models import Study, UnstagedManager, User

UNUSUAL_SLOT = ~Q(weight=1) | Q(successor__isnull=False)


def _unique_if_set(field: str, *, name: str) -> models.UniqueConstraint:
    """Unlike `unique=True`, this keeps the many imported rows out of the index."""
    is_set = Q(**{f"{field}__isnull": False})
    return models.UniqueConstraint(fields=[field], condition=is_set, name=name)


class Rater(models.Model):
    class Kind(models.TextChoices):
        PERSON = "person"
        IMPORTED = "imported"  # only a name, from a file

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    kind = models.CharField(max_length=20, choices=Kind)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    label = models.CharField(max_length=150)  # in exports; a person's is their username
    manual_read_at = models.DateTimeField(null=True)  # they have read the changes up to then

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="one_rater_per_user"),
            models.UniqueConstraint(fields=["study", "kind", "label"], name="one_rater_label"),
        ]

    def __str__(self) -> str:
        return str(self.user) if self.user else self.label


class Round(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()  # counts up within the study
    settings = models.JSONField()  # what the lead chose
    raters = models.ManyToManyField(Rater, related_name="rounds")
    opened_at = models.DateTimeField(auto_now_add=True)
    # Set on the round that holds all of this test's ratings from files.
    imported_test = models.OneToOneField(Test, models.CASCADE, null=True, related_name="+")
    is_staged = models.BooleanField(default=False, db_default=False)  # it is still being stored

    objects = UnstagedManager["Round"]()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_round_number")]

    def __str__(self) -> str:
        return f"Round {self.number}"

    @staticmethod
    def next_number(study: Study) -> int:
        """Call it holding the study's row lock. An imported round may have left a gap."""
        rounds = Round._base_manager.filter(study=study)
        return int(rounds.aggregate(last=Max("number"))["last"] or 0) + 1


class _DealtManager(models.Manager["Card"]):
    """Leaves out the cards of a staged round. Only open ones need that looked up."""

    def get_queryset(self) -> models.QuerySet["Card"]:
        staged = Round._base_manager.filter(is_staged=True)
        return super().get_queryset().exclude(state=Card.State.OPEN, round__in=staged)


class Card(models.Model):
    """What a rater sees. `state` is kept by `rules.restate`, so that queues need no counting."""

    class State(models.TextChoices):
        OPEN = "open"  # a rating is still due
        DISPUTED = "disputed"  # its raters differ, and no decision covers that yet
        SETTLED = "settled"

    class Route(models.TextChoices):
        """Only the usual ones count for kappa: how often the others are rated is not by chance."""

        USUAL = "usual"
        ASSISTED = "assisted"  # how many rate it depends on its proposal
        VOUCHED = "vouched"  # the proposal spared it a rater or both, unless the audit draws it
        FILLER = "filler"  # a copy of an earlier card, which gives no score

    public_id = models.UUIDField(default=uuid.uuid4)
    round = models.ForeignKey(Round, models.CASCADE, related_name="cards")
    test = models.ForeignKey(Test, models.CASCADE, related_name="cards", db_index=False)
    story_text = models.ForeignKey(StoryText, models.RESTRICT, related_name="+")
    fingerprint = models.CharField(max_length=32)  # equal for identical cards
    is_repeat = models.BooleanField(default=False)  # an identical card came before it
    ratings_due = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    locked_at = models.DateTimeField(null=True)  # since then, its ratings may be shown
    route = models.CharField(max_length=20, choices=Route, default=Route.USUAL, db_default="usual")
    # An assisted round may yet give it another rater, so it stays open.
    is_pending = models.BooleanField(default=False, db_default=False)
    original = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="fillers", db_index=False
    )
    # Only in an imported round. There each response has its own card: a file may score twins
    # differently. It is masked, and given its context, when somebody is first to see it.
    response = models.OneToOneField(Response, models.CASCADE, null=True, related_name="+")
    is_verbatim = models.BooleanField(default=False)

    objects = _DealtManager()

    class Meta:
        constraints = [
            # Random keys are dear to index, and most imported cards are never opened.
            models.UniqueConstraint(
                fields=["public_id"], condition=Q(is_verbatim=False), name="one_card_id"
            )
        ]
        indexes = [
            models.Index(fields=["test", "state", "ratings_due"], name="card_by_state"),
            models.Index(
                fields=["original"], condition=Q(original__isnull=False), name="by_original"
            ),
        ]


class Slot(models.Model):
    """One answer on a card."""

    card = models.ForeignKey(Card, models.CASCADE, related_name="slots", db_index=False)
    position = models.PositiveSmallIntegerField()
    wording = models.ForeignKey(Wording, models.RESTRICT, related_name="+")
    text = models.TextField(blank=True)  # as raters see it: it may be masked or levelled
    is_rated = models.BooleanField()  # otherwise it is there as context
    follows_up = models.BooleanField()  # not rated after a "no", because some sources skipped it
    # It follows up on what reads as a "no". Raters never get it; a decision does, after a "yes".
    is_withheld = models.BooleanField(default=False)
    weight = models.PositiveIntegerField()  # how many responses it stands for
    # Rated afresh on this slot of a later round, which took over its holdings. Its own ratings
    # stay on record, but give no score and are no part of the study's kappa.
    successor = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", db_index=False
    )

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["card", "position"], name="one_slot"),
        ]
        indexes = [
            # Partial: given a full index, SQLite walks every study's slots to find those without.
            models.Index(
                fields=["successor"], condition=Q(successor__isnull=False), name="by_successor"
            ),
            # Answers make this table large, so kappa's version should not have to read it all.
            models.Index(fields=["card"], condition=UNUSUAL_SLOT, name="unusual_slots"),
        ]


class Holding(models.Model):
    """Ties a response to the slot whose score it takes. Raters' pages never read this table."""

    response = models.OneToOneField(Response, models.RESTRICT, related_name="holding")
    slot = models.ForeignKey(Slot, models.CASCADE, related_name="holdings")
    # A twin's is later than its slot's.
    round = models.ForeignKey(Round, models.CASCADE, related_name="holdings", db_index=False)

    class Meta:
        indexes = [models.Index(fields=["round", "slot"], name="holdings_of_round")]


class Assignment(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RATED = "rated"
        RELEASED = "released"  # taken from this rater before they rated it

    public_id = models.UUIDField(default=uuid.uuid4, null=True)  # an imported rater needs none
    card = models.ForeignKey(Card, models.CASCADE, related_name="assignments", db_index=False)
    rater = models.ForeignKey(Rater, models.RESTRICT, related_name="assignments", db_index=False)
    position = models.PositiveIntegerField()  # in this rater's queue
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    is_locked = models.BooleanField(default=False)  # its rating, once given, cannot be revised
    revision = models.PositiveIntegerField(default=0)  # how many submissions have taken effect
    # The rater's last independent rating: the one that kappa and the scores use.
    counted = models.OneToOneField(
        "Submission", models.SET_NULL, null=True, related_name="counted_for"
    )
    latest = models.ForeignKey(
        "Submission", models.SET_NULL, null=True, related_name="+", db_index=False
    )
    flag_dismissed_at = models.DateTimeField(null=True)  # by a lead, until flag or note change

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["card", "rater"], name="one_assignment"),
            _unique_if_set("public_id", name="one_assignment_id"),
            _unique_if_set("latest", name="one_latest"),
        ]
        indexes = [
            models.Index(fields=["rater", "state", "position"], name="rater_queue"),
            models.Index(fields=["rater", "state"], condition=Q(is_locked=False), name="revisable"),
        ]


class Submission(models.Model):
    """One thing that a rater sent about a card. Append-only."""

    class Action(models.TextChoices):
        RATE = "rate"
        SKIP = "skip"  # to the end of the queue
        WITHDRAW = "withdraw"  # take a rating back
        NOTE = "note"  # change only the flag and its note

    client_id = models.UUIDField(null=True)  # a file's has its upload instead
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions")
    action = models.CharField(max_length=20, choices=Action)
    independent = models.BooleanField()  # it arrived before the rating was locked
    stale = models.BooleanField(default=False)  # a newer one was there first; kept, not used
    flagged = models.BooleanField(default=False)
    note = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")  # its file's
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [_unique_if_set("client_id", name="one_client_id")]
        indexes = [models.Index(fields=["assignment"], condition=Q(flagged=True), name="flags")]


class Rating(models.Model):
    submission = models.ForeignKey(
        Submission, models.CASCADE, related_name="ratings", db_index=False
    )
    slot = models.ForeignKey(Slot, models.CASCADE, related_name="ratings")
    manual = models.ForeignKey(Manual, models.RESTRICT, related_name="+", db_index=False)
    criterion = models.CharField(max_length=50)
    value = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["submission", "slot", "criterion"], name="one_rating")
        ]
        indexes = [models.Index(fields=["manual"], name="ratings_by_manual")]


class Unblinding(models.Model):
    """A lead chose to see a test's sources while they still had cards to rate or decide."""

    test = models.ForeignKey(Test, models.CASCADE, related_name="unblindings")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    up_to_round = models.PositiveIntegerField()  # a later round makes them blind again
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["test", "user", "up_to_round"], name="one_unblinding")
        ]


class Sighting(models.Model):
    """The first time that a lead was shown something of a sitting that no rater may know."""

    class What(models.TextChoices):
        SOURCE = "source"  # its answers, beside their source
        SCORES = "scores"  # its answers, beside their scores from a file
        VERDICTS = "verdicts"  # a model's ratings of its answers, before a round held them

    sitting = models.ForeignKey(Sitting, models.CASCADE, related_name="sightings", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    what = models.CharField(max_length=20, choices=What)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sitting", "user", "what"], name="one_sighting")
        ]


class Guess(models.Model):
    """A card on which its rater is asked, after the round, whether a person or a model wrote it."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="guess")
    # The one that was drawn: its source is the right answer, even where the card has twins.
    response = models.ForeignKey(Response, models.CASCADE, related_name="+")
    says_model = models.BooleanField(null=True)
    at = models.DateTimeField(null=True)


class Threshold(models.Model):
    """The kappa that a study aims for, where its lead has set one."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    kappa = models.FloatField()
