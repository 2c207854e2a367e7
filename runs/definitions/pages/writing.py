"""The editor: a new test, a story, and a story's history."""

import re
from collections.abc import Callable
from itertools import count
from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from runs.definitions import revising
from runs.definitions.history import story_history
from runs.definitions.models import Story, Test
from runs.definitions.outline import Outline, fingerprint
from runs.definitions.outlining import outline_of, wording_outline
from runs.definitions.pages.browsing import STORIES_PER_PAGE
from runs.definitions.pages.finding import report, story_in, test_in
from runs.definitions.pages.forms import NewTestForm
from runs.definitions.pages.story_form import StoryForm, posted_wording, wording_values
from runs.definitions.schemes import built_in_scheme
from runs.definitions.storing import create_test
from runs.responses import Response
from runs.variants.templates import SCENARIO
from tomlab.errors import ConflictError, InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_as_messages


@lead_page
def new_test(request: HttpRequest, study: Study) -> HttpResponse:
    """Two steps, so that no test is ever stored without a story."""
    start = NewTestForm(request.GET or None, study=study, is_saving=request.method == "POST")
    if not start.is_valid():
        return render(request, "definitions/new_test.html", {"study": study, "form": start})
    name, scheme = start.cleaned_data["name"], built_in_scheme(start.cleaned_data["scheme"])

    def save(form: StoryForm) -> Story:
        outline = Outline.model_construct(name=name, scheme=scheme, stories=[form.outline()])
        test = create_test(study=study, outline=outline, by=actor_of(request))
        messages.success(request, f'"{test}" is saved, with its first story.')
        return test.stories.get()

    form = StoryForm.blank("S1", scheme, start.cleaned_data["languages"])
    return _editor(request, form, save, {"study": study, "heading": f"{name}: the first story"})


