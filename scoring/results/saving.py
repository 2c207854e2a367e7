"""Choosing the comparisons that the report holds."""

from django.db import transaction

from runs.models import Test
from scoring.results.analysis.comparing import find
from scoring.results.analysis.designs import Design
from scoring.results.editions import Scope
from scoring.results.models import SavedComparison
from tomlab.labs.audit import Actor, record


def save_comparison(test: Test, design: Design, *, by: Actor) -> SavedComparison:
    (edition,) = Scope(test.study, test).editions(by=by)
    # The factors are written out: a later run could change the default ones.
    design = design.model_copy(update={"by": find(edition.dataset, design).sample.split.by})
    with transaction.atomic():
        saved, is_new = test.comparisons.get_or_create(
            digest=design.digest(), defaults={"design": design.model_dump(mode="json")}
        )
        if is_new:
            record(
                by,
                "added a comparison to the report",
                test.study,
                test=test.pk,
                comparison=saved.pk,
            )
    return saved


@transaction.atomic
def remove_comparison(saved: SavedComparison, *, by: Actor) -> None:
    test = saved.test
    record(by, "took a comparison out of the report", test.study, test=test.pk, comparison=saved.pk)
    saved.delete()
