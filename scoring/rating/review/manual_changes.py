"""What has changed in the manual since a rater was first given a test."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Min, Q
from django.utils import timezone

from runs.models import Manual, Wording
from scoring.blinding.faces import ManualChange, changes, manual_revisions
from scoring.models import Assignment, Rater, Trainee
from scoring.rating.assignment import reads
from scoring.rating.desk import user_behind
from tomlab.core.schemas import Body
from tomlab.core.together import by_owner, for_all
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


class _Revised(NamedTuple):
    """For one user in their studies."""

    raters: dict[int, Rater]  # by study
    since: dict[int, datetime]
    wordings: Mapping[int, list[Wording]]  # by study
    revisions: Mapping[int, list[Manual]]  # by wording


def _since(raters: Collection[Rater]) -> dict[int, datetime]:
    """By test: when its rater first got cards of it, for practice or in a round."""
    own = Assignment.objects.filter(rater__in=raters)
    dealt = own.values_list("card__test").annotate(Min("card__round__opened_at"))
    trained = Trainee.objects.filter(rater__in=raters)
    starts = [*dealt, *trained.values_list("calibration__test", "calibration__opened_at")]
    return dict(sorted(starts, reverse=True))


@for_all
def _revised(members: Sequence[Membership], only_new: bool) -> _Revised | None:
    user_id, studies = user_behind(members), [member.study for member in members]
    raters = list(Rater.objects.filter(study__in=studies, user=user_id))
    wanted = Q(pk__in=[])
    for rater in raters:
        unread = only_new and rater.manual_read_at
        later = Q(created_at__gt=unread) if unread else Q()
        wanted |= Q(wording__question__story__test__study=rater.study_id) & later
    revised = Manual.objects.filter(wanted, revision__gt=1)
    revised = revised.exclude(created_by=user_id) if only_new else revised
    if not (ids := set(revised.values_list("wording", flat=True))):
        return None
    wordings = Wording.objects.filter(pk__in=ids).order_by("pk")
    wordings = wordings.select_related("question__story__test", "story_text")
    return _Revised(
        raters={rater.study_id: rater for rater in raters},
        since=_since(raters),
        wordings=by_owner(studies, "question__story__test__study", wordings),
        revisions=manual_revisions(ids),
    )


def amendments(member: Membership, *, only_new: bool = False) -> list[Amendment]:
    """The newest first. A change of their own is not new to a lead."""
    if (revised := _revised(member, only_new)) is None:
        return []
    raters, since, wordings, revisions = revised
    found = []
    for wording in wordings[member.study_id]:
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
                is_new=_is_new(after, raters[member.study_id]),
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
