"""One proposal for each answer, from whatever the key, the classifier and machine raters say."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from runs.models.schemes import Criterion
from scoring.assistance.records import RoundRecord
from scoring.machine_help import classifier
from scoring.machine_help.chances import as_array, weigh, with_twins
from scoring.machine_help.classifier import Leaning
from scoring.machine_raters.verdicts import standing_verdicts
from scoring.models import Holding, Proposal
from scoring.rating.assistance import scoring_slots, teachable
from scoring.rating.samples import discard_proposals, store_proposals
from scoring.scores.key_matching import Matcher, Mode
from scoring.scores.rules import Item, Origin
from scoring.scores.words import gist
from tomlab.jobs.leases import Lease

Producer = Proposal.Producer
_Machine = tuple[str, Mapping[Item, Leaning]]  # a producer, and what it says
_Answers = Mapping[int, tuple[int, str]]  # by slot: its wording's id, and its text's gist


class Offer(NamedTuple):
    value: int
    chances: dict[int, float]  # by level
    producer: str  # the one that spoke for the value most strongly

    @property
    def doubt(self) -> float:
        return 1 - self.chances[self.value]


def offers_for(record: RoundRecord, should_stop: Callable[[], bool]) -> dict[Item, Offer]:
    """None rests on the ratings of its own card, so it can be held against them.

    What comes back after `should_stop` has said yes is incomplete.
    """
    slots = (
        scoring_slots(record.test).filter(is_withheld=False).values_list("pk", "wording", "text")
    )
    answers = {pk: (wording, gist(text)) for pk, wording, text in slots}
    machines = [_classifier(record, answers, should_stop), _key(record), *_models(record)]
    offers: dict[Item, Offer] = {}
    for criterion in record.test.scheme.criteria:
        items = [(slot, criterion.name) for slot in record.card_of if slot in answers]
        if said := [item for item in items if any(found.get(item) for _, found in machines)]:
            offers |= _offers(record, answers, criterion, said, machines)
    return offers


def fix_proposals(record: RoundRecord, offers: Mapping[Item, Offer], lease: Lease) -> None:
    """In place of those of an interrupted step. One that the key's audit fixed stays."""
    own = record.test.proposals.filter(slot__card__round=record.assistance.round_id)
    discard_proposals(lease, own.filter(manual_revision=None))
    fixed = set(own.values_list("slot", "criterion"))
    rows = (
        (*item, offer.producer, offer.value, json.dumps(offer.chances))
        for item, offer in offers.items()
        if item not in fixed
    )
    fields = ["slot", "criterion", "producer", "value", "chances"]
    store_proposals(lease, fields, rows, test=record.test.pk)


def _offers(
    record: RoundRecord,
    answers: _Answers,
    criterion: Criterion,
    items: list[Item],
    machines: list[_Machine],
) -> dict[Item, Offer]:
    import numpy as np

    levels = criterion.values
    leanings = np.stack(
        [as_array([found.get(item, ()) for item in items], levels) for _, found in machines], axis=2
    )
    ratings = [[levels.index(value) for value in record.ratings.get(item, ())] for item in items]
    chances, weights = weigh(leanings, ratings)
    chances = with_twins(chances, [answers[slot] for slot, _ in items], ratings)
    best = chances.argmax(axis=1)
    pull = leanings[np.arange(len(items)), best] * weights
    strongest = np.where(leanings.any(axis=1), pull, -np.inf).argmax(axis=1)
    rows = zip(items, best, chances.round(6).tolist(), strongest, strict=True)
    return {
        item: Offer(levels[level], dict(zip(levels, row, strict=True)), machines[machine][0])
        for item, level, row, machine in rows
    }


def _classifier(
    record: RoundRecord, answers: _Answers, should_stop: Callable[[], bool]
) -> _Machine:
    """It learns from earlier rounds too, and from first ratings that have yet to be checked."""

    def value_of(item: Item) -> int | None:
        if score := record.scores.get(item):
            return None if score.origin in (Origin.SKIPPED, Origin.MACHINE) else score.value
        given = set(record.ratings.get(item, ()))
        return given.pop() if len(given) == 1 else None

    taught = teachable(record.test) & {answers[s][0] for s in record.card_of if s in answers}
    topics = defaultdict(list)
    for slot, (wording, _) in answers.items():
        for criterion in record.rules[wording].criteria if wording in taught else ():
            topics[wording, criterion.name].append((slot, criterion.name))
    lessons = [[(answers[item[0]][1], value_of(item)) for item in t] for t in topics.values()]
    found: dict[Item, Leaning] = {}
    for items, leanings in zip(
        topics.values(), classifier.learn(lessons, should_stop), strict=False
    ):
        found.update(zip(items, leanings, strict=True))
    return Producer.CLASSIFIER, found


def _key(record: RoundRecord) -> _Machine:
    matcher, found = Matcher(record.test, Mode.TOLERANT), {}
    held = Holding.objects.filter(round=record.assistance.round_id, slot__card__test=record.test)
    rows = held.values_list("slot", "response__wording", "response__text", "response__status")
    for slot, wording, text, status in rows:
        if (value := matcher.reading(wording, text, status)) is not None:
            # The only other criterion that a key allows is the marker, which such an answer lacks.
            main, *markers = record.rules[wording].criteria
            found[slot, main.name] = [(value, 1.0)]
            found |= {(slot, marker.name): [(marker.values[0], 1.0)] for marker in markers}
    return Producer.TOLERANT_KEY, found


def _models(record: RoundRecord) -> list[_Machine]:
    verdicts = standing_verdicts(record.test)
    by_judge: dict[int, dict[Item, Leaning]] = defaultdict(dict)
    for judge, slot, name, value in verdicts.values_list(
        "judge", "response__holding__slot", "criterion", "value"
    ):
        if value is not None:
            by_judge[judge].setdefault((slot, name), [(value, 1.0)])
    return [(Producer.MODEL, found) for found in by_judge.values()]
