"""The synthetic data sets in tests/reference, and the values that R gives for them."""

import csv
import io
import json
import random
from pathlib import Path

import pytest
from django.core.management import call_command

FOLDER = Path(__file__).parents[2] / "reference"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
TOLERANCES = EXPECTED["tolerances"]


def cases(*families):
    """Each case twice: with its rows in the file's order, and shuffled."""
    return [
        pytest.param(case, shuffled, id=case["id"] + "-shuffled" * shuffled)
        for case in EXPECTED["cases"]
        if case["family"] in families
        for shuffled in (False, True)
    ]


def rows_of(filename, shuffled=False):
    with (FOLDER / filename).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if shuffled:
        random.Random(1).shuffle(rows)
    return rows


def check(expected, found, names):
    """Compare one expected result with a result's fields; `names` maps R's names to ours."""
    label = f"{expected['statistic']} {expected['args']}"
    if expected["status"] == "undefined":
        assert found["undefined"], label
        assert found.get("value") is None, label
        return
    assert not found.get("undefined"), label
    tolerances = TOLERANCES.get(expected["statistic"], {})
    for name, value in expected["values"].items():
        tolerance = tolerances.get(name, TOLERANCES["default"]["abs"])
        assert found[names.get(name, name)] == pytest.approx(value, abs=tolerance), (
            f"{label} {name}"
        )


def saved(folder, content):
    """A CSV file of this text, or of these dictionaries."""
    path = folder / "data.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        if isinstance(content, str):
            file.write(content)
        else:
            writer = csv.DictWriter(file, list(content[0]))
            writer.writeheader()
            writer.writerows(content)
    return path


def run(command, *arguments):
    out = io.StringIO()
    call_command(command, *map(str, arguments), stdout=out)
    return out.getvalue()
