"""A rater's look back: own ratings, decisions against them, and changes to the manual."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs.models import Wording
from scoring.blinding.faces import face_of_answer
from scoring.rating.forms import chosen_values
from scoring.rating.review import manual_changes, ratings
from scoring.rating.review.ratings import overrulings
from tomlab.core.schemas import parse
from tomlab.errors import ConflictError
from tomlab.labs.access import membership_of, rater_page
from tomlab.labs.models import Study
from tomlab.web.pages import problems_as_messages

_NOT_SAVED = {
    "locked": "Your rating of that card is locked, so it stands as it was.",
    "stale": "That card was changed in another window, so this change does not count.",
}


@rater_page
def questions(request: HttpRequest, study: Study) -> HttpResponse:
    context = {"study": study, "questions": ratings.rated_questions(membership_of(request))}
    return render(request, "review/questions.html", context)


@rater_page
def question(request: HttpRequest, study: Study, wording: int) -> HttpResponse:
    member = membership_of(request)
    asked = get_object_or_404(Wording, question__story__test__study=study, pk=wording)
    if request.method == "POST":
        return _revise(request, study)
    rated = ratings.rated_wordings(member)
    if wording not in rated:
        messages.info(request, "You have not rated an answer to that question.")
        return redirect("own-ratings", study.slug)
    criteria = asked.question.criteria(asked.question.story.test.scheme)
    criterion = next((c for c in criteria if c.name == request.GET.get("criterion")), criteria[0])
    piles, face = ratings.piles(member, asked, criterion), face_of_answer(asked, "")
    later = rated[rated.index(wording) + 1 :]
    context = {
        "study": study,
        "face": face,
        "answer": face.answers[0],
        "criteria": criteria,
        "criterion": criterion,
        "piles": [(level, piles[level.value]) for level in criterion.levels],
        "next": later[0] if later else None,
    }
    return render(request, "review/question.html", context)


def _revise(request: HttpRequest, study: Study) -> HttpResponse:
    names = ("card", "answer", "based_on", "value")
    fields = dict(zip(names, request.POST.get("change", "").split(), strict=False))
    with problems_as_messages(request):
        more = {
            "criterion": request.POST.get("criterion"),
            "follow_ups": chosen_values(request.POST),
        }
        change = parse(ratings.RatingChange, fields | more)
        outcome = ratings.revise(membership_of(request), change)
        if isinstance(outcome, ratings.DueFollowUps):
            context = {"study": study, "face": outcome.face, "chosen": outcome.earlier}
            return render(request, "review/follow_ups.html", context)
        if outcome == "saved":
            return redirect(f"{request.get_full_path()}#card-{change.card}")
        messages.warning(request, _NOT_SAVED[outcome])
    return redirect(request.get_full_path())


@rater_page
def overruled(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        page = Paginator(overrulings(membership_of(request)), 25).get_page(request.GET.get("page"))
    except ConflictError:
        return render(request, "review/overruled.html", {"study": study, "is_early": True})
    return render(request, "review/overruled.html", {"study": study, "page": page})


@rater_page
def changes(request: HttpRequest, study: Study) -> HttpResponse:
    member = membership_of(request)
    if request.method == "POST":
        with problems_as_messages(request):
            read = parse(manual_changes.ChangesRead, {"up_to": request.POST.get("up_to")})
            manual_changes.mark_read(member, read.up_to)
        return redirect(study.url)
    amendments = manual_changes.amendments(member)
    context = {
        "study": study,
        "amendments": amendments,
        "has_new": any(amendment.is_new for amendment in amendments),
        "rated": set(ratings.rated_wordings(member)),
    }
    return render(request, "review/changes.html", context)
