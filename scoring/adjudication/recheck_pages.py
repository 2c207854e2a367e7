from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from scoring.adjudication import rechecking
from scoring.adjudication.api import NewValue
from scoring.adjudication.cases import disputes
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.bodies import parse
from tomlab.web.forms import problems_as_messages


@lead_page
def first(request: HttpRequest, study: Study) -> HttpResponse:
    return _onwards(request, study, None)


def _onwards(request: HttpRequest, study: Study, after: UUID | None) -> HttpResponse:
    if following := rechecking.next_recheck(study, user_of(request), after):
        return redirect("recheck", study.slug, following)
    if after and not rechecking.queue_of(study, user_of(request)).exists():
        messages.success(request, "That was the last answer that waited for your second look.")
    return redirect("adjudication", study.slug)


@lead_page
def recheck(request: HttpRequest, study: Study, recheck: UUID) -> HttpResponse:
    by = actor_of(request)
    case = rechecking.recheck_case(study, recheck, by=by)
    queue = rechecking.queue_of(study, by.user)
    if request.method == "POST" and "later" not in request.POST:
        with problems_as_messages(request):
            if _is_settled(request, study, case):
                return _onwards(request, study, recheck)
        return redirect("recheck", study.slug, recheck)
    if request.method == "POST" or not queue.filter(public_id=recheck).exists():
        return _onwards(request, study, recheck)
    criterion = next((c for c in case.face.criteria if c.name == case.criterion), None)
    levels = {level.value: level for level in (criterion or case.face.criteria[0]).levels}
    context = {
        "study": study,
        "case": case,
        "criterion": criterion or case.face.criteria[0],
        "blind": levels.get(-1 if case.blind_value is None else case.blind_value),
        "standing": levels.get(-1 if case.standing is None else case.standing),
        "waiting": rechecking.count_of(queue),
    }
    return render(request, "adjudication/recheck.html", context)


def _is_settled(request: HttpRequest, study: Study, case: rechecking.RecheckCase) -> bool:
    by, chosen = actor_of(request), request.POST.get("value", "")
    if not (chosen.isdecimal() and len(chosen) < 9):
        raise InputError("Choose a level first.")
    sent = parse(NewValue, {"value": int(chosen), "reason": request.POST.get("reason", "")})
    differences = disputes(study, by.user).count()
    is_settled = rechecking.judge_again(study, case.id, **dict(sent), by=by)
    if not is_settled and case.standing is not None:
        raise InputError("Give a reason for changing the score; a few words will do.")
    if disputes(study, by.user).count() > differences:
        messages.info(request, "That opens follow-up questions. They wait under Decisions.")
    return is_settled
