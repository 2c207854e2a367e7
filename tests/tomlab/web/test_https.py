"""What an installation with an HTTPS address tells browsers."""

from tests.machine import tomlab

ASK = """
from django.test import Client
print(Client().get("/sign-in/", secure=True, HTTP_HOST="localhost")["Strict-Transport-Security"])
"""


def test_https_is_enforced_for_this_host_alone_and_the_check_finds_nothing(tmp_path):
    address = {"TOMLAB_PUBLIC_URL": "https://localhost"}
    assert tomlab(tmp_path, "shell", "-v0", "-c", ASK, **address).stdout == "max-age=31536000\n"
    assert "no issues" in tomlab(tmp_path, "check", "--deploy", **address).stdout
