"""How many responses need a round."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from runs.models import Run, Test
from scoring.assist.matching import Matcher, Mode
from scoring.assist.models import Matching
from scoring.rating.models import ImportedRating
from scoring.rating.stacking import Pick, Stacker, awaiting_a_round
from tomlab.labs.models import Study
from tomlab.together import by_owner, together


class Waiting(NamedTuple):
    by_run: Counter[int]  # all that a round would deal
    audit: int  # of those, matched and drawn for the audit
    spared: int  # matched, so that no round takes them

    @property
    def total(self) -> int:
        return self.by_run.total()


def _matched_tests(study: Study) -> dict[Test, str]:
    matchings = Matching.objects.filter(test__study=study).exclude(mode=Mode.OFF)
    modes = {matching.test: matching.mode for matching in matchings.select_related("test")}
    return {test: modes[test] for test in together(modes)}


def unscored_in(study: Study) -> int:
    """How many responses wait for a round without a score from a file or from the key."""
    from_files = ImportedRating.objects.filter(rater__study=study).values("response")
    unheld = awaiting_a_round().filter(sitting__run__test__study=study).exclude(pk__in=from_files)
    tests = _matched_tests(study)
    count = unheld.exclude(sitting__run__test__in=list(tests)).count()
    distinct = unheld.order_by().values_list("wording", "text", "status").annotate(Count("pk"))
    answers = by_owner(list(tests), "sitting__run__test", distinct)
    for test, mode in tests.items():
        matcher = Matcher(test, mode)
        for wording, text, status, twins in answers[test.pk]:
            if text.strip() and matcher.value(wording, text, status) is None:
                count += twins
    return count


def waiting_in(study: Study, stacker: Stacker | None = None) -> Waiting:
    tests = _matched_tests(study)
    unheld = awaiting_a_round().filter(sitting__run__test__study=study)
    unheld = unheld.exclude(sitting__run__test__in=list(tests))
    by_run = Counter(dict(unheld.values_list("sitting__run").annotate(Count("pk"))))
    runs = by_owner(list(tests), "test", Run.objects.all())
    stack = (stacker or Stacker()).stack([Pick(test, runs[test.pk]) for test in tests])
    audit = {pk for card in stack.new_cards for at in card.audited for pk in card.responses[at]}
    # A matched twin of an earlier card has a score, and adds nothing to the audit.
    twins = {pk for card in stack.cards if card.existing_id for ids in card.responses for pk in ids}
    idle = twins & stack.matched
    by_run.update(run for pk, run in stack.runs.items() if pk not in idle)
    return Waiting(by_run, len(audit), stack.spared + len(idle))
