"""A rater's pages for the differences that a lead has passed to them."""

import uuid
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from scoring.adjudication import discussing, referring
from scoring.adjudication.case_forms import case_context, reason_in, values_in
from scoring.adjudication.cases import case_of, previews
from scoring.adjudication.models import Referral, Way
from tomlab.errors import InputError
from tomlab.labs.access import membership_of, rater_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.bodies import parse


@rater_page
def differences(request: HttpRequest, study: Study) -> HttpResponse:
    referrals = referring.open_referrals(membership_of(request)).select_related("card")
    page = Paginator(referrals, 50).get_page(request.GET.get("page"))
    shown = previews([referral.card_id for referral in page])
    rows = [(referral, shown[referral.card_id]) for referral in page]
    context = {"study": study, "page": page, "rows": rows}
    return render(request, "adjudication/differences.html", context)


@rater_page
def difference(request: HttpRequest, study: Study, card: UUID) -> HttpResponse:
    try:
        referral = discussing.find_referral(membership_of(request), card)
    except InputError as error:
        messages.info(request, str(error))
        return redirect("differences", study.slug)
    problems = []
    if request.method == "POST":
        try:
            return _act(request, study, referral)
        except InputError as error:
            problems = error.problems
    case = case_of(referral.card, with_notes=False)
    state = f"{case.revision}-{len(case.thread)}-{case.referred_to}"
    seen = request.GET.get("seen", "")
    if seen == state:
        return HttpResponse(status=204)
    own_posts = [p.number for p in case.thread if p.username == request.user.get_username()]
    context = case_context(request, case) | {
        "study": study,
        "problems": problems,
        "state": state,
        "is_outdated": bool(seen) and not seen.startswith(f"{case.revision}-"),
        "is_over": referral.ended_at is not None or not case.referred_to,
        "is_mine": case.proposal in own_posts,
        "is_writing": bool(problems) or len(case.thread) in own_posts,
        "post_id": uuid.uuid4(),
        "waiting": referring.open_referrals(membership_of(request)).count(),
    }
    if "HX-Request" in request.headers:
        return render(request, "adjudication/live_thread.html", context)
    name = "discussion" if referral.way == Way.DISCUSSION else "third"
    return render(request, f"adjudication/{name}.html", context)


def _act(request: HttpRequest, study: Study, referral: Referral) -> HttpResponse:
    member, by, card = membership_of(request), actor_of(request), referral.card.public_id
    if "later" in request.POST:
        return _onward(request, study, referral)
    if referral.way == Way.THIRD_RATER:
        sent = reason_in(request)
        discussing.decide_as_third(
            member,
            card,
            values=values_in(request),
            reason=sent.reason,
            based_on=sent.based_on,
            by=by,
        )
    else:
        fields = {
            "id": request.POST.get("post_id"),
            "kind": request.POST.get("kind", "comment"),
            "text": request.POST.get("reason", ""),
            "proposal": request.POST.get("proposal") or None,
            "values": values_in(request),
        }
        discussing.post(member, card, parse(discussing.NewPost, fields), by=by)
    referral.refresh_from_db()
    if referral.ended_at is None:
        return redirect("difference", study.slug, card)
    messages.success(request, "That card is settled.")
    return _onward(request, study, referral)


def _onward(request: HttpRequest, study: Study, left: Referral) -> HttpResponse:
    others = [r.card for r in referring.awaiting(membership_of(request)) if r.pk != left.pk]
    here = left.card.story_text_id, left.card.public_id
    later = [card for card in others if (card.story_text_id, card.public_id) > here]
    if others:
        return redirect("difference", study.slug, (later or others)[0].public_id)
    return redirect("differences", study.slug)
