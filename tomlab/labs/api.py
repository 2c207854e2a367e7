"""The API for studies, members, invitations and the audit log."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.labs import links, studies
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.forms import ROLES
from tomlab.labs.models import Audit, Membership
from tomlab.web.addresses import shareable_url


class StudySerializer(serializers.Serializer):
    slug = serializers.CharField(source="study.slug", read_only=True)
    name = serializers.CharField(source="study.name", max_length=200)
    roles = serializers.ListField(child=serializers.CharField(), read_only=True)


class MemberSerializer(serializers.Serializer):
    username = serializers.CharField(source="user.username")
    name = serializers.CharField(source="user.name")
    roles = serializers.ListField(child=serializers.CharField())
    languages = serializers.ListField(child=serializers.CharField(), help_text="Empty for any.")


class InvitationSerializer(serializers.Serializer):
    roles = serializers.MultipleChoiceField(choices=ROLES, allow_empty=False, write_only=True)
    url = serializers.URLField(read_only=True)


class AuditSerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = Audit
        fields = ["id", "at", "user", "via", "action", "details"]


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

    def get_queryset(self) -> QuerySet[Membership]:
        current = Membership.objects.current().filter(study=self.study)
        return current.select_related("user").order_by("pk")


@extend_schema(tags=["studies"], responses={201: InvitationSerializer})
class Invitations(StudyApiView):
    """Make a link that lets one person join the study."""

    serializer_class = InvitationSerializer

    def post(self, request: Request, **route: Any) -> Response:
        roles = self.sent()["roles"]
        path = links.invite(self.study, lead="lead" in roles, rater="rater" in roles, by=self.actor)
        return Response({"url": shareable_url(request, path)}, status=201)


@extend_schema(tags=["studies"])
class AuditLog(StudyListView):
    """Who did what in the study, newest first."""

    serializer_class = AuditSerializer

    def get_queryset(self) -> QuerySet[Audit]:
        return self.study.audit.select_related("user")
