"""What a lead does with a calibration: fill it, open it and close it."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from runs.definitions.models import latest_manuals
from runs.models import Test, Wording
from scoring.adjudication.models import Decision
from scoring.calibration.models import Calibration, PracticeCard, Trainee
from scoring.rating.models import Assignment, Card, Rater, Slot
from scoring.rating.teams import Team, reads
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Membership, User
from tomlab.tables import MAX_ANSWER_CHARACTERS

MOST_CARDS = 200


@transaction.atomic
def start_calibration(test: Test, *, by: Actor) -> Calibration:
    """The test's draft, made unless it is there."""
    Test.objects.select_for_update(no_key=True).get(pk=test.pk)
    if draft := test.calibrations.filter(opened_at=None).first():
        return draft
    draft = test.calibrations.create(number=test.calibrations.count() + 1)
    record(by, "started a calibration", test.study, calibration=draft.pk)
    return draft


def _locked_draft(calibration: Calibration) -> None:
    if Calibration.objects.select_for_update().get(pk=calibration.pk).opened_at:
        raise ConflictError("This calibration is open, so its cards are fixed. Start another.")


def practice_answer(
    *, wording: Wording, text: str, reference: Mapping[str, int], explanation: str
) -> PracticeCard:
    """Checked, and not yet stored. On a story card, one without a reference is context."""
    text, explanation = (words.replace("\0", "").strip() for words in (text, explanation))
    is_context = not reference and wording.question.story.test.scheme.card == "story"
    if len(text) > MAX_ANSWER_CHARACTERS or not (text or is_context):
        raise InputError(f"Write an answer of up to {MAX_ANSWER_CHARACTERS:,} characters.")
    values = {} if is_context else checked_values(wording, reference)
    return PracticeCard(wording=wording, text=text, reference=values, explanation=explanation)


def check_card(answers: Sequence[PracticeCard]) -> None:
    if len(answers) > 1 and answers[0].wording.question.story.test.scheme.card != "story":
        raise InputError("This test is rated answer by answer, so a card holds one answer.")
    if len({answer.wording.story_text_id for answer in answers}) > 1:
        raise InputError("A card’s answers must be to one story, in one language.")
    if len({answer.wording_id for answer in answers}) < len(answers):
        raise InputError("A card holds one answer to each question.")
    if not any(answer.reference for answer in answers):
        raise InputError("Give a reference score.")
    if not any(answer.explanation for answer in answers):
        raise InputError("Explain the reference score; raters read that after they have rated.")


def cards_of(calibration: Calibration) -> list[list[PracticeCard]]:
    return as_cards(answers_of([calibration]))


def answers_of(calibrations: Iterable[Calibration]) -> QuerySet[PracticeCard]:
    answers = PracticeCard.objects.filter(calibration__in=calibrations)
    return answers.select_related("wording__story_text", "wording__question__story__test")


def as_cards(answers: Iterable[PracticeCard]) -> list[list[PracticeCard]]:
    """Each card's answers, in the order of their questions."""
    cards = defaultdict(list)
    for answer in answers:
        cards[answer.story_card or answer.public_id].append(answer)
    return [sorted(card, key=lambda a: a.wording.question.position) for card in cards.values()]


def _identity(answers: Iterable[PracticeCard]) -> frozenset[tuple[int, str]]:
    return frozenset((answer.wording_id, answer.text) for answer in answers)


@transaction.atomic
def add_cards(calibration: Calibration, cards: Sequence[Sequence[PracticeCard]]) -> int:
    """All or none. The same answers again replace their card. Returns how many were new."""
    _locked_draft(calibration)
    for card in cards:
        check_card(card)
    known, given = {_identity(c): c for c in cards_of(calibration)}, set(map(_identity, cards))
    if len(known.keys() | given) > MOST_CARDS:
        raise InputError(f"A calibration holds up to {MOST_CARDS} cards. Remove some first.")
    replaced = [answer for same in given & known.keys() for answer in known[same]]
    # What was made from a decided answer must still go when that is erased.
    slots = {(answer.wording_id, answer.text): answer.slot_id for answer in replaced}
    for answer in chain.from_iterable(cards):
        answer.slot_id = slots.get((answer.wording_id, answer.text))
    calibration.cards.filter(pk__in=[answer.pk for answer in replaced]).delete()
    if cards:
        _add(calibration, cards)
    return len(given - known.keys())


@transaction.atomic
def add_card(calibration: Calibration, *, joins: bool = False, **fields: Any) -> None:
    """With `joins`, the answer goes on its story's last card, unless that has its question."""
    _locked_draft(calibration)
    answer = practice_answer(**fields)
    story = answer.wording.story_text_id
    cards = [card for card in cards_of(calibration) if card[0].wording.story_text_id == story]
    if not (joins and cards) or any(a.wording_id == answer.wording_id for a in cards[-1]):
        add_cards(calibration, [[answer]])
        return
    check_card([*cards[-1], answer])
    answer.calibration, answer.story_card = calibration, cards[-1][0].story_card or uuid.uuid4()
    answer.save()
    calibration.cards.filter(pk=cards[-1][0].pk).update(story_card=answer.story_card)


def checked_values(wording: Wording, given: Mapping[str, int]) -> dict[str, int]:
    """A value for each criterion that applies to the question. A marker may be left out."""
    values = {}
    for criterion in wording.question.criteria(wording.question.story.test.scheme):
        value = given.get(criterion.name, criterion.values[0] if criterion.marker else None)
        if value is None or value not in criterion.values:
            allowed = ", ".join(map(str, criterion.values))
            raise InputError(f'Choose a value for "{criterion.label}": one of {allowed}.')
        values[criterion.name] = value
    return values


