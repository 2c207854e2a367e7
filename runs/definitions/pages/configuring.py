"""A test's settings and its scheme."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from runs.definitions import revising
from runs.definitions.documents import read_scheme
from runs.definitions.exporting import scheme_as_yaml
from runs.definitions.guarding import is_rated
from runs.definitions.outlining import outline_of
from runs.definitions.pages import scheme_form
from runs.definitions.pages.finding import report, test_in
from runs.definitions.pages.forms import SettingsForm, known_schemes
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_on

_CARDS = [("answer", "One answer"), ("story", "One sitting's answers to a story")]
_REDUCTIONS = [
    ("sum", "Add up the values"),
    ("all right", "A point per story, if all are right"),
    ("count", "Count one level"),
]


@lead_page
def settings(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found = test_in(study, test)
    version = revising.settings_version(outline_of(found))
    form = SettingsForm(request.POST or None, test=found, version=version)
    if form.is_valid():
        with problems_on(form):
            sent = dict(form.cleaned_data)
            version = sent.pop("version")
            edit = revising.change_settings(found, sent, version=version, by=actor_of(request))
            report(request, edit, "The settings are saved.")
            return redirect("test", study.slug, test)
    context = {"study": study, "test": found, "form": form, "has_runs": found.runs.exists()}
    return render(request, "definitions/settings.html", context)


@lead_page
def scheme(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    """Shows the test's scheme, or with `?start=` another one to begin from."""
    found, sent = test_in(study, test), request.POST
    starts = known_schemes(study.tests.exclude(pk=test))
    start = starts.get(request.GET.get("start", ""))
    shown = start[1] if start else found.full_scheme
    is_yaml = request.GET.get("as") == "yaml"
    context: dict[str, Any] = {
        "study": study,
        "test": found,
        "is_yaml": is_yaml,
        "is_rated": is_rated(found),
        "starts": [(key, title) for key, (title, _) in starts.items()],
        "start": start and start[0],
        "cards": _CARDS,
        "reductions": _REDUCTIONS,
        "version": sent.get("version") or revising.settings_version(outline_of(found)),
        "yaml": sent.get("yaml", scheme_as_yaml(shown)),
    }
    typed = scheme_form.typed_in(sent) if sent else scheme_form.typed_of(shown)
    if sent:
        try:
            new = read_scheme(context["yaml"], "scheme.yaml") if is_yaml else None
            new = new or scheme_form.scheme_of(typed)
            version = sent.get("version", "")
            edit = revising.change_scheme(found, new, version=version, by=actor_of(request))
            report(request, edit, "The scheme is saved.")
            return redirect("test", study.slug, test)
        except InputError as error:
            context["problems"] = error.problems
    context["form"] = scheme_form.fields_of(typed)
    return render(request, "definitions/scheme.html", context)
