"""Who may open what. To an outsider, a study does not exist."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.labs.archived import guard_request
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.greying import grey_out
from tomlab.labs.models import Membership, Study, User
from tomlab.prepared import prepared
from tomlab.web.rendering import AnyAccept

Role = Literal["member", "lead", "rater"]
_View = Callable[..., HttpResponseBase]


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
