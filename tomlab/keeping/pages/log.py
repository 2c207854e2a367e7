"""The audit log: a study's for its leads, and the site's for administrators."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from tomlab.keeping import downloads, log
from tomlab.keeping.forms import LogFilterForm
from tomlab.labs.access import admin_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_on


def show_log(request: HttpRequest, study: Study | None) -> HttpResponseBase:
    entries = log.entries_of(study)
    form = LogFilterForm(request.GET, entries)
    entries = log.filtered(entries, **form.cleaned_data) if form.is_valid() else entries.none()
    if form.is_valid() and (format := request.GET.get("format", "")) in log.LOG_FORMATS:
        with problems_on(form):
            return downloads.log_file(entries, study, format, actor_of(request))
    page = Paginator(entries, 100).get_page(request.GET.get("page"))
    context = {"study": study, "form": form, "page": page}
    context["entries"] = list(log.with_details(page, study))  # type: ignore[assignment]
    return render(request, "labs/audit_log.html", context)


@admin_page
def site_log(request: HttpRequest) -> HttpResponseBase:
    return show_log(request, None)