@lead_page
def new_story(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found = test_in(study, test)
    if found.experiment:
        return redirect("scenario", study.slug, test)

    def save(form: StoryForm) -> Story:
        edit = revising.add_story(found, form.outline(), by=actor_of(request))
        report(request, edit, f"Story {edit.after.stories[-1].id} is added.")
        return found.stories.get(code=edit.after.stories[-1].id)

    codes = list(found.stories.values_list("code", flat=True))
    form = StoryForm.blank(next_id(codes), found.full_scheme, found.languages())
    return _editor(request, form, save, {"study": study, "test": found, "heading": "New story"})


@lead_page
def edit_story(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found = test_in(study, test).current_stories().filter(pk=story).first()
    if found is None:
        return _removed_meanwhile(request, test_in(study, test))
    if found.test.experiment:
        query = {"id": found.tags[SCENARIO]}
        return redirect(reverse("scenario", args=[study.slug, test], query=query))

    def save(form: StoryForm) -> Story:
        version, ids = request.POST.get("version", ""), form.former_ids()
        edit = revising.change_story(
            found,
            form.outline(),
            version=version,
            former_ids=ids,
            current_wording_only="current_wording_only" in request.POST,
            by=actor_of(request),
        )
        report(request, edit, "The story is saved.")
        return found

    outline = next(entry for entry in outline_of(found.test).stories if entry.id == found.code)
    form = StoryForm.of(outline, found.test.full_scheme, found.test.languages())
    form.values["version"] = fingerprint(outline)
    answered = Response.objects.filter(wording__question=OuterRef("pk"))
    codes = found.questions.filter(Exists(answered)).values_list("code", flat=True)
    context = {
        "study": study,
        "test": found.test,
        "story": found,
        "heading": f"Story {found.code}",
        "is_answered": bool(codes),
        "next_number": 1 + max((int(code) for code in codes if code.isdecimal()), default=0),
    }
    return _editor(request, form, save, context)


def _removed_meanwhile(request: HttpRequest, test: Test) -> HttpResponse:
    """Keep what was typed, as a new story."""
    if request.method != "POST":
        raise Http404("This test has no such story.")
    context = {
        "study": test.study,
        "test": test,
        "heading": "New story",
        "action": reverse("new-story", args=[test.study.slug, test.pk]),
        "problems": ["Someone has removed this story in the meantime. Save to add it again."],
        "form": StoryForm.posted(request.POST, test.full_scheme).context(),
        "scheme": test.full_scheme,
    }
    return render(request, "definitions/story.html", context, status=409)


def _editor(
    request: HttpRequest,
    form: StoryForm,
    save: Callable[[StoryForm], Story],
    context: dict[str, Any],
) -> HttpResponse:
    status = 200
    if request.method == "POST":
        form = StoryForm.posted(request.POST, form.scheme)
        try:
            if "add-language" not in request.POST and not request.POST.get("new-language"):
                return redirect(_after_saving(request, save(form)))
            form.add_language()
        except InputError as error:
            form.mark(getattr(error, "places", ()))
            context |= {"problems": error.problems, "is_conflict": isinstance(error, ConflictError)}
            status = 409 if context["is_conflict"] else 200
    context |= {"form": form.context(), "scheme": form.scheme}
    return render(request, "definitions/story.html", context, status=status)


def _after_saving(request: HttpRequest, story: Story) -> str:
    route = [story.test.study.slug, story.test_id]
    if request.POST.get("then") == "add":
        return reverse("new-story", args=route)
    if request.POST.get("then") == "next":
        position = Story.objects.get(pk=story.pk).position
        if following := story.test.current_stories().filter(position__gt=position).first():
            return reverse("edit-story", args=[*route, following.pk])
    if request.POST.get("then") == "preview":
        return reverse("story-preview", args=[*route, story.pk])
    return _place_of(story, scroll=False)


def _place_of(story: Story, *, scroll: bool) -> str:
    """The page of the test that shows this story. Without `scroll`, messages stay in view."""
    ids = list(story.test.current_stories().values_list("pk", flat=True))
    page = ids.index(story.pk) // STORIES_PER_PAGE + 1 if story.pk in ids else 1
    url = reverse("test", args=[story.test.study.slug, story.test_id])
    return url + (f"?page={page}" if page > 1 else "") + (f"#story-{story.pk}" if scroll else "")


def next_id(codes: list[str]) -> str:
    """After FP09 comes FP10."""
    match = re.fullmatch(r"(.*?)([0-9]{1,9})", codes[-1])
    stem, digits = match.groups() if match else ("S", str(len(codes)))
    candidates = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    return next(code for code in candidates if code not in codes)


@lead_page
@require_POST
def move_story(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found, to = story_in(study, test, story), request.POST.get("to", "")
    with problems_as_messages(request):
        if not re.fullmatch(r"[0-9]{1,9}", to):
            raise InputError("Say at which position the story should stand.")
        revising.move_story(found, int(to), by=actor_of(request))
    return redirect(_place_of(found, scroll=True))


@lead_page
@require_POST
def remove_story(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found, version = story_in(study, test, story), request.POST.get("version", "")
    with problems_as_messages(request):
        edit = revising.remove_story(found, version=version, by=actor_of(request))
        report(request, edit, f"Story {found.code} is removed from the test.")
        return redirect("test", study.slug, test)
    return redirect("edit-story", study.slug, test, story)


@lead_page
def history(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found = test_in(study, test).stories.filter(pk=story).first()
    if found is None:
        raise Http404("This test has no such story.")
    scheme, revisions, problems = found.test.full_scheme, story_history(found), []
    entries = []
    for revision in revisions:
        wording, prefix = revision.wording, f"w{revision.wording.pk}-"
        values = wording_values(wording_outline(wording, revision.manuals[0]), prefix)
        values["revision"] = str(revision.manuals[0].revision)
        if is_sent := request.POST.get("wording") == str(wording.pk):
            values = {name: str(request.POST[name]) for name in request.POST}
            began_at = values.get("revision", "")
            try:
                revising.change_manual(
                    wording,
                    posted_wording(values, prefix, scheme),
                    revision=int(began_at) if re.fullmatch(r"[0-9]{1,9}", began_at) else 0,
                    this_wording_only=True,
                    by=actor_of(request),
                )
                messages.success(request, "The key and guidance are saved.")
                return redirect(request.path)
            except InputError as error:
                problems = error.problems
        fields = StoryForm(scheme, [], [], values).manual_fields(prefix)
        entries.append((revision, fields, values.get("revision"), is_sent))
    context = {"study": study, "test": found.test, "story": found, "entries": entries}
    context |= {
        "texts": found.texts.order_by("-is_current", "-revision", "pk"),
        "problems": problems,
    }
    return render(request, "definitions/history.html", context)
