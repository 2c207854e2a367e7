"""The site's connections, for its administrators."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.views.decorators.http import require_POST

from runs.llm import connections, local
from runs.llm.forms import ConnectionForm
from runs.llm.models import Connection
from runs.llm.presets import PRESETS, preset_of
from runs.llm.trials import check_connection
from tomlab.errors import InputError
from tomlab.labs.access import admin_page
from tomlab.labs.audit import actor_of
from tomlab.web.forms import problems_as_messages, problems_on

_NAMES_SHOWN = 12


@admin_page
def list_connections(request: HttpRequest) -> HttpResponse:
    return render(request, "llm/connections.html", {"connections": Connection.objects.all()})


@admin_page
def edit_connection(request: HttpRequest, connection: int | None = None) -> HttpResponse:
    stored = None if connection is None else get_object_or_404(Connection, pk=connection)
    form = ConnectionForm(
        request.POST or None, initial=_initial(stored), has_key=bool(stored and stored.sealed_key)
    )
    back = request.GET.get("next", "")
    back = back if url_has_allowed_host_and_scheme(back, allowed_hosts=None) else ""
    if form.is_valid():
        with problems_on(form):
            saved = connections.save_connection(stored, **form.arguments(), by=actor_of(request))
            if "test" not in request.POST:
                messages.success(request, f"The connection “{saved}” is saved.")
            elif not _works(request, saved):
                query = f"?{urlencode({'next': back})}" if back else ""
                return redirect(reverse("connection", args=[saved.pk]) + query)
            return redirect(back or "connections")
    context = {
        "form": form,
        "connection": stored,
        "back": back,
        "presets": {name: asdict(preset) for name, preset in PRESETS.items()},
        "local_problem": "" if local.is_installed() else local.NOT_INSTALLED,
    }
    return render(request, "llm/connection.html", context)


def _initial(connection: Connection | None) -> dict[str, Any]:
    if not connection:
        return {}
    names = ("name", "address", "key_variable", "api_version", "concurrency")
    return {name: getattr(connection, name) for name in names} | {
        "preset": preset_of(connection),
        "model_names": ", ".join(connection.model_names),
        "timeout": round(connection.timeout),
    }


def _works(request: HttpRequest, connection: Connection) -> bool:
    try:
        check = check_connection(connection)
    except InputError as error:
        messages.error(request, f"“{connection}” is saved, but its test failed. {error}")
        return False
    said = f"“{connection}” works: {check.model} replied in {check.seconds:.1f} s."
    if 1 < len(check.model_names) <= _NAMES_SHOWN:
        said += f" The server lists {', '.join(check.model_names)}."
    messages.success(request, said)
    return True


@admin_page
@require_POST
def try_connection(request: HttpRequest, connection: int) -> HttpResponse:
    _works(request, get_object_or_404(Connection, pk=connection))
    return redirect("connections")


@admin_page
@require_POST
def delete_connection(request: HttpRequest, connection: int) -> HttpResponse:
    doomed = get_object_or_404(Connection, pk=connection)
    with problems_as_messages(request):
        connections.delete_connection(doomed, by=actor_of(request))
        messages.success(request, f"The connection “{doomed}” is removed.")
    return redirect("connections")
