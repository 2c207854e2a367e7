"""No request that Schemathesis makes of the schema is a server error.

TOMLAB_FUZZ_EXAMPLES=50 looks deeper.
"""

import json
import os
import re
import socket
from collections import Counter
from contextlib import suppress
from itertools import islice
from urllib.parse import urlencode

import hypothesis
import pytest
import schemathesis
from django.test import Client
from django.urls import resolve
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode as Mode

from tests import making
from tests.api.fuzzing import Caller, on_the_wire, real_path, sound_bodies, spoiled, with_real_names
from tests.blinding.world import ADMIN, ROUTES
from tomlab.backups import backups

EXAMPLES = int(os.environ.get("TOMLAB_FUZZ_EXAMPLES", "2"))
IS_DEEP = EXAMPLES > 2
JSON = "application/json"
# Its whole job is to call a model's server. tests/runs/llm tries it against a mock.
CALLS_OUT = "/api/v1/connections/{connection}/check/"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No job wakes in `world`. Anything else that reaches out is stopped, and fails the test."""
    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise OSError("This test allows no connection.")

    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, refuse)
    for name in ("getaddrinfo", "gethostbyname"):
        monkeypatch.setattr(socket, name, refuse)
    yield
    assert not attempts


@pytest.fixture
def world(shared_world):
    return shared_world


@pytest.fixture
def callers(world):
    admin = making.user("admin", is_admin=True)
    return [Caller(world, user) for user in (world.lead, world.rater, admin)]


def faults_of(callers):
    return "\n".join(f"{at}\n    {by}" for one in callers for at, by in one.faults.items())


_cases = {}


def cases_of(operation, mode):
    """Generating is slow, so operations that take the same query and body share their cases."""
    taken = [one.definition for one in (*operation.query, *operation.body)]
    key = repr((operation.label if IS_DEEP else operation.method, mode, taken))
    if key not in _cases:
        _cases[key] = generated(operation, mode)
    return _cases[key]


def generated(operation, mode):
    found = []

    @hypothesis.settings(
        max_examples=EXAMPLES,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def collect(case):
        found.append(case)

    with suppress(Unsatisfiable, schemathesis.core.control.SkipTest):  # it has nothing to get wrong
        collect()
    return found


def operations():
    document = json.loads(Client().get("/api/v1/schema/", HTTP_ACCEPT="application/json").content)
    del document["components"]["securitySchemes"]  # the callers bring their own tokens
    for methods in document["paths"].values():
        for described in methods.values():
            described.pop("security", None)
            content = described.get("requestBody", {}).get("content", {})
            if not IS_DEEP and JSON in content:
                described["requestBody"]["content"] = {JSON: content[JSON]}
    return [found.ok() for found in schemathesis.openapi.from_dict(document).get_all_operations()]


def requests_for(world, operation, real):
    """Address, body and content type: with real ids, and with the generated ones."""
    yield real, b"", JSON
    yield re.sub(r"/\d+/", f"/{10**30}/", real), b"", JSON
    # A path alone, when generated, seldom gets past the first look-up.
    for mode in Mode if operation.body or operation.query else [Mode.POSITIVE] * IS_DEEP:
        for case in cases_of(operation, mode):
            url, body, kind = on_the_wire(case)
            yield f"{real}?{url.query}".removesuffix("?"), body, kind
            if kind == JSON and isinstance(case.body, dict):
                yield real, json.dumps(with_real_names(world, json.loads(body))).encode(), kind
            if IS_DEEP:
                yield f"{url.path}?{url.query}", body, kind
    for parameter in operation.query if IS_DEEP else ():
        for value in ("a\0b", "²", 10**30):
            yield f"{real}?{urlencode({parameter.name: value})}", b"", JSON


def fuzz(world, operation, real, callers):
    """The statuses that came back."""
    method, statuses, sent = operation.method.upper(), Counter(), set()
    for address, body, kind in requests_for(world, operation, real):
        if (address, body, kind) in sent:
            continue
        sent.add((address, body, kind))
        for caller in callers:
            statuses[status := caller.send(method, address, body, kind)] += 1
            if IS_DEEP and status < 300 and statuses[status] <= 2 and kind == JSON and body:
                for changed in islice(spoiled(json.loads(body)), 10 * EXAMPLES):
                    caller.send(method, address, changed)
        if method == "GET" and statuses[200] >= EXAMPLES:  # a report takes a second each time
            break
    return set(statuses)


def test_schemathesis_finds_no_server_error(world, callers, settings, tmp_path):
    settings.DATA_DIR = tmp_path  # for the backup, since a rollback undoes no file
    backup = backups.new_path(next(iter(backups.OCCASIONS)), backups.key_mark())
    backup.parent.mkdir(exist_ok=True)
    backup.touch()
    world.arguments["backup"] = backup.name
    world.special["api-follow-up"] = world.special["api-collection"]
    unreached = []
    for operation in operations():
        real = real_path(world, operation.path)
        is_for_admins = ROUTES[resolve(real).url_name] == ADMIN and operation.path != CALLS_OUT
        statuses = fuzz(world, operation, real, callers if is_for_admins else callers[:2])
        if statuses <= {401, 403, 404, 405} and operation.path != CALLS_OUT:
            unreached.append(operation.label)
    assert not (faults := faults_of(callers)), faults
    assert not unreached, f"These need real ids in tests/blinding/areas: {unreached}"


def test_one_awkward_value_in_a_sound_request_is_no_server_error(world, callers):
    unsound = []
    for route, body in sound_bodies(world).items():
        method, name = route.split()
        address = world.url(name)
        allowed = [one for one in callers if one.send(method, address, body) < 300]
        if not allowed:
            unsound.append(route)
            continue
        for changed in spoiled(body):
            allowed[0].send(method, address, changed)
    assert not (faults := faults_of(callers)), faults
    assert not unsound


def test_a_server_error_would_be_noticed(world, callers, monkeypatch):
    monkeypatch.setattr("tomlab.labs.studies.create_study", lambda name, by: 1 / 0)
    assert callers[0].send("POST", "/api/v1/studies/", {"name": "Another"}) == 500
    assert "ZeroDivisionError" in faults_of(callers)
