"""The compose file's own commands and health checks, against real PostgreSQL, Redis and Caddy."""

import html
import re
import socket
import ssl
import tomllib
from contextlib import ExitStack
from urllib.parse import urlsplit

import psycopg
import requests
import yaml

from tests import making
from tests.deployment.composing import ROOT, Stack, configure, eventually
from tests.machine import free_port, program
from tests.mock_model import mock_model

ANSWER, KEY, PANEL_ID = "MARKER-ANSWER", "MARKER-KEY", "MARKER-PANEL"


def test_it_does_not_start_without_a_password_and_an_address(tmp_path):
    given = {"POSTGRES_PASSWORD": "chosen", "TOMLAB_PUBLIC_URL": "https://tom.example.org"}
    for missing in given:
        refusal = configure(tmp_path, **{**given, missing: ""})
        assert refusal.returncode != 0 and f"Set {missing} in .env" in refusal.stderr
    assert configure(tmp_path, **given).returncode == 0


def test_only_the_proxy_is_open_to_the_world_and_the_data_is_in_volumes():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    ports = [(name, port) for name, one in services.items() for port in one.get("ports", ())]
    assert {name for name, port in ports if not port.startswith("127.0.0.1:")} == {"proxy"}
    assert all("healthcheck" in service for service in services.values())
    for name in ("web", "worker", "scheduler"):
        assert (
            f"data:{services[name]['environment']['TOMLAB_DATA_DIR']}" in services[name]["volumes"]
        )
    assert services["db"]["volumes"] == ["database:/var/lib/postgresql/data"]


def test_the_image_gets_all_of_the_package_and_nothing_else_and_does_not_run_as_root():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {
        *project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"],
        *project["project"]["license-files"],
        *(project["project"]["readme"], "pyproject.toml", "constraints.txt"),
    }
    recipe, ignored = (ROOT / "Dockerfile").read_text(), (ROOT / ".dockerignore").read_text()
    copied = {
        name
        for names in re.findall(r"^COPY (?!-)(.+) \S+$", recipe, re.M)
        for name in names.split()
    }
    assert copied == needed == set(re.findall(r"^!(.+)", ignored, re.M))
    assert "*" in ignored.splitlines()
    assert re.findall(r"^USER (.+)", recipe, re.M)[-1] not in ("0", "root")


def _stack(folder, postgres_url):
    database, web, queue, public = urlsplit(postgres_url), *(free_port() for _ in range(3))
    plain, probe = free_port(), free_port()
    # The name localhost makes Caddy sign its own certificate, and so ask nobody for one.
    site = f"https://localhost:{public}"
    own_ports = f"\tadmin off\n\thttp_port {plain}\n\tdefault_bind 127.0.0.1\n"
    caddyfile = (ROOT / "Caddyfile").read_text().replace("\tadmin off\n", own_ports)
    caddyfile = caddyfile.replace(":2020", f":{probe}").replace("web:8000", f"127.0.0.1:{web}")
    (folder / "Caddyfile").write_text(caddyfile)
    replacements = {
        "db:5432/tomlab": f"127.0.0.1:{database.port}{database.path}",
        "redis:6379": f"127.0.0.1:{queue}",
        "0.0.0.0:8000": f"127.0.0.1:{web}",
        "/etc/caddy": folder,
        "/data": folder / "data",
        site: site,
        **{"8000": web, "6379": queue, "5432": database.port, "2020": probe},
    }
    filled_in = {"POSTGRES_PASSWORD": database.password, "TOMLAB_PUBLIC_URL": f"{site}/"}
    return (
        Stack(folder, {database.password: database.password, **replacements}, **filled_in),
        site,
        web,
        plain,
    )


def _submit(browser, url, **fields):
    form = browser.get(url).text
    fields["csrfmiddlewaretoken"] = re.search(r'csrfmiddlewaretoken" value="([^"]+)', form)[1]
    origin = urlsplit(url)._replace(path="").geturl()
    return browser.post(url, fields, headers={"Origin": origin})


def _stall(url, length, browser):
    """Begin to send a form, as someone does whose connection then fails."""
    parts, trust = urlsplit(url), ssl.create_default_context(cafile=browser.verify)
    plain = socket.create_connection(("127.0.0.1", parts.port))
    sender = trust.wrap_socket(plain, server_hostname=parts.hostname)
    head = [
        *(f"POST {parts.path} HTTP/1.1", f"Host: {parts.netloc}", f"Content-Length: {length}"),
        "Content-Type: multipart/form-data; boundary=b",
        f"Origin: https://{parts.netloc}",
        "Cookie: " + "; ".join(f"{cookie.name}={cookie.value}" for cookie in browser.cookies),
    ]
    sender.sendall("\r\n".join([*head, "", "--b", "x" * 10_000]).encode())
    return sender


