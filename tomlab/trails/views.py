"""A study's Coloured Trails pages. Only its leads see them."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from tomlab.core import figures
from tomlab.errors import ConflictError, InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.trails import downloads, simulations, summaries
from tomlab.trails.engine.parameters import DEFAULTS, SETTINGS
from tomlab.trails.forms import ExperimentForm
from tomlab.trails.models import Experiment
from tomlab.web.pages import problems_as_messages, problems_on

_PLACE = ("board", "condition", "run", "game")


def _find(study: Study, experiment: int) -> Experiment:
    return get_object_or_404(simulations.experiments_of(study), pk=experiment)


@lead_page
def index(request: HttpRequest, study: Study) -> HttpResponse:
    form = ExperimentForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with problems_on(form):
            experiment, is_new = simulations.start_experiment(
                study=study,
                preset=form.cleaned_data["preset"],
                changes=form.changes(),
                name=form.cleaned_data["name"],
                by=actor_of(request),
            )
            if not is_new:
                messages.info(
                    request,
                    "This experiment already has those settings, and they fix the result. "
                    "For another result, start one with another seed.",
                )
            return redirect(experiment.url)
    listed = [(e, summaries.size_in_words(e.parameters)) for e in simulations.experiments_of(study)]
    context = {"study": study, "form": form, "experiments": listed}
    return render(request, "trails/index.html", context)


@lead_page
def experiment_page(request: HttpRequest, study: Study, experiment: int) -> HttpResponse:
    found = _find(study, experiment)
    context: dict[str, Any] = {"study": study, "experiment": found}
    if "HX-Request" in request.headers:
        if not found.is_active:
            return HttpResponseClientRefresh()
        return render(request, "trails/progress.html", context)
    context |= {"size": summaries.size_in_words(found.parameters), "settings": _settings(found)}
    if found.summary:
        context |= {
            "boards": _boards(found.summary),
            "headings": summaries.HEADINGS,
            "figures": downloads.figures_for(found.parameters),
            "figure_formats": list(figures.FORMATS),
            "tables": downloads.TABLES,
            "undertrained": found.settings["self_play_games"] < DEFAULTS["self_play_games"],
        }
    return render(request, "trails/experiment.html", context)


def _settings(experiment: Experiment) -> dict[str, list[tuple[str, str, str]]]:
    """By group: each label, its value, and the paper's value where that differs."""
    groups: dict[str, list[tuple[str, str, str]]] = {}
    for name, value in experiment.parameters.as_json().items():
        text, papers = (summaries.setting_text(name, v) for v in (value, DEFAULTS[name]))
        row = SETTINGS[name].label, text, "" if text == papers or name == "seed" else papers
        groups.setdefault(SETTINGS[name].group, []).append(row)
    return groups


def _boards(summary: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "name": board["board"],
            "text": "/".join(board["rows"]),
            "self_play": board,
            "tiles": simulations.tiles_of(board["rows"]),
            "rows": [
                {**row, "agent": summaries.AGENTS[row["condition"]], "cells": summaries.cells(row)}
                for row in summary["conditions"]
                if row["board"] == board["board"]
            ],
        }
        for board in summary["self_play"]
    ]


@lead_page
@require_POST
def cancel(request: HttpRequest, study: Study, experiment: int) -> HttpResponse:
    found = _find(study, experiment)
    simulations.cancel_experiment(found, by=actor_of(request))
    return redirect(found.url)


@lead_page
@require_POST
def resume(request: HttpRequest, study: Study, experiment: int) -> HttpResponse:
    found = _find(study, experiment)
    with problems_as_messages(request):
        simulations.resume_experiment(found, by=actor_of(request))
    return redirect(found.url)


@lead_page
@require_POST
def delete(request: HttpRequest, study: Study, experiment: int) -> HttpResponse:
    found = _find(study, experiment)
    simulations.delete_experiment(found, by=actor_of(request))
    messages.success(request, f"“{found.name}” was deleted.")
    return redirect("trails", study.slug)


@lead_page
def download(request: HttpRequest, study: Study, experiment: int, file: str) -> HttpResponseBase:
    found = _find(study, experiment)
    with problems_as_messages(request):
        return downloads.file_response(found, file)
    return redirect(found.url)


@lead_page
def replay(request: HttpRequest, study: Study, experiment: int) -> HttpResponse:
    found = _find(study, experiment)
    p, asked = found.parameters, {name: request.GET.get(name, "") for name in _PLACE}
    context: dict[str, Any] = {
        "study": study,
        "experiment": found,
        "boards": [p.board_name(index) for index in range(len(p.boards))],
        "agents": {condition: summaries.AGENTS[condition] for condition in p.conditions},
    }
    try:
        game = simulations.replay(found, **asked)
    except ConflictError:
        return redirect(found.url)
    except InputError as error:
        context |= {"problems": error.problems, "place": asked}
        return render(request, "trails/replay.html", context, status=400)
    context |= {"game": game, "place": game, "tiles": simulations.tiles_of(game["rows"])}
    return render(request, "trails/replay.html", context)
