"""A test's wordings and manuals, as the scoring reads them."""

from collections.abc import Mapping, Sequence

from django.db.models import QuerySet

from runs.definitions.models import Manual, Test, Wording, latest_manuals
from tomlab.together import for_all, rows_per


def wordings_of(test: Test) -> dict[int, Wording]:
    """Every revision, by id, in the test's order."""
    return {wording.pk: wording for wording in _wordings(test)}


@rows_per("question__story__test")
def _wordings() -> QuerySet[Wording]:
    ordered = Wording.objects.order_by("question__story__position", "question__position", "pk")
    return ordered.select_related("question__story", "story_text")


@for_all
def manuals_in_force(tests: Sequence[Test]) -> Mapping[int, Manual]:
    """To look up by a wording's id."""
    return latest_manuals(wording__question__story__test__in=tests)
