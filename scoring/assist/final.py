"""The raters' final word on each answer, which the aids are held against."""

from uuid import UUID

from runs.definitions.schemes import Criterion
from runs.definitions.wordings import wordings_of
from runs.models import Test, Wording
from scoring.rating.judging import Origin, Rules, slot_scores
from scoring.rating.models import Assignment
from tomlab.labs.models import User

FROM_RATERS = (Origin.DECIDED, Origin.AGREED, Origin.SINGLE)


def raters_values(test: Test, criterion: Criterion) -> tuple[dict[int, Wording], dict[int, int]]:
    """The test's wordings by id, and the settled values by slot. A skipped answer has none."""
    wordings = wordings_of(test)
    rules = {pk: Rules(test.scheme, wording.question) for pk, wording in wordings.items()}
    return wordings, {
        slot: score.value
        for (slot, name), score in slot_scores(test, rules).items()
        if name == criterion.name and score.origin in FROM_RATERS and score.value is not None
    }


def revisable_cards(test: Test, reader: User | None) -> set[UUID]:
    """Cards on which a lead who rates could still change their rating to suit an aid."""
    if reader is None:
        return set()
    own = Assignment.objects.filter(
        card__test=test, card__locked_at=None, rater__user=reader, state=Assignment.State.RATED
    )
    alike = test.cards.filter(fingerprint__in=own.values("card__fingerprint"))
    return set(alike.values_list("public_id", flat=True))
