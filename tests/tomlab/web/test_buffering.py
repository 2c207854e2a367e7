import io

import pytest

from tomlab.web.buffering import whole_requests_only


@pytest.mark.parametrize(
    ("sent", "declared", "status", "handled"),
    [
        (b"q1=basket", 9, "200", [b"q1=basket"]),
        (b"x" * 3_000_000, 3_000_000, "200", [b"x" * 3_000_000]),
        (b"", "", "200", [b""]),
        (b"q1=bas", 9, "400", []),
        (b"q1=bas", 300_000_000, "413", []),
    ],
    ids=["whole", "long", "no body", "cut off", "too large"],
)
def test_the_application_sees_a_whole_request_or_none(sent, declared, status, handled):
    bodies, statuses = [], []

    def application(environ, start):
        bodies.append(environ["wsgi.input"].read())
        start("200 OK", [])

    environ = {"CONTENT_LENGTH": str(declared), "wsgi.input": io.BytesIO(sent)}
    whole_requests_only(application)(environ, lambda line, _: statuses.append(line[:3]))
    assert (statuses, bodies) == ([status], handled)
