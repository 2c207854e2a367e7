"""Pages for deciding, discussing and judging again."""

import uuid
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from scoring.adjudication import cases, decisions, rechecks, referrals
from scoring.adjudication.cases import case_of, disputes, flagged, flags_of, previews, set_dismissed
from scoring.adjudication.decisions import add_example
from scoring.adjudication.forms import NewValue, case_context, reason_in, values_in
from scoring.adjudication.referrals import (
    NewPost,
    awaiting,
    decide_as_third,
    discussable,
    find_referral,
    open_referrals,
    post,
    take_back,
    third_raters,
)
from scoring.models import Card, Decision, Referral, Way
from scoring.rating.assignment import raters_of
from tomlab.core.schemas import Body, parse
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.labs.access import lead_page, membership_of, rater_page
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.pages import problems_as_messages

_MOST_LISTED = 25


class _ChosenFlag(Body):
    flag: UUID


@lead_page
def queue(request: HttpRequest, study: Study) -> HttpResponse:
    user = user_of(request)
    page = Paginator(cases.last_decisions(study, user), _MOST_LISTED).get_page(
        request.GET.get("page")
    )
    last = Decision.objects.filter(pk__in=[pk for _, pk in page]).select_related("slot__card")
    decided = [(decision.slot.card, decision) for decision in last.order_by("-pk")]
    away = Referral.objects.filter(card__in=cases.referred(study, user), ended_at=None)
    listed = away.select_related("card", "third_rater__user").annotate(said=Count("posts"))
    referrals = list(listed.order_by("-said", "pk")[:_MOST_LISTED])
    shown = cases.previews(
        [card.pk for card, _ in decided] + [referral.card_id for referral in referrals]
    )
    deserted = Referral.objects.filter(card__in=cases.disputes(study, user), ended_at=None)
    context = {
        "study": study,
        "waiting": cases.disputes(study, user).count(),
        "flags": flagged(study, user).count(),
        "rechecks": rechecks.count_of(rechecks.queue_of(study, user)),
        "team": third_raters(study, cases.disputes(study, user)),
        "can_be_discussed": discussable(study, cases.disputes(study, user)).exists(),
        "came_back": deserted.count(),
        "away": away.count(),
        "referrals": [(referral, shown[referral.card_id]) for referral in referrals],
        "page": page,
        "decided": [(card.public_id, shown[card.pk], decision) for card, decision in decided],
    }
    return render(request, "adjudication/queue.html", context)


@lead_page
@require_POST
def refer(request: HttpRequest, study: Study) -> HttpResponse:
    by = actor_of(request)
    with problems_as_messages(request):
        if "take_back" in request.POST:
            count = take_back(study, cases.referred(study, by.user), by=by)
            messages.success(request, f"You took back {counted(count, 'card')}.")
        else:
            _refer(request, study, cases.disputes(study, by.user))
    return redirect("adjudication", study.slug)


def _refer(request: HttpRequest, study: Study, cards: QuerySet[Card]) -> None:
    takers = {"discussion": None, **{str(user.pk): user for user in raters_of(study)}}
    if (choice := request.POST.get("to", "")) not in takers:
        raise Http404
    count = referrals.refer(study, cards, third_rater=takers[choice], by=actor_of(request))
    whom = takers[choice] or "their raters, to discuss"
    messages.success(request, f"You passed {counted(count, 'card')} to {whom}.")


@lead_page
def flags(request: HttpRequest, study: Study) -> HttpResponse:
    user, dismissed = user_of(request), "dismissed" in request.GET
    if request.method == "POST":
        with problems_as_messages(request):
            chosen = parse(_ChosenFlag, {"flag": request.POST.get("flag")})
            set_dismissed(study, chosen.flag, dismissed=not dismissed, by=actor_of(request))
        return redirect(request.get_full_path())
    listed = flagged(study, user, dismissed=dismissed)
    page = Paginator(listed, _MOST_LISTED).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "page": page,
        "flags": flags_of(list(page)),
        "dismissed": dismissed,
        "others": flagged(study, user, dismissed=not dismissed).count(),
    }
    return render(request, "adjudication/flags.html", context)


