"""What these pages share: look-ups within the study, and what they say after an edit."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from runs.definitions.exporting import TEST_FORMATS
from runs.definitions.models import Story, Test
from runs.definitions.revising import Edit
from runs.definitions.vocabulary import language_name
from tomlab.labs.models import Study
from tomlab.web.tags import counted


def test_in(study: Study, test: int) -> Test:
    return get_object_or_404(study.tests, pk=test)


def story_in(study: Study, test: int, story: int) -> Story:
    return get_object_or_404(test_in(study, test).current_stories(), pk=story)


def language_tabs(request: HttpRequest, languages: list[str]) -> dict[str, object]:
    wanted = request.GET.get("language")
    return {
        "language": wanted if wanted in languages else languages[0],
        "languages": [(code, language_name(code)) for code in languages],
    }


def report(request: HttpRequest, edit: Edit, saved: str) -> None:
    if edit.new_wordings:
        saved += (
            f" This made a new revision of {counted(edit.new_wordings, 'question')}; earlier "
            "responses keep the wording that they answered."
        )
    messages.success(
        request, " ".join([saved, *edit.notes]) if edit.is_change else "Nothing was changed."
    )


def download(data: bytes, name: str, format: str) -> HttpResponse:
    filename = f"{slugify(name, allow_unicode=True) or 'test'}.{format}"
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(data, content_type=TEST_FORMATS[format], headers=headers)
