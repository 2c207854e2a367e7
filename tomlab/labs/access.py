"""Who may open what. To an outsider, a study does not exist; an archived one cannot change."""

import re
from collections.abc import Callable
from functools import wraps
from html import unescape
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import Resolver404, resolve
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from tomlab.core.queries import instances_in, written_once
from tomlab.errors import ConflictError
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.models import Membership, Study, User
from tomlab.web.api import ApiView, ListView

Role = Literal["member", "lead", "rater"]
_View = Callable[..., HttpResponseBase]
_Handler = TypeVar("_Handler", bound=_View)

_POST_FORM = re.compile(r'(<form\b[^>]* method="post"[^>]*>)(.*?</form>)', re.DOTALL)
_CONTROL = re.compile(r"<(?:button|input|select|textarea)\b(?![^>]*\sdisabled[\s>])")
_BUTTON_LINK = re.compile(r'<a\b[^>]* class="button\b[^>]*>')


@written_once
def _membership_rows(user: int, slug: str) -> QuerySet:
    return Membership.objects.current().filter(user=user, study__slug=slug).select_related("study")


def require_role(user: User, slug: str, role: Role) -> Membership:
    if not (rows := _membership_rows(user.pk, slug)):
        raise Http404("There is no such study, or you are not a member of it.")
    membership: Membership
    membership, study = instances_in(rows[0], Membership, Study)
    membership.study = study
    if role != "member" and role not in membership.roles:
        raise PermissionDenied(f"Only the study's {role}s can do this.")
    return membership


def _page_for(role: Role) -> Callable[[_View], _View]:
    def decorate(view: _View) -> _View:
        @wraps(view)
        def guarded(request: HttpRequest, study: str, **arguments: Any) -> HttpResponseBase:
            membership = require_role(user_of(request), study, role)
            request.membership = membership  # type: ignore[attr-defined]
            _guard_archive(request, membership.study, view)
            page = view(request, membership.study, **arguments)
            if membership.study.archived_at:
                _disable_controls(request, page)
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


class IsAdmin(BasePermission):
    message = "Only a site administrator can do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return bool(getattr(request.user, "is_admin", False))


class StudyApiView(ApiView):
    """An API view under a route with a `study` slug; for leads unless `role` says otherwise."""

    role: Role = "lead"
    study: Study
    membership: Membership
    actor: Actor

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.membership = require_role(user_of(request), kwargs["study"], self.role)
        self.study = self.membership.study
        _guard_archive(request, self.study, getattr(self, (request.method or "").lower(), None))
        self.actor = actor_of(request)


class StudyListView(ListView, StudyApiView):
    pass


class Archived(PermissionDenied):
    template_name = "backups/archived.html"

    def __init__(self, study: Study) -> None:
        super().__init__(_refusal(study))
        self.context = {"study": study}


def _refusal(study: Study) -> str:
    return f'"{study}" is archived, so it cannot be changed. A lead can take it out of the archive.'


def when_archived(rule: Literal["open", "hidden"]) -> Callable[[_Handler], _Handler]:
    """In an archived study a view can only be read, unless it declares otherwise.

    An "open" one still works. A "hidden" one is nothing but an editor: buttons to it are hidden.
    """

    def declare(view: _Handler) -> _Handler:
        view.when_archived = rule  # type: ignore[attr-defined]
        return view

    return declare


def _rule_of(view: object) -> str:
    return getattr(view, "when_archived", "read")


def _guard_archive(request: HttpRequest, study: Study, view: object) -> None:
    if study.archived_at and request.method not in SAFE_METHODS and _rule_of(view) != "open":
        is_api = request.path.startswith("/api/")
        raise ConflictError(_refusal(study)) if is_api else Archived(study)


def _disable_controls(request: HttpRequest, page: HttpResponseBase) -> None:
    """Done on the finished page, so that no template has to think of archives.

    Users' text cannot pass for a tag here, since it has been escaped.
    """

    def rule_behind(tag: str, attribute: str) -> str:
        given = re.search(rf'\s{attribute}="([^"]*)"', tag)
        try:
            found = resolve(urlsplit(unescape(given[1]) if given else "").path or request.path)
        except Resolver404:
            return "open"
        return _rule_of(found.func) if "study" in found.kwargs else "open"

    def form(match: re.Match[str]) -> str:
        if rule_behind(match[1], "action") == "open":
            return match[0]
        return match[1] + _CONTROL.sub(r"\g<0> disabled", match[2])

    def link(match: re.Match[str]) -> str:
        is_editor = rule_behind(match[0], "href") == "hidden"
        return match[0].replace("<a", "<a hidden", 1) if is_editor else match[0]

    if isinstance(page, HttpResponse) and page.get("Content-Type", "").startswith("text/html"):
        page.content = _BUTTON_LINK.sub(link, _POST_FORM.sub(form, page.text))
