"""The pages for importing a test, the editor, and what other pages about tests share with them."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from runs.definitions import experiments, files, forms, revisions, tests, updates
from runs.definitions.columns import Column, meanings_for
from runs.definitions.forms import EditorFields, StoryForm
from runs.definitions.outlines import (
    Outline,
    StoryOutline,
    fingerprint,
    outline_of,
    wording_outline,
)
from runs.definitions.validation import cautions
from runs.models import Question, Response, Story, Test
from runs.models.experiments import SCENARIO, Experiment
from runs.models.schemes import DEFAULT_SCHEME, built_in_scheme
from runs.models.vocabulary import language_code, language_name
from tomlab.core.text import counted
from tomlab.errors import ConflictError, InputError
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.tables import read_sheets
from tomlab.web.downloads import attachment
from tomlab.web.encodings import check_of_sent_files
from tomlab.web.pages import problems_as_messages, problems_on

_STORIES_PREVIEWED = 2
_STORIES_PER_PAGE = 50


@lead_page
@when_archived("hidden")
def import_test(request: HttpRequest, study: Study, test: int | None = None) -> HttpResponse:
    """With `test`, the file updates that test."""
    target = None if test is None else test_in(study, test)
    context: dict[str, Any] = {"study": study, "target": target, "schemes": forms.scheme_choices()}
    if request.method != "POST":
        initial = {"language": target.languages()[0]} if target else {}
        context["form"] = forms.TestImportForm(study=study, initial=initial)
        context["version"] = fingerprint(outline_of(target)) if target else ""
        return render(request, "definitions/import.html", context)
    context["form"] = form = forms.TestImportForm(request.POST, request.FILES, study=study)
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
            tests.find_twin(study, outline)
        context |= shown(request, outline)
        context["stories"] = context["stories"][:_STORIES_PREVIEWED]
        if "preview" not in request.GET:
            context["encoding"].require_confirmed()
            url = reverse("test", args=[study.slug, _store(request, study, target, outline).pk])
            is_htmx = "HX-Request" in request.headers
            return HttpResponse(headers={"HX-Redirect": url}) if is_htmx else redirect(url)
    except InputError as error:
        context["problems"] = error.problems
    template = "import_preview" if "HX-Request" in request.headers else "import"
    return render(request, f"definitions/{template}.html", context)


@lead_page
def template(request: HttpRequest, study: Study) -> HttpResponseBase:
    with problems_as_messages(request):
        scheme = built_in_scheme(request.GET.get("scheme", DEFAULT_SCHEME))
        format = request.GET.get("format", "xlsx")
        return test_file(files.template_for(scheme, format), f"{scheme.name}-template", format)
    return redirect("import-test", study.slug)


@lead_page
@when_archived("hidden")
def new_test(request: HttpRequest, study: Study) -> HttpResponse:
    """Two steps, so that no test is ever stored without a story."""
    start = forms.NewTestForm(request.GET or None, study=study, is_saving=request.method == "POST")
    if not start.is_valid():
        return render(request, "definitions/new_test.html", {"study": study, "form": start})
    name, scheme = start.cleaned_data["name"], built_in_scheme(start.cleaned_data["scheme"])

    def save(form: StoryForm) -> Story:
        outline = Outline.model_construct(name=name, scheme=scheme, stories=[form.outline()])
        test = tests.create_test(study=study, outline=outline, by=actor_of(request))
        messages.success(request, f'"{test}" is saved, with its first story.')
        return test.stories.get()

    form = StoryForm.blank("S1", scheme, start.cleaned_data["languages"])
    return _editor(request, form, save, {"study": study, "heading": f"{name}: the first story"})


@lead_page
@when_archived("hidden")
def new_story(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found = test_in(study, test)
    if found.experiment:
        return redirect("scenario", study.slug, test)

    def save(form: StoryForm) -> Story:
        edit = revisions.add_story(found, form.outline(), by=actor_of(request))
        report(request, edit, f"Story {edit.after.stories[-1].id} is added.")
        return found.stories.get(code=edit.after.stories[-1].id)

    codes = list(found.stories.values_list("code", flat=True))
    form = StoryForm.blank(forms.next_id(codes), found.full_scheme, found.languages())
    return _editor(request, form, save, {"study": study, "test": found, "heading": "New story"})


@lead_page
@when_archived("hidden")
def edit_story(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found = test_in(study, test).current_stories().filter(pk=story).first()
    if found is None:
        return _removed_meanwhile(request, test_in(study, test))
    if found.test.experiment:
        query = {"id": found.tags[SCENARIO]}
        return redirect(reverse("scenario", args=[study.slug, test], query=query))

    def save(form: StoryForm) -> Story:
        version, ids = request.POST.get("version", ""), form.former_ids()
        edit = revisions.change_story(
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
    form.fields.data["version"] = [fingerprint(outline)]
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


@lead_page
@require_POST
def move_story(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found, to = story_in(study, test, story), _whole_number(request.POST.get("to", ""))
    with problems_as_messages(request):
        if to is None:
            raise InputError("Say at which position the story should stand.")
        revisions.move_story(found, to, by=actor_of(request))
    return redirect(_place_of(found, scroll=True))


@lead_page
@require_POST
def remove_story(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found, version = story_in(study, test, story), request.POST.get("version", "")
    with problems_as_messages(request):
        edit = revisions.remove_story(found, version=version, by=actor_of(request))
        report(request, edit, f"Story {found.code} is removed from the test.")
        return redirect("test", study.slug, test)
    return redirect("edit-story", study.slug, test, story)


@lead_page
def history(request: HttpRequest, study: Study, test: int, story: int) -> HttpResponse:
    found = get_object_or_404(test_in(study, test).stories, pk=story)
    scheme, problems, entries = found.test.full_scheme, [], []
    for entry in revisions.story_history(found):
        wording, manual, key = entry.wording, entry.manuals[0], f"w{entry.wording.pk}"
        values = forms.wording_values(wording_outline(wording, manual))
        fields = EditorFields.of({"revision": manual.revision, "wordings": {key: values}})
        if is_sent := request.POST.get("wording") == str(wording.pk):
            fields = EditorFields.posted(request.POST)
            try:
                revisions.change_manual(
                    wording,
                    forms.wording_of(fields.within(key), scheme),
                    revision=_whole_number(fields.text("revision")) or 0,
                    this_wording_only=True,
                    by=actor_of(request),
                )
                messages.success(request, "The key and guidance are saved.")
                return redirect(request.path)
            except InputError as error:
                problems = error.problems
        side = forms.wording_fields(fields.within(key), scheme)
        entries.append((entry, side, fields.text("revision"), is_sent))
    context = {
        "study": study,
        "test": found.test,
        "story": found,
        "entries": entries,
        "texts": found.texts.order_by("-is_current", "-revision", "pk"),
        "problems": problems,
    }
    return render(request, "definitions/history.html", context)


@lead_page
def settings(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found = test_in(study, test)
    version = revisions.settings_version(outline_of(found))
    form = forms.SettingsForm(request.POST or None, test=found, version=version)
    if form.is_valid():
        with problems_on(form):
            sent = dict(form.cleaned_data)
            version = sent.pop("version")
            edit = revisions.change_settings(found, sent, version=version, by=actor_of(request))
            report(request, edit, "The settings are saved.")
            return redirect("test", study.slug, test)
    context = {"study": study, "test": found, "form": form, "has_runs": found.runs.exists()}
    return render(request, "definitions/settings.html", context)


@lead_page
def scheme(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    """Shows the test's scheme, or with `?start=` another one to begin from."""
    found, sent = test_in(study, test), request.POST
    starts = forms.known_schemes(study.tests.exclude(pk=test))
    start = starts.get(request.GET.get("start", ""))
    shown = start[1] if start else found.full_scheme
    is_yaml = request.GET.get("as") == "yaml"
    context: dict[str, Any] = {
        "study": study,
        "test": found,
        "is_yaml": is_yaml,
        "is_rated": revisions.is_rated(found),
        "starts": [(key, title) for key, (title, _) in starts.items()],
        "start": start and start[0],
        "cards": forms.CARDS,
        "reductions": forms.REDUCTIONS,
        "version": sent.get("version") or revisions.settings_version(outline_of(found)),
        "yaml": sent.get("yaml", files.scheme_as_yaml(shown)),
    }
    fields = EditorFields.posted(sent) if sent else forms.scheme_fields(shown)
    if sent:
        try:
            if is_yaml:
                new = files.read_scheme(context["yaml"], "scheme.yaml")
            else:
                new = forms.scheme_of(fields)
            version = sent.get("version", "")
            edit = revisions.change_scheme(found, new, version=version, by=actor_of(request))
            report(request, edit, "The scheme is saved.")
            return redirect("test", study.slug, test)
        except InputError as error:
            context["problems"] = error.problems
    context |= {"form": fields, **forms.blank_scheme_parts()}
    return render(request, "definitions/scheme.html", context)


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


