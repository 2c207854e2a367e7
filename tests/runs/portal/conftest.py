import pytest

from runs.portal import limits
from tests import making


@pytest.fixture(autouse=True)
def fresh_limits():
    for limit in (limits.ARRIVALS, limits.CONSENTS, limits.CODES, limits.OWN_REQUESTS):
        limit.reset()


@pytest.fixture
def test(study):
    """Two stories of two open questions."""
    return making.small_test(study, languages=("en", "de"))


@pytest.fixture
def faux_pas(study):
    return making.small_test(study, "faux-pas", kinds=("faux pas", "control"))
