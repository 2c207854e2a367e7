"""API keys at rest. A key is sealed together with its address, and opens for no other."""

import json
import os

from runs.llm.models import Connection
from tomlab.ciphers import decrypted, encrypted
from tomlab.errors import InputError

_PURPOSE = "tomlab API keys"


def seal(key: str, address: str) -> str:
    return encrypted(json.dumps([address, key]), purpose=_PURPOSE)


def key_of(connection: Connection) -> str:
    """The key to send, or "" if the connection needs none."""
    if connection.sealed_key:
        return _unseal(connection)
    if not connection.key_variable:
        return ""
    if key := key_in_environment(connection.key_variable):
        return key
    raise InputError(
        f'The connection "{connection}" takes its key from {connection.key_variable}, which is '
        "not set. An administrator can set it and restart tomlab, or type the key under "
        "Connections."
    )


def key_in_environment(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not is_sendable(key):
        raise InputError(f"{variable} holds spaces or characters that no key has. Set it again.")
    return key


def is_sendable(key: str) -> bool:
    return key.isascii() and key.isprintable() and " " not in key


def _unseal(connection: Connection) -> str:
    opened = decrypted(connection.sealed_key, purpose=_PURPOSE)
    address, key = json.loads(opened) if opened else (None, None)
    if address != connection.address:
        raise InputError(
            f'The key of the connection "{connection}" was saved for another address or by '
            "another installation. An administrator can type it again under Connections."
        )
    return str(key)
