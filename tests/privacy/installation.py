"""Erasing through a running server, and searching its data folder."""

import sqlite3
import zlib
from contextlib import closing, suppress

import httpx2
from django.urls import reverse

from tests.privacy.markers import found_in
from tests.runs.portal.taking import Form


def withdraw(server, sitting):
    with httpx2.Client(base_url=server.url, trust_env=False) as browser:
        page = reverse("participant-withdraw", args=[sitting.participant.key])
        browser.post(page, data=Form(browser.get(page).text).fields).raise_for_status()


def erase(server, sitting, token):
    route = reverse("api-sitting", args=[sitting.run.test.study.slug, sitting.run_id, sitting.pk])
    signed = {"Authorization": f"Bearer {token}"}
    httpx2.delete(server.url + route, headers=signed, trust_env=False).raise_for_status()


def found_in_folder(folder, markers):
    """In any byte but the backups', and in whatever the database holds compressed."""
    files = (p for p in folder.rglob("*") if p.is_file() and folder / "backups" not in p.parents)
    contents = [*(file.read_bytes() for file in files), *_inflated(folder / "tomlab.sqlite3")]
    return {name for content in contents for name in found_in(content, markers)}


def _inflated(file):
    # Read-only, since closing another connection would tidy up what the server left.
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = [row for (name,) in tables for row in database.execute(f'SELECT * FROM "{name}"')]
    for blob in (cell for row in rows for cell in row if isinstance(cell, bytes)):
        with suppress(zlib.error):
            blob = zlib.decompress(blob)
        yield blob