def report(request: HttpRequest, edit: tests.Edit, saved: str) -> None:
    if edit.new_wordings:
        saved += (
            f" This made a new revision of {counted(edit.new_wordings, 'question')}; earlier "
            "responses keep the wording that they answered."
        )
    messages.success(
        request, " ".join([saved, *edit.notes]) if edit.is_change else "Nothing was changed."
    )


def test_file(data: bytes, name: str, format: str) -> HttpResponseBase:
    filename = f"{slugify(name, allow_unicode=True) or 'test'}.{format}"
    content_type = files.TEST_FORMATS[format]
    return attachment(lambda out: out.write(data), filename=filename, content_type=content_type)


def shown(request: HttpRequest, outline: Outline, test: Test | None = None) -> dict[str, Any]:
    """The context of definitions/stories.html."""
    tabs = language_tabs(request, outline.languages())
    page = Paginator(outline.stories, _STORIES_PER_PAGE).get_page(request.GET.get("page"))
    ids = dict(test.stories.values_list("code", "pk")) if test else {}
    stories = [
        {"pk": ids.get(story.id), "position": position, **_story(story, str(tabs["language"]))}
        for position, story in enumerate(page, page.start_index() - 1)
    ]
    scheme = outline.resolved_scheme()
    context = {"outline": outline, "scheme": scheme, "page": page, "stories": stories, **tabs}
    return context | _experiment(outline.experiment) if outline.experiment else context


