"""The API for uploads."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from runs import cleanup
from runs.models import Source, Upload
from runs.overview import ProgressSerializer
from runs.uploads import uploads
from runs.uploads.forms import contents
from runs.uploads.parts import IDENTICAL_REPETITIONS, checked_choices
from runs.uploads.plans import Plan
from runs.uploads.questions import blank_workbook_download
from runs.uploads.uploads import hand_over, plan_of
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.tables import FORMATS
from tomlab.tables.charsets import ENCODING_HELP
from tomlab.web.api import Filter


def _text(meaning: str) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=meaning)


def _switch(meaning: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=meaning)


def _sentences() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class UploadChoicesSerializer(serializers.Serializer):
    source = _text("Who answered. By default, from the files' names.")  # type: ignore[assignment]
    kind = serializers.ChoiceField(Source.Kind.choices, required=False)
    language = _text("The language of the sittings.")
    repetition = serializers.IntegerField(required=False, allow_null=True, min_value=1)
    scores_by = _text("Import the files' scores as this rater's.")
    factors = serializers.JSONField(required=False, help_text='Such as {"prompt": "short"}.')
    columns = serializers.JSONField(
        required=False, help_text='Uses by header, such as {"Q7": "S1.2", "age": "attribute"}.'
    )
    empty_means_blank = _switch("Empty cells mean blank.")
    absent_not_asked = _switch("Stories that are not in the file were not asked.")
    ignore_unknown = _switch("Leave out rows whose story or question is not in the test.")
    fill_gaps = _switch("Fill the missing responses of sittings that are stored already.")
    identical_repetitions = serializers.ChoiceField(
        list(IDENTICAL_REPETITIONS.items()),
        required=False,
        help_text="How a source's sittings count if all have the same answers. By default as one.",
    )


class NewUploadSerializer(UploadChoicesSerializer):
    test = serializers.IntegerField(min_value=1, max_value=2**62)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    sheet = _text("Read only this sheet of a workbook.")
    encoding = _text(f"The encoding {ENCODING_HELP}.")
    no_header = _switch("The files have no header row.")
    confirm = _switch("Store it at once, without a preview.")


class UploadReportSerializer(serializers.Serializer):
    sources = _sentences()
    sittings = serializers.IntegerField()
    unfinished = serializers.IntegerField()
    responses = serializers.IntegerField()
    statuses = serializers.DictField(child=serializers.IntegerField())
    scores = serializers.IntegerField()
    totals = serializers.IntegerField()
    filled = serializers.IntegerField()
    attributes = serializers.IntegerField()
    already_stored = serializers.IntegerField()
    changed = serializers.IntegerField()
    warnings = _sentences()
    notes = _sentences()


class UploadPartSerializer(serializers.Serializer):
    place = serializers.CharField()
    tool = serializers.CharField()
    layout = serializers.CharField(allow_null=True)
    columns = serializers.DictField(child=serializers.CharField())


class UploadSerializer(serializers.ModelSerializer):
    state = serializers.SerializerMethodField(help_text="draft, storing, stored or undone")
    filenames = _sentences()
    progress = ProgressSerializer(source="job", allow_null=True)

    class Meta:
        model = Upload
        fields = ["id", "test", "state", "filenames", "created_at", "progress"]

    def get_state(self, upload: Upload) -> str:
        return "storing" if upload.is_storing else upload.state


class UploadDetailSerializer(UploadSerializer):
    report = UploadReportSerializer(
        allow_null=True, help_text="What a draft would store, or what a stored upload did."
    )
    problems = _sentences()
    parts = UploadPartSerializer(many=True)

    class Meta(UploadSerializer.Meta):
        fields = [*UploadSerializer.Meta.fields, "report", "problems", "parts"]


def _described(upload: Upload, status: int = 200) -> Response:
    plan = plan_of(upload) if upload.is_open else None
    details = {
        "report": plan.report() if plan else upload.report or None,
        "problems": plan.problems if plan else [],
        "parts": _parts(plan) if plan else [],
    }
    return Response({**UploadSerializer(upload).data, **details}, status=status)


def _parts(plan: Plan) -> list[dict[str, Any]]:
    return [
        {
            "place": reading.place,
            "tool": reading.part.tool,
            "layout": reading.layout and reading.layout.value,
            "columns": dict(zip(reading.part.table.headers, map(str, reading.uses), strict=True)),
        }
        for reading in plan.readings
    ]


def _require_sound(upload: Upload) -> None:
    if upload.is_open:
        plan = plan_of(upload)
        if plan.problems:
            raise InputError(*plan.problems)
        hand_over(upload, plan)


@extend_schema(tags=["uploads"])
class Uploads(StudyListView):
    """The study's uploads."""

    serializer_class = UploadSerializer
    parser_classes = [MultiPartParser]
    filters = {"test": Filter("test", int)}

    def get_queryset(self) -> QuerySet[Upload]:
        return uploads.uploads_of(self.study)

    @extend_schema(request=NewUploadSerializer, responses={201: UploadDetailSerializer})
    def post(self, request: Request, **route: Any) -> Response:
        """Hand in files. They stay a draft until it is confirmed."""
        serializer = NewUploadSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        sent = dict(serializer.validated_data)
        test = get_object_or_404(self.study.tests, pk=sent.pop("test"))
        files, at_once = contents(sent.pop("files")), sent.pop("confirm", False)
        upload = uploads.receive(test, files, checked_choices(**sent), by=self.actor)
        if at_once:
            try:
                _require_sound(upload)
            except InputError:
                cleanup.discard_draft(upload, by=self.actor)
                raise
            uploads.confirm_upload(upload, by=self.actor)
        return _described(upload, status=201)


class _AboutUpload(StudyApiView):
    serializer_class = UploadChoicesSerializer

    def upload(self) -> Upload:
        return get_object_or_404(uploads.uploads_of(self.study), pk=self.kwargs["upload"])


@extend_schema(tags=["uploads"])
class OneUpload(_AboutUpload):
    @extend_schema(responses=UploadDetailSerializer)
    def get(self, request: Request, **route: Any) -> Response:
        """A draft's preview, the progress of storing it, or its report."""
        return _described(self.upload())

    @extend_schema(responses=UploadDetailSerializer)
    def patch(self, request: Request, **route: Any) -> Response:
        """Correct a draft."""
        upload = self.upload()
        uploads.correct_draft(upload, checked_choices(**upload.choices | self.sent()))
        return _described(upload)

    def delete(self, request: Request, **route: Any) -> Response:
        """Discard a draft, also while it is being stored; or undo an upload that no round holds."""
        upload = self.upload()
        if upload.state == Upload.State.DRAFT:
            cleanup.discard_draft(upload, by=self.actor)
        else:
            uploads.undo_upload(upload, by=self.actor)
        return Response(status=204)


@extend_schema(tags=["uploads"], request=None, responses={202: UploadDetailSerializer})
class Confirmation(_AboutUpload):
    """Store a draft. Follow its progress by fetching the upload."""

    def post(self, request: Request, **route: Any) -> Response:
        upload = self.upload()
        _require_sound(upload)
        uploads.confirm_upload(upload, by=self.actor)
        return _described(upload, status=202)


@extend_schema(
    tags=["uploads"],
    parameters=[OpenApiParameter("language", str)],
    responses={(200, FORMATS["xlsx"]): bytes},
)
class BlankWorkbook(StudyApiView):
    """A workbook with a column for each question, to fill in and upload."""

    def get(self, request: Request, test: int, **route: Any) -> HttpResponse:
        found = get_object_or_404(self.study.tests, pk=test)
        return blank_workbook_download(found, request.query_params.get("language", ""))