def test_from_the_first_account_to_a_finished_job_and_its_upkeep(tmp_path, postgres_url):
    program("caddy"), program("wget"), program("redis-server")
    stack, site, web_port, plain_port = _stack(tmp_path, postgres_url)
    with ExitStack() as up:
        # The server is the fixture's, so the file's options for it are tried there.
        database = up.enter_context(psycopg.connect(postgres_url, autocommit=True))
        for option in stack.services["db"]["command"][2::2]:
            database.execute(f"SET {option}")
        up.enter_context(stack.running("redis", "--bind", "127.0.0.1"))
        eventually(lambda: stack.is_healthy("db") and stack.is_healthy("redis"), "db and redis")
        up.enter_context(stack.running("web"))
        stack.wait_for("web", "Booting worker")
        assert stack.is_healthy("web")
        for service in ("worker", "proxy"):
            up.enter_context(stack.running(service))

        # The first account, over HTTPS
        stack.wait_for("proxy", "certificate obtained successfully")
        assert stack.is_healthy("proxy")
        browser = up.enter_context(requests.Session())
        browser.trust_env, browser.verify = False, str(next(tmp_path.rglob("root.crt")))
        link = stack.execute("web", "tomlab", "first-link").stdout.strip()
        passwords = dict.fromkeys(("password1", "password2"), making.PASSWORD)
        home = _submit(browser, link, name="First", username="first", **passwords)
        assert (home.url, home.status_code) == (f"{site}/", 200)
        assert "max-age=31536000" in home.headers["Strict-Transport-Security"]
        assert {cookie.secure for cookie in browser.cookies} == {True}
        assert browser.get(f"{site}/static/css/tomlab.css").status_code == 200
        upgrade = browser.get(f"http://localhost:{plain_port}/", allow_redirects=False)
        assert upgrade.headers["Location"].startswith("https://localhost")

        # More stalled forms, and more stalled uploads, than gunicorn has threads
        with ExitStack() as stalled:
            for length in (50_000, 50_000_000) * 24:
                stalled.enter_context(_stall(f"{site}/account/", length, browser))
            assert browser.get(f"{site}/account/", timeout=30).status_code == 200

        # A job, which only the worker can do
        page = _submit(browser, f"{site}/account/", form="token", purpose="Test").text
        token = html.unescape(re.search(r'<input readonly value="([^"]+)"', page)[1])

        def api(path, **body):
            method, bearer = "POST" if body else "GET", {"Authorization": f"Bearer {token}"}
            reply = browser.request(
                method, f"{site}/api/v1/{path}", json=body or None, headers=bearer
            )
            assert reply.ok, reply.text
            return reply.json()

        model = up.enter_context(mock_model(lambda messages: ANSWER))
        api("connections/", name="Mock", address=model.url, key=KEY)
        api("studies/", name="Pilot")
        test = api("studies/pilot/tests/", library=api("library/")["results"][0]["library"])["id"]
        models = [{"connection": "Mock", "model": "mock"}]
        (run,) = api("studies/pilot/grids/", test=test, models=models)["runs"]
        run = f"studies/pilot/runs/{run}/"
        eventually(lambda: api(run)["progress"]["state"] == "done", "the run")
        answers = api(f"{run}responses/?page_size=2")
        assert [row["response"] for row in answers["results"]] == [ANSWER, ANSWER]
        assert answers["next"].startswith(site)
        assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"
        assert stack.is_healthy("worker")

        # Upkeep, which waits for the scheduler
        database.execute("INSERT INTO labs_attempt (counter, at) VALUES ('old', '2020-01-01')")
        assert not stack.is_healthy("scheduler")
        assert database.execute("SELECT count(*) FROM labs_attempt").fetchone() == (1,)
        up.enter_context(stack.running("scheduler"))
        stack.wait_for("worker", "Did the upkeep that the scheduler sent.")
        assert database.execute("SELECT count(*) FROM labs_attempt").fetchone() == (0,)
        assert stack.is_healthy("scheduler")

        # Requests that fail in Django, in gunicorn and in the proxy
        assert browser.get(f"{site}/take-part/{KEY}/?PROLIFIC_PID={PANEL_ID}").status_code == 404
        with socket.create_connection(("127.0.0.1", web_port)) as raw:
            raw.sendall(f"GET {urlsplit(link).path}?id={PANEL_ID}\r\n\r\n".encode())
            assert b" 400 " in raw.recv(100)
        database.execute("ALTER TABLE labs_link RENAME TO broken")
        assert browser.get(link).status_code == 500
        assert [stack.stop(service) for service in ("scheduler", "worker", "redis")] == [0, 0, 0]
        assert not stack.is_healthy("web")
        assert browser.get(f"{site}/health/").json()["queue"] is False
        assert stack.stop("web") == 0
        assert browser.get(f"{link}?id={PANEL_ID}").status_code == 502

    logs = "".join(map(stack.log, ("web", "worker", "scheduler", "proxy")))
    for useful in (
        "POST /link/[hidden]/ 302",
        "UndefinedTable",
        "find_link",
        "Invalid request",
        "502",
    ):
        assert useful in logs
    password = urlsplit(postgres_url).password
    for secret in (link.split("/")[-2], token, making.PASSWORD, password, ANSWER, KEY, PANEL_ID):
        assert secret not in logs

    checked = stack.execute("web", "tomlab", "check", "--deploy")
    assert checked.stdout == "System check identified no issues (2 silenced).\n", checked.stderr