@lead_page
@require_POST
def open_next(request: HttpRequest, study: Study) -> HttpResponse:
    return _open(request, study, cases.next_dispute(study, user_of(request)))


@lead_page
@require_POST
def open_case(request: HttpRequest, study: Study, card: UUID) -> HttpResponse:
    return _open(request, study, decisions.find_card(study, card, by=actor_of(request)))


def _open(request: HttpRequest, study: Study, card: Card | None) -> HttpResponse:
    if card:
        with problems_as_messages(request):
            decisions.open_card(card, by=actor_of(request))
            return redirect("case", study.slug, card.public_id)
    return redirect("adjudication", study.slug)


@lead_page
def case(request: HttpRequest, study: Study, card: UUID) -> HttpResponse:
    by = actor_of(request)
    opened = decisions.find_card(study, card, by=by)
    if opened.locked_at is None:
        return redirect("adjudication", study.slug)
    problems = []
    if request.method == "POST":
        try:
            return _act(request, study, opened, by)
        except InputError as error:
            problems = error.problems
    recent = Decision.objects.filter(slot__card__test=opened.test_id, by=by.user).order_by("-pk")
    context = case_context(request, cases.case_of(opened)) | {
        "study": study,
        "is_lead": True,
        "can_be_discussed": discussable(study, Card.objects.filter(pk=opened.pk)).exists(),
        "waiting": cases.disputes(study, by.user).count(),
        "problems": problems,
        "recent_reasons": list(dict.fromkeys(recent.values_list("reason", flat=True)[:100]))[:15],
    }
    return render(request, "adjudication/case.html", context)


def _act(request: HttpRequest, study: Study, card: Card, by: Actor) -> HttpResponse:
    if "later" in request.POST:
        return _open(request, study, cases.next_dispute(study, by.user, after=card))
    if "to" in request.POST:
        _refer(request, study, Card.objects.filter(pk=card.pk))
        return _open(request, study, cases.next_dispute(study, by.user, after=card))
    if example := request.POST.get("example"):
        add_example(card, int(example) if example.isdecimal() and len(example) < 9 else -1, by=by)
        messages.success(request, "The answer is now an example in the manual.")
        return redirect("case", study.slug, card.public_id)
    sent = reason_in(request)
    if "reopen" in request.POST:
        decisions.reopen(card, reason=sent.reason, based_on=sent.based_on, by=by)
        messages.success(request, "The card is reopened. Its earlier decision stays on record.")
        return redirect("case", study.slug, card.public_id)
    was_disputed = card.state == Card.State.DISPUTED
    decisions.decide(
        card, values=values_in(request), reason=sent.reason, based_on=sent.based_on, by=by
    )
    card.refresh_from_db()
    if card.state == Card.State.DISPUTED:
        messages.info(request, "Saved. That opens follow-up questions which need a decision too.")
        return _open(request, study, card)
    if cases.revision_of(card) == sent.based_on:
        messages.info(request, "You changed no score, so nothing was saved.")
        return redirect("case", study.slug, card.public_id)
    if not was_disputed:
        messages.success(request, "The card is saved.")
        return redirect("adjudication", study.slug)
    return _open(request, study, cases.next_dispute(study, by.user, after=card))


@rater_page
def differences(request: HttpRequest, study: Study) -> HttpResponse:
    referrals = open_referrals(membership_of(request)).select_related("card")
    page = Paginator(referrals, 50).get_page(request.GET.get("page"))
    shown = previews([referral.card_id for referral in page])
    rows = [(referral, shown[referral.card_id]) for referral in page]
    context = {"study": study, "page": page, "rows": rows}
    return render(request, "adjudication/differences.html", context)


