"""API tokens."""

import hashlib
import secrets
from typing import Any

from django.db import transaction
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Token, User


def digest_of(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_token(user: User, *, name: str, by: Actor) -> str:
    """Return the token's secret, which cannot be had again."""
    secret = f"tomlab_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(user=user, name=name, digest=digest_of(secret))
    record(by, "made an API token", token=token.pk)
    return secret


@transaction.atomic
def revoke_token(token: Token, *, by: Actor) -> None:
    record(by, "revoked an API token", token=token.pk)
    token.delete()


def user_of_token(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest_of(secret), is_active=True).first()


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
