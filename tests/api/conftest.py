from tests.blinding.conftest import module_world, shared_world, world  # noqa: F401