@rater_page
def difference(request: HttpRequest, study: Study, card: UUID) -> HttpResponse:
    try:
        referral = find_referral(membership_of(request), card)
    except InputError as error:
        messages.info(request, str(error))
        return redirect("differences", study.slug)
    problems = []
    if request.method == "POST":
        try:
            return _act_as_rater(request, study, referral)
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
        "waiting": open_referrals(membership_of(request)).count(),
    }
    if "HX-Request" in request.headers:
        return render(request, "adjudication/live_thread.html", context)
    name = "discussion" if referral.way == Way.DISCUSSION else "third"
    return render(request, f"adjudication/{name}.html", context)


def _act_as_rater(request: HttpRequest, study: Study, referral: Referral) -> HttpResponse:
    member, by, card = membership_of(request), actor_of(request), referral.card.public_id
    if "later" in request.POST:
        return _next_difference(request, study, referral)
    if referral.way == Way.THIRD_RATER:
        sent = reason_in(request)
        decide_as_third(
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
        post(member, card, parse(NewPost, fields), by=by)
    referral.refresh_from_db()
    if referral.ended_at is None:
        return redirect("difference", study.slug, card)
    messages.success(request, "That card is settled.")
    return _next_difference(request, study, referral)


def _next_difference(request: HttpRequest, study: Study, left: Referral) -> HttpResponse:
    others = [r.card for r in awaiting(membership_of(request)) if r.pk != left.pk]
    here = left.card.story_text_id, left.card.public_id
    later = [card for card in others if (card.story_text_id, card.public_id) > here]
    if others:
        return redirect("difference", study.slug, (later or others)[0].public_id)
    return redirect("differences", study.slug)


@lead_page
def first_recheck(request: HttpRequest, study: Study) -> HttpResponse:
    return _next_recheck(request, study, None)


def _next_recheck(request: HttpRequest, study: Study, after: UUID | None) -> HttpResponse:
    if following := rechecks.next_recheck(study, user_of(request), after):
        return redirect("recheck", study.slug, following)
    if after and not rechecks.queue_of(study, user_of(request)).exists():
        messages.success(request, "That was the last answer that waited for your second look.")
    return redirect("adjudication", study.slug)


@lead_page
def recheck(request: HttpRequest, study: Study, recheck: UUID) -> HttpResponse:
    by = actor_of(request)
    case = rechecks.recheck_case(study, recheck, by=by)
    queue = rechecks.queue_of(study, by.user)
    if request.method == "POST" and "later" not in request.POST:
        with problems_as_messages(request):
            if _is_settled(request, study, case):
                return _next_recheck(request, study, recheck)
        return redirect("recheck", study.slug, recheck)
    if request.method == "POST" or not queue.filter(public_id=recheck).exists():
        return _next_recheck(request, study, recheck)
    criterion = next((c for c in case.face.criteria if c.name == case.criterion), None)
    levels = {level.value: level for level in (criterion or case.face.criteria[0]).levels}
    context = {
        "study": study,
        "case": case,
        "criterion": criterion or case.face.criteria[0],
        "blind": levels.get(-1 if case.blind_value is None else case.blind_value),
        "standing": levels.get(-1 if case.standing is None else case.standing),
        "waiting": rechecks.count_of(queue),
    }
    return render(request, "adjudication/recheck.html", context)


def _is_settled(request: HttpRequest, study: Study, case: rechecks.RecheckCase) -> bool:
    by, chosen = actor_of(request), request.POST.get("value", "")
    if not (chosen.isdecimal() and len(chosen) < 9):
        raise InputError("Choose a level first_recheck.")
    sent = parse(NewValue, {"value": int(chosen), "reason": request.POST.get("reason", "")})
    differences = disputes(study, by.user).count()
    is_settled = rechecks.judge_again(study, case.id, **dict(sent), by=by)
    if not is_settled and case.standing is not None:
        raise InputError("Give a reason for changing the score; a few words will do.")
    if disputes(study, by.user).count() > differences:
        messages.info(request, "That opens follow-up questions. They wait under Decisions.")
    return is_settled
