"""The API for tests, schemes and the library."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.definitions import tests
from runs.definitions.files import (
    TEST_FORMATS,
    Choices,
    chosen,
    document_of,
    export_test,
    outline_from,
    read_scheme,
    read_test,
    uploaded_bytes,
)
from runs.definitions.library import library_names, library_test
from runs.definitions.outlines import Outline, fingerprint, outline_of, summaries
from runs.definitions.revisions import replace_test, story_history
from runs.definitions.validation import cautions
from runs.definitions.views import download
from runs.models import Manual, Test
from runs.models.schemes import Scheme, built_in_schemes
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView
from tomlab.tables.charsets import ENCODING_HELP, legacy_text
from tomlab.web.api import A_FILE, ApiView, Filter, Whole

_TAGS = ["tests"]


@extend_schema_field(Outline)  # type: ignore[arg-type]
class _DefinitionField(serializers.JSONField):
    pass


@extend_schema_field(Scheme)  # type: ignore[arg-type]
class _SchemeField(serializers.JSONField):
    pass


class BuiltInSchemesSerializer(serializers.Serializer):
    results = serializers.ListField(child=_SchemeField())


class TestSummarySerializer(serializers.Serializer):
    id = serializers.IntegerField(source="test.pk")
    name = serializers.CharField(source="test.name")
    scheme = serializers.CharField(source="test.scheme.name")
    stories = serializers.IntegerField()
    questions = serializers.IntegerField()
    languages = serializers.ListField(child=serializers.CharField())


class TestSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True, allow_null=True)
    version = serializers.CharField(help_text="Send it back with a change. A stale one gets 409.")
    definition = _DefinitionField()
    current_wording_only = serializers.BooleanField(
        default=False,
        write_only=True,
        help_text="Answers to an earlier wording keep their key, guidance and examples.",
    )
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)


class NewTestSerializer(serializers.Serializer):
    definition = _DefinitionField(required=False)
    library = serializers.CharField(required=False, help_text="Instead of a definition.")
    name = serializers.CharField(default="", help_text="Replaces the test's own name.")


class TestFileSerializer(serializers.Serializer):
    file = serializers.FileField()
    name = serializers.CharField(default="")
    scheme = serializers.CharField(default="", help_text="A built-in name, or a scheme in YAML.")
    language = serializers.CharField(default="", help_text="If the file names none; en otherwise.")
    sheet = serializers.CharField(default="")
    encoding = serializers.CharField(default="", help_text=f"The encoding {ENCODING_HELP}.")
    template_type = serializers.CharField(default="", help_text="Import only these templates.")
    column = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="HEADER=MEANING"
    )
    preview = serializers.BooleanField(default=False, help_text="Read the file; store nothing.")


class ManualRevisionSerializer(serializers.ModelSerializer):
    created_by = serializers.CharField(source="created_by.username", allow_null=True)

    class Meta:
        model = Manual
        exclude = ["id", "wording"]


class WordingRevisionSerializer(serializers.Serializer):
    question_id = serializers.CharField(source="wording.question.code")
    language = serializers.CharField(source="wording.story_text.language")
    revision = serializers.IntegerField(source="wording.revision")
    is_current = serializers.BooleanField(source="wording.is_current")
    story = serializers.CharField(source="wording.story_text.text")
    question = serializers.CharField(source="wording.text")
    options = serializers.ListField(source="wording.options", child=serializers.CharField())
    responses = serializers.IntegerField()
    manuals = ManualRevisionSerializer(many=True)


class LibraryTestSerializer(serializers.Serializer):
    library = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()
    provenance = serializers.CharField()
    languages = serializers.ListField(child=serializers.CharField())


def _described(outline: Outline, test: Test | None, notes: list[str] | None) -> dict[str, Any]:
    return {
        "id": test and test.pk,
        "version": fingerprint(outline),
        "definition": document_of(outline),
        "notes": cautions(outline) if notes is None else notes,
    }


class _TestView(StudyApiView):
    def test(self) -> Test:
        return get_object_or_404(self.study.tests, pk=self.kwargs["test"])

    def create(self, outline: Outline, notes: list[str] | None = None) -> Response:
        known = set(self.study.tests.values_list("pk", flat=True))
        test = tests.create_test(study=self.study, outline=outline, by=self.actor)
        status = 200 if test.pk in known else 201
        return Response(_described(outline_of(test), test, notes), status=status)


@extend_schema(tags=_TAGS)
class Tests(_TestView):
    serializer_class = NewTestSerializer
    filters = {"name": Filter("name")}

    def get_queryset(self) -> QuerySet[Test]:
        return self.study.tests.all()

    @extend_schema(operation_id="tests_list", responses=TestSummarySerializer(many=True))
    def get(self, request: Request, **route: Any) -> Response:
        """The study's tests."""
        page = summaries(self.paginate_queryset(self.filter_queryset(self.get_queryset())) or ())
        return self.get_paginated_response(TestSummarySerializer(page, many=True).data)

    @extend_schema(responses={200: TestSerializer, 201: TestSerializer})
    def post(self, request: Request, **route: Any) -> Response:
        """Add a test, written out or from the library. A repeat changes nothing and gets 200."""
        sent = self.sent()
        if ("library" in sent) == ("definition" in sent):
            raise InputError('Send either "definition" or "library".')
        if "library" in sent:
            outline = library_test(sent["library"])
        else:
            outline = outline_from(sent["definition"], "definition")
        return self.create(chosen(outline, sent["name"], None))


