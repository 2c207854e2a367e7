"""The lead's view of an online run and of its participants."""

import io

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from runs import listing
from runs.definitions.readiness import stories_left_out
from runs.hooks import scoring
from runs.portal import configuring, erasing, exporting, finding, flagging, tallying
from runs.portal.models import Portal
from runs.portal.pages.entering import group_path
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.tables import FORMATS, write_table
from tomlab.web.addresses import is_on_this_machine, shareable_url
from tomlab.web.forms import problems_as_messages

_PER_PAGE = 50
_ERASED = "The participant is erased, and the results no longer count them."


@lead_page
def online_run(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = finding.find_portal(study, run)
    progress = tallying.progress_of(portal)
    context = {
        "study": study,
        "portal": portal,
        "progress": progress,
        "median_minutes": progress.median_seconds and progress.median_seconds / 60,
    }
    if "HX-Request" in request.headers:
        return render(request, "portal/figures.html", context)
    is_blind = scoring().is_blind(user_of(request), portal.run.test)
    flags = {} if is_blind else flagging.flags_of(portal)
    people = list(finding.matching(portal, request.GET.get("find", "")))
    if "flagged" in request.GET:
        people = [person for person in people if person.pk in flags]
    page = Paginator(people, _PER_PAGE).get_page(request.GET.get("page"))
    address = shareable_url(request, portal.path)
    context |= {
        "warnings": stories_left_out(portal.run.test, portal.plan.languages),
        "is_blind": is_blind,
        "flagged": len(flags),
        "page": page,
        "people": [(person, flags.get(person.pk, [])) for person in page],
        "links": [(name, _link(request, portal, name)) for name in _linked_groups(portal)],
        "is_local": is_on_this_machine(address),
        "personal_links": portal.links.count(),
        "consents": portal.consents.all(),
    }
    return render(request, "portal/run.html", context)


def _linked_groups(portal: Portal) -> list[str]:
    """Those with a link of their own; "" stands for the link that names no group."""
    groups = portal.plan.groups
    named = [group.name for group in groups if not group.ages]
    return named if groups and len(named) == len(groups) else ["", *named]


def _link(request: HttpRequest, portal: Portal, group: str) -> str:
    return shareable_url(request, group_path(portal, group) if group else portal.path)


@lead_page
def qr_code(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    import segno

    portal, group = finding.find_portal(study, run), request.GET.get("group", "")
    picture = io.BytesIO()
    segno.make_qr(_link(request, portal, group), error="m").save(picture, kind="png", scale=16)
    return HttpResponse(picture.getvalue(), content_type="image/png")


@lead_page
@require_POST
def steer_online_run(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal, by = finding.find_portal(study, run), actor_of(request)
    action = request.POST.get("action")
    with problems_as_messages(request):
        if action in ("open", "close"):
            configuring.set_open(portal, action == "open", by=by)
        elif action == "end":
            configuring.end_open_sittings(portal, by=by)
        elif action == "links":
            count, group = _count(request.POST.get("count")), request.POST.get("group", "")
            configuring.add_personal_links(portal, count, group=group, by=by)
            messages.success(request, "The links are made. Download them, and send one each.")
    return redirect("online-run", study.slug, run)


def _count(sent: str | None) -> int:
    try:
        return forms.IntegerField().clean(sent) or 0
    except forms.ValidationError:
        raise InputError("Personal links: say how many to make.") from None


@lead_page
def download_participants(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    rows = exporting.participants_table(
        finding.find_portal(study, run),
        with_panel_ids=request.GET.get("panel_ids") == "yes",
        by=actor_of(request),
    )
    return _download(request, f"{study.slug}-run-{run}-participants", rows)


@lead_page
def download_links(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = finding.find_portal(study, run)
    rows = exporting.links_table(portal, lambda path: shareable_url(request, path))
    return _download(request, f"{study.slug}-run-{run}-links", rows)


def _download(request: HttpRequest, name: str, table: exporting.Rows) -> HttpResponse:
    format, file = request.GET.get("format", "csv"), io.BytesIO()
    if format not in FORMATS:
        raise Http404
    write_table(*table, format=format, out=file)
    disposition = content_disposition_header(True, f"{name}.{format}") or ""
    return HttpResponse(
        file.getvalue(), content_type=FORMATS[format], headers={"Content-Disposition": disposition}
    )


@lead_page
def show_participant(
    request: HttpRequest, study: Study, run: int, participant: int
) -> HttpResponse:
    portal = finding.find_portal(study, run)
    person = finding.find_participant(portal, participant)
    theirs = portal.run.sittings.filter(participant=person)
    scoring().show_answers(portal.run.test, sittings=theirs, by=actor_of(request))
    if request.method == "POST":
        with problems_as_messages(request):
            configuring.set_group(person, request.POST.get("group", ""), by=actor_of(request))
            messages.success(request, "The group is saved.")
        return redirect("participant", study.slug, run, participant)
    context = {
        "study": study,
        "portal": portal,
        "person": person,
        "about": [(name, person.about[name]) for name in tallying.about_names([person])],
        "flags": flagging.flags_of(portal).get(person.pk, []),
        "visits": [(person.route.steps[visit.step], visit) for visit in person.visits.all()],
    }
    return render(request, "portal/participant.html", context)


@lead_page
@require_POST
def erase_participant(
    request: HttpRequest, study: Study, run: int, participant: int
) -> HttpResponse:
    person = finding.find_participant(finding.find_portal(study, run), participant)
    erasing.erase_participant(person, by=actor_of(request))
    messages.success(request, _ERASED)
    return redirect("online-run", study.slug, run)


@lead_page
@require_POST
def erase_sitting(request: HttpRequest, study: Study, run: int, sitting: int) -> HttpResponse:
    with problems_as_messages(request):
        erasing.erase_sitting(finding.find_sitting(study, run, sitting), by=actor_of(request))
        messages.success(request, _ERASED)
    is_left = listing.visible_runs(study).filter(pk=run).exists()
    return redirect("run", study.slug, run) if is_left else redirect("runs", study.slug)
