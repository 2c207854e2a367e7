import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_blas_thread():
    """Threads fight over matrices this small."""
    import numpy  # noqa: F401  (loads the library that is to be limited)

    with threadpool_limits(1):
        yield
