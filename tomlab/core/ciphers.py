"""Encryption under the secret key, which no backup or study file holds."""

import base64

from django.utils.crypto import salted_hmac


def encrypted(text: str, *, purpose: str) -> str:
    from cryptography.fernet import Fernet  # here, since few processes need it

    return Fernet(_key(purpose)).encrypt(text.encode()).decode()


def decrypted(token: str, *, purpose: str) -> str | None:
    """None if it was encrypted under another secret key."""
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return Fernet(_key(purpose)).decrypt(token.encode()).decode()
    except InvalidToken:
        return None


def _key(purpose: str) -> bytes:
    return base64.urlsafe_b64encode(salted_hmac(purpose, "", algorithm="sha256").digest())