def _add(calibration: Calibration, cards: Iterable[Sequence[PracticeCard]]) -> int:
    """Those that are new, as far as there is room."""
    known = set(map(_identity, cards_of(calibration)))
    if len(known) >= MOST_CARDS:
        raise InputError(f"A calibration holds up to {MOST_CARDS} cards. Remove some first.")
    fresh = {_identity(card): card for card in cards}
    new = [card for key, card in fresh.items() if key not in known][: MOST_CARDS - len(known)]
    for card in new:
        story_card = uuid.uuid4() if len(card) > 1 else None
        for answer in card:
            answer.calibration, answer.story_card = calibration, story_card
    PracticeCard.objects.bulk_create(chain.from_iterable(new))
    return len(new)


@transaction.atomic
def add_examples(calibration: Calibration) -> int:
    """A card for each example in the test's manual. Returns how many were new."""
    _locked_draft(calibration)
    test, cards = calibration.test, []
    main = test.scheme.main_criterion
    manuals = latest_manuals(wording__in=test.current_wordings())
    for wording_id, manual in manuals.items():
        for level in main.levels:
            why = f"The manual lists this answer as an example. {level.description}".strip()
            cards += [
                PracticeCard(
                    wording_id=wording_id,
                    text=text,
                    reference={main.name: level.value},
                    explanation=why,
                )
                for text in manual.examples.get(str(level.value), ())
            ]
    return _add(calibration, ([card] for card in cards))


@transaction.atomic
def add_decided(calibration: Calibration) -> int:
    """A card for each decided answer, explained by the decision's reason.

    The other answers of a story card come along as context. An answer that also stands on a
    card still to be rated is left out: it would be given away.
    """
    _locked_draft(calibration)
    test = calibration.test
    name = test.scheme.main_criterion.name
    due = Slot.objects.filter(card__test=test, card__state=Card.State.OPEN)
    still_to_rate = set(due.values_list("wording", "text"))
    decisions = Decision.objects.filter(slot__card__test=test, slot__successor=None, criterion=name)
    last = {decision.slot_id: decision for decision in decisions.select_related("slot")}
    usable = {
        slot: d
        for slot, d in last.items()
        if d.value is not None and (d.slot.wording_id, d.slot.text) not in still_to_rate
    }
    cards = defaultdict(list)
    for slot in Slot.objects.filter(card__in={d.slot.card_id for d in usable.values()}):
        answer = PracticeCard(wording_id=slot.wording_id, slot=slot, text=slot.text, reference={})
        if decision := usable.get(slot.pk):
            answer.reference, answer.explanation = {name: decision.value}, decision.reason
        cards[slot.card_id].append(answer)
    return _add(calibration, cards.values())


@transaction.atomic
def remove_card(card: PracticeCard) -> None:
    """With all of its story card's answers."""
    _locked_draft(card.calibration)
    if card.story_card:
        card.calibration.cards.filter(story_card=card.story_card).delete()
    else:
        card.delete()


@transaction.atomic
def open_calibration(
    calibration: Calibration, *, raters: Sequence[User], pass_mark: int | None = None, by: Actor
) -> None:
    """Give the cards to raters. Once it is open this adds raters, and the pass mark stays."""
    now = Calibration.objects.select_for_update().get(pk=calibration.pk)
    if now.closed_at:
        raise ConflictError("This calibration is closed. Start another.")
    if not raters:
        raise InputError("Choose at least one rater.")
    if pass_mark is not None and not 1 <= pass_mark <= 100:
        raise InputError("The pass mark is a percentage from 1 to 100. Leave it empty for none.")
    languages = set(now.cards.values_list("wording__story_text__language", flat=True))
    if not languages:
        raise InputError("Add a practice card first.")
    team = Team(now.test.study, raters)
    readers = {pk for language in languages for pk in team.readers(language)}
    if unable := [rater for rater in team.raters if rater.pk not in readers]:
        raise InputError(*(f"{rater} reads none of these cards' languages." for rater in unable))
    if now.opened_at is None:
        now.opened_at, now.pass_mark = timezone.now(), pass_mark
        now.save()
    added = [r for r in team.raters if Trainee.objects.get_or_create(calibration=now, rater=r)[1]]
    if added:
        details = {"calibration": now.pk, "users": [rater.user_id for rater in added]}
        record(by, "opened a calibration to raters", now.test.study, **details)
    calibration.refresh_from_db()


def enrol_newcomer(rater: Rater, cards: Iterable[Card]) -> None:
    """Whoever joins the rating of a test later on has to reach its open pass marks too.

    Call it before they are given these cards.
    """
    tests = {card.test_id for card in cards}
    gates = Calibration.objects.filter(test__in=tests, pass_mark__isnull=False, closed_at=None)
    for calibration in gates:
        dealt = Assignment.objects.filter(card__test=calibration.test_id)
        is_newcomer = dealt.exists() and not dealt.filter(rater=rater).exists()
        member = Membership.objects.get(study=rater.study_id, user=rater.user_id)
        languages = calibration.cards.values_list("wording__story_text__language", flat=True)
        if is_newcomer and any(reads(member.languages, language) for language in languages):
            Trainee.objects.get_or_create(calibration=calibration, rater=rater)


@transaction.atomic
def close_calibration(calibration: Calibration, *, by: Actor) -> None:
    """End the practice. Raters who have not passed get their real cards too."""
    running = Calibration.objects.filter(pk=calibration.pk, opened_at__isnull=False, closed_at=None)
    if running.update(closed_at=timezone.now()):
        record(by, "closed a calibration", calibration.test.study, calibration=calibration.pk)
    calibration.refresh_from_db()
