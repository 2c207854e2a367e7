"""Machine ratings for the `ratings` table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from runs.models import Test
from scoring.assist.machines.lapsing import standing_verdicts
from tomlab.together import by_owner, for_all


def machine_ratings(test: Test) -> dict[int, list[tuple[str, str, int | None, int]]]:
    """By response: the rater, the criterion, the value and the manual's revision."""
    ratings = defaultdict(list)
    for response, label, name, value, revision in _given(test)[test.pk]:
        ratings[response].append((label, name, value, revision))
    return ratings


@for_all
def _given(tests: Sequence[Test]) -> Mapping[int, list[tuple[int, str, str, int | None, int]]]:
    valid = standing_verdicts(*tests).exclude(value=None)
    rows = valid.values_list("response", "judge__label", "criterion", "value", "manual_revision")
    return by_owner(tests, "judge__test", rows)
