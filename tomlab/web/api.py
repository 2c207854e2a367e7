"""What the API accepts, how it filters and pages lists, and how its replies and errors read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, get_args, get_origin
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db.models import QuerySet
from django.http import QueryDict
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from pydantic import BaseModel, TypeAdapter, ValidationError
from rest_framework import exceptions, mixins, negotiation, parsers, renderers
from rest_framework.filters import BaseFilterBackend
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import BasePagination, PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from tomlab.core.cache import cached
from tomlab.core.schemas import Body, parse
from tomlab.errors import ConflictError, InputError
from tomlab.tables import limits
from tomlab.web.pages import shareable_url

A_FILE: Any = {(200, "application/octet-stream"): OpenApiTypes.BINARY}  # as a view's `responses`

_Body = TypeVar("_Body", bound=Body)
_PAGING = ("page", "page_size")


class JSONParser(parsers.JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        with suppress(RecursionError):
            data = super().parse(*arguments, **options)
            if not limits.is_too_deep(data):
                return data
        raise exceptions.ParseError(f"body: {limits.TOO_DEEP}")


class AnyAccept(negotiation.DefaultContentNegotiation):
    """A route decides what it sends, so a client that asks for CSV is not turned away."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class _Escaping(renderers.JSONRenderer):
    ensure_ascii = True


class JSONRenderer(renderers.JSONRenderer):
    def render(self, data: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(data, BaseModel):  # in a quarter of the time
            return data.model_dump_json().encode()
        try:
            return super().render(data, *arguments, **options)
        except UnicodeEncodeError:
            # A message quotes half a character that was sent. Only an escape can spell that.
            return _Escaping().render(data, *arguments, **options)


def respond(body: BaseModel, status: int = 200) -> Response:
    return Response(body, status=status)


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error has one shape: {"problems": [sentence, ...]}."""
    if isinstance(error, InputError):
        status = 409 if isinstance(error, ConflictError) else 400
        return Response({"problems": error.problems}, status=status)
    if isinstance(error, RequestDataTooBig):
        most = (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) // limits.MEGABYTE
        problem = f"The body is larger than {most} MB. Split it, or import it as a file."
        return Response({"problems": [problem]}, status=413)
    response = exception_handler(error, context)
    if response is not None:
        response.data = {"problems": list(_sentences(response.data))}
    return response


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            general = name in ("detail", "non_field_errors")
            yield from _sentences(inner, field if general else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)


@dataclass(frozen=True)
class Filter:
    lookup: str
    kind: type[str] | type[int] = str
    choices: Sequence[str] = ()

    def value_of(self, name: str, given: str) -> str | int:
        if self.choices and given not in self.choices:
            raise InputError(f"{name}: give one of: {', '.join(self.choices)}.")
        if self.kind is int and not (given.isascii() and given.isdigit() and len(given) < 19):
            raise InputError(f"{name}: give a whole number.")
        return self.kind(given)


def asked_filters(request: Request, known: Sequence[str], others: Sequence[str] = ()) -> dict:
    """The values given for each filter. A misspelt one is refused: it would let all rows in."""
    query = request.query_params
    if unknown := [name for name in query if name not in (*known, *others, *_PAGING)]:
        names = ", ".join(dict.fromkeys([*others, *known]))
        raise InputError(f"{unknown[0]}: there is no such filter here. The filters are: {names}.")
    return {name: query.getlist(name) for name in known if name in query and name not in others}


class Filtering(BaseFilterBackend):
    """A filter that is given twice lets both values through."""

    def filter_queryset(self, request: Request, queryset: QuerySet, view: Any) -> QuerySet:
        if filters := _filters_of(view):
            for name, given in asked_filters(request, list(filters)).items():
                values = [filters[name].value_of(name, one) for one in given]
                queryset = queryset.filter(**{f"{filters[name].lookup}__in": values})
        return queryset

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "in": "query",
                "description": "Only rows with this value. Repeat it for several.",
                "schema": {
                    "type": "array",
                    "items": {"type": "integer" if one.kind is int else "string"}
                    | ({"enum": list(one.choices)} if one.choices else {}),
                },
            }
            for name, one in _filters_of(view).items()
        ]


def _filters_of(view: Any) -> Mapping[str, Filter]:
    return getattr(view, "filters", {})


class Paging(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 5_000

    def get_paginated_response(self, data: Any) -> Response:
        reply = super().get_paginated_response(data)
        del self.page  # it holds the whole list, and a view lives on in cycles
        return reply

    def get_next_link(self) -> str | None:
        return self._public(super().get_next_link())

    def get_previous_link(self) -> str | None:
        return self._public(super().get_previous_link())

    def _public(self, url: str | None) -> str | None:
        """A proxy may have put its own name for tomlab into the request."""
        if not (url and self.request):
            return url
        return shareable_url(self.request, urlsplit(url)._replace(scheme="", netloc="").geturl())


class Whole(BasePagination):
    """A list that is not cut into pages. Like every list, it stands under `results`."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        return list(queryset)

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "required": ["results"], "properties": {"results": schema}}


