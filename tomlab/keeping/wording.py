"""What a file holds and what it lacks, in words."""

import os

from django.conf import settings
from django.utils import timezone

from tomlab.keeping.packing import Manifest
from tomlab.web.tags import counted

WITHOUT_THE_KEY = (
    "Without it, API keys must be typed again under Connections, and later uploads give "
    "respondents' names, e-mail addresses and panel IDs other codes."
)


def place_of_key() -> str:
    variable = "TOMLAB_SECRET_KEY"
    return variable if os.environ.get(variable) else str(settings.DATA_DIR / "secret-key")


def contents(manifest: Manifest) -> str:
    nouns = {"labs.study": "study,studies", "runs.response": "response", "scoring.rating": "rating"}
    if manifest.kind == "study":
        nouns = {"runs.test": "test"} | nouns
        del nouns["labs.study"]
    rows = {label: table.rows for label, table in manifest.tables.items()}
    first, second, third = (counted(rows.get(label, 0), noun) for label, noun in nouns.items())
    return f"{first} with {second} and {third}"


def described(manifest: Manifest) -> str:
    return f"{contents(manifest)}, as of {timezone.localtime(manifest.made_at):%Y-%m-%d %H:%M %Z}"
