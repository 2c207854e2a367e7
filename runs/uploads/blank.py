"""A workbook to fill in with the answers of people who took a test on paper."""

import io

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from runs.definitions.models import Test
from runs.uploads.cells import find_language
from runs.uploads.questions import Questions
from tomlab.errors import InputError
from tomlab.tables import FORMATS, write_workbook

REFERENCE_SHEET = "Questions"


def blank_workbook(test: Test, language: str = "") -> bytes:
    """It holds no keys, so participants may see it."""
    questions = Questions(test)
    code = find_language(language or next(iter(questions.languages), ""), questions.languages)
    if not code:
        raise InputError(f'The test "{test}" has no questions in the language "{language}".')
    items = questions.asked_in(code)
    headers = ["respondent", *(f"{i.name}: {' '.join(i.texts[code].split())}" for i in items)]
    reference = [(item.name, item.story_texts[code], item.texts[code]) for item in items]
    out = io.BytesIO()
    write_workbook(
        {"Answers": (headers, []), REFERENCE_SHEET: (["id", "story", "question"], reference)},
        out=out,
    )
    return out.getvalue()


def blank_workbook_download(test: Test, language: str) -> HttpResponse:
    name = slugify(f"{test.name} {language}") or "test"
    disposition = content_disposition_header(True, f"{name}-blank.xlsx")
    return HttpResponse(
        blank_workbook(test, language),
        content_type=FORMATS["xlsx"],
        headers={"Content-Disposition": disposition},
    )
