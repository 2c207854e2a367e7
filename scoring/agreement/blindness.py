"""The sentences of a methods paragraph on how blind the raters and leads were."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from runs.models import Manual, Response, Source, Test
from scoring.blinding.checking import guess_check
from scoring.rating.models import Assignment, ImportedRating, Round, Sighting
from scoring.results.models import Exclusion
from tomlab.stats.apa import listed, p_phrase
from tomlab.web.tags import counted


def blinding_sentences(test: Test) -> list[str]:
    return [*_blinding(test), *_display(test), *_guessing(test), *_unblinding(test)]


def _blinding(test: Test) -> Iterator[str]:
    held = Source.objects.filter(
        runs__test=test, runs__sittings__responses__holding__isnull=False
    ).distinct()
    yield (
        "Each rater saw the cards story by story, in a random order of their own, without the "
        "source and without another rater's rating."
    )
    lifted = test.unblindings.filter(
        user=OuterRef("rater__user"),
        at__lt=OuterRef("counted__at"),
        up_to_round__gte=OuterRef("card__round__number"),
    )
    sighted = Assignment.objects.filter(Exists(lifted), card__test=test)
    if cards := sighted.values("card").distinct().count():
        yield (
            f"However, on {counted(cards, 'card')} a rating was given by a lead who had lifted "
            "their blinding and could look the source up."
        )
    yield from _sightings(test)
    if held.count() == 1:
        yield "All rated responses came from one source."


def _sightings(test: Test) -> Iterator[str]:
    """What leads had been shown of an answer before they rated it."""
    given = Assignment.objects.filter(card__test=test, counted__isnull=False)
    held = Response.objects.filter(holding__slot__card=OuterRef("card"))
    scored = held.filter(Exists(ImportedRating.objects.filter(response=OuterRef("pk"))))

    def seen(responses: QuerySet[Response], what: Sighting.What) -> QuerySet[Response]:
        return responses.filter(
            sitting__sightings__what=what,
            sitting__sightings__user=OuterRef("rater__user"),
            sitting__sightings__at__lt=OuterRef("counted__at"),
        )

    def uploaded(responses: QuerySet[Response], which: Q) -> QuerySet[Response]:
        return responses.filter(
            which,
            sitting__arrivals__upload__created_by=OuterRef("rater__user"),
            sitting__arrivals__upload__created_at__lt=OuterRef("counted__at"),
        )

    for earlier, what in (
        (seen(held, Sighting.What.SOURCE), "been shown the answer beside its source"),
        (seen(scored, Sighting.What.SCORES), "been shown its imported score"),
        (uploaded(held, Q()), "uploaded the file that held the answer"),
        (uploaded(scored, Q(sitting__arrivals__scores_by__gt="")), "uploaded its imported score"),
    ):
        if cards := given.filter(Exists(earlier)).values("card").distinct().count():
            some = counted(cards, "card")
            yield f"On {some}, a rating was given by a lead who had earlier {what}."


def _display(test: Test) -> Iterator[str]:
    rounds = Round.objects.filter(pk__in=test.cards.values("round"))
    dealt = [round for round in rounds if "afresh" not in round.settings]  # those copy their text
    if masked := sum(round.settings.get("masked", {}).get(str(test.pk), 0) for round in dealt):
        yield f"Phrases that could reveal the author were masked in {counted(masked, 'answer')}."
    if levelled := [str(round.number) for round in dealt if round.settings.get("levelled")]:
        some = f"In round{'s' * (len(levelled) > 1)} {listed(levelled)}, answers"
        yield (
            f"{'Answers' if len(levelled) == len(dealt) else some} were shown without Markdown "
            "marks, capitals and final punctuation."
        )


def _guessing(test: Test) -> Iterator[str]:
    check = guess_check(test)
    if (share := check.pooled) is None:
        kinds = Source.objects.filter(runs__test=test).values_list("kind", flat=True)
        if {Source.Kind.MODEL, Source.Kind.PEOPLE} <= set(kinds):
            yield "Whether raters could tell people's answers from models' was not checked."
        return
    yield (
        f"Asked afterwards whether a person or a model had written a card, raters were right in "
        f"{share.hits:,} of {counted(share.n, 'guess,guesses')} ({share.value:.0%}, 95% CI "
        f"[{share.low:.0%}, {share.high:.0%}]; chance 50%, binomial {p_phrase(share.p)})."
    )
    if check.could_tell:
        yield "The answers thus revealed their kind of source in part, despite the blinding."
    else:
        yield (
            "This does not show that they could tell the two apart, but is compatible with an "
            f"accuracy of up to {share.high:.0%}."
        )


def _unblinding(test: Test) -> Iterator[str]:
    lifts = list(test.unblindings.order_by("at"))
    if not lifts:
        return
    first, leads = lifts[0].at, {lift.user_id for lift in lifts}
    who = "A lead" if len(leads) == 1 else f"{len(leads)} leads"
    yield f"{who} lifted their blinding on {first:%Y-%m-%d}, while cards were still to be settled."
    manuals = Manual.objects.filter(wording__question__story__test=test)
    keys, guidance = set(), set()
    last: dict[tuple[int, str], Manual] = {}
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
