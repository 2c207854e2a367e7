"""The long tables as pages of JSON: ratings, decisions, scores and the rest."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.results.api.asking import FROZEN, TEST, asked_scope
from scoring.results.editions import read_together
from scoring.results.tables import TABLES, Row
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import record
from tomlab.web.filtering import asked_filters

_COMMON_COLUMNS = (
    *("source", "run", "sitting", "language", "story_id", "question_id"),
    *("rater", "criterion", "scale"),
)


def column_filters(columns: Iterable[str]) -> list[OpenApiParameter]:
    meaning = "Only rows with this value. Repeat it for several."
    return [OpenApiParameter(column, str, many=True, description=meaning) for column in columns]


def _spelled(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


class RowsView(StudyApiView):
    def page_of(self, name: str) -> Response:
        table = TABLES[name]
        scope = asked_scope(self.request, self.study)
        editions = scope.editions(by=self.actor, need_sight=not table.blind)
        if "response" in table.columns:
            scope.note_answers_shown(with_scores="value" in table.columns, by=self.actor)
        asked = asked_filters(self.request, table.columns, others=("test", "frozen"))
        wanted = [(table.columns.index(column), set(given)) for column, given in asked.items()]
        rows: Any = [
            row
            for edition in read_together(editions)
            for row in edition.rows(name)
            if all(_spelled(row[at]) in values for at, values in wanted)
        ]
        page: Iterable[Row] = self.paginate_queryset(rows) or ()
        return self.get_paginated_response([dict(zip(table.columns, r, strict=True)) for r in page])


class TableSerializer(serializers.Serializer):
    table = serializers.CharField()
    description = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())


@extend_schema(tags=["results"])
class Tables(StudyListView):
    """The tables whose rows can be had in pages, with their columns."""

    serializer_class = TableSerializer

    def get_queryset(self) -> Any:
        return [
            {"table": name, "description": table.description, "columns": table.columns}
            for name, table in TABLES.items()
        ]


_PAGE_OF_ROWS = inline_serializer(
    "PageOfRows",
    {
        "count": serializers.IntegerField(),
        "next": serializers.URLField(allow_null=True),
        "previous": serializers.URLField(allow_null=True),
        "results": serializers.ListField(child=serializers.DictField()),
    },
)


class Rows(RowsView):
    @extend_schema(
        tags=["results"],
        operation_id="tables_rows",
        parameters=[
            OpenApiParameter("table", str, OpenApiParameter.PATH, enum=list(TABLES)),
            *(TEST, FROZEN, OpenApiParameter("page", int), OpenApiParameter("page_size", int)),
            *column_filters(_COMMON_COLUMNS),
        ],
        responses=_PAGE_OF_ROWS,
    )
    def get(self, request: Request, table: str, **route: Any) -> Response:
        """A table's rows. Any of its columns is a filter. 403 while you are blind to a test."""
        if table not in TABLES:
            raise InputError(f'There is no table "{table}". The tables are: {", ".join(TABLES)}.')
        reply = self.page_of(table)
        record(self.actor, "exported a table", self.study, table=table, format="json")
        return reply
