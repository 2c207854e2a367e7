"""How a calibration went, for its lead."""

from collections import Counter, defaultdict
from itertools import chain
from uuid import UUID

from pydantic import Field

from scoring.calibration.models import Calibration, PracticeCard, Trainee
from scoring.calibration.practising import Attempt, attempts_of
from scoring.calibration.preparing import answers_of, as_cards
from tomlab.web.bodies import Body


class CardReport(Body):
    id: UUID
    card: int = Field(description="The answers of a story card share this number.")
    story_id: str
    question_id: str
    language: str
    text: str
    reference: dict[str, int]
    explanation: str
    rated: int = Field(description="At first attempts.")
    missed: int


class TraineeReport(Body):
    rater: str
    attempts: list[Attempt]
    is_done: bool


class CalibrationReport(Body):
    id: int
    test: str
    state: str
    pass_mark: int | None
    cards: list[CardReport] = Field(description="The most often missed first.")
    raters: list[TraineeReport]


def report_of(calibration: Calibration) -> CalibrationReport:
    return reports_of([calibration])[0]


def reports_of(calibrations: list[Calibration]) -> list[CalibrationReport]:
    answers = list(answers_of(calibrations))
    taking_part = Trainee.objects.filter(calibration__in=calibrations)
    trainees = list(taking_part.select_related("rater__user").prefetch_related("ratings"))
    return [
        _report(
            calibration,
            [answer for answer in answers if answer.calibration_id == calibration.pk],
            [trainee for trainee in trainees if trainee.calibration_id == calibration.pk],
        )
        for calibration in calibrations
    ]


def _report(
    calibration: Calibration, practice: list[PracticeCard], trainees: list[Trainee]
) -> CalibrationReport:
    of_trainee, of_card = {t.pk: list(t.ratings.all()) for t in trainees}, defaultdict(list)
    for rating in chain.from_iterable(of_trainee.values()):
        if rating.attempt == 1:
            of_card[rating.card_id].append(rating.matches)
    cards = [
        CardReport(
            id=card.public_id,
            card=number,
            story_id=card.wording.question.story.code,
            question_id=card.wording.question.code,
            language=card.wording.story_text.language,
            text=card.text,
            reference=card.reference,
            explanation=card.explanation,
            rated=len(of_card[card.pk]),
            missed=of_card[card.pk].count(False),
        )
        for number, answers in enumerate(as_cards(practice), 1)
        for card in answers
    ]
    missed: Counter[int] = Counter()
    for report in cards:
        missed[report.card] += report.missed
    return CalibrationReport(
        id=calibration.pk,
        test=calibration.test.name,
        state=calibration.state,
        pass_mark=calibration.pass_mark,
        cards=sorted(cards, key=lambda card: -missed[card.card]),
        raters=[
            TraineeReport(
                rater=str(t.rater), attempts=attempts_of(of_trainee[t.pk]), is_done=bool(t.done_at)
            )
            for t in trainees
        ],
    )
