"""The scores that the classifier doubts, sending them to be judged again, and what came of it."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from pydantic import Field

from runs.models import Test
from scoring.adjudication import rechecks
from scoring.adjudication.rechecks import Doubted
from scoring.blinding.locks import hidden_ids
from scoring.machine_help.listings import (
    ListedAnswer,
    Listing,
    about_answer,
    as_shown,
    has_cards_left,
    note_scores_seen,
    revisable_by,
)
from scoring.models import Card, Holding
from scoring.scores.finals import Array, Finals, firsts, numbers
from scoring.scores.versions import shared_wordings
from scoring.scores.words import gist
from scoring.second_look.ranking import Ranking, doubts_of
from tomlab.errors import InputError
from tomlab.labs.audit import Actor
from tomlab.labs.models import User

MOST_SENT = 500


class DoubtfulScore(ListedAnswer):
    value: int
    suggested: int
    doubt: float = Field(description="The classifier's chance for all other levels together.")


class RecheckOutcome(ListedAnswer):
    id: UUID
    before: int
    blind_value: int
    value: int
    reason: str


class _Listed(Sequence[DoubtfulScore]):
    """Only the page that is asked for is made."""

    def __init__(self, test: Test, ranking: Ranking) -> None:
        self._test, self._ranking = test, ranking

    def __len__(self) -> int:
        return len(self._ranking)

    def __getitem__(self, wanted: Any) -> Any:
        ranks = range(len(self))[wanted]
        if isinstance(ranks, int):
            return self[ranks : ranks + 1][0]
        doubts = self._ranking.between(ranks.start, ranks.stop)
        slots = [one.final.slot for one in doubts if one.final.slot]
        shown, rows = as_shown(self._test, slots, [one.final.response.id for one in doubts]), []
        for (scored, criterion, value, _, slot), suggested, doubt in doubts:
            about = about_answer(
                scored.wording, shown(slot, scored.wording, scored.text), criterion
            )
            rows.append(DoubtfulScore(**about, value=value, suggested=suggested, doubt=doubt))
        return rows


def doubtful_scores(
    test: Test, user: User | None, finals: Finals | None = None
) -> Listing[DoubtfulScore]:
    """Where the classifier would give another score, and nobody has had a second look yet."""
    if has_cards_left(test, user):
        return Listing(has_cards_left=True)
    finals = Finals(test, hidden_ids(test, user)) if finals is None else finals
    ranking = _unexamined(test, finals)
    ranking = ranking.only(firsts(_groups(test, finals)[ranking.places]))
    doubted = ranking.only(ranking.suggested != finals.values[ranking.places])
    shown = doubted
    if revisable := revisable_by(test, user):
        texts = map(gist, finals.texts(doubted.places))
        answers = zip(finals.wordings[doubted.places].tolist(), texts, strict=True)
        shown = doubted.only(numbers(map(revisable.__contains__, answers)) == 0)
    listing = Listing(_Listed(test, shown), withheld=len(doubted) - len(shown))
    note_scores_seen(test, user, listing)
    return listing


def send_most_doubtful(test: Test, count: int, *, by: Actor) -> int:
    """Make this many wait for a second look, counting those that do. Returns how many it sent."""
    if not 1 <= count <= MOST_SENT:
        raise InputError(f"Send from 1 to {MOST_SENT} answers at a time.")
    ranking = _unexamined(test, Finals(test, hidden_ids(test, by.user)))
    waiting = rechecks.count_of(rechecks.queue_of(test.study, None).filter(test=test))
    if not ranking and not waiting:
        raise InputError("No score is left to send. Run a second look on the current scores.")
    return rechecks.send_back(test, _doubted(test, ranking, count - waiting), by=by)


def recheck_outcomes(test: Test, user: User | None) -> list[RecheckOutcome]:
    """Of the second looks that are over, the latest first."""
    if has_cards_left(test, user):
        return []
    done = list(test.rechecks.exclude(value=None).select_related("slot").order_by("-at", "-pk"))
    wordings, shown, found = (
        shared_wordings(test),
        as_shown(test, [one.slot_id for one in done]),
        {},
    )
    for recheck in done:
        answer = recheck.slot
        assert recheck.before is not None
        assert recheck.blind_value is not None and recheck.value is not None
        wording = wordings[answer.wording_id]
        text = shown(answer.pk, wording, answer.text)
        found[recheck.public_id] = RecheckOutcome(
            id=recheck.public_id,
            **about_answer(wording, text, recheck.criterion),
            before=recheck.before,
            blind_value=recheck.blind_value,
            value=recheck.value,
            reason=recheck.reason,
        )
    return list(found.values())


def _unexamined(test: Test, finals: Finals) -> Ranking:
    import numpy as np

    ranking = doubts_of(test, finals)
    unsettled = test.cards.filter(state__in=(Card.State.OPEN, Card.State.DISPUTED))
    with_people = Holding.objects.filter(slot__card__in=unsettled).values_list(
        "response", flat=True
    )
    is_out = np.isin(finals.responses, numbers(with_people))
    sent = list(test.rechecks.values_list("slot", "criterion"))
    for number, name in enumerate(finals.names):
        slots = [slot for slot, criterion in sent if criterion == name]
        is_out |= (finals.criteria == number) & np.isin(finals.slots, slots)
    return ranking.only(~is_out[ranking.places])


def _groups(test: Test, finals: Finals) -> Array:
    """Equal for the scores that one judgement would settle."""
    # On a story's card, the same words can rightly score differently.
    return finals.acts if test.scheme.card == "story" else finals.answers()


def _doubted(test: Test, ranking: Ranking, count: int) -> list[Doubted]:
    """The most doubtful groups."""
    finals = ranking.finals
    groups, slots = _groups(test, finals)[ranking.places], finals.slots[ranking.places]
    leaders = firsts(groups)
    return [
        Doubted(
            finals[ranking.places[at]].criterion,
            sorted(set(slots[groups == groups[at]].tolist()) - {0}),
        )
        for at in leaders[ranking.only(leaders).positions(0, count)]
    ]
