"""What scoring does for the package below it: see `runs.hooks.Scoring`.

Every upload loads this, so what needs the results' many modules is imported where it is used.
"""

from collections.abc import Collection
from contextlib import AbstractContextManager

from django.db.models import QuerySet
from django.urls import reverse

from runs.models import Response, Sitting, Test
from scoring.blinding import leads
from scoring.models import Card, Generation, Holding, Slot
from scoring.rating import imports
from tomlab.core.text import counted

clear_ratings = imports.clear_ratings
count_ratings = imports.count_ratings
is_blind = leads.is_blind
refuse_losing_work = imports.refuse_losing_work
remove_empty_round = imports.remove_empty_round
require_unblinded = leads.require_unblinded
scored_by_others = imports.scored_by_others
show_answers = leads.show_answers
stage_ratings = imports.stage_ratings
stored_scores = imports.stored_scores


def following_renames(tests: QuerySet[Test]) -> AbstractContextManager[None]:
    from scoring.results import renames

    return renames.following_renames(tests)


def forget_sittings(test: Test, sittings: QuerySet[Sitting], emptied_runs: Collection[int]) -> None:
    from scoring import erasure

    erasure.forget_sittings(test, sittings, emptied_runs)


def pin_imported_totals(test: Test) -> None:
    from scoring.scores import totals

    totals.pin_imported_totals(test)


def has_imported_ratings(test: Test) -> bool:
    return test.cards.filter(response__isnull=False).exists()


def agreement_in_words(test: Test) -> list[str]:
    from scoring.agreement.pairs import main_cells, rater_names, table_of
    from tomlab.stats.agreement import cohen_kappa

    sentences, names = [], rater_names(test.study_id)
    criterion, pairs = main_cells(test)
    for (first, second), cells in sorted(pairs.items()):
        kappa = cohen_kappa(table_of(cells, criterion), interval=False)
        raters = f"{names[first]} and {names[second]}"
        value = "undefined" if kappa.value is None else f"{kappa.value:.3f}"
        sentences.append(f"{raters}: Cohen's kappa {value}, n = {kappa.n:,}.")
    if waiting := test.cards.filter(state=Card.State.DISPUTED).count():
        sentences.append(f"{counted(waiting, 'difference waits,differences wait')} for a decision.")
    return sentences


def asking_page(test: Test) -> str:
    if not Generation.objects.filter(test=test).exists():
        return ""
    return reverse("ask-for-stories", args=[test.study.slug, test.pk])


def with_own_stories(tests: QuerySet[Test]) -> QuerySet[Test]:
    return tests.exclude(pk__in=Generation.objects.values("test"))


def decided_answers(test: Test) -> set[str]:
    decided = Slot.objects.filter(card__test=test, decisions__isnull=False)
    return set(decided.values_list("text", flat=True))


def is_in_a_round(responses: QuerySet[Response]) -> bool:
    dealt = Holding.objects.filter(response__in=responses, slot__card__response=None)
    imported = Card.objects.filter(imports.worked_on(), response__in=responses)
    return dealt.exists() or imported.exists()
