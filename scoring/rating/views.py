"""The lead's pages for rounds, and the rater's desk."""

import uuid

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from runs.models import StoryText
from runs.models.vocabulary import language_name
from scoring.blinding import leads, locks
from scoring.blinding.faces import sample_faces
from scoring.blinding.masks import awaiting_a_round, giveaways
from scoring.models import Holding, Rater, Round
from scoring.rating import assignment, guesses
from scoring.rating.assignment import languages_of, raters_of
from scoring.rating.forms import AfreshForm, RoundForm, ShareForm
from scoring.rating.markers import highlighted
from scoring.rating.previews import MOST_READ_UNASKED, preview_of
from scoring.rating.progress import progress_of_rounds, waiting_in
from scoring.rating.rounds import open_round, rate_afresh
from tomlab.core.schemas import parse
from tomlab.core.text import counted
from tomlab.labs.access import lead_page, membership_of, rater_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Membership, Study, User
from tomlab.labs.navigation import tasks_of
from tomlab.labs.studies import set_languages
from tomlab.web.pages import problems_as_messages, problems_on


@lead_page
def rounds(request: HttpRequest, study: Study) -> HttpResponse:
    raters = Membership.objects.current().filter(study=study, is_rater=True)
    context = {
        "study": study,
        "rounds": progress_of_rounds(study, study.rounds.select_related("imported_test").reverse()),
        "unheld": (waiting := waiting_in(study)).total,
        "spared": waiting.spared,
        "tasks": tasks_of(membership_of(request)),
        "team": raters_of(study),
        "languages": {code: language_name(code) for code in languages_of(study)},
        "readers": raters.select_related("user").order_by("pk"),
    }
    return render(request, "rating/rounds.html", context)


@lead_page
@when_archived("hidden")
def new_round(request: HttpRequest, study: Study) -> HttpResponse:
    only, with_scored = request.GET.get("test", ""), "scored" in request.GET
    form = RoundForm(study, request.POST or None, only=only, with_scored=with_scored)
    is_preview = form.is_bound and "HX-Request" in request.headers
    if form.is_valid() and not is_preview:
        with problems_on(form):
            round = open_round(
                study=study,
                picks=form.picks(),
                raters=form.chosen_raters(),
                options=form.options(),
                by=actor_of(request),
            )
            messages.success(request, f"{round} is open. Its raters find it when they sign in.")
            return redirect("rounds", study.slug)
    context = {"study": study, "form": form, **preview_of(form, is_exact="exact" in request.POST)}
    if is_preview:
        return render(request, "rating/round_preview.html", context)
    is_asked = "phrases" in request.GET or "found" in request.POST
    if is_asked or 0 < form.waiting.total <= MOST_READ_UNASKED:
        waiting = awaiting_a_round(with_scored=with_scored)
        context["giveaways"] = form.with_ticks(giveaways(study, user_of(request), waiting))
    scored = Holding.objects.filter(round__study=study, round__imported_test__isnull=False)
    context["scored"] = scored.count()
    context["has_unstated"] = any(not r.source.kind for runs in form.runs.values() for r in runs)
    return render(request, "rating/new_round.html", context)


@lead_page
@require_POST
def close_round(request: HttpRequest, study: Study, round: int) -> HttpResponse:
    with problems_as_messages(request):
        locks.close_round(get_object_or_404(study.rounds, number=round), by=actor_of(request))
    return redirect("rounds", study.slug)


