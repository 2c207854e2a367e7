"""The lead's pages for calibrations, and a rater's practice."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.db.models.functions import Coalesce
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from scoring.blinding.faces import AnswerFace, CriterionFace
from scoring.models import Calibration, Trainee
from scoring.rating.calibration import calibrations
from scoring.rating.calibration.forms import CardForm, FileForm, OpeningForm
from scoring.rating.calibration.practice import (
    AnswerFeedback,
    Feedback,
    feedback_on,
    find_trainee,
    practice_of,
    rate,
    report_of,
    try_again,
)
from scoring.rating.forms import chosen_values
from tomlab.core.schemas import Body, parse
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.labs.access import lead_page, membership_of, rater_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.tables import FORMATS
from tomlab.web.downloads import attachment
from tomlab.web.encodings import check_of_sent_files
from tomlab.web.pages import problems_as_messages, problems_on

_Levels = tuple[str, str, str]  # a criterion's label, the rater's level and the reference
_NONE = {
    calibrations.add_examples: "The manual has no example that is not here already.",
    calibrations.add_decided: "There is no decided answer to add. One that is still to be rated on "
    "another card is left out.",
}


class _Rated(Body):
    card: UUID


@lead_page
def list_calibrations(request: HttpRequest, study: Study) -> HttpResponse:
    tests = {str(test.pk): test for test in study.tests.all()}
    if request.method == "POST":
        if (test := tests.get(request.POST.get("test", ""))) is None:
            raise Http404
        draft = calibrations.start_calibration(test, by=actor_of(request))
        return redirect("calibration", study.slug, draft.pk)
    counts = {
        "card_count": Count(Coalesce("cards__story_card", "cards__public_id"), distinct=True),
        "rater_count": Count("trainees", distinct=True),
        "done": Count("trainees", distinct=True, filter=Q(trainees__done_at__isnull=False)),
    }
    found = Calibration.objects.filter(test__study=study).select_related("test").annotate(**counts)
    context = {"study": study, "tests": tests.values(), "calibrations": found.order_by("-pk")}
    return render(request, "calibration/list.html", context)


@lead_page
def calibration(request: HttpRequest, study: Study, calibration: int) -> HttpResponse:
    shown = get_object_or_404(Calibration, test__study=study, pk=calibration)
    sent, here = request.POST, request.path
    card_form = CardForm(shown.test, sent if "add" in sent else None, request.GET.dict())
    opening_form = OpeningForm(shown, sent if "open" in sent else None)
    file_form = FileForm(*(sent, request.FILES) if "upload" in sent else ())
    encoding = None
    if "HX-Request" in request.headers and "preview" in request.GET:
        with suppress(InputError):  # uploading the file reports the same fault
            encoding = check_of_sent_files(request)
        return render(request, "parts/encoding.html", {"encoding": encoding})
    if file_form.is_valid():
        with problems_on(file_form):
            file, encoding = file_form.cleaned_data["file"], check_of_sent_files(request)
            encoding.require_confirmed()
            new = calibrations.import_cards(shown, file.read(), file.name, sent.get("encoding", ""))
            messages.success(request, f"{file.name} brought {counted(new, 'new card')}.")
            return redirect(f"{here}#top")
    elif card_form.is_valid():
        with problems_on(card_form):
            calibrations.add_card(shown, **card_form.card())
            return redirect(f"{here}?wording={card_form.next_wording()}#add")
    elif opening_form.is_valid():
        with problems_on(opening_form):
            calibrations.open_calibration(
                shown,
                raters=opening_form.chosen_raters(),
                pass_mark=opening_form.cleaned_data.get("pass_mark"),
                by=actor_of(request),
            )
            messages.success(request, "The raters find the practice cards when they sign in.")
            return redirect(f"{here}#top")
    elif request.method == "POST" and not sent.keys() & {"add", "open", "upload"}:
        with problems_as_messages(request):
            _press(request, shown)
        return redirect(here)
    report = report_of(shown)
    context = {
        "study": study,
        "calibration": shown,
        "report": report,
        "cards": [(card, _labels(shown, card.reference)) for card in report.cards],
        "card_count": len({card.card for card in report.cards}),
        "card_form": card_form,
        "file_form": file_form,
        "encoding": encoding,
        "opening_form": opening_form,
    }
    return render(request, "calibration/calibration.html", context)


@lead_page
def download_blank(request: HttpRequest, study: Study, calibration: int) -> FileResponse:
    test = get_object_or_404(Calibration, test__study=study, pk=calibration).test
    return attachment(
        lambda out: out.write(calibrations.blank_file(test)),
        filename="practice-cards.xlsx",
        content_type=FORMATS["xlsx"],
    )


def _labels(calibration: Calibration, values: dict[str, int]) -> list[str]:
    return [
        criterion.label if criterion.marker else f"{level.value} {level.label}"
        for criterion in calibration.test.scheme.criteria
        for level in criterion.levels[criterion.marker :]
        if values.get(criterion.name) == level.value
    ]


def _press(request: HttpRequest, calibration: Calibration) -> None:
    sent = request.POST
    if "close" in sent:
        calibrations.close_calibration(calibration, by=actor_of(request))
    elif "examples" in sent or "decided" in sent:
        add = calibrations.add_examples if "examples" in sent else calibrations.add_decided
        count = add(calibration)
        messages.info(request, f"Added {counted(count, 'card')}." if count else _NONE[add])
    for card in calibration.cards.all():
        if str(card.public_id) == sent.get("remove"):
            calibrations.remove_card(card)


@rater_page
def practice(request: HttpRequest, study: Study, calibration: int) -> HttpResponse:
    try:
        trainee = find_trainee(membership_of(request), calibration)
    except InputError as error:
        messages.info(request, str(error))
        return redirect(study.url)
    if request.method == "POST":
        return _practise(request, trainee)
    now = practice_of(membership_of(request), trainee)
    context: dict[str, Any] = {"study": study, "practice": now, "face": now.next_face}
    if feedback := _feedback(request, trainee):
        context |= {
            "feedback": feedback,
            "face": feedback.face,
            "answers": list(_verdicts(feedback)),
        }
    elif now.next_face:
        context["answers"] = [(answer, None, []) for answer in now.next_face.answers]
    context["desk"] = reverse("desk", args=[study.slug])
    return render(request, "calibration/practice.html", context)


def _practise(request: HttpRequest, trainee: Trainee) -> HttpResponse:
    sent, member = request.POST, membership_of(request)
    with problems_as_messages(request):
        if "again" in sent:
            try_again(member, trainee)
        else:
            rated = parse(_Rated, {"card": sent.get("card")})
            rate(member, trainee, rated.card, chosen_values(sent))
            return redirect(f"{request.path}?rated={rated.card}")
    return redirect(request.path)


def _feedback(request: HttpRequest, trainee: Trainee) -> Feedback | None:
    try:
        return feedback_on(trainee, UUID(request.GET.get("rated", "")))
    except ValueError:
        return None


def _verdicts(
    feedback: Feedback,
) -> Iterator[tuple[AnswerFace, AnswerFeedback | None, list[_Levels]]]:
    verdicts = {verdict.answer: verdict for verdict in feedback.verdicts}
    for answer in feedback.face.answers:
        verdict = verdicts.get(answer.position)
        yield answer, verdict, list(_levels(feedback.face.criteria, verdict)) if verdict else []


def _levels(criteria: list[CriterionFace], verdict: AnswerFeedback) -> Iterator[_Levels]:
    for criterion in criteria:
        labels = {level.value: f"{level.value} {level.label}" for level in criterion.levels}
        given, reference = (v.get(criterion.name) for v in (verdict.given, verdict.reference))
        if given in labels and reference in labels:
            yield criterion.label, labels[given], labels[reference]
