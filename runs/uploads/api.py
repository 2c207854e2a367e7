"""The API for uploads."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import ConfigDict, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from runs import cleanup
from runs.models import Upload
from runs.overview import JobProgress
from runs.uploads import sheets, uploads
from runs.uploads.forms import contents
from runs.uploads.parts import DraftOptions, UploadChoices, UploadOptions, checked_choices
from runs.uploads.questions import blank_workbook_download
from runs.uploads.undo import undo_upload
from tomlab.core.schemas import Body, File, taken_from
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import Actor
from tomlab.tables import FORMATS
from tomlab.web.api import Filter, respond


class _SentFiles(UploadOptions):
    files: list[File] = Field(min_length=1)
    confirm: bool = Field(default=False, description="Store it at once, without a preview.")

    def choices(self) -> UploadChoices:
        return checked_choices(**self.model_dump(include=set(UploadOptions.model_fields)))


class NewUpload(_SentFiles):
    test: int = Field(ge=1, le=2**62)


class NewSheet(_SentFiles):
    name: str = Field(default="", max_length=200, description="Of the test. Default: the file's.")


class ListedUpload(Body):
    model_config = ConfigDict(validate_by_name=True)

    id: int
    test: int = taken_from("test_id")
    state: str = taken_from("status", description="draft, storing, stored or undone")
    filenames: list[str]
    created_at: datetime
    progress: JobProgress | None = taken_from("job")


class UploadReport(Body):
    sources: list[str]
    sittings: int
    unfinished: int
    responses: int
    statuses: dict[str, int]
    scores: int
    raters: int = 0
    totals: int
    filled: int
    attributes: int
    already_stored: int
    joined: int = Field(default=0, description="People whom the study had already, by their id.")
    changed: int
    warnings: list[str]
    notes: list[str]


class UploadPart(Body):
    place: str
    tool: str
    layout: str | None
    columns: dict[str, str]


class UploadDetails(ListedUpload):
    report: UploadReport | None = Field(
        description="What a draft would store, or what a stored upload did."
    )
    problems: list[str]
    parts: list[UploadPart]


@extend_schema(tags=["uploads"])
class Uploads(StudyListView):
    """The study's uploads."""

    item = ListedUpload
    parser_classes = [MultiPartParser]
    filters = {"test": Filter("test", int)}

    def get_queryset(self) -> QuerySet[Upload]:
        return uploads.uploads_of(self.study)

    @extend_schema(request=NewUpload, responses={201: UploadDetails})
    def post(self, request: Request, **route: Any) -> Response:
        """Hand in files. They stay a draft until it is confirmed."""
        sent = self.body(NewUpload)
        test = get_object_or_404(self.study.tests, pk=sent.test)
        upload = uploads.receive(test, contents(sent.files), sent.choices(), by=self.actor)
        return _created(upload, sent, self.actor)


@extend_schema(tags=["uploads"], request=NewSheet, responses={201: UploadDetails})
class Sheets(StudyApiView):
    """Hand in answers with no test. It is made from them, and they stay a draft like any upload."""

    parser_classes = [MultiPartParser]

    def post(self, request: Request, **route: Any) -> Response:
        sent, by = self.body(NewSheet), self.actor
        files = contents(sent.files)
        return _created(
            sheets.receive_sheet(self.study, sent.name, files, sent.choices(), by=by), sent, by
        )


class _AboutUpload(StudyApiView):
    def upload(self) -> Upload:
        return get_object_or_404(uploads.uploads_of(self.study), pk=self.kwargs["upload"])


@extend_schema(tags=["uploads"])
class OneUpload(_AboutUpload):
    @extend_schema(responses=UploadDetails)
    def get(self, request: Request, **route: Any) -> Response:
        """A draft's preview, the progress of storing it, or its report."""
        return _described(self.upload())

    @extend_schema(request=DraftOptions, responses=UploadDetails)
    def patch(self, request: Request, **route: Any) -> Response:
        """Correct a draft."""
        upload = self.upload()
        sent = self.body(DraftOptions, reply=UploadDetails).model_dump(exclude_unset=True)
        sheets.correct_upload(upload, checked_choices(**upload.choices | sent), by=self.actor)
        return _described(upload)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, **route: Any) -> Response:
        """Discard a draft, also while it is being stored; or undo an upload that no round holds."""
        upload = self.upload()
        if upload.state == Upload.State.DRAFT:
            cleanup.discard_draft(upload, by=self.actor)
        else:
            undo_upload(upload, by=self.actor)
        return Response(status=204)


@extend_schema(tags=["uploads"], request=None, responses={202: UploadDetails})
class Confirmation(_AboutUpload):
    """Store a draft. Follow its progress by fetching the upload."""

    def post(self, request: Request, **route: Any) -> Response:
        upload = self.upload()
        uploads.confirm_if_sound(upload, by=self.actor)
        return _described(upload, status=202)


@extend_schema(
    tags=["uploads"],
    parameters=[OpenApiParameter("language", str)],
    responses={(200, FORMATS["xlsx"]): bytes},
)
class BlankWorkbook(StudyApiView):
    """A workbook with a column for each question, to fill in and upload."""

    def get(self, request: Request, test: int, **route: Any) -> HttpResponseBase:
        found = get_object_or_404(self.study.tests, pk=test)
        return blank_workbook_download(found, request.query_params.get("language", ""))


def _created(upload: Upload, sent: _SentFiles, by: Actor) -> Response:
    if sent.confirm:
        try:
            uploads.confirm_if_sound(upload, by=by)
        except InputError:
            cleanup.discard_draft(upload, by=by)
            raise
    return _described(upload, status=201)


def _described(upload: Upload, status: int = 200) -> Response:
    plan = uploads.plan_of(upload) if upload.is_open else None
    report = plan.report() if plan else upload.report
    parts = [
        UploadPart(
            place=reading.place,
            tool=reading.part.tool,
            layout=reading.layout.value if reading.layout else None,
            columns=dict(zip(reading.part.table.headers, map(str, reading.uses), strict=True)),
        )
        for reading in (plan.readings if plan else [])
    ]
    details = UploadDetails(
        **dict(ListedUpload.model_validate(upload)),
        report=UploadReport(**report) if report else None,
        problems=plan.problems if plan else [],
        parts=parts,
    )
    return respond(details, status)
