"""Who is calling the API, what it accepts, and how its replies and errors read."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.types import OpenApiTypes
from pydantic import BaseModel
from rest_framework import authentication, exceptions, parsers
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.errors import ConflictError, InputError
from tomlab.labs.models import User
from tomlab.labs.tokens import user_of_token
from tomlab.tables import limits

A_FILE: Any = {(200, "application/octet-stream"): OpenApiTypes.BINARY}  # as a view's `responses`


class TokenAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if user := user_of_token(secret.strip()):
            return user, None
        raise exceptions.AuthenticationFailed("This token is unknown or was revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class _TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class JSONParser(parsers.JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        with suppress(RecursionError):
            data = super().parse(*arguments, **options)
            if not limits.is_too_deep(data):
                return data
        raise exceptions.ParseError(f"body: {limits.TOO_DEEP}")


def respond(body: BaseModel, status: int = 200) -> Response:
    return Response(body.model_dump(mode="json"), status=status)


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error has one shape: {"problems": [sentence, ...]}."""
    from rest_framework.views import exception_handler  # that module loads this one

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
