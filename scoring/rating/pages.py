"""The lead's pages for rounds, and the page that holds the rater's desk."""

import uuid

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from runs.models import StoryText
from scoring.rating import dealing, sight
from scoring.rating.faces import sample_faces
from scoring.rating.forms import RoundForm, raters_of
from scoring.rating.progress import round_progress
from scoring.rating.stacking import awaiting_a_round, stack_cards
from tomlab.labs.access import lead_page, membership_of, rater_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.labs.sections import tasks_of
from tomlab.web.forms import problems_as_messages, problems_on
from tomlab.web.tags import counted


@lead_page
def rounds(request: HttpRequest, study: Study) -> HttpResponse:
    context = {
        "study": study,
        "rounds": [round_progress(round) for round in study.rounds.reverse()],
        "unheld": awaiting_a_round().filter(sitting__run__test__study=study).count(),
        "tasks": tasks_of(membership_of(request)),
        "team": raters_of(study),
    }
    return render(request, "rating/rounds.html", context)


@lead_page
def new_round(request: HttpRequest, study: Study) -> HttpResponse:
    form = RoundForm(study, request.POST or None)
    is_preview = "HX-Request" in request.headers
    if form.is_valid() and not is_preview:
        with problems_on(form):
            round = dealing.open_round(
                study=study,
                picks=form.picks(),
                raters=form.chosen_raters(),
                overlap=form.cleaned_data["percent_twice"] / 100,
                merge_identical=form.cleaned_data["merge_identical"],
                by=actor_of(request),
            )
            messages.success(request, f"{round} is open. Its raters find it when they sign in.")
            return redirect("rounds", study.slug)
    stack = stack_cards(form.picks(), merge_identical=bool(form["merge_identical"].value()))
    template = "rating/round_preview.html" if is_preview else "rating/new_round.html"
    return render(request, template, {"study": study, "form": form, "stack": stack})


@lead_page
@require_POST
def hand_over(request: HttpRequest, study: Study, round: int, rater: int) -> HttpResponse:
    dealt = get_object_or_404(study.rounds, number=round)
    leaver = get_object_or_404(dealt.raters, pk=rater)
    heirs = {"nobody": None, **{str(user.pk): user for user in raters_of(study)}}
    if (choice := request.POST.get("successor", "")) not in heirs:
        raise Http404
    with problems_as_messages(request):
        moved = dealing.hand_over(
            dealt, leaver=leaver, successor=heirs[choice], by=actor_of(request)
        )
        messages.info(
            request,
            f"{counted(moved, 'card')} left the queue of {leaver}. A card stays if the new rater "
            "has had it already, or if nobody else would rate it.",
        )
    return redirect("rounds", study.slug)


@lead_page
@require_POST
def lift_blinding(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    sight.lift_blinding(get_object_or_404(study.tests, pk=test), by=actor_of(request))
    onward = request.POST.get("next", "")
    if onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None):
        return redirect(onward)
    return redirect("results", study.slug)


@rater_page
@ensure_csrf_cookie
def desk(request: HttpRequest, study: Study) -> HttpResponse:
    user = user_of(request)
    setup = {
        "api": reverse("api-desk", args=[study.slug]),
        "user": user.username,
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
