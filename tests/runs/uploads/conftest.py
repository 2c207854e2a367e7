import pytest

from tests import making


@pytest.fixture
def test(study):
    """Stories S1 and S2, each with questions 1 and 2."""
    return making.small_test(study)