@lead_page
@require_POST
@when_archived("open")
def lift_blinding(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    leads.lift_blinding(get_object_or_404(study.tests, pk=test), by=actor_of(request))
    return _back(request, reverse("results", args=[study.slug]))


@lead_page
@require_POST
def lock_own_ratings(request: HttpRequest, study: Study) -> HttpResponse:
    if count := locks.lock_own_ratings(study, by=actor_of(request)):
        messages.success(request, f"Your ratings of {counted(count, 'card')} are locked.")
    return _back(request, reverse("agreement", args=[study.slug]))


def _back(request: HttpRequest, otherwise: str) -> HttpResponse:
    onward = request.POST.get("next", "")
    is_own = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    return redirect(onward if is_own else otherwise)


@rater_page
@ensure_csrf_cookie
@when_archived("hidden")
def desk(request: HttpRequest, study: Study) -> HttpResponse:
    user = user_of(request)
    setup = {
        "api": reverse("api-desk", args=[study.slug]),
        "user": user.username,
        "markers": highlighted(study),
        # Another installation may later answer at this address, with the same names.
        "storage": f"tomlab:{uuid.uuid5(uuid.NAMESPACE_OID, f'{user.pk} {study.created_at}')}",
    }
    return render(request, "rating/desk.html", {"study": study, "setup": setup, "exit": study.url})


@lead_page
def card_preview(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    previewed = get_object_or_404(study.tests, pk=test)
    texts = StoryText.objects.filter(story=story, story__test=previewed, is_current=True)
    text = texts.filter(language=request.GET.get("language", "")).first() or texts.first()
    if text is None:
        raise Http404
    setup = {"preview": [face.model_dump() for face in sample_faces(previewed, text)]}
    context = {"study": study, "setup": setup, "exit": reverse("test", args=[study.slug, test])}
    return render(request, "rating/desk.html", context)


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
        moved = assignment.hand_over(dealt, leaver=leaver, successors=heirs[choice], by=by)
        messages.info(
            request,
            f"{counted(moved, 'card')} left the queue of {leaver}. A card stays if the new rater "
            "has had it already or cannot read it, or if nobody else would rate it.",
        )
    return redirect("rounds", study.slug)


def _heirs(round: Round, leaver: Rater) -> dict[str, list[User]]:
    heirs = {"nobody": [], **{str(user.pk): [user] for user in raters_of(round.study)}}
    others = [user for user in assignment.current_raters(round) if user != leaver.user]
    return (heirs | {"others": others}) if others else heirs


@lead_page
def raise_overlap(request: HttpRequest, study: Study, round: int) -> HttpResponse:
    dealt = get_object_or_404(study.rounds, number=round)
    team = assignment.current_raters(dealt) or raters_of(study)[:1]  # an imported round has none
    initial = {"raters": [user.pk for user in team]}
    form = ShareForm(study, request.POST or None, initial=initial)
    if form.is_valid():
        with problems_on(form):
            added = assignment.raise_overlap(
                dealt, overlap=form.overlap(), raters=form.chosen_raters(), by=actor_of(request)
            )
            told = f"{counted(added, 'more card')} of {dealt} will be rated twice."
            messages.info(request, told if added else "That share is rated twice already.")
            return redirect("rounds", study.slug)
    cards = dealt.cards.filter(slots__holdings__isnull=False).distinct()
    context = {"study": study, "round": dealt, "form": form, "cards": cards.count()}
    context["twice"] = cards.filter(ratings_due__gt=1).count()
    return render(request, "rating/raise_overlap.html", context)


@lead_page
@when_archived("hidden")
def afresh(request: HttpRequest, study: Study) -> HttpResponse:
    initial = {"questions": request.GET.getlist("question")}
    form = AfreshForm(study, request.POST or None, initial=initial, reader=user_of(request))
    if form.is_valid():
        with problems_on(form):
            round = rate_afresh(
                study,
                form.chosen_questions(),
                raters=form.chosen_raters(),
                overlap=form.overlap(),
                by=actor_of(request),
            )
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


@rater_page
def guess(request: HttpRequest, study: Study) -> HttpResponse:
    member = membership_of(request)
    if request.method == "POST":
        with problems_as_messages(request):
            fields = {name: request.POST.get(name) for name in guesses.NewGuess.model_fields}
            guesses.guess(member, parse(guesses.NewGuess, fields))
        return redirect(request.path)
    asked = guesses.next_to_guess(member)
    context = {"study": study, "asked": asked, "face": asked and asked.face}
    return render(request, "rating/guess.html", context)
