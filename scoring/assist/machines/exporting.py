"""Machine ratings for the `ratings` table."""

from collections import defaultdict

from runs.models import Test
from scoring.assist.machines.models import Verdict


def machine_ratings(test: Test) -> dict[int, list[tuple[str, str, int | None, int]]]:
    """By response: the rater, the criterion, the value and the manual's revision."""
    valid = Verdict.objects.filter(judge__test=test).exclude(value=None).order_by("pk")
    ratings = defaultdict(list)
    for response, label, name, value, revision in valid.values_list(
        "response", "judge__label", "criterion", "value", "manual_revision"
    ):
        ratings[response].append((label, name, value, revision))
    return ratings
