"""What a lead does with a calibration: fill it, also from a file, open it and close it."""

import io
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from runs.models import Test, Wording
from runs.models.tests import latest_manuals
from runs.models.vocabulary import language_name
from runs.uploads.questions import BadCell, find_language, read_score
from scoring.models import Calibration, Card, Decision, PracticeCard, Slot, Trainee
from scoring.rating.assignment import Team
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import User
from tomlab.tables import MAX_ANSWER_CHARACTERS, Row, Table, header_key, read_table, write_table
from tomlab.tables.grid import as_shown, quoted

MOST_CARDS = 200

_NAMES = {
    "story": ("story_id", "story"),
    "question": ("question_id", "question"),
    "answer": ("response", "answer", "text"),
    "explanation": ("explanation", "reason"),
    "language": ("language",),
    "card": ("card",),
}
_OPTIONAL = ("language", "card")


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


def _check_card(answers: Sequence[PracticeCard]) -> None:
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
        _check_card(card)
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
    _check_card([*cards[-1], answer])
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


@transaction.atomic
def close_calibration(calibration: Calibration, *, by: Actor) -> None:
    """End the practice. Raters who have not passed get their real cards too."""
    running = Calibration.objects.filter(pk=calibration.pk, opened_at__isnull=False, closed_at=None)
    if running.update(closed_at=timezone.now()):
        record(by, "closed a calibration", calibration.test.study, calibration=calibration.pk)
    calibration.refresh_from_db()


class _Answer(NamedTuple):
    row: Row
    label: str  # of its card
    answer: PracticeCard


def import_cards(calibration: Calibration, data: bytes, filename: str, encoding: str = "") -> int:
    """Store all of a file's cards or none. Returns how many were new."""
    test = calibration.test
    known = {header_key(name) for names in _NAMES.values() for name in names}
    table = read_table(
        data,
        filename,
        known=lambda cell: header_key(cell) in known,
        keep_shown=True,
        encoding=encoding,
    )
    problems: list[str] = []
    cards = _cards(test, list(_answers(test, table, problems)))
    if not (cards or problems):
        raise InputError(f"{table.place} has no answer. Write one in each row that you want.")
    if len(cards) > MOST_CARDS:
        raise InputError(f"{table.place} has {len(cards):,} cards. Keep {MOST_CARDS} at most.")
    for card in () if problems else cards:
        try:
            _check_card([one.answer for one in card])
        except InputError as error:
            problems.append(f"{table.where(card[0].row)}: {error}")
    if problems:
        raise InputError(*problems)
    return add_cards(calibration, [[one.answer for one in card] for card in cards])


def blank_file(test: Test) -> bytes:
    """An Excel file to fill in, with a row for each question."""
    criteria = [criterion.name for criterion in test.scheme.criteria]
    columns = ["story_id", "question_id", "language", "question", "response", *criteria]
    rows = (
        (w.question.story.code, w.question.code, w.story_text.language, w.text, "")
        + ("",) * (len(criteria) + 1)
        for w in test.current_wordings()
    )
    write_table([*columns, "explanation"], rows, format="xlsx", out=(out := io.BytesIO()))
    return out.getvalue()


def _answers(test: Test, table: Table, problems: list[str]) -> Iterator[_Answer]:
    at = {k: (table.column if k in _OPTIONAL else table.require)(*n) for k, n in _NAMES.items()}
    main, languages = test.scheme.main_criterion, test.languages()
    scores = {c.name: table.column(c.name, c.label) for c in test.scheme.criteria}
    scores[main.name] = table.require(main.name, main.label, "score", "reference")
    wordings = {
        _key(w.question.story.code, w.question.code, w.story_text.language): w
        for w in test.current_wordings()
    }
    for row in table.rows:
        cells = {name: "" if c is None else row.cells[c].strip() for name, c in at.items()}
        given = {name: row.cells[c] for name, c in scores.items() if c is not None}
        if not (cells["answer"] or cells["explanation"] or "".join(given.values()).strip()):
            continue  # a row of the blank file that was not used
        try:
            wording = _wording(wordings, languages, cells)
            read = ((c.name, read_score(given.get(c.name, ""), c)) for c in test.scheme.criteria)
            answer = practice_answer(
                wording=wording,
                text=as_shown(row.cells[table.require(*_NAMES["answer"])]).strip(),
                reference={name: value for name, value in read if value is not None},
                explanation=cells["explanation"],
            )
        except (InputError, BadCell) as error:
            problems.append(f"{table.where(row)}: {error}")
        else:
            yield _Answer(row, cells["card"], answer)


def _key(*codes: str) -> tuple[str, ...]:
    return tuple(code.casefold() for code in codes)


def _wording(
    wordings: dict[tuple[str, ...], Wording], languages: list[str], cells: dict[str, str]
) -> Wording:
    named = cells["language"]
    language = find_language(named, languages) if named else next(iter(languages), "")
    if language is None:
        raise InputError(f"The test is not in {quoted(named)}. Use {' or '.join(languages)}.")
    if wording := wordings.get(_key(cells["story"], cells["question"], language)):
        return wording
    raise InputError(
        f"The test has no story {quoted(cells['story'])} with a question "
        f"{quoted(cells['question'])} in {language_name(language)}. The blank file has their ids."
    )


def _cards(test: Test, answers: list[_Answer]) -> list[list[_Answer]]:
    """Without a label, a story's next answer joins its last card unless that has the question."""
    if test.scheme.card != "story":
        return [[answer] for answer in answers]
    cards: list[list[_Answer]] = []
    last: dict[tuple[int, str], list[_Answer]] = {}
    for one in answers:
        wording = one.answer.wording
        card = last.get(key := (wording.story_text_id, one.label))
        if card is None or (not one.label and any(o.answer.wording == wording for o in card)):
            cards.append(card := [])
        card.append(one)
        last[key] = card
    return cards
