import pytest
from django.http import HttpResponse
from django.test import RequestFactory

from tests.machine import free_port
from tomlab.web.middleware import behind_proxies


@pytest.mark.parametrize(
    "proxies, forwarded, address",
    [
        (1, "192.0.2.1", "192.0.2.1"),
        (1, "203.0.113.9, 192.0.2.1", "192.0.2.1"),  # the first is the visitor's own claim
        (2, "203.0.113.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        (1, "2001:db8::1", "2001:db8::1"),
        (1, "unknown", "127.0.0.1"),
        (1, "", "127.0.0.1"),
    ],
)
def test_the_visitor_is_whom_the_labs_own_proxy_saw(settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    echo = behind_proxies(lambda request: HttpResponse(request.META["REMOTE_ADDR"]))
    assert echo(RequestFactory().get("/", HTTP_X_FORWARDED_FOR=forwarded)).text == address


@pytest.mark.parametrize("proxies, last_status", [(0, 429), (1, 200)])
def test_the_header_counts_only_behind_a_proxy(db, settings, client, proxies, last_status):
    settings.PROXIES = proxies
    for number in range(6):
        form = {"username": "lead", "password": "a guess"}
        reply = client.post("/sign-in/", form, HTTP_X_FORWARDED_FOR=f"192.0.2.{number}")
    assert reply.status_code == last_status


def test_the_health_route_names_what_fails_and_no_more(db, settings, client, tmp_path):
    assert client.get("/health/").json() == {"healthy": True, "database": True, "data_folder": True}
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}"
    settings.DATA_DIR = tmp_path / "gone"
    reply = client.get("/health/")
    assert reply.status_code == 503
    assert reply.json() == {
        "healthy": False,
        "database": True,
        "data_folder": False,
        "queue": False,
    }


def test_every_page_forbids_inline_and_foreign_code(db, client):
    for path in ("/sign-in/", "/api/v1/", "/nothing/"):
        policy = client.get(path)["Content-Security-Policy"]
        assert "default-src 'self';" in policy and "unsafe" not in policy
