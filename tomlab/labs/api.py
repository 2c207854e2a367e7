"""The API for studies, members, invitations and the audit log."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.errors import InputError
from tomlab.labs import links, studies
from tomlab.labs.access import StudyApiView, StudyListView, when_archived
from tomlab.labs.audit import actor_of, details_of, user_of
from tomlab.labs.forms import ROLES
from tomlab.labs.models import Audit, Link, Membership
from tomlab.web.api import Filter
from tomlab.web.pages import shareable_url


class StudySerializer(serializers.Serializer):
    slug = serializers.CharField(source="study.slug", read_only=True)
    name = serializers.CharField(source="study.name", max_length=200)
    roles = serializers.ListField(child=serializers.CharField(), read_only=True)
    archived_at = serializers.DateTimeField(
        source="study.archived_at", read_only=True, allow_null=True
    )


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user_id")
    username = serializers.CharField(source="user.username")
    name = serializers.CharField(source="user.name")
    roles = serializers.ListField(child=serializers.CharField())
    languages = serializers.ListField(child=serializers.CharField(), help_text="Empty for any.")


class RolesSerializer(serializers.Serializer):
    roles = serializers.MultipleChoiceField(choices=ROLES, allow_empty=False)


class NewInvitationSerializer(RolesSerializer):
    request_key = serializers.UUIDField(
        help_text="A random UUID of your making. Sent again, it gives the same link."
    )
    meant_for = serializers.CharField(max_length=150, default="", allow_blank=True)
    email = serializers.EmailField(
        max_length=150, required=False, help_text="Also send the link there, if the site can."
    )


class InvitationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    roles = serializers.ListField(child=serializers.CharField())
    meant_for = serializers.CharField()
    expires_at = serializers.DateTimeField()


class MadeInvitationSerializer(InvitationSerializer):
    url = serializers.URLField()
    warnings = serializers.ListField(child=serializers.CharField())


class AuditSerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True)
    details = serializers.SerializerMethodField()

    class Meta:
        model = Audit
        fields = ["id", "at", "user", "via", "action", "details"]

    def get_details(self, entry: Audit) -> dict:
        return details_of(entry)


@extend_schema(tags=["studies"])
class Studies(generics.ListCreateAPIView):
    """The studies that you are in. Whoever creates one leads it; the same name again returns it."""

    serializer_class = StudySerializer

    def get_queryset(self) -> QuerySet[Membership]:
        mine = Membership.objects.current().filter(user=user_of(self.request))
        return mine.select_related("study").order_by("study")

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        name = serializer.validated_data["study"]["name"]
        with transaction.atomic():
            led = self.get_queryset().filter(is_lead=True, study__name=name).first()
            by = actor_of(self.request)
            serializer.instance = led or studies.create_study(name=name, by=by).memberships.get()


@extend_schema(tags=["studies"])
class Members(StudyListView):
    """The study's current members."""

    serializer_class = MemberSerializer
    filters = {"username": Filter("user__username")}

    def get_queryset(self) -> QuerySet[Membership]:
        current = Membership.objects.current().filter(study=self.study)
        return current.select_related("user").order_by("pk")


@extend_schema(tags=["studies"])
class OneMember(StudyApiView):
    serializer_class = RolesSerializer

    @extend_schema(responses=MemberSerializer)
    @when_archived("open")
    def put(self, request: Request, user: int, **route: Any) -> Response:
        """Set a member's roles."""
        member = get_object_or_404(Membership.objects.current(), study=self.study, user=user)
        roles = self.sent()["roles"]
        changed = studies.set_roles(
            self.study, member.user, lead="lead" in roles, rater="rater" in roles, by=self.actor
        )
        return Response(MemberSerializer(changed).data)

    @when_archived("open")
    def delete(self, request: Request, user: int, **route: Any) -> Response:
        """End a member's access at once. Their ratings stay."""
        member = get_object_or_404(self.study.memberships, user=user)
        studies.remove_member(self.study, member.user, by=self.actor)
        return Response(status=204)


@extend_schema(tags=["studies"])
class Invitations(StudyListView):
    """The invitations that are still open. Their links cannot be had again."""

    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Link]:
        return links.open_invitations(self.study)

    @extend_schema(
        request=NewInvitationSerializer,
        responses={200: MadeInvitationSerializer, 201: MadeInvitationSerializer},
    )
    @when_archived("open")
    def post(self, request: Request, **route: Any) -> Response:
        """Make a link that lets one person join. A repeat changes nothing and gets 200."""
        asked = NewInvitationSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        sent, warnings = asked.validated_data, []
        link, path, is_new = links.invite_once(
            self.study,
            sent["request_key"],
            lead="lead" in sent["roles"],
            rater="rater" in sent["roles"],
            meant_for=sent["meant_for"] or sent.get("email", ""),
            by=self.actor,
        )
        if is_new and (to := sent.get("email")):
            try:
                links.send_invitation(self.study, path, to=to, roles=link.roles, by=self.actor)
            except InputError as error:
                warnings += error.problems
        if not self.get_queryset().filter(pk=link.pk).exists():
            warnings.append("This link was used, withdrawn or has expired.")
        made = {"url": shareable_url(request, path), "warnings": warnings}
        return Response({**InvitationSerializer(link).data, **made}, status=201 if is_new else 200)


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

    serializer_class = AuditSerializer
    filters = {"user": Filter("user__username"), "via": Filter("via"), "action": Filter("action")}

    def get_queryset(self) -> QuerySet[Audit]:
        return self.study.audit.select_related("user")
