"""A study in mid-rating, with marker strings wherever a rater must not look.

Each module in `areas/` lists its routes in `ROUTES`, by name, with who may use them. Its optional
`furnish(world)` adds what those routes need, and sets `world.arguments` for their parameters; where
one route needs other values, or a `query`, it sets them in `world.special[name]`.
"""

import importlib
import io
import zipfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from django.urls import get_resolver, reverse

SOURCE, RUN, SITTING = "MARKER-SOURCE", "MARKER-RUN", "MARKER-SITTING"
INSTRUCTION, PARTNERS_NOTE = "MARKER-INSTRUCTION", "MARKER-NOTE"
ORIGINS = (SOURCE, RUN, SITTING, INSTRUCTION)
ANSWER = "MARKER-ANSWER"  # raters see it; a blind lead must not see it beside an origin

# Who may use a route. UNBLINDED is a lead who is not blind to the test.
ANYONE, SIGNED_IN, ADMIN = "anyone", "signed in", "administrator"
MEMBER, RATER, LEAD, UNBLINDED = "member", "rater", "lead", "sighted lead"

AREAS = [
    importlib.import_module(f"tests.blinding.areas.{path.stem}")
    for path in sorted(Path(__file__).with_name("areas").glob("*.py"))
]
ROUTES = {name: who for area in AREAS for name, who in area.ROUTES.items()}


@dataclass
class World:
    study: object
    test: object
    run: object
    lead: object  # has lifted their blinding
    rating_lead: object  # has cards left to rate
    rater: object
    partner: object  # has rated everything, with a note on each card
    by: object
    arguments: dict = field(default_factory=dict)
    special: dict = field(default_factory=dict)

    def url(self, name, **changes):
        values = self.arguments | self.special.get(name, {}) | changes
        route = {key: values[key] for key in _parameters()[name]}
        return reverse(name, kwargs=route, query=values.get("query"))


def served_routes(patterns=None, parameters=()):
    """The name of every route, or its pattern if it has none, with its parameters."""
    routes = {}
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        own = (*parameters, *entry.pattern.regex.groupindex)
        nested = getattr(entry, "url_patterns", None)
        found = (
            {entry.name or str(entry.pattern): own}
            if nested is None
            else served_routes(nested, own)
        )
        assert not routes.keys() & found.keys(), "two routes share a name"
        routes |= found
    return routes


_parameters = cache(served_routes)


def everything_in(reply, body=None):
    """A reply's headers and body as text, with archives such as Excel files unpacked."""
    if body is None:
        body = b"".join(reply.streaming_content) if reply.streaming else reply.content
    return f"{reply.serialize_headers()}{reply.cookies}{unpacked(body)}".upper()


def unpacked(body):
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    return body.decode(errors="replace")
