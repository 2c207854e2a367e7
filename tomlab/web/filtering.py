"""Filters for the API's lists. A view names them in `filters`, and the schema lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from rest_framework.filters import BaseFilterBackend
from rest_framework.request import Request

from tomlab.errors import InputError

_PAGING = ("page", "page_size")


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
