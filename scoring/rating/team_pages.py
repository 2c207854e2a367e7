"""The lead's pages for changing who rates what once rounds are open."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scoring.rating import redealing
from scoring.rating.forms import AfreshForm, ShareForm
from scoring.rating.models import Rater, Round
from scoring.rating.rerating import rate_afresh
from scoring.rating.teams import languages_of, raters_of
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Membership, Study, User
from tomlab.labs.studies import set_languages
from tomlab.web.forms import problems_as_messages, problems_on
from tomlab.web.tags import counted


@lead_page
@require_POST
def hand_over(request: HttpRequest, study: Study, round: int, rater: int) -> HttpResponse:
    dealt = get_object_or_404(study.rounds, number=round)
    leaver = get_object_or_404(dealt.raters, pk=rater)
    heirs = _heirs(dealt, leaver)
    if (choice := request.POST.get("successor", "")) not in heirs:
        raise Http404
    with problems_as_messages(request):
        by = actor_of(request)
        moved = redealing.share_out(dealt, leaver=leaver, successors=heirs[choice], by=by)
        messages.info(
            request,
            f"{counted(moved, 'card')} left the queue of {leaver}. A card stays if the new rater "
            "has had it already or cannot read it, or if nobody else would rate it.",
        )
    return redirect("rounds", study.slug)


def _heirs(round: Round, leaver: Rater) -> dict[str, list[User]]:
    heirs = {"nobody": [], **{str(user.pk): [user] for user in raters_of(round.study)}}
    others = [user for user in redealing.current_raters(round) if user != leaver.user]
    return (heirs | {"others": others}) if others else heirs


@lead_page
def raise_overlap(request: HttpRequest, study: Study, round: int) -> HttpResponse:
    dealt = get_object_or_404(study.rounds, number=round)
    initial = {"raters": [user.pk for user in redealing.current_raters(dealt)]}
    form = ShareForm(study, request.POST or None, initial=initial)
    if form.is_valid():
        with problems_on(form):
            added = redealing.raise_overlap(dealt, **form.team(), by=actor_of(request))
            told = f"{counted(added, 'more card')} of {dealt} will be rated twice."
            messages.info(request, told if added else "That share is rated twice already.")
            return redirect("rounds", study.slug)
    cards = dealt.cards.exclude(ratings_due=0)
    context = {"study": study, "round": dealt, "form": form, "cards": cards.count()}
    context["twice"] = cards.filter(ratings_due__gt=1).count()
    return render(request, "rating/raise_overlap.html", context)


@lead_page
def afresh(request: HttpRequest, study: Study) -> HttpResponse:
    initial = {"questions": request.GET.getlist("question")}
    form = AfreshForm(study, request.POST or None, initial=initial, reader=user_of(request))
    if form.is_valid():
        with problems_on(form):
            round = rate_afresh(study, form.chosen_questions(), **form.team(), by=actor_of(request))
            messages.success(request, f"{round} is open. The earlier ratings stay on record.")
            return redirect("rounds", study.slug)
    return render(request, "rating/afresh.html", {"study": study, "form": form})


@lead_page
@require_POST
def languages(request: HttpRequest, study: Study) -> HttpResponse:
    known = languages_of(study)
    raters = Membership.objects.current().filter(study=study, is_rater=True)
    shown = [m for m in raters.select_related("user") if str(m.pk) in request.POST.getlist("shown")]
    ticked = {
        m: [code for code in known if code in request.POST.getlist(f"reads-{m.pk}")] for m in shown
    }
    if mute := [str(member.user) for member, codes in ticked.items() if not codes]:
        messages.error(request, f"Tick at least one language for {mute[0]}. Nothing was saved.")
    else:
        for member, codes in ticked.items():
            set_languages(member, codes, by=actor_of(request))
        messages.success(request, "The languages are saved. They apply to cards dealt from now on.")
    return redirect("rounds", study.slug)
