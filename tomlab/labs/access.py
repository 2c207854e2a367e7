"""Who may open what. To an outsider, a study does not exist.

It works on the finished page, so that no template has to think of archives. Users' text cannot
pass for a tag here, since it has been escaped.
"""

import re
from collections.abc import Callable
from functools import wraps
from html import unescape
from typing import Any, Literal
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import Resolver404, resolve
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.core.prepared import prepared
from tomlab.errors import ConflictError
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.models import Membership, Study, User
from tomlab.web.pages import AnyAccept

Role = Literal["member", "lead", "rater"]
_View = Callable[..., HttpResponseBase]

OPEN_ROUTES = {
    *(
        "archive-study",
        "unarchive-study",
        "api-study-archive",
        "delete-study",
        "api-study-deletion",
    ),
    # Who may read it, and what they see.
    *("members", "change-member", "withdraw-invitation"),
    *("api-member", "api-invitations", "api-invitation"),
    *("lift-blinding", "api-unblinding"),
    # Making a report or a bundle, or cancelling that, changes nothing.
    *("start-printout", "start-test-printout", "printout"),
    # A participant's right to be erased does not end.
    *("erase-participant", "erase-sitting"),
}
OPEN_TO_DELETE = {"api-participant", "api-sitting"}
OPEN_COMMANDS = {
    *("export", "export_test", "export_log", "export_study", "report"),
    *("archive_study", "delete_study"),
}

# Pages that show nothing but a way to change something. So does any whose name begins with "new-".
EDITORS = {
    *("import-test", "edit-story", "edit-run", "scenario", "modification", "experiment-questions"),
    *("ask-for-stories", "adopt-stories", "rate-afresh", "marker-words", "desk"),
}

_POST_FORM = re.compile(r'(<form\b[^>]* method="post"[^>]*>)(.*?</form>)', re.DOTALL)
_CONTROL = re.compile(r"<(?:button|input|select|textarea)\b(?![^>]*\sdisabled[\s>])")
_BUTTON_LINK = re.compile(r'<a\b[^>]* class="button\b[^>]*>')


@prepared
def _memberships(user_id: int, slug: str) -> QuerySet[Membership]:
    current = Membership.objects.current().select_related("study")
    return current.filter(user=user_id, study__slug=slug).order_by()


def require_role(user: User, slug: str, role: Role) -> Membership:
    membership = next(iter(_memberships(user.pk, slug)), None)
    if membership is None:
        raise Http404("There is no such study, or you are not a member of it.")
    if role != "member" and role not in membership.roles:
        raise PermissionDenied(f"Only the study's {role}s can do this.")
    return membership


def _page_for(role: Role) -> Callable[[_View], _View]:
    def decorate(view: _View) -> _View:
        @wraps(view)
        def guarded(request: HttpRequest, study: str, **arguments: Any) -> HttpResponseBase:
            membership = require_role(user_of(request), study, role)
            request.membership = membership  # type: ignore[attr-defined]
            guard_request(request, membership.study)
            page = view(request, membership.study, **arguments)
            if membership.study.archived_at:
                grey_out(request, page)
            return page

        return login_required(guarded)

    return decorate


# Each turns the route's `study` slug into the Study, passed as the view's second argument.
member_page = _page_for("member")
lead_page = _page_for("lead")
rater_page = _page_for("rater")


def membership_of(request: HttpRequest) -> Membership:
    """The membership that admitted this request to a study's page."""
    membership: Membership = request.membership  # type: ignore[attr-defined]
    return membership


def admin_page(view: _View) -> _View:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not user_of(request).is_admin:
            raise PermissionDenied("Only a site administrator can do this.")
        return view(request, **arguments)

    return login_required(guarded)


class StudyApiView(GenericAPIView):
    """An API view under a route with a `study` slug; for leads unless `role` says otherwise."""

    content_negotiation_class = AnyAccept
    role: Role = "lead"
    study: Study
    membership: Membership
    actor: Actor

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.membership = require_role(user_of(request), kwargs["study"], self.role)
        self.study = self.membership.study
        guard_request(request, self.study)
        self.actor = actor_of(request)

    def sent(self) -> dict[str, Any]:
        """The request's body, validated by the view's serializer."""
        serializer = self.get_serializer(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class StudyListView(ListModelMixin, StudyApiView):
    def get(self, request: Request, **route: Any) -> Response:
        return self.list(request)


class Archived(PermissionDenied):
    template_name = "keeping/archived.html"

    def __init__(self, study: Study) -> None:
        super().__init__(_refusal(study))
        self.context = {"study": study}


def _refusal(study: Study) -> str:
    return f'"{study}" is archived, so it cannot be changed. A lead can take it out of the archive.'


def guard_request(request: HttpRequest, study: Study) -> None:
    if study.archived_at is None or request.method in ("GET", "HEAD", "OPTIONS"):
        return
    route = request.resolver_match.url_name if request.resolver_match else None
    if route in OPEN_ROUTES or (request.method == "DELETE" and route in OPEN_TO_DELETE):
        return
    raise ConflictError(_refusal(study)) if request.path.startswith("/api/") else Archived(study)


def guard_command(command: str, study: Study | None) -> None:
    if study and study.archived_at and command not in OPEN_COMMANDS:
        undo = f"tomlab archive-study --study {study.slug} --undo"
        raise ConflictError(f'"{study}" is archived, so it cannot be changed. Run `{undo}` first.')


def grey_out(request: HttpRequest, page: HttpResponseBase) -> None:
    def route_in(tag: str, attribute: str) -> str | None:
        """The name of the study's route that a tag leads to."""
        given = re.search(rf'\s{attribute}="([^"]*)"', tag)
        try:
            found = resolve(urlsplit(unescape(given[1]) if given else "").path or request.path)
        except Resolver404:
            return None
        return found.url_name if "study" in found.kwargs else None

    def form(match: re.Match[str]) -> str:
        route = route_in(match[1], "action")
        is_refused = route is not None and route not in OPEN_ROUTES
        return match[1] + _CONTROL.sub(r"\g<0> disabled", match[2]) if is_refused else match[0]

    def link(match: re.Match[str]) -> str:
        route = route_in(match[0], "href") or ""
        is_editor = route in EDITORS or route.startswith("new-")
        return match[0].replace("<a", "<a hidden", 1) if is_editor else match[0]

    if isinstance(page, HttpResponse) and page.get("Content-Type", "").startswith("text/html"):
        page.content = _BUTTON_LINK.sub(link, _POST_FORM.sub(form, page.text))
