"""Importing a test with a preview. The browser sends the file anew with each correction."""

import hashlib
import re
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from runs.definitions import revising, storing, updates
from runs.definitions.columns import Column, meanings_for
from runs.definitions.exporting import template_for
from runs.definitions.fitting import cautions
from runs.definitions.importing import MOST_COLUMNS, Choices, Reading, read_test, uploaded_bytes
from runs.definitions.models import Test
from runs.definitions.outline import Outline, fingerprint
from runs.definitions.outlining import outline_of
from runs.definitions.pages.browsing import shown
from runs.definitions.pages.finding import download, report, test_in
from runs.definitions.pages.forms import ImportForm, scheme_choices
from runs.definitions.schemes import built_in_scheme
from runs.definitions.vocabulary import language_code
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.tables import read_sheets
from tomlab.web.forms import problems_as_messages

_STORIES_PREVIEWED = 2


@lead_page
def import_test(request: HttpRequest, study: Study, test: int | None = None) -> HttpResponse:
    """With `test`, the file updates that test."""
    target = None if test is None else test_in(study, test)
    context: dict[str, Any] = {"study": study, "target": target, "schemes": scheme_choices()}
    if request.method != "POST":
        initial = {"language": target.languages()[0]} if target else {}
        context["form"] = ImportForm(study=study, initial=initial)
        context["version"] = fingerprint(outline_of(target)) if target else ""
        return render(request, "definitions/import.html", context)
    context["form"] = form = ImportForm(request.POST, request.FILES, study=study)
    context["version"] = request.POST.get("version", "")
    try:
        reading = _read(request, form, target, context)
        outline = reading.require_outline()
        context["notes"] = reading.notes
        if target:
            before, file = outline_of(target), outline
            outline = updates.updated(before, file)
            context["changes"] = updates.changes(before, file, outline)
            of_file = cautions(file)
            context["notes"] = [n for n in reading.notes if n not in of_file] + cautions(outline)
        else:
            storing.find_twin(study, outline)
        context |= shown(request, outline)
        context["stories"] = context["stories"][:_STORIES_PREVIEWED]
        if "preview" not in request.GET:
            url = reverse("test", args=[study.slug, _store(request, study, target, outline).pk])
            is_htmx = "HX-Request" in request.headers
            return HttpResponse(headers={"HX-Redirect": url}) if is_htmx else redirect(url)
    except InputError as error:
        context["problems"] = error.problems
    template = "import_preview" if "HX-Request" in request.headers else "import"
    return render(request, f"definitions/{template}.html", context)


def _read(
    request: HttpRequest, form: ImportForm, target: Test | None, context: dict[str, Any]
) -> Reading:
    if "file" not in request.FILES:
        raise InputError("Choose a file.")
    if not form.is_valid():
        raise InputError(
            *(f"{form[name].label}: {texts[0]}" for name, texts in form.errors.items())
        )
    sent = form.cleaned_data
    data, filename = uploaded_bytes(sent["file"]), sent["file"].name
    sheets = []
    with suppress(InputError):  # reading the test reports the same fault
        sheets = [s.name for s in read_sheets(data, filename)] if data[:2] == b"PK" else []
    sheet = sent["sheet"] if sent["sheet"] in sheets else ""
    # Corrections belong to the table that they were made for.
    digest = hashlib.sha256(data + sheet.encode()).hexdigest()
    is_mapped = request.POST.get("mapped") == digest
    choices = Choices(
        name=target.name if target else sent["name"],
        scheme=target.full_scheme if target else form.chosen_scheme(),
        language=sent["language"],
        sheet=sheet,
        template_type=sent["template_type"] if is_mapped else "",
        columns=_corrections(request.POST) if is_mapped else {},
    )
    reading = read_test(data, filename, choices)
    context |= {"reading": reading, "sheets": sheets, "sheet": sheet, "digest": digest}
    context["template_type"] = choices.template_type
    context |= _mapping(reading)
    return reading


def _store(request: HttpRequest, study: Study, target: Test | None, outline: Outline) -> Test:
    if target is None:
        test = storing.create_test(study=study, outline=outline, by=actor_of(request))
        messages.success(request, f'"{test}" is imported.')
        return test
    version = request.POST.get("version", "")
    edit = revising.replace_test(
        target,
        outline,
        version=version,
        current_wording_only="current_wording_only" in request.POST,
        by=actor_of(request),
    )
    report(request, edit, "The stories are updated.")
    return target


def _corrections(data: QueryDict) -> dict[int, Column]:
    """Only what differs from the guess, so that a change of scheme can improve the rest."""
    corrections = {}
    for at in range(MOST_COLUMNS):
        meaning, number, language, guess = (
            data.get(f"{name}-{at}", "").strip()
            for name in ("meaning", "number", "language", "was")
        )
        column = Column(
            meaning,
            int(number) if re.fullmatch(r"[0-9]{1,4}", number) else None,
            language_code(language) or language,
        )
        if re.fullmatch(r"[a-z_]+|examples [0-9]{1,4}", meaning) and repr(column) != guess:
            corrections[at] = column
    return corrections


def _mapping(reading: Reading) -> dict[str, Any]:
    if reading.table is None or reading.scheme is None:
        return {}
    table, meanings = reading.table, meanings_for(reading.scheme)
    columns = [
        {
            "header": header,
            "sample": next((row.cells[at] for row in table.rows if row.cells[at].strip()), ""),
            "column": reading.columns[at],
            "was": repr(reading.guessed[at]),
        }
        for at, header in enumerate(table.headers)
    ]
    meanings |= {c.meaning: c.meaning for c in reading.columns if c.meaning not in meanings}
    return {"columns": columns, "meanings": list(meanings.items())}


@lead_page
def template(request: HttpRequest, study: Study) -> HttpResponse:
    with problems_as_messages(request):
        scheme = built_in_scheme(request.GET.get("scheme", "correct"))
        format = request.GET.get("format", "xlsx")
        return download(template_for(scheme, format), f"{scheme.name}-template", format)
    return redirect("import-test", study.slug)
