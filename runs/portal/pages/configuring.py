"""Setting up an online run, and changing its settings."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from runs.definitions.models import Test
from runs.definitions.vocabulary import language_name
from runs.portal import configuring
from runs.portal.finding import find_portal
from runs.portal.models import Portal
from runs.portal.pages.forms import ConditionForm, PlanForm, QuestionForm, TextsForm
from runs.portal.phrases import page_language, template_texts
from runs.portal.plan import OnlinePlan
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.bodies import parse
from tomlab.web.forms import problems_on

_ROWS: dict[str, type[QuestionForm | ConditionForm]] = {
    "questions": QuestionForm,
    "conditions": ConditionForm,
}
_MOST_ROWS = 50


class _Settings:
    """The page's forms. "Add" comes back with one more row, so that it needs no script."""

    def __init__(
        self, request: HttpRequest, test: Test, plan: OnlinePlan, source: str = ""
    ) -> None:
        """Only a new run has a `source` to name."""
        data, stored, languages = request.POST or None, plan.model_dump(), test.languages()
        self.adding = request.POST.get("add", "")
        initial = stored | {"source": source}
        self.main = PlanForm(data, test=test, is_new=bool(source), initial=initial)
        self.texts = {
            code: TextsForm(
                data,
                prefix=f"texts-{code}",
                initial=(plan.texts.get(code) or template_texts(code)).model_dump(),
            )
            for code in languages
        }
        self.rows: dict[str, list[QuestionForm | ConditionForm]] = {}
        for name, form in _ROWS.items():
            parts = [form.initial_from(part) for part in stored[name]]
            if data:
                sent = sum(f"{name}-{at}-name" in data for at in range(_MOST_ROWS))
                parts = [{}] * min(sent + (self.adding == name), _MOST_ROWS)
            self.rows[name] = [
                form(data, prefix=f"{name}-{at}", initial=part, languages=languages)
                for at, part in enumerate(parts)
            ]

    @property
    def has_errors(self) -> bool:
        rows = (row for rows in self.rows.values() for row in rows)
        return any(form.errors for form in (self.main, *self.texts.values(), *rows))

    def is_ready(self) -> bool:
        return self.main.is_bound and not self.has_errors and not self.adding

    def plan(self) -> OnlinePlan:
        given = {name: v for name, v in self.main.cleaned_data.items() if name != "source"}
        given["attention_checks"] = given["attention_checks"] or 0
        given["texts"] = {code: form.cleaned_data for code, form in self.texts.items()}
        for name, rows in self.rows.items():
            given[name] = [row.part() for row in rows if row.is_filled]
        return parse(OnlinePlan, given)

    def context(self) -> dict[str, Any]:
        texts = [
            (language_name(code), code.split("-")[0] == page_language(code), form)
            for code, form in self.texts.items()
        ]
        return {"form": self.main, "texts": texts, "has_errors": self.has_errors, **self.rows}


@lead_page
def new_online_run(request: HttpRequest, study: Study) -> HttpResponse:
    tests = list(study.tests.all())
    named = [test for test in tests if str(test.pk) == request.GET.get("test")] or tests
    if len(named) != 1:
        return render(request, "portal/choose_test.html", {"study": study, "tests": tests})
    test = named[0]
    earlier = Portal.objects.filter(run__test__study=study).select_related(
        "run__source", "run__test"
    )
    last = None if "blank" in request.GET else earlier.order_by("pk").last()
    name = last.run.source.label if last else "Participants"
    settings = _Settings(request, test, _plan_after(last, test), name)
    if settings.is_ready():
        with problems_on(settings.main):
            source = settings.main.cleaned_data["source"]
            portal = configuring.create_online_run(
                test, source=source, plan=settings.plan(), by=actor_of(request)
            )
            return redirect("online-run", study.slug, portal.run_id)
    context = {"study": study, "test": test, "last": last, **settings.context()}
    return render(request, "portal/settings.html", context)


def _plan_after(last: Portal | None, test: Test) -> OnlinePlan:
    """A study's runs mostly share their consent text and sample, but each ends in its own way."""
    known = test.languages()
    if last is None:
        return OnlinePlan(contact="", languages=known[:1], demographics=["age", "gender"])
    languages = [code for code in last.plan.languages if code in known] or known[:1]
    own = {"languages": languages, "completion_code": "", "completion_url": ""}
    return last.plan.model_copy(update=own)


@lead_page
def edit_online_run(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = find_portal(study, run)
    settings = _Settings(request, portal.run.test, portal.plan)
    if settings.is_ready():
        with problems_on(settings.main):
            configuring.change_plan(portal, settings.plan(), by=actor_of(request))
            messages.success(request, "The settings are saved.")
            return redirect("online-run", study.slug, run)
    context = {"study": study, "test": portal.run.test, "portal": portal, **settings.context()}
    return render(request, "portal/settings.html", context)
