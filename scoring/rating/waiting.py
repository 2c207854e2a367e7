"""How many responses need a round."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from scoring.assist.models import Matching
from scoring.rating.models import ImportedRating
from scoring.rating.stacking import Pick, awaiting_a_round, stack_cards
from tomlab.labs.models import Study


class Waiting(NamedTuple):
    by_run: Counter[int]  # all that a round would deal
    unscored: int  # of those, without a score from a file or from the key
    audit: int  # of those, matched and drawn for the audit
    spared: int  # matched, so that no round takes them

    @property
    def total(self) -> int:
        return self.by_run.total()


def waiting_in(study: Study) -> Waiting:
    matchings = Matching.objects.filter(test__study=study).exclude(mode=Matching.Mode.OFF)
    tests = [matching.test for matching in matchings.select_related("test")]
    unheld = awaiting_a_round().filter(sitting__run__test__study=study)
    unheld = unheld.exclude(sitting__run__test__in=tests)
    from_files = ImportedRating.objects.filter(rater__study=study)
    by_run = Counter(dict(unheld.values_list("sitting__run").annotate(Count("pk"))))
    unscored = unheld.exclude(pk__in=from_files.values("response")).count() if by_run else 0
    if not tests:
        return Waiting(by_run, unscored, 0, 0)
    stack = stack_cards([Pick(test, list(test.runs.all())) for test in tests])
    audit = {pk for card in stack.new_cards for at in card.audited for pk in card.responses[at]}
    # A matched twin of an earlier card has a score, and adds nothing to the audit.
    twins = {pk for card in stack.cards if card.existing_id for ids in card.responses for pk in ids}
    idle = twins & stack.matched
    due = {pk: run for pk, run in stack.runs.items() if pk not in idle}
    by_run.update(due.values())
    imported = set(from_files.values_list("response", flat=True))
    unscored += len(due.keys() - stack.matched - imported)
    return Waiting(by_run, unscored, len(audit), stack.spared + len(idle))
