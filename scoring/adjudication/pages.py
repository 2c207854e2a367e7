from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from scoring.adjudication import cases, deciding, rechecking, referring
from scoring.adjudication.case_forms import case_context, reason_in, values_in
from scoring.adjudication.examples import add_example
from scoring.adjudication.flags import flagged, flags_of, set_dismissed
from scoring.adjudication.models import Decision, Referral
from scoring.adjudication.third_raters import third_raters
from scoring.rating.models import Card
from scoring.rating.teams import raters_of
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.bodies import Body, parse
from tomlab.web.forms import problems_as_messages
from tomlab.web.tags import counted

_MOST_LISTED = 25


class _ChosenFlag(Body):
    flag: UUID


@lead_page
def queue(request: HttpRequest, study: Study) -> HttpResponse:
    user = user_of(request)
    decided = cases.visible_cards(study, user).annotate(last=Max("slots__decisions"))
    decided = decided.filter(state=Card.State.SETTLED).exclude(last=None).order_by("-last")
    page = Paginator(decided, _MOST_LISTED).get_page(request.GET.get("page"))
    away = Referral.objects.filter(card__in=cases.referred(study, user), ended_at=None)
    listed = away.select_related("card", "third_rater__user").annotate(said=Count("posts"))
    referrals = list(listed.order_by("-said", "pk")[:_MOST_LISTED])
    shown = cases.previews(
        [card.pk for card in page] + [referral.card_id for referral in referrals]
    )
    deserted = Referral.objects.filter(card__in=cases.disputes(study, user), ended_at=None)
    last = Decision.objects.in_bulk([card.last for card in page])
    context = {
        "study": study,
        "waiting": cases.disputes(study, user).count(),
        "flags": flagged(study, user).count(),
        "rechecks": rechecking.count_of(rechecking.queue_of(study, user)),
        "team": third_raters(study, cases.disputes(study, user)),
        "came_back": deserted.count(),
        "away": away.count(),
        "referrals": [(referral, shown[referral.card_id]) for referral in referrals],
        "page": page,
        "decided": [(card.public_id, shown[card.pk], last[card.last]) for card in page],
    }
    return render(request, "adjudication/queue.html", context)


@lead_page
@require_POST
def refer(request: HttpRequest, study: Study) -> HttpResponse:
    by = actor_of(request)
    with problems_as_messages(request):
        if "take_back" in request.POST:
            count = referring.take_back(study, cases.referred(study, by.user), by=by)
            messages.success(request, f"You took back {counted(count, 'card')}.")
        else:
            _refer(request, study, cases.disputes(study, by.user))
    return redirect("adjudication", study.slug)


def _refer(request: HttpRequest, study: Study, cards: QuerySet[Card]) -> None:
    takers = {"discussion": None, **{str(user.pk): user for user in raters_of(study)}}
    if (choice := request.POST.get("to", "")) not in takers:
        raise Http404
    count = referring.refer(study, cards, third_rater=takers[choice], by=actor_of(request))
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
    recent = Decision.objects.filter(slot__card__test=opened.test_id, by=by.user).order_by("-pk")
    context = case_context(request, cases.case_of(opened)) | {
        "study": study,
        "is_lead": True,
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
        deciding.reopen(card, reason=sent.reason, based_on=sent.based_on, by=by)
        messages.success(request, "The card is reopened. Its earlier decision stays on record.")
        return redirect("case", study.slug, card.public_id)
    was_disputed = card.state == Card.State.DISPUTED
    deciding.decide(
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
