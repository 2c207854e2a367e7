"""Routes that send a file."""

import pytest

from tests import making


@pytest.mark.parametrize(
    ("path", "accept"),
    [
        ("tests/{test}/export/?format=csv", "text/csv"),
        ("log/file/", "text/csv"),
        ("exports/questions/", "text/csv"),
        ("file/", "application/octet-stream"),
    ],
)
def test_a_client_may_ask_for_the_kind_of_file_that_it_gets(study, lead, client_of, path, accept):
    url = f"/api/v1/studies/{study.slug}/{path.format(test=making.small_test(study).pk)}"
    reply = client_of(lead).get(url, headers={"Accept": accept})
    assert reply.status_code == 200
    assert reply.getvalue()
