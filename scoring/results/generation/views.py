"""The lead's pages: asking for stories, checking the split, the counts, and a new test."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs.generation.prompt import LANGUAGES, brief_with
from runs.llm.control import state_word
from runs.models.vocabulary import language_name
from runs.overview import counted_runs
from scoring.blinding.leads import is_blind
from scoring.blinding.masks import awaiting_a_round
from scoring.models import Generation
from scoring.results import descriptives
from scoring.results.generation import generations, splits
from scoring.results.generation.forms import AdoptionForm, BriefForm, ReplySplitForm, WritersForm
from scoring.results.generation.generations import (
    adopt_stories,
    ask_models,
    brief_of,
    create_generation,
    generations_of,
)
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.tables.writers import FORMAT_NAMES
from tomlab.web.pages import problems_on

_REPLIES_A_PAGE, _STORIES_A_PAGE = 25, 60


def _found(study: Study, test: int) -> tuple[Generation, dict[str, Any]]:
    generation = get_object_or_404(generations_of(study), pk=test)
    return generation, {"study": study, "test": generation.test, "brief": brief_of(generation)}


@lead_page
@when_archived("hidden")
def new_generation(request: HttpRequest, study: Study) -> HttpResponse:
    earlier = {str(generation.pk): generation for generation in generations_of(study)}
    like, language = earlier.get(request.GET.get("like", "")), request.GET.get("language", "")
    start = brief_of(like) if like else brief_with(language if language in LANGUAGES else "en")
    name = f"Generated stories {len(earlier) + 1}" if earlier else "Generated stories"
    form = BriefForm(request.POST or None, initial={"name": name, **start.model_dump()})
    models = WritersForm(request.POST or None)
    if all([form.is_valid(), models.is_valid()]):
        with problems_on(models), transaction.atomic():
            by, brief = actor_of(request), form.brief(start.language)
            made = create_generation(
                study=study, name=form.cleaned_data["name"], brief=brief, by=by
            )
            ask_models(made, **models.arguments(), by=by)
            return redirect("generation", study.slug, made.pk)
    context = {
        "study": study,
        "form": form,
        "models": models,
        "earlier": earlier.values(),
        "language": start.language,
        "languages": [(code, language_name(code)) for code in LANGUAGES],
    }
    return render(request, "generation/new.html", context)


@lead_page
@when_archived("hidden")
def ask_for_stories(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    generation, context = _found(study, test)
    models = WritersForm(request.POST or None)
    if models.is_valid():
        with problems_on(models):
            ask_models(generation, **models.arguments(), by=actor_of(request))
            return redirect("generation", study.slug, test)
    return render(request, "generation/ask.html", context | {"models": models})


@lead_page
def show_generation(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    generation, context = _found(study, test)
    runs = list(counted_runs(study).filter(test=test))
    ids = list(splits.reply_ids(generation).items())
    page = Paginator(ids, _REPLIES_A_PAGE).get_page(request.GET.get("page"))
    cards = generation.test.cards
    context |= {
        "runs": [(run, state_word(run.job) if run.job else "uploaded") for run in runs],
        "is_live": any(run.job and run.job.is_active for run in runs),
        "page": page,
        "replies": splits.summaries(generation, dict(page.object_list)),
        "unchecked": splits.unchecked(generation.test).count(),
        "next_reply": splits.next_unchecked(generation),
        "unheld": awaiting_a_round().filter(sitting__run__test=test).count(),
        "cards": cards.count(),
        "open_cards": cards.filter(state="open").count(),
        "disputed_cards": cards.filter(state="disputed").count(),
    }
    is_update = "HX-Request" in request.headers
    return render(request, f"generation/{'standing' if is_update else 'overview'}.html", context)


@lead_page
def check_reply(request: HttpRequest, study: Study, test: int, reply: str) -> HttpResponse:
    generation, context = _found(study, test)
    shown = splits.open_reply(generation, reply, by=actor_of(request))
    form = ReplySplitForm(shown, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            revision, by = form.cleaned_data["revision"], actor_of(request)
            splits.check_split(generation, reply, form.pairs(), revision=revision, by=by)
            messages.success(request, f"The split of {shown.name} is saved.")
            if following := splits.next_unchecked(generation):
                return redirect("generated-reply", study.slug, test, following)
            return redirect("generation", study.slug, test)
    context |= {
        "reply": shown,
        "form": form,
        "pieces": splits.marked(shown),
        "unchecked": splits.unchecked(generation.test).count(),
        "is_locked": len(shown.pairs_in_a_round) == len(shown.pairs),
    }
    return render(request, "generation/reply.html", context)


@lead_page
def show_counts(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    generation, context = _found(study, test)
    if is_blind(user_of(request), generation.test):
        return render(request, "generation/counts.html", context | {"is_blind": True})
    stories = generations.rated_stories(generation, by=actor_of(request))
    rows = descriptives.counts_of(generation.test.scheme, stories)
    context |= {
        "rows": rows,
        "tables": generations.TABLES,
        "formats": FORMAT_NAMES,
        "is_incomplete": any(count.unscored for row in rows for count in row.counts),
        "unchecked": splits.unchecked(generation.test).count(),
        "contradictory": generations.contradictory(stories),
        "accepted": sum(story.accepted for story in stories),
        "exclusions": generation.test.exclusions.filter(lifted_at=None).count(),
    }
    return render(request, "generation/counts.html", context)


@lead_page
def list_stories(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    generation, context = _found(study, test)
    stories = generations.rated_stories(generation, by=actor_of(request))
    source, criterion = request.GET.get("source", ""), request.GET.get("criterion", "")
    chosen = generations.selected(stories, source, criterion)
    page = Paginator(chosen, _STORIES_A_PAGE).get_page(request.GET.get("page"))
    scheme = generation.test.scheme
    labels = {criterion.name: criterion.label for criterion in scheme.criteria}
    context |= {
        "page": page,
        "stories": [(s, [(labels[n], met) for n, met in s.meets.items()]) for s in page],
        "sources": dict.fromkeys(story.group for story in stories),
        "source": source,
        "criterion": criterion,
    }
    return render(request, "generation/stories.html", context)


@lead_page
@when_archived("hidden")
def new_test(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    generation, context = _found(study, test)
    by = actor_of(request)
    accepted = [story for story in generations.rated_stories(generation, by=by) if story.accepted]
    form = AdoptionForm(accepted, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            name, scheme = form.cleaned_data["name"], form.cleaned_data["scheme"]
            made = adopt_stories(generation, form.texts(), name=name, scheme=scheme, by=by)
            messages.success(request, f'"{made}" is saved.')
            return redirect("test", study.slug, made.pk)
    context |= {"form": form, "adoptions": generation.adoptions.select_related("test")}
    return render(request, "generation/new_test.html", context)
