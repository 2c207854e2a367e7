"""What has changed in the manual since a rater was first given a test."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import pairwise

from django.db.models import Min, Q
from django.utils import timezone
from pydantic import AwareDatetime

from runs.models import Manual, Wording
from scoring.blinding.faces import ManualChange, changes, manual_revisions
from scoring.models import Assignment, Rater, Trainee
from scoring.rating.assignment import reads
from scoring.rating.desk import user_behind
from tomlab.core.schemas import Body
from tomlab.labs.models import Membership


class Amendment(Body):
    wording: int
    test: str
    story_id: str
    question_id: str
    question: str
    at: datetime
    is_new: bool
    changes: list[ManualChange]


class ChangesRead(Body):
    up_to: AwareDatetime


def amendments(member: Membership) -> list[Amendment]:
    """The newest first. A change of their own is not new to a lead."""
    return amendments_by_study([member])[member.study_id]


def amendments_by_study(
    members: Sequence[Membership], *, only_new: bool = False
) -> dict[int, list[Amendment]]:
    """For the memberships of one user."""
    languages = {member.study_id: member.languages for member in members}
    own = Rater.objects.filter(study__in=languages, user=user_behind(members))
    raters = {rater.study_id: rater for rater in own}
    found: dict[int, list[Amendment]] = defaultdict(list)
    if not (ids := _revised_wordings(raters.values(), only_new)):
        return found
    since, revisions = _since(raters.values()), manual_revisions(ids)
    wordings = Wording.objects.filter(pk__in=ids).order_by("pk")
    for wording in wordings.select_related("question__story__test", "story_text"):
        story = wording.question.story
        study = story.test.study_id
        if story.test_id not in since or not reads(languages[study], wording.story_text.language):
            continue
        found[study] += [
            Amendment(
                wording=wording.pk,
                test=story.test.name,
                story_id=story.blind_code,
                question_id=wording.question.code,
                question=wording.text,
                at=after.created_at,
                is_new=_is_new(after, raters[study]),
                changes=changes(before, after),
            )
            for before, after in pairwise(revisions[wording.pk])
            if after.created_at > since[story.test_id]
            and (_is_new(after, raters[study]) or not only_new)
        ]
    for of_study in found.values():
        of_study.sort(key=lambda amendment: amendment.at, reverse=True)
    return found


def mark_read(member: Membership, up_to: datetime) -> None:
    """`up_to` is the time of the newest change that the rater was shown."""
    up_to = min(up_to, timezone.now())
    rater = Rater.objects.filter(study=member.study_id, user=member.user_id)
    rater.filter(Q(manual_read_at=None) | Q(manual_read_at__lt=up_to)).update(manual_read_at=up_to)


def _revised_wordings(raters: Collection[Rater], only_new: bool) -> set[int]:
    wanted = Q(pk__in=[])
    for rater in raters:
        theirs = Q(wording__question__story__test__study=rater.study_id)
        if only_new:
            theirs &= ~Q(created_by=rater.user_id)
        if only_new and rater.manual_read_at:
            theirs &= Q(created_at__gt=rater.manual_read_at)
        wanted |= theirs
    return set(Manual.objects.filter(wanted, revision__gt=1).values_list("wording", flat=True))


def _since(raters: Collection[Rater]) -> dict[int, datetime]:
    """By test: when its rater first got cards of it, for practice or in a round."""
    own = Assignment.objects.filter(rater__in=raters)
    dealt = own.values_list("card__test").annotate(Min("card__round__opened_at"))
    trained = Trainee.objects.filter(rater__in=raters)
    starts = [*dealt, *trained.values_list("calibration__test", "calibration__opened_at")]
    return dict(sorted(starts, reverse=True))


def _is_new(manual: Manual, rater: Rater) -> bool:
    is_unread = rater.manual_read_at is None or manual.created_at > rater.manual_read_at
    return is_unread and manual.created_by_id != rater.user_id
