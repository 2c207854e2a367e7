"""How well the raters' own totals for each sitting agree."""

from collections import defaultdict

from runs.definitions.schemes import MAIN_SCALE
from runs.definitions.wordings import wordings_of
from runs.models import Test, Wording
from scoring.rating.judging import Item, Origin, RatedSlot, Rules, Score, judge
from scoring.rating.locks import hidden_ids
from scoring.rating.models import Card, Holding, Rating, Slot
from scoring.results.scores import ScoredResponse, scored_responses
from scoring.results.totalling import Answer, totals_of
from tomlab.labs.models import User
from tomlab.stats.agreement import Kappa
from tomlab.stats.reliability import icc_2_1

_TOO_FEW = "It needs two sittings whose answers have all been rated twice."


def icc_of_totals(test: Test, reader: User | None = None) -> Kappa:
    """ICC(2,1) of the main total, once from each card's first rater and once from its second.

    It takes the sittings whose total is complete from both, with no decision applied.
    """
    seats = _scores_by_seat(test, wordings_of(test), hidden_ids(test, reader))
    held = Holding.objects.filter(slot__card__test=test)
    slot_of = dict(held.values_list("response", "slot"))
    sittings = defaultdict(list)
    for response in scored_responses(test, with_imported=False):
        if response.scores:
            sittings[response.sitting_id].append(response)
    rows = [
        [_total(test, responses, slot_of, scores) for scores in seats]
        for responses in sittings.values()
        if any(response.id in slot_of for response in responses)
    ]
    icc = icc_2_1(rows)
    return Kappa(None, n=icc.n, undefined=_TOO_FEW) if icc.n < 2 else icc


def _scores_by_seat(
    test: Test, wordings: dict[int, Wording], hidden: set[int]
) -> list[dict[Item, Score]]:
    rules = {pk: Rules(test.scheme, wording.question) for pk, wording in wordings.items()}
    counted = Rating.objects.filter(slot__card__test=test, submission__counted_for__isnull=False)
    given: dict[int, dict[int, dict[Item, list[int]]]] = defaultdict(lambda: defaultdict(dict))
    for card, rater, slot, name, value in counted.values_list(
        "slot__card", "submission__counted_for__rater", "slot", "criterion", "value"
    ):
        given[card][rater][slot, name] = [value]
    slots = Slot.objects.filter(card__test=test, is_rated=True, successor=None)
    cards = defaultdict(list)
    for pk, card, wording, follows_up in slots.exclude(card__state=Card.State.OPEN).values_list(
        "pk", "card", "wording", "follows_up"
    ):
        cards[card].append(RatedSlot(pk, follows_up, rules[wording]))
    seats: list[dict[Item, Score]] = [{}, {}]
    for card, on_card in cards.items():
        for scores, rater in zip(seats, sorted(given[card]), strict=False):
            if len(given[card]) == 2 and card not in hidden:
                scores.update(judge(on_card, given[card][rater], {}))
    return seats


def _total(
    test: Test, responses: list[ScoredResponse], slot_of: dict[int, int], own: dict[Item, Score]
) -> float | None:
    answers, unrated = [], Score(None, Origin.UNRATED)
    for response in responses:
        slot, question = slot_of.get(response.id), response.wording.question
        values = {
            name: (own.get((slot, name), unrated) if slot else score).value
            for name, score in response.scores.items()
        }
        story = question.story
        answers.append(
            Answer(story.pk, story.kind, question.role, question.type, question.all_tags, values)
        )
    total = next(total for total in totals_of(test.scheme, answers) if total.scale == MAIN_SCALE)
    return total.points if total.complete else None
