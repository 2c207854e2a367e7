"""The lead's pages for rounds, and the page that holds the rater's desk."""

import uuid

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from runs.definitions.vocabulary import language_name
from runs.models import StoryText
from scoring.assist.markers import highlighted
from scoring.assist.previewing import savings_in
from scoring.blinding.giveaways import giveaways
from scoring.rating import dealing, locks, sight
from scoring.rating.faces import sample_faces
from scoring.rating.forms import RoundForm
from scoring.rating.progress import progress_of_rounds
from scoring.rating.teams import languages_of, raters_of
from scoring.rating.waiting import waiting_in
from tomlab.labs.access import lead_page, membership_of, rater_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Membership, Study
from tomlab.labs.sections import tasks_of
from tomlab.web.forms import problems_as_messages, problems_on
from tomlab.web.tags import counted


@lead_page
def rounds(request: HttpRequest, study: Study) -> HttpResponse:
    raters = Membership.objects.current().filter(study=study, is_rater=True)
    context = {
        "study": study,
        "rounds": progress_of_rounds(study, study.rounds.reverse()),
        "unheld": (waiting := waiting_in(study)).total,
        "spared": waiting.spared,
        "tasks": tasks_of(membership_of(request)),
        "team": raters_of(study),
        "languages": {code: language_name(code) for code in languages_of(study)},
        "readers": raters.select_related("user").order_by("pk"),
    }
    return render(request, "rating/rounds.html", context)


@lead_page
def new_round(request: HttpRequest, study: Study) -> HttpResponse:
    form = RoundForm(study, request.POST or None, only=request.GET.get("test", ""))
    is_preview = "HX-Request" in request.headers
    if form.is_valid() and not is_preview:
        with problems_on(form):
            round = dealing.open_round(
                study=study, picks=form.picks(), **form.options(), by=actor_of(request)
            )
            messages.success(request, f"{round} is open. Its raters find it when they sign in.")
            return redirect("rounds", study.slug)
    picks, display, merges = form.picks(), form.display(), bool(form["merge_identical"].value())
    stack = form.stacker.stack(picks, display, merge_identical=merges)
    savings = savings_in(form.stacker, picks, display, merge_identical=merges)
    context = {"study": study, "form": form, "stack": stack, "savings": savings}
    if is_preview:
        return render(request, "rating/round_preview.html", context)
    context["giveaways"] = form.with_ticks(giveaways(study, user_of(request)))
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
def lift_blinding(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    sight.lift_blinding(get_object_or_404(study.tests, pk=test), by=actor_of(request))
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