def _story(story: StoryOutline, wanted: str) -> dict[str, Any]:
    language = wanted if wanted in story.text else next(iter(story.text))
    return {
        "outline": story,
        "language": language,
        "text": story.text[language],
        "questions": [
            (asked, Question.Type(asked.type).label, asked.wordings[language])
            for asked in story.questions
        ],
    }


def _experiment(experiment: Experiment) -> dict[str, Any]:
    """The context of experiments/overview.html."""
    versions = experiments.version_count(experiment)
    repetitions = experiments.repetitions_for(experiment)
    return {
        "experiment": experiment,
        "modifications": [
            (one, experiments.ids_by_state(experiment, one)) for one in experiment.modifications
        ],
        "scenarios": [(one, experiments.slots_in_order(one)) for one in experiment.scenarios],
        "orders": experiments.option_orders(experiment),
        "versions": versions,
        "repetitions": repetitions,
        "samples": versions * repetitions,
    }


def _read(
    request: HttpRequest, form: forms.TestImportForm, target: Test | None, context: dict[str, Any]
) -> files.ImportReading:
    if "file" not in request.FILES:
        raise InputError("Choose a file.")
    if not form.is_valid():
        raise InputError(
            *(f"{form[name].label}: {texts[0]}" for name, texts in form.errors.items())
        )
    context["encoding"] = check_of_sent_files(request)
    sent = form.cleaned_data
    data, filename = files.uploaded_bytes(sent["file"]), sent["file"].name
    sheets = []
    with suppress(InputError):  # reading the test reports the same fault
        sheets = [s.name for s in read_sheets(data, filename)] if data[:2] == b"PK" else []
    sheet = sent["sheet"] if sent["sheet"] in sheets else ""
    # Corrections belong to the table that they were made for.
    digest = hashlib.sha256(data + sheet.encode()).hexdigest()
    is_mapped = request.POST.get("mapped") == digest
    choices = files.ImportChoices(
        name=target.name if target else sent["name"],
        scheme=target.full_scheme if target else form.chosen_scheme(),
        language=sent["language"],
        sheet=sheet,
        encoding=sent["encoding"],
        template_type=sent["template_type"] if is_mapped else "",
        columns=_corrections(request.POST) if is_mapped else {},
    )
    reading = files.read_test(data, filename, choices)
    context |= {"reading": reading, "sheets": sheets, "sheet": sheet, "digest": digest}
    context["template_type"] = choices.template_type
    context |= _mapping(reading)
    return reading


def _store(request: HttpRequest, study: Study, target: Test | None, outline: Outline) -> Test:
    if target is None:
        test = tests.create_test(study=study, outline=outline, by=actor_of(request))
        messages.success(request, f'"{test}" is imported.')
        return test
    version = request.POST.get("version", "")
    edit = revisions.replace_test(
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
    for at in range(files.MOST_COLUMNS):
        meaning, number, language, guess = (
            data.get(f"{name}-{at}", "").strip()
            for name in ("meaning", "number", "language", "was")
        )
        column = Column(meaning, _whole_number(number), language_code(language) or language)
        if re.fullmatch(r"[a-z_]+|examples [0-9]{1,4}", meaning) and repr(column) != guess:
            corrections[at] = column
    return corrections


def _mapping(reading: files.ImportReading) -> dict[str, Any]:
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
        **StoryForm(EditorFields.posted(request.POST), test.full_scheme).context(),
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
        form = StoryForm(EditorFields.posted(request.POST), form.scheme)
        try:
            if "add-language" not in request.POST and not request.POST.get("new-language"):
                return redirect(_after_saving(request, save(form)))
            form.add_language()
        except InputError as error:
            form.mark(getattr(error, "places", ()))
            context |= {"problems": error.problems, "is_conflict": isinstance(error, ConflictError)}
            status = 409 if context["is_conflict"] else 200
    return render(request, "definitions/story.html", context | form.context(), status=status)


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
    page = ids.index(story.pk) // _STORIES_PER_PAGE + 1 if story.pk in ids else 1
    url = reverse("test", args=[story.test.study.slug, story.test_id])
    return url + (f"?page={page}" if page > 1 else "") + (f"#story-{story.pk}" if scroll else "")


def _whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None
