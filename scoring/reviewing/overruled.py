"""Where a decision went against a rater."""

from scoring.adjudication.models import Decision
from scoring.rating.models import Assignment
from scoring.rating.queueing import own_assignments
from scoring.reviewing.own_ratings import own_ratings
from tomlab.errors import ConflictError
from tomlab.labs.models import Membership
from tomlab.web.bodies import Body


class Overruling(Body):
    test: str
    story_id: str
    story: str
    question: str
    text: str
    criterion: str
    rated: str
    decided: str
    reason: str
    way: str


def overrulings(member: Membership) -> list[Overruling]:
    """Refused while cards wait: the decisions would steer the ratings that are still to come."""
    if own_assignments(member).filter(state=Assignment.State.WAITING).exists():
        raise ConflictError("You can see the decisions once no card is waiting for you.")
    ratings = own_ratings(member).filter(slot__card__locked_at__isnull=False)
    mine = {(slot, name): v for slot, name, v in ratings.values_list("slot", "criterion", "value")}
    decisions = Decision.objects.filter(slot__in=ratings.values("slot")).select_related(
        "slot__wording__story_text", "slot__wording__question__story"
    )
    last = {(decision.slot_id, decision.criterion): decision for decision in decisions}
    tests = member.study.tests.in_bulk()
    found = []
    for item, decision in sorted(last.items(), key=lambda entry: entry[1].slot.wording_id):
        wording = decision.slot.wording
        test = tests[wording.question.story.test_id]
        criterion = test.scheme.criterion(decision.criterion)
        if criterion and item in mine and decision.value not in (None, mine[item]):
            labels = {level.value: f"{level.value} {level.label}" for level in criterion.levels}
            found.append(
                Overruling(
                    test=test.name,
                    story_id=wording.question.story.blind_code,
                    story=wording.story_text.text,
                    question=wording.text,
                    text=decision.slot.text,
                    criterion=criterion.label,
                    rated=labels[mine[item]],
                    decided=labels[decision.value or 0],
                    reason=decision.reason,
                    way=decision.way,
                )
            )
    return found
