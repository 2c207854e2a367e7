from tests.blinding.conftest import world  # noqa: F401
