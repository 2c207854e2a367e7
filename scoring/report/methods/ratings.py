"""The sentences on rating and blinding. Each says only what the records show."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet

from runs.models import Manual, Response, Sitting, Source, Test, Upload
from runs.models.schemes import Criterion
from scoring.agreement.blinding_check import guess_check
from scoring.agreement.kappa import Agreement, agreement_of, before_discussion, reratings
from scoring.agreement.pairs import VALUES, paired
from scoring.models import (
    Assignment,
    Card,
    Decision,
    Exclusion,
    PracticeRating,
    Rater,
    Referral,
    Round,
    Sighting,
    Slot,
    Submission,
    Trainee,
    Way,
)
from scoring.rating.assistance import scoring_slots
from scoring.report.methods.assistance import assistance_sentences
from tomlab.core.text import counted
from tomlab.stats.apa import listed, p_phrase
from tomlab.stats.sentences import kappa_text

_NUMBERS = ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_SETTLED = {
    Way.DISCUSSION: "by discussion between the two raters on {}",
    Way.THIRD_RATER: "by a third rater on {}",
    Way.LEAD: "by a study lead on {}",
    Way.IMPORTED: "outside tomlab on {}",
}


def rating_sentences(test: Test) -> list[str]:
    """Who rated, how blind they were, how well they agreed and how differences were settled."""
    rated = Assignment.objects.filter(card__test=test, state=Assignment.State.RATED)
    raters = set(rated.filter(rater__kind=Rater.Kind.PERSON).values_list("rater", flat=True))
    imported = list(_imported(test))
    if not raters and not imported:
        return ["No response has been rated yet."]
    here = (
        [
            *_raters(test, rated),
            *_calibration(test, raters),
            *_blinding(test, "Each rater in tomlab" if imported else "Each rater"),
            *_display(test),
            *_guessing(test),
        ]
        if raters
        else []
    )
    return [
        *imported,
        *here,
        *_unblinding(test),
        *assistance_sentences(test),
        *_agreement(test),
        *_rerating(test),
        *_settling(test),
    ]


def _some_raters(count: int) -> str:
    return (
        f"{_NUMBERS[count - 1]} rater{'s' if count > 1 else ''}"
        if 0 < count < 10
        else f"{count} raters"
    )


def _raters(test: Test, rated: QuerySet[Assignment]) -> Iterator[str]:
    """Of the cards that tomlab dealt."""
    if not (raters := rated.filter(card__response=None).values("rater").distinct().count()):
        return
    given = Count("assignments", filter=Q(assignments__state=Assignment.State.RATED))
    dealt = test.cards.filter(response=None)
    cards = dealt.filter(pk__in=scoring_slots(test).values("card")).annotate(given=given)
    times = [count for _, count in cards.values_list("pk", "given")]
    done, twice = sum(count > 0 for count in times), sum(count > 1 for count in times)
    unit = "one sitting's answers to one story" if test.scheme.card == "story" else "one answer"
    if hasattr(test, "generation"):
        unit = "one pair of stories"
    # APA style begins no sentence with a numeral.
    who = _some_raters(raters) if raters < 10 else f"In all, {raters} raters"
    yield f"{who} scored {counted(done, 'card')}, each holding {unit}."
    if test.cards.filter(slots__weight__gt=1).exists():
        yield "Identical cards were rated once, and their score applied to each response."
    if done and twice == done:
        which = "Each of these" if cards.filter(ratings_due=0).exists() else "Every card"
        yield f"{which} was rated independently by two raters."
    elif twice:
        share = min(max(round(100 * twice / done), 1), 99)
        yield f"Of these cards, {twice:,} ({share}%) were rated independently by two raters."
    elif done:
        yield "No card was rated twice, so agreement between raters was not assessed."
    if still_open := dealt.filter(state=Card.State.OPEN).count():
        yield f"Rating is not finished: a rating is still due for {counted(still_open, 'card')}."


def _calibration(test: Test, raters: set[int]) -> Iterator[str]:
    """Only practice that a rater finished before their first real rating is called that."""
    real = Submission.objects.filter(assignment__card__test=test, action=Submission.Action.RATE)
    began = dict(real.values_list("assignment__rater").annotate(Min("at")))
    done = Trainee.objects.filter(calibration__test=test, rater__in=raters)
    early = [
        t for t in done.select_related("calibration") if t.done_at and t.done_at < began[t.rater_id]
    ]
    if not early:
        return
    trained = len({trainee.rater_id for trainee in early})
    who = "each rater" if trained == len(raters) else f"{trained} of the {len(raters)} raters"
    marks = {trainee.calibration.pass_mark or 0 for trainee in early}
    passed = f", and reached a pass mark of {min(marks)}%" if min(marks) else ""
    first = list(PracticeRating.objects.filter(trainee__in=early, attempt=1).values_list("matches"))
    yield f"Beforehand, {who} scored practice cards with feedback on a reference score{passed}."
    if first:
        share = sum(matches for (matches,) in first) / len(first)
        yield (
            f"At the first attempt, {share:.0%} of {counted(len(first), 'practice rating')} "
            "matched the reference; none counts towards κ."
        )


def _agreement(test: Test) -> Iterator[str]:
    found = agreement_of(test)
    imported = test.cards.exclude(response=None)
    has_imported = imported.exists() and paired([test]).filter(slot__card__in=imported).exists()
    for agreement in found:
        yield from _kappa(agreement, in_full=agreement is found[0], has_imported=has_imported)
    if found and found[0].pairs:
        yield f"These figures pool {counted(len(found[0].pairs), 'pair')} of raters."
    if found and found[0].has_panels and found[0].fleiss_kappa.value is not None:
        yield f"Over all pairs of ratings, Fleiss' {kappa_text(found[0].fleiss_kappa)}."
    early = (before_discussion(test) or [])[:1] if found else []
    for first in early:
        if first.matrix != found[0].matrix:
            yield (
                f"Up to the raters' first discussion, {kappa_text(first.kappa)} for the "
                f"{_what(first)} (n = {first.kappa.n:,})."
            )


def criterion_phrase(criterion: Criterion, controls: bool) -> str:
    """To follow "the". A label need not be a noun: "Coherent" is none."""
    label = criterion.label.lower()
    noun = label if label.endswith(("score", "marker")) else f"criterion “{criterion.label}”"
    return noun + (" of the control questions" if controls else "")


def _what(found: Agreement) -> str:
    return criterion_phrase(found.criterion, found.controls)


def _kappa(found: Agreement, *, in_full: bool, has_imported: bool) -> Iterator[str]:
    """The report's table has every criterion's kappa by responses, so one in words will do."""
    kappa, by_response = found.kappa, found.kappa_by_response
    if not kappa.n:
        yield f"For the {_what(found)}, Cohen's κ is undefined: only repeats were rated twice."
        return
    answers = counted(kappa.n, "distinct answer")
    if has_imported:
        answers = counted(kappa.n, "pair of ratings,pairs of ratings")
    elif found.has_story_cards:  # a "yes" counts again on each card that differs elsewhere
        answers = f"{counted(kappa.n, 'answer')} on distinct cards"
    basis = f"{answers}, {kappa.agreement or 0:.1%} rated alike"
    if kappa.value is None:
        why = "every rating was the same"
        yield f"For the {_what(found)}, Cohen's κ is undefined: {why} ({basis})."
        return
    if found.has_story_cards or found.has_panels:
        basis = f"interval bootstrapped by card; {basis}"
    yield f"For the {_what(found)}, Cohen's {kappa_text(kappa)} ({basis})."
    if in_full and by_response.n != kappa.n:
        caveat = "; this interval treats identical answers as independent"
        yield f"Weighted by responses, {kappa_text(by_response)} (n = {by_response.n:,}{caveat})."
    if found.weighted:
        yield f"With quadratic weights, {kappa_text(found.weighted['quadratic'])}."
    if kappa.is_low_despite_agreement:
        level, share = found.commonest
        yield (
            f'As {share:.1%} of these ratings were "{level.label}", which lowers κ, Gwet\'s '
            f"{kappa_text(found.gwet_ac1, 'AC1')} is given too."
        )


def _rerating(test: Test) -> Iterator[str]:
    for again in reratings(test):
        which = "; ".join(again.questions) if len(again.questions) < 4 else ""
        what = counted(len(again.questions), "question") + (which and f" ({which})")
        first = again.before and again.before.kappa
        earlier = f", for which {kappa_text(first)} (n = {first.n:,})" if first else ""
        yield f"The answers to {what} were rated afresh; this replaced earlier ratings{earlier}."
    replaced = Slot.objects.filter(card__test=test, successor__isnull=False)
    discussed = Referral.objects.filter(card__in=replaced.values("card"), third_rater=None)
    if cards := discussed.values("card").distinct().count():
        yield (
            f"On {counted(cards, 'card')} rated afresh, the earlier ratings had been shown to "
            "both raters for discussion."
        )


def _settling(test: Test) -> Iterator[str]:
    decisions = Decision.objects.filter(slot__card__test=test, slot__successor=None)
    rows = decisions.values_list("slot", "criterion", "slot__card", "way", "value", "by")
    standing = {(slot, name): rest for slot, name, *rest in rows}.values()
    decided = {(card, way) for card, way, value, _ in standing if value is not None}
    pairs = paired([test], routes=Card.Route.values).filter(slot__card__locked_at__isnull=False)
    pairs = pairs.filter(slot__card__in=decisions.values("slot__card"))
    differed = {card for card, a, b in pairs.values_list("slot__card", *VALUES) if a != b}
    ways = Counter(way for card, way in decided if card in differed)
    if ways:
        how = [text.format(counted(ways[w], "card")) for w, text in _SETTLED.items() if ways[w]]
        yield f"Differences were settled {listed(how)}; κ rests on the ratings before that."
    rated = Assignment.objects.filter(card__test=test, state=Assignment.State.RATED)
    by_leads = {
        (card, by) for card, way, value, by in standing if way == Way.LEAD and value is not None
    }
    rated = rated.filter(rater__in=_raters_among(test, {by for _, by in by_leads}))
    by_raters = by_leads & set(rated.values_list("card", "rater__user"))
    if own := differed & {card for card, _ in by_raters}:
        yield f"On {counted(len(own), 'card')}, the lead who decided was one of the two raters."
    if overruled := {card for card, _ in decided} - differed:
        yield (
            f"On {counted(len(overruled), 'card')} without a difference between raters, a "
            "decision set or overruled a score."
        )
    if count := test.cards.filter(state=Card.State.DISPUTED).count():
        yield f"Differences are still unsettled on {counted(count, 'card')}."


def _imported(test: Test) -> Iterator[str]:
    shown = Sitting.objects.visible()
    cards = test.cards.filter(response__sitting__in=shown, slots__holdings__isnull=False)
    given = Assignment.objects.filter(
        card__in=cards, rater__kind=Rater.Kind.IMPORTED, counted__isnull=False
    )
    if not (count := cards.count()):
        return
    raters = given.values("rater").distinct().count()
    yield (
        f"The scores of {counted(count, 'response')} were given outside tomlab, by "
        f"{_some_raters(raters).lower()}, and imported from files; tomlab has no record of whether "
        f"they were given blind{' or independently' if raters > 1 else ''}."
    )
    if several := given.values("card").annotate(count=Count("pk")).filter(count__gt=1).count():
        share = "All" if several == count else f"{several:,}"
        yield (
            f"Of these, {share.lower()} were scored by more than one rater; each counts towards κ, "
            "even where answers are identical."
        )
    again = Assignment.objects.filter(
        card__in=cards, rater__kind=Rater.Kind.PERSON, state=Assignment.State.RATED
    )
    if seconded := again.count():
        yield f"A further rater scored {seconded:,} of them in tomlab."
    elif not several:
        yield "Agreement on these scores was not assessed."
    if waiting := cards.filter(state=Card.State.OPEN).count():
        yield f"A further rating is still due for {waiting:,} of them."


def _blinding(test: Test, who: str) -> Iterator[str]:
    held = Source.objects.filter(
        runs__test=test, runs__sittings__responses__holding__isnull=False
    ).distinct()
    yield (
        f"{who} saw the cards story by story, in a random order of their own, without the "
        "source and without another rater's rating."
    )
    lifted = test.unblindings.filter(
        user=OuterRef("rater__user"),
        at__lt=OuterRef("counted__at"),
        up_to_round__gte=OuterRef("card__round__number"),
    )
    leads = _raters_among(test, test.unblindings.values("user"))
    unblinded = Assignment.objects.filter(Exists(lifted), card__test=test, rater__in=leads)
    if cards := unblinded.values("card").distinct().count():
        yield (
            f"However, on {counted(cards, 'card')} a rating was given by a lead who had lifted "
            "their blinding and could look the source up."
        )
    yield from _shown_before_rating(test)
    if held.count() == 1:
        yield "All rated responses came from one source."


def _raters_among(test: Test, users: Iterable[object]) -> list[int]:
    """Mostly there are none, and then no query has to go through all ratings."""
    raters = test.study.raters.filter(kind=Rater.Kind.PERSON, user__in=users)
    return list(raters.values_list("pk", flat=True))


def _shown_before_rating(test: Test) -> Iterator[str]:
    """What leads had been shown of an answer before they rated it."""
    leads = _raters_among(test, Sighting.objects.filter(sitting__run__test=test).values("user"))
    leads += _raters_among(test, Upload.objects.filter(test=test).values("created_by"))
    given = Assignment.objects.filter(card__test=test, rater__in=leads, counted__isnull=False)
    held = Response.objects.filter(holding__slot__card=OuterRef("card"))
    scored = held.filter(Exists(Card.objects.filter(response=OuterRef("pk"))))
    sent = Submission.objects.filter(
        assignment__card__response__holding__slot__card=OuterRef("card"),
        upload__created_by=OuterRef("rater__user"),
        upload__created_at__lt=OuterRef("counted__at"),
    )

    def seen(responses: QuerySet[Response], what: Sighting.What) -> QuerySet[Response]:
        return responses.filter(
            sitting__sightings__what=what,
            sitting__sightings__user=OuterRef("rater__user"),
            sitting__sightings__at__lt=OuterRef("counted__at"),
        )

    uploaded = held.filter(
        sitting__arrivals__upload__created_by=OuterRef("rater__user"),
        sitting__arrivals__upload__created_at__lt=OuterRef("counted__at"),
    )
    for earlier, what in (
        (seen(held, Sighting.What.SOURCE), "been shown the answer beside its source"),
        (seen(scored, Sighting.What.SCORES), "been shown its imported score"),
        (seen(held, Sighting.What.VERDICTS), "been shown a model's ratings of unrated answers"),
        (uploaded, "uploaded the file that held the answer"),
        (sent, "uploaded its imported score"),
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
        some = f"In round{'s' if len(levelled) > 1 else ''} {listed(levelled)}, answers"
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
    exclusions, rules = Exclusion.objects.filter(test=test), test.study.exclusion_rules
    changes = [
        text.format(counted(count, noun))
        for text, noun, count in (
            ("changes to the key of {}", "question", len(keys)),
            ("changes to the manual of {}", "question", len(guidance)),
            ("{}", "new exclusion", exclusions.filter(at__gt=first).count()),
            ("{}", "lifted exclusion", exclusions.filter(lifted_at__gt=first).count()),
            ("{}", "new exclusion rule", rules.filter(at__gt=first).count()),
            ("{}", "lifted exclusion rule", rules.filter(lifted_at__gt=first).count()),
        )
        if count
    ]
    if changes:
        yield f"This was followed by {listed(changes)}."
    else:
        yield "No key, manual or exclusion was changed after that."
