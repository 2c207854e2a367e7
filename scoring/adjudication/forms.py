"""What is sent to decide a card, and the choices that its pages offer."""

from typing import Any

from django.http import HttpRequest
from pydantic import Field

from scoring.adjudication.cases import Case
from scoring.blinding.faces import AnswerFace
from scoring.rating.desk import Judgement
from scoring.scores.rules import Origin
from tomlab.core.schemas import Body, Remark, parse
from tomlab.errors import InputError


class Reasoned(Body):
    reason: Remark
    based_on: int = Field(ge=0, le=10**9, description="The case's `revision`.")


class NewValue(Body):
    value: int = Field(strict=True)
    reason: Remark = Field(default="", description="Needed to change the standing score.")


def reason_in(request: HttpRequest) -> Reasoned:
    return parse(Reasoned, {name: request.POST.get(name, "") for name in Reasoned.model_fields})


def values_in(request: HttpRequest) -> list[Judgement]:
    fields = (name.split(":", 2) for name in request.POST if name.startswith("value:"))
    try:
        return [
            Judgement(answer=int(at), criterion=name, value=int(request.POST[f"value:{at}:{name}"]))
            for _, at, name in fields
        ]
    except ValueError:
        raise InputError("The form was damaged. Reload the page and decide again.") from None


def case_context(request: HttpRequest, case: Case) -> dict[str, Any]:
    return {
        "case": case,
        "answers": [(answer, _rows(case, answer, request.POST)) for answer in case.face.answers],
        "thread": [(post, [_worded(case, v) for v in post.values]) for post in case.thread],
        "reason": request.POST.get("reason", ""),
    }


def _worded(case: Case, value: Judgement) -> str:
    criterion = next(c for c in case.face.criteria if c.name == value.criterion)
    level = next(level for level in criterion.levels if level.value == value.value)
    words = f"{criterion.label}: {level.value} {level.label}"
    if len(case.face.answers) == 1:
        return words
    answer = next(answer for answer in case.face.answers if answer.position == value.answer)
    return f"Question {answer.question_id} · {words}"


def _rows(case: Case, answer: AnswerFace, sent: Any) -> list[dict[str, Any]]:
    """For each criterion of an answer: what each rater said, and the choice to make."""
    scores = {s.criterion: s for s in case.scores if s.answer == answer.position}
    rows = []
    for criterion in case.face.criteria:
        score = scores.get(criterion.name)
        if score is None or score.origin in (Origin.SKIPPED, Origin.UNRATED):
            continue
        levels = {level.value: level for level in criterion.levels}
        item = answer.position, criterion.name
        said = [
            next((levels[r.value] for r in o.ratings if (r.answer, r.criterion) == item), None)
            for o in case.opinions
        ]
        field = f"value:{answer.position}:{criterion.name}"
        is_decided_score = score.origin == Origin.DECIDED and criterion == case.face.criteria[0]
        rows.append(
            {
                "criterion": criterion,
                "field": field,
                "said": said,
                "differ": score.origin in (Origin.DISPUTED, Origin.DECIDED),
                "chosen": sent.get(field, str(score.value)),
                "decisions": [d for d in case.decisions if (d.answer, d.criterion) == item],
                "can_be_example": is_decided_score,
                "is_example": answer.text in answer.manual.examples.get(str(score.value), ()),
            }
        )
    return rows
