"""The sentences on assisted rounds and fillers."""

import math
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from runs.models import Test
from scoring.agreement.consistency import consistency_of
from scoring.assistance.findings import MachineAgreement, RoundFindings, findings_of
from scoring.machine_help.classifier import METHOD
from scoring.models import Assistance, Card, Decision, Draw, Proposal, Sample, Sighting
from scoring.rating.assistance import cards_of
from tomlab.core.text import counted
from tomlab.stats.apa import bounded, listed, number
from tomlab.stats.sentences import kappa_text

Stage = Assistance.Stage
_PRODUCERS = {
    Proposal.Producer.CLASSIFIER.value: f"a classifier ({METHOD}) that never saw their own ratings",
    Proposal.Producer.TOLERANT_KEY.value: "matching to the key",
    Proposal.Producer.MODEL.value: "a language model",
}
_UNFINISHED = "The round is not finished, so no bound on its errors is known yet."
_WITHOUT_BOUND = {
    Stage.FIRST_RATINGS.value: _UNFINISHED,
    Stage.AUDIT.value: _UNFINISHED,
    Stage.ALL_TWICE.value: "No audit could show that the changes from full double rating stayed "
    "within the tolerance, so the remaining cards were given two raters too.",
    Stage.STOPPED.value: "A lead ended the assistance, and had the remaining cards rated twice "
    "where a rater was free; no bound is given.",
}


def assistance_sentences(test: Test) -> Iterator[str]:
    findings, starts = findings_of(test), test.samples.filter(purpose=Sample.Purpose.START)
    sizes = dict(starts.values_list("round", "size"))
    for found in findings.rounds:
        # Without a start, it was double rating all along.
        if found.scores and (start := sizes.get(found.assistance.round_id)):
            yield from _procedure(found, start)
            yield from _audit(found)
            yield from _machine(found.machine) if found.machine else ()
    if findings.means:
        means = (
            f"{number(one.plain, 3)} and {number(one.corrected.value, 3)} "
            f"[{number(one.corrected.low, 3)}, {number(one.corrected.high, 3)}] for {one.source}"
            for one in findings.means
        )
        yield (
            "The mean score per answer, plain and as corrected by the audit (with the 95% CI of "
            f"the correction), was {'; '.join(means)}."
        )
    yield from _fillers(test)


def _procedure(found: RoundFindings, start: int) -> Iterator[str]:
    assistance = found.assistance
    yield (
        f"Rating in round {assistance.round.number} was assisted. Two raters scored a random "
        f"{start} cards, on which alone this round's part of κ rests. Each other card was to "
        "get one rater, and a second unless the first agreed with a proposal that no rater saw."
    )
    if producers := [_PRODUCERS[producer] for producer in found.producers]:
        yield f"Proposals for the answers came from {listed(producers)}."
    if found.by_none and assistance.stage == Stage.PASSED:
        yield "A card with a sure proposal got no rater, and took the proposal as its score."
    if not assistance.is_under_way:
        yield (
            f"Of the round's {counted(found.scores, 'score')}, {found.by_two:,} came from two "
            f"people, {found.by_one:,} from one and {found.by_none:,} from none."
        )


def _audit(found: RoundFindings) -> Iterator[str]:
    assistance = found.assistance
    if not (audit := assistance.passed_audit):
        yield _WITHOUT_BOUND[assistance.stage]
        return
    assert audit.changed is not None and audit.bound is not None
    sizes = [f"{sample.size:,}" for sample in assistance.audits()]
    drawn = counted(Draw.objects.filter(sample__in=assistance.audits()).count(), "response")
    yield (
        f"As an audit, {drawn} with fewer than two raters were drawn at random within each source. "
        "Their cards were rated "
        f"twice, unmarked, and settled as usual (sample sizes fixed beforehand: {listed(sizes)}, "
        "with α = .05 split among them)."
    )
    yield (
        "Before the audit's own corrections, full double rating would have changed an estimated "
        f"{audit.changed:,.0f} scores ({audit.changed_share:.1%}) and, with 95% confidence, at "
        f"most {math.ceil(audit.bound):,} ({audit.bound_share:.1%}); the tolerance was "
        f"{100 * assistance.tolerance:g}%."
    )
    if gone := (audit.scores or 0) - found.scores:
        yield (
            f"Of the {audit.scores:,} scores that this bound is for, {gone:,} have since been "
            "rated afresh or erased."
        )
    seen = Sighting.objects.filter(
        what=Sighting.What.VERDICTS,
        user=OuterRef("by"),
        sitting__responses__holding__slot=OuterRef("slot"),
        at__lt=assistance.round.opened_at,
    )
    audited = cards_of(assistance).filter(route=Card.Route.VOUCHED)
    swayed = Decision.objects.filter(Exists(seen), slot__card__in=audited)
    if cards := swayed.values("slot__card").distinct().count():
        yield (
            f"On {counted(cards, 'card')} of the audit, the difference was settled by a lead who "
            "had been shown a model's ratings before the round was opened."
        )
    if len(found.sources) > 1:
        rates = (
            f"{one.changed.value:.1%} [{one.changed.low:.1%}, {one.changed.high:.1%}] for "
            f"{one.source}"
            for one in found.sources
        )
        yield f"The rate of changes, with its 95% CI, was {'; '.join(rates)}."


def _machine(machine: MachineAgreement) -> Iterator[str]:
    if machine.loss is not None:
        yield (
            f"On the {counted(machine.answers, 'answer')} of the random cards, the proposals "
            f"agreed with a rater at weighted {kappa_text(machine.with_raters)} and the raters "
            f"with each other at {kappa_text(machine.between_raters)}, a loss of "
            f"{bounded(machine.loss)} (Williamson et al., 2012, ask for at least .70 and a loss of "
            "at most .10)."
        )
    if shifts := [
        f"{number(one.value)} for {one.source} (n = {one.answers:,})"
        for one in machine.shifts
        if one.value is not None
    ]:
        yield f"The standardised mean difference, proposals less raters, was {'; '.join(shifts)}."


def _fillers(test: Test) -> Iterator[str]:
    if not (count := test.cards.filter(route=Card.Route.FILLER).count()):
        return
    yield (
        f"Where a round held one source, already rated cards of other sources were mixed in as "
        f"fillers ({count:,} in all); they gave no score and are no part of κ."
    )
    alike = [
        f"{k.agreement:.1%} of {counted(k.n, 'answer')}" for k in consistency_of(test).values()
    ]
    if alike:
        yield f"On these, the raters repeated their own earlier rating for {listed(alike)}."
