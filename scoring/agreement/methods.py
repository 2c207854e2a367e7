"""The sentences of a methods paragraph on rating. Each says only what the records show."""

from collections.abc import Iterator

from django.db.models import Count, Q

from runs.models import Manual, Response, Source, Test
from scoring.adjudication.models import Decision
from scoring.agreement.counting import Agreement, agreement_of
from scoring.rating.models import Assignment, Card, ImportedRating, Rater
from scoring.results.models import Exclusion
from tomlab.stats.apa import listed
from tomlab.stats.sentences import kappa_text
from tomlab.web.tags import counted


def rating_sentences(test: Test) -> list[str]:
    """Who rated, how blind they were, how well they agreed and how differences were settled."""
    rated = Assignment.objects.filter(card__test=test, state=Assignment.State.RATED)
    raters = rated.values("rater").distinct().count()
    if not raters:
        return list(_imported(test)) or ["No response has been rated yet."]
    return [
        *_raters(test, raters),
        *_blinding(test),
        *_unblinding(test),
        *map(_kappa, agreement_of(test)),
        *_settling(test),
        *_imported(test),
    ]


def _raters(test: Test, raters: int) -> Iterator[str]:
    given = Count("assignments", filter=Q(assignments__state=Assignment.State.RATED))
    times = list(test.cards.annotate(given=given).values_list("given", flat=True))
    done, twice = sum(count > 0 for count in times), sum(count > 1 for count in times)
    unit = "one sitting's answers to one story" if test.scheme.card == "story" else "one answer"
    yield f"{counted(raters, 'rater')} scored {counted(done, 'card')}, each holding {unit}."
    if test.cards.filter(slots__weight__gt=1).exists():
        yield "Identical cards were rated once, and their score applied to each response."
    if twice == done:
        yield "Every card was rated independently by two raters."
    elif twice:
        share = min(max(round(100 * twice / done), 1), 99)
        yield f"Of these cards, {twice:,} ({share}%) were rated independently by two raters."
    else:
        yield "No card was rated twice, so agreement between raters was not assessed."
    if still_open := test.cards.filter(state=Card.State.OPEN).count():
        yield f"Rating is not finished: a rating is still due for {counted(still_open, 'card')}."


def _blinding(test: Test) -> Iterator[str]:
    held = Source.objects.filter(
        runs__test=test, runs__sittings__responses__holding__isnull=False
    ).distinct()
    yield (
        "Each rater saw the cards story by story, in a random order of their own, without the "
        "source and without another rater's rating."
    )
    if held.count() == 1:
        yield "All rated responses came from one source."


def _unblinding(test: Test) -> Iterator[str]:
    lifts = list(test.unblindings.order_by("at"))
    if not lifts:
        return
    first, leads = lifts[0].at, {lift.user_id for lift in lifts}
    who = "A lead" if len(leads) == 1 else f"{len(leads)} leads"
    yield f"{who} lifted their blinding on {first:%Y-%m-%d}, while cards were still to be settled."
    manuals = Manual.objects.filter(wording__question__story__test=test)
    keys, guidance, last = set(), set(), {}
    for manual in manuals.select_related("wording__story_text").order_by("revision", "pk"):
        question = manual.wording.question_id
        place = question, manual.wording.story_text.language
        before, last[place] = last.get(place), manual
        if before and manual.created_at > first:
            if (before.key, before.alternatives) != (manual.key, manual.alternatives):
                keys.add(question)
            if (before.guidance, before.examples) != (manual.guidance, manual.examples):
                guidance.add(question)
    exclusions = Exclusion.objects.filter(test=test)
    changes = [
        text.format(counted(count, noun))
        for text, noun, count in (
            ("changes to the key of {}", "question", len(keys)),
            ("changes to the manual of {}", "question", len(guidance)),
            ("{}", "new exclusion", exclusions.filter(at__gt=first).count()),
            ("{}", "lifted exclusion", exclusions.filter(lifted_at__gt=first).count()),
        )
        if count
    ]
    if changes:
        yield f"This was followed by {listed(changes)}."
    else:
        yield "No key, manual or exclusion was changed after that."


def _kappa(found: Agreement) -> str:
    what = found.criterion.label.lower() + (" of the control questions" if found.controls else "")
    kappa = found.kappa
    basis = f"{counted(kappa.n, 'distinct answer')}, {kappa.agreement or 0:.1%} rated alike"
    if kappa.value is None:
        return f"For the {what}, Cohen's κ is undefined, as every rating was the same ({basis})."
    by_response = found.kappa_by_response
    return (
        f"For the {what}, Cohen's {kappa_text(kappa)} ({basis}); weighted by responses, "
        f"{kappa_text(by_response)} (n = {by_response.n:,})."
    )


def _settling(test: Test) -> Iterator[str]:
    decided = Decision.objects.filter(slot__card__test=test).values("slot__card").distinct()
    if count := decided.count():
        yield f"A lead decided {counted(count, 'card')}; κ rests on the ratings before that."
    if count := test.cards.filter(state=Card.State.DISPUTED).count():
        yield f"Differences are still unsettled on {counted(count, 'card')}."


def _imported(test: Test) -> Iterator[str]:
    unrated = Response.objects.visible().filter(sitting__run__test=test, holding=None)
    scores = ImportedRating.objects.filter(response__in=unrated, rater__kind=Rater.Kind.IMPORTED)
    if count := scores.values("response").distinct().count():
        yield (
            f"The scores of {counted(count, 'response')} were imported from files; tomlab has no "
            "record of whether they were given blind."
        )
