"""The API for studies, members, invitations and the audit log."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import AfterValidator, Field
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.core.schemas import Body, Name, Text, taken_from
from tomlab.errors import InputError
from tomlab.labs import links, studies
from tomlab.labs.access import StudyApiView, StudyListView, when_archived
from tomlab.labs.audit import actor_of, details_of, user_of
from tomlab.labs.models import Audit, Link, Membership
from tomlab.web.api import Filter, ListView, respond
from tomlab.web.pages import shareable_url


def _email_address(text: str) -> str:
    try:
        validate_email(text)
    except ValidationError:
        raise ValueError("enter a valid email address") from None
    return text


class NewStudy(Body):
    name: Name = Field(max_length=200)


class OwnStudy(Body):
    slug: str = taken_from("study.slug")
    name: str = taken_from("study.name")
    roles: list[str]
    archived_at: datetime | None = taken_from("study.archived_at")


class Member(Body):
    id: int = taken_from("user_id")
    username: str = taken_from("user.username")
    name: str = taken_from("user.name")
    roles: list[str]
    languages: list[str] = Field(description="Empty for any.")


class Roles(Body):
    roles: list[Literal["lead", "rater"]] = Field(min_length=1)


class NewInvitation(Roles):
    request_key: UUID = Field(
        description="A random UUID of your making. Sent again, it gives the same link."
    )
    meant_for: Text = Field(default="", max_length=150)
    email: Annotated[Text, AfterValidator(_email_address)] | None = Field(
        default=None, max_length=150, description="Also send the link there, if the site can."
    )


class Invitation(Body):
    id: int
    roles: list[str]
    meant_for: str
    expires_at: datetime


class MadeInvitation(Invitation):
    url: str
    warnings: list[str]


class LogEntry(Body):
    id: int
    at: datetime
    user: str | None = taken_from("user.username", default=None)
    via: str
    action: str
    details: dict[str, Any]


@extend_schema(tags=["studies"])
class Studies(ListView):
    """The studies that you are in. Whoever creates one leads it; the same name again returns it."""

    item = OwnStudy

    def get_queryset(self) -> QuerySet[Membership]:
        mine = Membership.objects.current().filter(user=user_of(self.request))
        return mine.select_related("study").order_by("study")

    @extend_schema(request=NewStudy, responses={201: OwnStudy})
    def post(self, request: Request) -> Response:
        name = self.body(NewStudy).name
        with transaction.atomic():
            led = self.get_queryset().filter(is_lead=True, study__name=name).first()
            led = led or studies.create_study(name=name, by=actor_of(request)).memberships.get()
        return respond(OwnStudy.model_validate(led), 201)


@extend_schema(tags=["studies"])
class Members(StudyListView):
    """The study's current members."""

    item = Member
    filters = {"username": Filter("user__username")}

    def get_queryset(self) -> QuerySet[Membership]:
        current = Membership.objects.current().filter(study=self.study)
        return current.select_related("user").order_by("pk")


@extend_schema(tags=["studies"])
class OneMember(StudyApiView):
    @extend_schema(request=Roles, responses=Member)
    @when_archived("open")
    def put(self, request: Request, user: int, **route: Any) -> Response:
        """Set a member's roles."""
        member = get_object_or_404(Membership.objects.current(), study=self.study, user=user)
        roles = self.body(Roles, reply=Member).roles
        changed = studies.set_roles(
            self.study, member.user, lead="lead" in roles, rater="rater" in roles, by=self.actor
        )
        return respond(Member.model_validate(changed))

    @extend_schema(responses={204: None})
    @when_archived("open")
    def delete(self, request: Request, user: int, **route: Any) -> Response:
        """End a member's access at once. Their ratings stay."""
        member = get_object_or_404(self.study.memberships, user=user)
        studies.remove_member(self.study, member.user, by=self.actor)
        return Response(status=204)


@extend_schema(tags=["studies"])
class Invitations(StudyListView):
    """The invitations that are still open. Their links cannot be had again."""

    item = Invitation

    def get_queryset(self) -> QuerySet[Link]:
        return links.open_invitations(self.study)

    @extend_schema(request=NewInvitation, responses={200: MadeInvitation, 201: MadeInvitation})
    @when_archived("open")
    def post(self, request: Request, **route: Any) -> Response:
        """Make a link that lets one person join. A repeat changes nothing and gets 200."""
        sent, warnings = self.body(NewInvitation), []
        link, path, is_new = links.invite_once(
            self.study,
            sent.request_key,
            lead="lead" in sent.roles,
            rater="rater" in sent.roles,
            meant_for=sent.meant_for or sent.email or "",
            by=self.actor,
        )
        if is_new and (to := sent.email):
            try:
                links.send_invitation(self.study, path, to=to, roles=link.roles, by=self.actor)
            except InputError as error:
                warnings += error.problems
        if not self.get_queryset().filter(pk=link.pk).exists():
            warnings.append("This link was used, withdrawn or has expired.")
        url, stored = shareable_url(request, path), dict(Invitation.model_validate(link))
        return respond(MadeInvitation(**stored, url=url, warnings=warnings), 201 if is_new else 200)


class OneInvitation(StudyApiView):
    @extend_schema(tags=["studies"], responses={204: None})
    @when_archived("open")
    def delete(self, request: Request, invitation: int, **route: Any) -> Response:
        """Withdraw an invitation."""
        link = get_object_or_404(self.study.links, pk=invitation, kind=Link.Kind.INVITATION)
        links.withdraw_invitation(link, by=self.actor)
        return Response(status=204)


@extend_schema(tags=["studies"])
class AuditLog(StudyListView):
    """Who did what in the study, newest first."""

    item = LogEntry
    filters = {"user": Filter("user__username"), "via": Filter("via"), "action": Filter("action")}

    def get_queryset(self) -> QuerySet[Audit]:
        return self.study.audit.select_related("user")

    def completed(self, rows: Sequence[Audit]) -> Sequence[Audit]:
        for entry in rows:
            entry.details = details_of(entry)
        return rows