class ApiView(GenericAPIView):
    parser_classes = [JSONParser, parsers.FormParser, parsers.MultiPartParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = AnyAccept
    pagination_class: type[BasePagination] = Paging
    filter_backends = [Filtering]

    def body(self, model: type[_Body], *, reply: type[Body] | None = None) -> _Body:
        """What was sent, as JSON or as a form.

        A `reply` may be changed and sent back: the fields that only it has are skipped.
        """
        data = self.request.data
        if isinstance(data, QueryDict):
            data = _as_dict(data, model)
        if reply and isinstance(data, dict):
            read_only = reply.model_fields.keys() - model.model_fields.keys()
            data = {name: value for name, value in data.items() if name not in read_only}
        return parse(model, data)

    def query(self, model: type[_Body]) -> _Body:
        """The address's parameters that the model has."""
        given = _as_dict(self.request.query_params, model)
        return parse(model, {name: given[name] for name in model.model_fields if name in given})


def _as_dict(form: QueryDict, model: type[Body]) -> dict[str, Any]:
    """A form repeats a list's name. An empty field is "" or null, or else counts as left out."""
    given: dict[str, Any] = {}
    for name in form.keys() - {"csrfmiddlewaretoken"}:
        field = model.model_fields.get(name)
        kinds = (field.annotation, *get_args(field.annotation)) if field else ()
        if any(get_origin(kind) in (list, set, tuple) for kind in kinds):
            given[name] = form.getlist(name)
        elif form[name] != "" or not field:
            given[name] = form[name]
        else:
            with suppress(ValidationError):
                given[name] = _empty_value(TypeAdapter(field.rebuild_annotation()))
    return given


def _empty_value(kind: TypeAdapter[Any]) -> Any:
    try:
        return kind.validate_python("")
    except (ValidationError, InputError):
        return kind.validate_python(None)


class ListView(mixins.ListModelMixin, ApiView):
    """GET gives a page of `get_queryset()`, which may also be a list, each row as an `item`."""

    item: type[Body]

    def get(self, request: Request, **route: Any) -> Response:
        rows = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        items = map(self.item.model_validate, self.completed(rows or []))
        return self.get_paginated_response([item.model_dump(mode="json") for item in items])

    def completed(self, rows: Sequence[Any]) -> Iterable[Any]:
        """The place to add what a page's rows need, in queries that serve them all."""
        return rows


class Schema(AutoSchema):
    def get_response_serializers(self) -> Any:
        item = getattr(self.view, "item", None)
        return item if item and self.method == "GET" else super().get_response_serializers()


class CachedGenerator(SchemaGenerator):
    """The schema follows from the code alone, and anybody may ask for it."""

    def get_schema(self, request: Request | None = None, public: bool = False) -> Any:
        make = partial(super().get_schema, request, public)
        return cached("schema", (self.api_version, public), make)
