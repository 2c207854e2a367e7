from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from scoring.adjudication import cases, deciding
from scoring.adjudication.cases import Case
from scoring.adjudication.models import Decision
from scoring.rating.faces import AnswerFace, faces_of
from scoring.rating.judging import Origin
from scoring.rating.models import Card
from scoring.rating.queueing import Judgement
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.bodies import Body, Remark, parse
from tomlab.web.forms import problems_as_messages


class _Sent(Body):
    reason: Remark
    based_on: int


@lead_page
def queue(request: HttpRequest, study: Study) -> HttpResponse:
    user = user_of(request)
    decided = cases.visible_cards(study, user).annotate(last=Max("slots__decisions"))
    page = Paginator(decided.exclude(last=None).order_by("-last"), 25).get_page(
        request.GET.get("page")
    )
    faces = faces_of([card.pk for card in page])
    reasons = dict(
        Decision.objects.filter(pk__in=[c.last for c in page]).values_list("pk", "reason")
    )
    context = {
        "study": study,
        "waiting": cases.disputes(study, user).count(),
        "flags": cases.flagged(study, user).count(),
        "page": page,
        "decided": [(card.public_id, faces[card.pk], reasons[card.last]) for card in page],
    }
    return render(request, "adjudication/queue.html", context)


@lead_page
def flags(request: HttpRequest, study: Study) -> HttpResponse:
    user = user_of(request)
    page = Paginator(cases.flagged(study, user), 25).get_page(request.GET.get("page"))
    context = {"study": study, "page": page, "flags": cases.flags_of(list(page), user)}
    return render(request, "adjudication/flags.html", context)


@lead_page
@require_POST
def open_next(request: HttpRequest, study: Study) -> HttpResponse:
    return _open(request, study, cases.next_dispute(study, user_of(request)))


@lead_page
@require_POST
def open_case(request: HttpRequest, study: Study, card: UUID) -> HttpResponse:
    return _open(request, study, deciding.find_card(study, card, by=actor_of(request)))


def _open(request: HttpRequest, study: Study, card: Card | None) -> HttpResponse:
    if card:
        with problems_as_messages(request):
            deciding.open_card(card, by=actor_of(request))
            return redirect("case", study.slug, card.public_id)
    return redirect("adjudication", study.slug)


@lead_page
def case(request: HttpRequest, study: Study, card: UUID) -> HttpResponse:
    by = actor_of(request)
    opened = deciding.find_card(study, card, by=by)
    if opened.locked_at is None:
        return redirect("adjudication", study.slug)
    problems = []
    if request.method == "POST":
        try:
            return _act(request, study, opened, by)
        except InputError as error:
            problems = error.problems
    shown = cases.case_of(opened)
    recent = Decision.objects.filter(slot__card__test=opened.test_id, by=by.user).order_by("-pk")
    context = {
        "study": study,
        "case": shown,
        "answers": [(answer, _rows(shown, answer, request.POST)) for answer in shown.face.answers],
        "waiting": cases.disputes(study, by.user).count(),
        "problems": problems,
        "reason": request.POST.get("reason", ""),
        "recent_reasons": list(dict.fromkeys(recent.values_list("reason", flat=True)[:100]))[:15],
    }
    return render(request, "adjudication/case.html", context)


def _act(request: HttpRequest, study: Study, card: Card, by: Actor) -> HttpResponse:
    if "later" in request.POST:
        return _open(request, study, cases.next_dispute(study, by.user, after=card))
    sent = parse(_Sent, {name: request.POST.get(name, "") for name in _Sent.model_fields})
    was_disputed = card.state == Card.State.DISPUTED
    deciding.decide(
        card, values=_values(request), reason=sent.reason, based_on=sent.based_on, by=by
    )
    card.refresh_from_db()
    if card.state == Card.State.DISPUTED:
        messages.info(request, "Saved. That opens follow-up questions which need a decision too.")
        return _open(request, study, card)
    if not was_disputed:
        messages.success(request, "The card is saved.")
        return redirect("adjudication", study.slug)
    return _open(request, study, cases.next_dispute(study, by.user, after=card))


def _values(request: HttpRequest) -> list[Judgement]:
    fields = (name.split(":", 2) for name in request.POST if name.startswith("value:"))
    try:
        return [
            Judgement(answer=int(at), criterion=name, value=int(request.POST[f"value:{at}:{name}"]))
            for _, at, name in fields
        ]
    except ValueError:
        raise InputError("The form was damaged. Reload the page and decide again.") from None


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
        rows.append(
            {
                "criterion": criterion,
                "field": field,
                "said": said,
                "differ": score.origin in (Origin.DISPUTED, Origin.DECIDED),
                "chosen": sent.get(field, str(score.value)),
                "decisions": [d for d in case.decisions if (d.answer, d.criterion) == item],
            }
        )
    return rows
