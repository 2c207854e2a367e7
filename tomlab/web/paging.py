from typing import Any
from urllib.parse import urlsplit

from rest_framework.pagination import BasePagination, PageNumberPagination
from rest_framework.response import Response

from tomlab.web.addresses import shareable_url


class Paging(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 5_000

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

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "required": ["results"], "properties": {"results": schema}}
