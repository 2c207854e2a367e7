"""What has changed in the manual since a rater was first given a test."""

from datetime import datetime
from itertools import pairwise

from django.db.models import Min, Q
from django.utils import timezone

from runs.models import Manual, Wording
from scoring.calibration.models import Trainee
from scoring.rating.manuals import ManualChange, changes, manual_revisions
from scoring.rating.models import Rater
from scoring.rating.teams import reads
from tomlab.labs.models import Membership
from tomlab.web.bodies import Body


class Amendment(Body):
    wording: int
    test: str
    story_id: str
    question_id: str
    question: str
    at: datetime
    is_new: bool
    changes: list[ManualChange]


def _rater(member: Membership) -> Rater | None:
    return Rater.objects.filter(study=member.study_id, user=member.user_id).first()


def _since(rater: Rater) -> dict[int, datetime]:
    """By test: when this rater first got cards of it, for practice or in a round."""
    dealt = rater.assignments.values_list("card__test").annotate(Min("card__round__opened_at"))
    trained = Trainee.objects.filter(rater=rater)
    starts = [*dealt, *trained.values_list("calibration__test", "calibration__opened_at")]
    return dict(sorted(starts, reverse=True))


def amendments(member: Membership, *, only_new: bool = False) -> list[Amendment]:
    """The newest first. A change of their own is not new to a lead."""
    rater = _rater(member)
    revised = Manual.objects.filter(
        wording__question__story__test__study=member.study_id, revision__gt=1
    )
    if rater and only_new:
        revised = revised.exclude(created_by=member.user_id)
        revised = revised.filter(
            Q(created_at__gt=rater.manual_read_at) if rater.manual_read_at else Q()
        )
    if rater is None or not revised.exists():
        return []
    since, found = _since(rater), []
    revisions = manual_revisions(set(revised.values_list("wording", flat=True)))
    wordings = Wording.objects.filter(pk__in=revised.values("wording"))
    for wording in wordings.select_related("question__story__test", "story_text"):
        story = wording.question.story
        if story.test_id not in since or not reads(member.languages, wording.story_text.language):
            continue
        found += [
            Amendment(
                wording=wording.pk,
                test=story.test.name,
                story_id=story.blind_code,
                question_id=wording.question.code,
                question=wording.text,
                at=after.created_at,
                is_new=_is_new(after, rater),
                changes=changes(before, after),
            )
            for before, after in pairwise(revisions[wording.pk])
            if after.created_at > since[story.test_id]
        ]
    shown = [amendment for amendment in found if amendment.is_new or not only_new]
    return sorted(shown, key=lambda amendment: amendment.at, reverse=True)


def _is_new(manual: Manual, rater: Rater) -> bool:
    is_unread = rater.manual_read_at is None or manual.created_at > rater.manual_read_at
    return is_unread and manual.created_by_id != rater.user_id


def mark_read(member: Membership, up_to: datetime) -> None:
    """`up_to` is the time of the newest change that the rater was shown."""
    up_to = min(up_to, timezone.now())
    rater = Rater.objects.filter(study=member.study_id, user=member.user_id)
    rater.filter(Q(manual_read_at=None) | Q(manual_read_at__lt=up_to)).update(manual_read_at=up_to)
