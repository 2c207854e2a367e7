"""Sends Schemathesis's cases to the API in this process, and undoes each one."""

import copy
import json
import traceback
from collections import ChainMap, defaultdict
from urllib.parse import urlsplit

import requests
from django.db import transaction
from django.test import Client
from django.urls import resolve

from scoring.adjudication.cases import case_of
from scoring.models import Card
from tests.rating import waiting
from tomlab.labs.tokens import create_token

# What generators seldom hit upon, and databases and encoders choke on.
AWKWARD = {
    str: ["a\0b", "a\ud800", "", "²", "x" * 3000],
    int: [10**30, 2**31, -1],
    float: [1e308, -1.0],
}


def real_path(world, template):
    """The operation's address in the furnished study."""
    # Any values will do to find the route's name.
    filled = template.format_map(
        ChainMap(world.arguments, *world.special.values(), defaultdict(int))
    )
    return world.url(resolve(filled).url_name).partition("?")[0]


def with_real_names(world, body):
    """A generated body that names things which exist, and so gets past the first look-up."""
    raters = [world.rater.username, world.partner.username]
    real = {
        **{"test": world.test.pk, "run": world.run.pk, "runs": [world.run.pk]},
        **{"raters": raters, "rater": raters[0], "leaver": raters[0], "successors": ["lead"]},
        **{"language": "en", "languages": ["en"], "story_id": "S1", "question_id": "1"},
        "card": str(waiting(world.study, world.rater)[0].id) if "card" in body else None,
        "models": [{"connection": "Unused", "model": "mock"}],
    }
    return {name: real.get(name, value) for name, value in body.items()}


def sound_bodies(world):
    """Requests that succeed, by method and route, for spoiling one value at a time."""
    key, raters = "1" * 32, [world.rater.username, world.partner.username]
    ratings = [{"answer": 0, "criterion": "score", "value": 1}]
    card = str(waiting(world.study, world.rater)[0].id)
    revision = case_of(Card.objects.get(public_id=world.arguments["card"])).revision
    return {
        "POST api-studies": {"name": "Another"},
        "POST api-invitations": {"roles": ["rater"], "request_key": key, "meant_for": "Them"},
        "POST api-submissions": {
            "id": key,
            "card": card,
            "ratings": ratings,
            "note": "Hard",
            "want": 1,
        },
        "POST api-decisions": {"values": ratings, "reason": "Why", "based_on": revision},
        "POST api-posts": {"id": key, "text": "I agree"},
        "POST api-rate-afresh": {
            "test": world.test.pk,
            "question_id": "1",
            "raters": raters,
            "overlap": 1.0,
        },
        "PATCH api-run": {"source": "Renamed", "factors": {"prompt": "short"}},
        "PATCH api-upload": {
            "source": "Renamed",
            "repetition": 1,
            "factors": {"prompt": "short"},
            "scores_by": "Them",
        },
        "POST api-grids": {
            **{"test": world.test.pk, "models": [{"connection": "Unused", "model": "mock"}]},
            **{
                "repetitions": 1,
                "token_cap": 9000,
                "seed": 1,
                "max_tokens": 50,
                "temperature": 0.5,
            },
        },
        "POST api-collection": {"token_cap": 9000, "repetitions": 2},
        "POST api-personal-links": {"total": 1, "group": ""},
        "POST api-norms": {
            "group": "Adults",
            "citation": "Another",
            "percent": 50.0,
            "sd": 5.0,
            "n": 9,
        },
        "POST api-exclusions": {
            "kind": "sitting",
            "sitting": world.arguments["sitting"],
            "reason": "Why",
        },
        "POST api-connections": {
            "name": "New",
            "address": "http://127.0.0.1:9/v1",
            "key": "k",
            "concurrency": 1,
            "timeout": 9.0,
        },
    }


def spoiled(value):
    """Each way to put one awkward value, or one awkward name, into a JSON value."""
    yield from AWKWARD.get(type(value), ())
    if isinstance(value, dict | list):
        for at in value if isinstance(value, dict) else range(len(value)):
            for inner in spoiled(value[at]):
                changed = copy.copy(value)
                changed[at] = inner
                yield changed
    if isinstance(value, dict):
        yield from ({**value, name: "x"} for name in AWKWARD[str][:2])


class Caller:
    def __init__(self, world, user):
        token = create_token(user, name="Fuzzing", by=world.by)
        self.name, self.faults = user.username, {}
        self._client = Client(headers={"Authorization": f"Bearer {token}"})

    def send(self, method, address, body=b"", content_type="application/json"):
        """The reply's status. A server error is noted in `faults`, once for each place."""
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        with transaction.atomic():
            try:
                reply = self._client.generic(method, address, body, content_type)
                status, place = reply.status_code, address
                if reply.streaming:
                    b"".join(reply.streaming_content)
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                own = [frame for frame in frames if "site-packages" not in frame.filename][-1]
                status, place = 500, f"{type(error).__name__} at {own.filename}:{own.lineno}"
            transaction.set_rollback(True)
        if status >= 500:
            self.faults.setdefault(place, f"{self.name}: {method} {address[:200]} {body[:400]}")
        return status


def on_the_wire(case):
    """Address, body and content type. Nothing is sent."""
    how = case.as_transport_kwargs(base_url="http://testserver")
    wanted = ("method", "url", "headers", "params", "data", "json", "files")
    request = requests.Request(**{name: how[name] for name in wanted if name in how}).prepare()
    body = request.body or b""
    return (
        urlsplit(request.url),
        body.encode() if isinstance(body, str) else body,
        request.headers.get("Content-Type", "application/json"),
    )
