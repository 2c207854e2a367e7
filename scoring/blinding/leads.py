"""When a lead is blind, and what is noted once they see sources."""

from collections.abc import Iterable, Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from runs.models import Response, Sitting, Story, Test
from runs.models.responses import NOT_OBTAINED
from scoring.blinding.locks import lock_ratings, revisable
from scoring.models import Assignment, Card, Disclosure, Sighting, Unblinding
from scoring.scores.rules import waiting_rechecks
from tomlab.core.queries import written_once
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import User


class StillBlind(PermissionDenied):
    template_name = "blinding/still_blind.html"

    def __init__(self, test: Test) -> None:
        super().__init__(
            f'You still have cards of "{test}" to rate or decide, or ratings of your own to lock, '
            "so its sources are hidden from you. Finish those, or lift the blinding on the "
            "study's Results page."
        )
        self.context = {"study": test.study, "test": test}


def is_blind(user: User | None, test: Test) -> bool:
    """Whether a lead has cards of this test to rate or decide, and has not lifted the blinding.

    A card that two raters are still to rate counts: it may yet come to the lead for a decision.
    So does one whose rating they can revise, or the blinding's end would say that the two agree.
    Commands have no user and are never blind.
    """
    return test.pk in blind_among(user, [test])


def blind_among(user: User | None, tests: Iterable[Test]) -> set[int]:
    """The ids of those for which `is_blind` holds."""
    if user is None:
        return set()
    studies = {test.pk: test.study_id for test in tests if test.study_id}
    blind = {pk for study in set(studies.values()) for (pk,) in _blind_in(user.pk, study)}
    return blind & studies.keys()


@written_once
def _blind_in(user_id: int, study_id: int) -> QuerySet:
    return blind_tests(user_id).filter(study=study_id).values_list("pk")


def blind_tests(user_id: int) -> QuerySet[Test]:
    """Those of any study for which `is_blind` holds."""
    cards = Card.objects.filter(test=OuterRef("pk"))
    disputed = cards.filter(state=Card.State.DISPUTED)
    due_twice = cards.filter(Q(ratings_due__gt=1) | Q(is_pending=True), state=Card.State.OPEN)
    to_rate = Assignment.objects.filter(
        rater__user=user_id,
        rater__study=OuterRef("study"),
        state=Assignment.State.WAITING,
        card__test=OuterRef("pk"),
    )
    to_lock = revisable().filter(
        rater__user=user_id,
        rater__study=OuterRef("study"),
        card__test=OuterRef("pk"),
        card__ratings_due__gt=1,
    )
    to_recheck = waiting_rechecks().filter(test=OuterRef("pk"))
    later = Card.objects.filter(test=OuterRef("test"), round__number__gt=OuterRef("up_to_round"))
    lifted = Unblinding.objects.filter(~Exists(later), test=OuterRef("pk"), user=user_id)
    to_settle = Exists(disputed) | Exists(due_twice) | Exists(to_recheck)
    return Test.objects.filter(to_settle | Exists(to_rate) | Exists(to_lock), ~Exists(lifted))


def story_codes(test: Test, reader: User | None) -> dict[int, str]:
    """By story. Those of an experiment name their modification, so a blind lead gets another."""
    return story_codes_among([test], reader)


def story_codes_among(tests: Sequence[Test], reader: User | None) -> dict[int, str]:
    """The `story_codes` of all these tests."""
    experiments = [test for test in tests if test.experiment_definition is not None]
    blind = blind_among(reader, experiments) if experiments else set()
    return {
        story.pk: story.blind_code if story.test_id in blind else story.code
        for story in Story.objects.filter(test__in=tests)
    }


def require_unblinded(*tests: Test, by: Actor) -> None:
    """Refuse a blind lead. What any other then sees must not move a rating that they have given."""
    blind = blind_among(by.user, tests)
    for test in tests:
        if test.pk in blind:
            raise StillBlind(test)
    if tests and by.user:
        own = Assignment.objects.filter(card__test__in=tests, rater__user=by.user)
        lock_ratings(own, tests[0].study, "locked their own ratings, to see sources", by=by)


def show_results(*tests: Test, by: Actor) -> None:
    """Call it before results by source are shown. Nobody can then shift them by revising."""
    require_unblinded(*tests, by=by)
    if tests:
        given = Assignment.objects.filter(card__test__in=tests)
        lock_ratings(given, tests[0].study, "locked all ratings, to see results", by=by)
        _disclose(Sitting.objects.filter(run__test__in=tests), Disclosure.What.RESULTS)


def show_answers(*tests: Test, sittings: QuerySet[Sitting], by: Actor) -> None:
    """Call it before these sittings' answers stand beside their source."""
    require_unblinded(*tests, by=by)
    note_shown(by.user, sittings, Sighting.What.SOURCE)


def note_shown(user: User | None, sittings: QuerySet[Sitting], *kinds: Sighting.What) -> None:
    """For the methods paragraph, should this lead go on to rate those answers."""
    if Sighting.What.SOURCE in kinds:
        _disclose(sittings, Disclosure.What.ANSWERS)
    imported = Card.objects.filter(response__sitting=OuterRef("pk"))
    for what in kinds if user else ():
        seen = Sighting.objects.filter(sitting=OuterRef("pk"), user=user, what=what)
        unseen = Sitting.objects.visible().filter(~Exists(seen), pk__in=sittings.values("pk"))
        if what == Sighting.What.SCORES:
            unseen = unseen.filter(Exists(imported))
        ids = unseen.values_list("pk", flat=True)
        new = [Sighting(sitting_id=pk, user=user, what=what) for pk in ids]
        Sighting.objects.bulk_create(new, ignore_conflicts=True, batch_size=200)


def answered_sittings() -> QuerySet[Sitting]:
    """Those with an answer or a total. A run makes its sittings before it has either."""
    obtained = Response.objects.visible().exclude(status__in=NOT_OBTAINED)
    has_answer = Exists(obtained.filter(sitting=OuterRef("pk")))
    return Sitting.objects.visible().filter(Q(imported_total__isnull=False) | has_answer)


def _disclose(sittings: QuerySet[Sitting], what: Disclosure.What) -> None:
    """For an analysis plan that is fixed later. What a command hands out counts too."""
    shown = answered_sittings().filter(pk__in=sittings.values("pk"), run__test=OuterRef("pk"))
    tests = Test.objects.exclude(disclosures__what=what).filter(Exists(shown))
    new = [
        Disclosure(study_id=study, test_id=test, what=what)
        for test, study in tests.filter(pk__in=sittings.values("run__test")).values_list(
            "pk", "study"
        )
    ]
    Disclosure.objects.bulk_create(new, ignore_conflicts=True)


@transaction.atomic
def lift_blinding(test: Test, *, by: Actor) -> None:
    if by.user and is_blind(by.user, test):
        Unblinding.objects.get_or_create(test=test, user=by.user, up_to_round=_last_round(test))
        record(by, "lifted their blinding", test.study, test=test.pk)


def _last_round(test: Test) -> int:
    return test.cards.aggregate(last=Max("round__number"))["last"] or 0
