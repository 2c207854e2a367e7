import runpy
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.machine import TOMLAB, environment, free_port
from tomlab.errors import InputError


@pytest.fixture
def settings_with(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"TOMLAB_{name}", value)
        return runpy.run_module("tomlab.settings", alter_sys=False)

    return read


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    "variables, named",
    [
        ({"PUBLIC_URL": "https://example.org/tomlab"}, "host name of its own"),
        ({"PROXIES": "yes"}, "TOMLAB_PROXIES is yes"),
        ({"PROXIES": "0", "PUBLIC_URL": "https://tom.example.org"}, "at least 1"),
        ({"JOB_LEASE_SECONDS": "nan"}, "TOMLAB_JOB_LEASE_SECONDS is nan"),
        ({"LOG_LEVEL": "loud"}, "error, warning, info"),
        ({"EMAIL_URL": "smtp://user:hid/den@127.0.0.1"}, "write / as %2F"),
        ({"EMAIL_URL": "smtp://127.0.0.1"}, "also set TOMLAB_PUBLIC_URL"),
    ],
)
def test_a_setting_that_cannot_be_used_says_why(settings_with, variables, named):
    with pytest.raises(InputError, match=named) as refusal:
        settings_with(**variables)
    assert "hid" not in str(refusal.value)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_empty_lines_mean_the_default_and_a_mail_password_may_be_escaped(settings_with):
    found = settings_with(
        **{"TIME_ZONE": "", "PROXIES": "", "PUBLIC_URL": "https://tom.example.org/"},
        **{"EMAIL_URL": "smtps://a%40b:p%2Fq@127.0.0.1", "EMAIL_FROM": "tomlab@example.org"},
    )
    assert (found["TIME_ZONE"], found["PROXIES"]) == ("UTC", 1)
    assert found["MAIL_SERVER"] == {
        **{"host": "127.0.0.1", "port": 465, "username": "a@b", "password": "p/q"},
        **{"use_tls": False, "use_ssl": True},
    }


def test_serve_behind_a_proxy_sends_plain_http_to_the_public_address(tmp_path):
    port, site = free_port(), "https://localhost:8443"
    command = [*TOMLAB, "serve", "--port", str(port)]
    variables = environment(tmp_path, TOMLAB_PUBLIC_URL=site)
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert site in server.stdout.readline()
            replies = {}
            for scheme in ("http", "https", None):
                with closing(HTTPConnection("127.0.0.1", port)) as link:
                    link.request(
                        "GET", "/sign-in/", headers={"X-Forwarded-Proto": scheme} if scheme else {}
                    )
                    reply = link.getresponse()
                    replies[scheme] = reply.status, reply.getheader("Location")
        finally:
            server.terminate()
    assert replies == {"http": (301, f"{site}/sign-in/"), "https": (200, None), None: (200, None)}
