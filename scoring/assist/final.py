"""The raters' final word on each answer, which the aids are held against."""

from runs.definitions.schemes import Criterion
from runs.definitions.wordings import wordings_of
from runs.models import Test, Wording
from scoring.rating.judging import Origin, Rules, slot_scores
from tomlab.labs.models import User

FROM_RATERS = (Origin.DECIDED, Origin.AGREED, Origin.SINGLE)


def raters_values(
    test: Test, criterion: Criterion, reader: User | None = None
) -> tuple[dict[int, Wording], dict[int, int]]:
    """The test's wordings by id, and the settled values by slot. A skipped answer has none."""
    wordings = wordings_of(test)
    rules = {pk: Rules(test.scheme, wording.question) for pk, wording in wordings.items()}
    return wordings, {
        slot: score.value
        for (slot, name), score in slot_scores(test, rules, reader=reader).items()
        if name == criterion.name and score.origin in FROM_RATERS and score.value is not None
    }
