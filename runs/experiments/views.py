"""An experiment's editor: scenarios, questions and modifications."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from runs.definitions import experiments
from runs.definitions.forms import EditorFields, next_id
from runs.definitions.outlines import fingerprint
from runs.definitions.views import report
from runs.experiments import forms, revisions
from runs.experiments.revisions import experiment_in
from runs.models.experiments import MODIFICATION, SCENARIO, Modification
from tomlab.errors import InputError
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.pages import problems_as_messages, problems_on


@lead_page
@when_archived("hidden")
def new_experiment(request: HttpRequest, study: Study) -> HttpResponse:
    form = forms.NewExperimentForm(request.POST or None, initial={"id": "S1"})
    if form.is_valid():
        with problems_on(form):
            name, experiment = form.cleaned_data["name"], form.experiment()
            test = revisions.create_experiment(
                study=study, name=name, experiment=experiment, by=actor_of(request)
            )
            messages.success(request, f'"{test}" is saved. Add more scenarios, then modifications.')
            return redirect("test", study.slug, test.pk)
    return render(request, "experiments/new.html", {"study": study, "form": form})


@lead_page
@when_archived("hidden")
def scenario(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    """A new one, or with `?id=` that one."""
    found, experiment = experiment_in(study, test)
    former = request.GET.get("id", "")
    stored = next((one for one in experiment.scenarios if one.id == former), None)
    if stored:
        initial = forms.scenario_values(stored) | {"version": fingerprint(stored)}
    elif former and not request.POST:
        raise Http404("This experiment has no such scenario.")
    else:
        slots = experiments.slots_in_order(experiment.scenarios[-1])
        initial = {
            "id": next_id([one.id for one in experiment.scenarios]),
            "slots": "\n".join(f"{name}: " for name in slots),
        }
    form = forms.ScenarioForm(request.POST or None, initial=initial)
    if form.is_valid():
        with problems_on(form):
            new, version = form.scenario(), form.cleaned_data["version"]
            edit = revisions.save_scenario(
                found, new, former=former, version=version, by=actor_of(request)
            )
            report(request, edit, f"Scenario {new.id} is saved.")
            return redirect("scenario" if "another" in request.POST else "test", study.slug, test)
    context = {
        "study": study,
        "test": found,
        "form": form,
        "former": former,
        "is_answered": former in revisions.answered(found, SCENARIO),
        "by_hand": [one.name for one in experiment.modifications if former in one.by_hand],
    }
    return render(request, "experiments/scenario.html", context)


@lead_page
@when_archived("hidden")
def modification(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    """A new one, or with `?name=` that one. htmx asks it for the differences while one types."""
    found, experiment = experiment_in(study, test)
    former = request.GET.get("name", "")
    stored = next((one for one in experiment.modifications if one.name == former), None)
    if former and not stored and not request.POST:
        raise Http404("This experiment has no such modification.")
    shown = stored or Modification(name="")
    if request.POST:
        shown = forms.modification_in(request.POST, experiment)
    states, is_begun = experiments.ids_by_state(experiment, shown), shown.find or shown.by_hand
    context: dict[str, Any] = {
        "study": study,
        "test": found,
        "rows": forms.fit_rows(experiment, shown, request.POST),
        "is_begun": is_begun,
        "states": states,
        "misfits": states["misfit"] if is_begun else [],
    }
    if "HX-Request" in request.headers:
        return render(request, "experiments/fits_update.html", context)
    initial = shown.model_dump() | {"version": fingerprint(shown)}
    form = forms.ModificationForm(request.POST or None, initial=initial)
    if form.is_valid():
        with problems_on(form):
            shown.find, version = form.cleaned_data["find"], form.cleaned_data["version"]
            if "leave-out" in request.POST:
                shown.left_out += context["misfits"]
            edit = revisions.save_modification(
                found, shown, former=former, version=version, by=actor_of(request)
            )
            report(request, edit, f"The modification “{shown.name}” is saved.")
            return redirect("test", study.slug, test)
    context |= {"form": form, "former": former, "how": forms.HOW}
    context["is_answered"] = former in revisions.answered(found, MODIFICATION)
    return render(request, "experiments/modification.html", context)


@lead_page
@when_archived("hidden")
def design(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found, experiment = experiment_in(study, test)
    version = request.POST.get("version") or revisions.design_version(experiment)
    context = {"study": study, "test": found, "version": version, "has_runs": found.runs.exists()}
    fields = forms.design_fields(experiment)
    if request.POST:
        fields = EditorFields.posted(request.POST)
        try:
            edit = revisions.change_design(
                found,
                forms.design_of(fields),
                version=version,
                current_wording_only="current_wording_only" in request.POST,
                by=actor_of(request),
            )
            report(request, edit, "The questions and the counterbalancing are saved.")
            return redirect("test", study.slug, test)
        except InputError as error:
            context["problems"] = error.problems
    first, *others = experiment.scenarios
    slots = [n for n in experiments.slots_in_order(first) if all(n in s.slots for s in others)]
    context |= {"form": fields, "swap": [fields["swap-1"], fields["swap-2"]], "slots": slots}
    context["slot_choices"] = [("", "None"), *((name, f"[{name}]") for name in slots)]
    return render(request, "experiments/design.html", context)


@lead_page
@require_POST
def remove_scenario(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    (found, _), id = experiment_in(study, test), request.GET.get("id", "")
    with problems_as_messages(request):
        edit = revisions.remove_scenario(found, id, by=actor_of(request))
        report(request, edit, f"Scenario {id} is removed.")
        return redirect("test", study.slug, test)
    return redirect(reverse("scenario", args=[study.slug, test], query={"id": id}))


@lead_page
@require_POST
def remove_modification(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    (found, _), name = experiment_in(study, test), request.GET.get("name", "")
    with problems_as_messages(request):
        edit = revisions.remove_modification(found, name, by=actor_of(request))
        report(request, edit, f"The modification “{name}” is removed.")
    return redirect("test", study.slug, test)
