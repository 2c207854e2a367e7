"""Machine ratings for the `ratings` table."""

from collections import defaultdict

from runs.models import Test
from scoring.assist.machines.lapsing import standing_verdicts


def machine_ratings(test: Test) -> dict[int, list[tuple[str, str, int | None, int]]]:
    """By response: the rater, the criterion, the value and the manual's revision."""
    valid = standing_verdicts(test).exclude(value=None)
    ratings = defaultdict(list)
    for response, label, name, value, revision in valid.values_list(
        "response", "judge__label", "criterion", "value", "manual_revision"
    ):
        ratings[response].append((label, name, value, revision))
    return ratings