@extend_schema(tags=_TAGS, responses={200: TestSerializer, 201: TestSerializer})
class TestImport(_TestView):
    """Add a test from a file, as `tomlab import-test` does."""

    serializer_class = TestFileSerializer
    parser_classes = [parsers.MultiPartParser]

    def post(self, request: Request, **route: Any) -> Response:
        sent = self.sent()
        choices = Choices(
            name=sent["name"],
            scheme=read_scheme(sent["scheme"], "scheme") if sent["scheme"] else None,
            language=sent["language"],
            sheet=sent["sheet"],
            encoding=sent["encoding"],
            template_type=sent["template_type"],
            corrections=sent["column"],
        )
        data, filename = uploaded_bytes(sent["file"]), sent["file"].name
        reading = read_test(data, filename, choices)
        if text := legacy_text(data, filename, choices.encoding):
            reading.notes.append(str(text))
        if sent["preview"]:
            return Response(_described(reading.require_outline(), None, reading.notes))
        return self.create(reading.require_outline(), reading.notes)


@extend_schema(tags=_TAGS)
class TestDetail(_TestView):
    serializer_class = TestSerializer

    def get(self, request: Request, **route: Any) -> Response:
        """The test as it is asked now."""
        test = self.test()
        return Response(_described(outline_of(test), test, None))

    def put(self, request: Request, **route: Any) -> Response:
        """Change the test. Stories and questions match by id; answered wordings are kept."""
        test, sent = self.test(), self.sent()
        outline = outline_from(sent["definition"], "definition")
        edit = replace_test(
            test,
            outline,
            version=sent["version"],
            current_wording_only=sent["current_wording_only"],
            by=self.actor,
        )
        stored = outline_of(self.test())
        return Response(_described(stored, test, edit.notes + cautions(stored)))

    def delete(self, request: Request, **route: Any) -> Response:
        """Delete a test that has no runs."""
        tests.delete_test(self.test(), by=self.actor)
        return Response(status=204)


@extend_schema(
    tags=_TAGS,
    parameters=[OpenApiParameter("format", enum=list(TEST_FORMATS), default="yaml")],
    responses=A_FILE,
)
class TestExport(_TestView):
    """The test as a file that imports back unchanged."""

    def get(self, request: Request, **route: Any) -> HttpResponse:
        test, format = self.test(), request.query_params.get("format", "yaml")
        return download(export_test(outline_of(test), format), test.name, format)


@extend_schema(tags=_TAGS, responses=WordingRevisionSerializer(many=True))
class StoryHistory(_TestView):
    """Every revision of a story's questions and keys."""

    pagination_class = Whole

    def get(self, request: Request, **route: Any) -> Response:
        story = get_object_or_404(self.test().stories, code=route["story_id"])
        revisions = WordingRevisionSerializer(story_history(story), many=True)
        return self.get_paginated_response(revisions.data)


@extend_schema(tags=_TAGS, responses=LibraryTestSerializer(many=True))
class Library(ApiView):
    """The built-in tests. They are model-written and not validated."""

    pagination_class = Whole

    def get(self, request: Request) -> Response:
        entries = [
            {"library": name, **dict(test := library_test(name)), "languages": test.languages()}
            for name in library_names()
        ]
        return self.get_paginated_response(LibraryTestSerializer(entries, many=True).data)


@extend_schema(tags=_TAGS, responses=BuiltInSchemesSerializer)
class Schemes(ApiView):
    """The built-in schemes, written out."""

    def get(self, request: Request) -> Response:
        return Response(
            {"results": [s.model_dump(mode="json") for s in built_in_schemes().values()]}
        )
