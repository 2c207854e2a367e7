"""What a lead does with a calibration: fill it, open it and close it."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.utils import timezone

from runs.definitions.models import latest_manuals
from runs.models import Test, Wording
from scoring.adjudication.models import Decision
from scoring.calibration.models import Calibration, PracticeCard, Trainee
from scoring.rating.models import Card, Slot
from scoring.rating.teams import Team
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import User
from tomlab.tables import MAX_ANSWER_CHARACTERS

MOST_CARDS = 200


@transaction.atomic
def start_calibration(test: Test, *, by: Actor) -> Calibration:
    """The test's draft, made unless it is there."""
    Test.objects.select_for_update().get(pk=test.pk)
    if draft := test.calibrations.filter(opened_at=None).first():
        return draft
    draft = test.calibrations.create(number=test.calibrations.count() + 1)
    record(by, "started a calibration", test.study, calibration=draft.pk)
    return draft


def _locked_draft(calibration: Calibration) -> None:
    if Calibration.objects.select_for_update().get(pk=calibration.pk).opened_at:
        raise ConflictError("This calibration is open, so its cards are fixed. Start another.")


@transaction.atomic
def add_card(
    calibration: Calibration,
    *,
    wording: Wording,
    text: str,
    reference: Mapping[str, int],
    explanation: str,
) -> None:
    """The same answer to the same question again replaces its reference and explanation."""
    _locked_draft(calibration)
    text, explanation = (words.replace("\0", "").strip() for words in (text, explanation))
    if not 0 < len(text) <= MAX_ANSWER_CHARACTERS:
        raise InputError(f"Write an answer of up to {MAX_ANSWER_CHARACTERS:,} characters.")
    if not explanation:
        raise InputError("Explain the reference score; raters read that after they have rated.")
    values = checked_values(wording, reference)
    changes = {"reference": values, "explanation": explanation}
    if not calibration.cards.filter(wording=wording, text=text).update(**changes):
        card = PracticeCard(calibration=calibration, wording=wording, text=text, **changes)
        _add(calibration, [card])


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


def _add(calibration: Calibration, cards: Iterable[PracticeCard]) -> int:
    known = set(calibration.cards.values_list("wording", "text"))
    if len(known) >= MOST_CARDS:
        raise InputError(f"A calibration holds up to {MOST_CARDS} cards. Remove some first.")
    fresh = {(card.wording_id, card.text): card for card in cards}
    new = [card for key, card in fresh.items() if key not in known][: MOST_CARDS - len(known)]
    return len(PracticeCard.objects.bulk_create(new))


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
                    calibration=calibration,
                    wording_id=wording_id,
                    text=text,
                    reference={main.name: level.value},
                    explanation=why,
                )
                for text in manual.examples.get(str(level.value), ())
            ]
    return _add(calibration, cards)


@transaction.atomic
def add_decided(calibration: Calibration) -> int:
    """A card for each decided answer, explained by the decision's reason.

    An answer that also stands on a card still to be rated is left out: it would be given away.
    """
    _locked_draft(calibration)
    test = calibration.test
    name = test.scheme.main_criterion.name
    due = Slot.objects.filter(card__test=test, card__state=Card.State.OPEN)
    still_to_rate = set(due.values_list("wording", "text"))
    decisions = Decision.objects.filter(slot__card__test=test, slot__successor=None, criterion=name)
    last = {decision.slot_id: decision for decision in decisions.select_related("slot")}
    cards = (
        PracticeCard(
            calibration=calibration,
            wording_id=d.slot.wording_id,
            slot=d.slot,
            text=d.slot.text,
            reference={name: d.value},
            explanation=d.reason,
        )
        for d in last.values()
        if d.value is not None and (d.slot.wording_id, d.slot.text) not in still_to_rate
    )
    return _add(calibration, cards)


@transaction.atomic
def remove_card(card: PracticeCard) -> None:
    _locked_draft(card.calibration)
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


@transaction.atomic
def close_calibration(calibration: Calibration, *, by: Actor) -> None:
    """End the practice. Raters who have not passed get their real cards too."""
    running = Calibration.objects.filter(pk=calibration.pk, opened_at__isnull=False, closed_at=None)
    if running.update(closed_at=timezone.now()):
        record(by, "closed a calibration", calibration.test.study, calibration=calibration.pk)
    calibration.refresh_from_db()
